"""The revisions of the ISA, a module for each."""

from ptosim.engine.revisions import v0_58_5

DEFAULT = v0_58_5.REVISION
REVISIONS = {DEFAULT.name: DEFAULT}
