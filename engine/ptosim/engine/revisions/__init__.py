"""The revisions of the ISA, a module for each."""

from ptosim.engine.revisions import v0_58_5

DEFAULT = v0_58_5.REVISION
"""For the service and its clients. The engine is always told which revision to follow."""
REVISIONS = {DEFAULT.name: DEFAULT}
