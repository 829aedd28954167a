"""What a chain is made of."""

from functools import cached_property
from typing import TYPE_CHECKING, Literal, NamedTuple

from attrs import Factory, define, frozen

from ptosim.engine.asm import format_command
from ptosim.engine.diagnose.history.values import Spread, badness, number_of
from ptosim.engine.isa.commands import Command
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.state.site import Site

if TYPE_CHECKING:
    from ptosim.engine.diagnose.why.places import ValuePlace

MEMORY = "memory"
Element = tuple[int, int]


@frozen
class Value:
    name: str
    bits: int | None
    """None if it is undefined, or not known."""
    data_type: DataType | None = None
    element: Element | None = None
    address: int | None = None

    @cached_property
    def badness(self) -> int:
        if self.bits is None or not (self.data_type and self.data_type.is_floating):
            return 0
        return badness(number_of(self.bits, self.data_type))


class Maker(NamedTuple):
    what: str | Command
    """A tile operation's name, or a scalar instruction."""
    pe: int
    site: Site | None
    turn: int | None = None

    def spelled(self, revision: Revision) -> str:
        if isinstance(self.what, str):
            return self.what
        return " ".join(format_command(self.what, revision, pc=self.site and self.site.pc).split())


@define(eq=False)
class Ingredient:
    role: str
    value: Value
    place: "ValuePlace | None"
    """Where it lay when it was read, if that is known."""
    steers: bool = False
    """It is an address, a stride or a dimension."""
    region: tuple[range, range] | None = None
    spread: Spread | None = None
    """Of all that went in, where `value` is one of many."""
    origin: Literal["made", "start", "unknown"] = "unknown"
    makers: list[Maker] = Factory(list)
    links: list["Link"] = Factory(list)
    beyond: "Link | None" = None
    """For a NaN or an infinity with no links, the next that is kept on the way to its cause."""
    doubtful: bool = False


@define(eq=False)
class Link:
    maker: Maker
    result: Value
    ingredients: list[Ingredient]
    exact: bool = True
    products: Spread | None = None

    @property
    def carrier(self) -> Ingredient | None:
        """The ingredient that brought the result's NaN or infinity."""
        if bad := self.result.badness:
            return next((x for x in self.ingredients if x.value.badness >= bad), None)
        return None

    @property
    def arose(self) -> bool:
        return bool(self.result.badness) and self.exact and not self.carrier
