"""The client's half of `ptosim run`: finding and reading files, updating them, and reporting."""

from ptosim.engine.imports import defer

defer(__name__, "goldens")
