"""The calls that run a program again to say something of it: why, diff and trace."""

from ptosim.engine.imports import defer

defer(__name__, "diff", "trace", "why")
