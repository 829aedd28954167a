"""The revisions of the ISA."""

from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.catalog import NAMES, UNIMPLEMENTED, named

__all__ = ["DEFAULT", "NAMES", "UNIMPLEMENTED", "named"]

DEFAULT = v0_58_5.REVISION
"""For the service and its clients. The engine is always told which revision to follow."""
