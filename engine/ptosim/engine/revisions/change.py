"""A change: one thing that a revision does otherwise than the one before it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from attrs import Factory, frozen

from ptosim.engine.bundle.operation import Meanings, Numerics, Operation
from ptosim.engine.isa.forms import Form
from ptosim.engine.isa.named import Named
from ptosim.engine.revisions.gaps import Gap, Uses
from ptosim.engine.scalar.entry import ScalarForm
from ptosim.engine.state.fault import Rule

Edit = Callable[[Operation], Operation]


class Basis(Named):
    """What ptosim's behaviour rests on, from the firmest down."""

    cases = "answers recorded from the revision's executable specification"
    asl = "the revision's ASL"
    nearby = "the ASL as it stood some days or weeks from the revision"
    prose = "a decision record or a contract's prose"
    carried = "the revision before, since no change to it is known"
    unimplemented = "nothing: it is refused as not implemented"


@frozen(eq=False)
class Change:
    """What a user is told of it, and then all that it does."""

    id: str
    sentence: str
    remedy: str = ""
    """What to do to a program that it breaks. One that only adds has none."""
    silent: Sequence[Uses] | bool = False
    """The uses that may run on both sides of it, with no fault and other results. True is every
    use of all that it touches. `upgrade` lists them; it finds faults and encodings by itself."""
    undoes: Sequence[str] = ()
    """The ids of changes that it takes back. If it is silent, to cross both is to cross neither."""
    basis: Basis = Basis.prose
    source: str = ""
    """The units and decision records of the specification that it was learnt from."""

    removes: Sequence[str] = ()
    """The names of operations, and the mnemonics of commands and scalar instructions."""
    operations: Sequence[Operation] = ()
    """Each is new, or takes the place of the one of its name. So for the next two."""
    commands: Sequence[Form] = ()
    instructions: Sequence[ScalarForm] = ()
    edits: Mapping[str, Edit] = Factory(dict)
    """By an operation's name, what becomes of its entry."""
    rules: Sequence[Rule] = ()
    """Those whose sentence or class is new. One whose id is new too is a general rule."""
    spellings: Mapping[str, str] = Factory(dict)
    numerics: Numerics = Factory(dict)
    meanings: Meanings = Factory(dict)
    """For every operation, those added later too."""
    tile_forms: Mapping[str, Any] = Factory(dict)
    """New values for fields of TileForms."""
    concerns: Sequence[str] = ()
    """The operations whose behaviour it alters through those three, or through the machine."""
    gaps: Sequence[Gap] = ()
    closes: Sequence[Gap] = ()
    """Earlier gaps for which it has the answer."""

    @property
    def touches(self) -> frozenset[str]:
        """The operations, commands and scalar instructions that it is about, by name."""
        forms = (*self.commands, *(each.form for each in self.instructions))
        return frozenset().union(
            self.removes,
            self.edits,
            self.concerns,
            (each.name for each in self.operations),
            (each.mnemonic for each in forms),
            *(gap.names for gap in self.gaps),
        )

    @property
    def silent_uses(self) -> Sequence[Uses]:
        return [Uses(sorted(self.touches))] if self.silent is True else self.silent or ()


def editing(names: Sequence[str], edit: Edit) -> dict[str, Edit]:
    return dict.fromkeys(names, edit)
