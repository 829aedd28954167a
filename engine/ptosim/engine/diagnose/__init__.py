"""What is wrong with a run that does not fault."""

from ptosim.engine.imports import defer

defer(__name__, "patterns")
