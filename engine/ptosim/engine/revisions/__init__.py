"""The revisions of the ISA. Each later one is a package of changes, imported when it is wanted."""

from importlib import import_module

from ptosim.engine.errors import Unimplemented
from ptosim.engine.revisions import v0_58_5
from ptosim.engine.revisions.revision import Revision

DEFAULT = v0_58_5.REVISION
"""For the service and its clients. The engine is always told which revision to follow."""
NAMES = "0.58.5", "0.58.6", "0.58.7", "0.59.0"
UNIMPLEMENTED = ("0.59.1",)
"""Published, and refused by name."""


def named(name: str) -> Revision:
    """Raises KeyError for what is no revision's name."""
    if name in UNIMPLEMENTED:
        raise Unimplemented(f"PTO ISA {name}")
    if name not in NAMES:
        raise KeyError(name)
    revision: Revision = import_module(f"{__name__}.v{name.replace('.', '_')}").REVISION
    return revision
