"""A change: one thing that a revision does otherwise than the one before it."""

from collections.abc import Callable, Mapping, Sequence

from attrs import Factory, frozen

from ptosim.engine.bundle.operation import Numerics, Operation
from ptosim.engine.isa.forms import Form
from ptosim.engine.scalar.entry import ScalarForm
from ptosim.engine.state.fault import Rule


@frozen(eq=False)
class Change:
    id: str
    sentence: str
    removes: Sequence[str] = ()
    """The names of operations, and the mnemonics of commands and scalar instructions."""
    operations: Sequence[Operation] = ()
    """Each is new, or takes the place of the one of its name. So for the next two."""
    commands: Sequence[Form] = ()
    instructions: Sequence[ScalarForm] = ()
    edits: Mapping[str, Callable[[Operation], Operation]] = Factory(dict)
    """By an operation's name, what becomes of its entry."""
    rules: Sequence[Rule] = ()
    """Those whose sentence or class is new. One whose id is new too is a general rule."""
    spellings: Mapping[str, str] = Factory(dict)
    numerics: Numerics = Factory(dict)
