"""The machine: dispatch, PEs that fetch and take turns, and host services."""

from ptosim.engine.imports import defer

defer(__name__, "turns", "unrolled")
