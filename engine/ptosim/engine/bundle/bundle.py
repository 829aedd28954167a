"""A bundle's header as a value, and the checks that each header command meets on arrival."""

from collections.abc import Mapping
from functools import cached_property, lru_cache
from typing import TypeVar

from attrs import frozen

from ptosim.engine.bundle import modifiers
from ptosim.engine.isa.commands import (
    Assemble,
    ControlAttributes,
    DataAttributes,
    Dimension,
    Family,
    FixedPointAttributes,
    HeaderCommand,
    Hint,
    Latching,
    Opening,
    ScalarBinding,
    SharedBinding,
    Start,
    Subview,
    TileBinding,
    TraceHint,
)
from ptosim.engine.isa.registers import Hand, TileName, size_bytes
from ptosim.engine.state.fault import FaultCode, Rule

_Kind = TypeVar("_Kind", bound=HeaderCommand)

MOST_TILE_BINDINGS = 16
MOST_SHARED_BINDINGS = 4

NOT_OPEN = Rule(
    "header.no-bundle",
    "A header command or a BSTOP stands in an open bundle, after its BSTART.",
    "ExecuteDecodedBundleCommand",
    FaultCode.BundleControl,
)
REPEATED = Rule(
    "header.repeated",
    "A bundle gives each attribute record, each dimension, each Shared tile and B.IOR only once.",
    "ExecuteDecodedBundleCommand",
    FaultCode.BundleControl,
)
AFTER_LAST = Rule(
    "header.binding-after-last",
    "Only a bundle's final B.IOT is marked `last`: no other follows it.",
    "BundleTileBindingSequenceClosed",
    FaultCode.BundleControl,
)
MASKS_AGREE = Rule(
    "header.mask-mismatch",
    "A bundle's bindings all have the same PE mask.",
    "BundleTileMaskCanAppend",
)
TILE_BINDINGS = Rule(
    "header.too-many-tile-bindings", "A bundle has at most sixteen B.IOT.", "AddBundleTileBinding"
)
SHARED_BINDINGS = Rule(
    "header.too-many-shared-bindings",
    "A bundle has at most four B.IOS.",
    "BindBundleSharedIO",
    FaultCode.BundleControl,
)
FPATR_PLACE = Rule(
    "fpatr.placement",
    "B.FPATR stands in a matrix bundle, before any B.IOR, B.IOT or B.IOS.",
    "BundleFixedPointAttributesCanBePlaced",
    FaultCode.BundleControl,
)
FPATR_FIELDS = Rule(
    "fpatr.fields",
    "RowMaxInit needs RowMaxEn, GroupNCode goes with GroupMaxEn, and MaxAbsEn needs a maximum.",
    "BundleFPATRFieldsLegal",
)

PAIR = Rule(
    "header.scalar-pair",
    "An operation's two B.IOR stand side by side, before its tiles, and have no destination.",
    "BundleMultiIORScalarCommandCanBePlaced",
    FaultCode.BundleControl,
)

_MNEMONICS = {
    DataAttributes: "B.DATR",
    FixedPointAttributes: "B.FPATR",
    ControlAttributes: "B.CATR",
    Hint: "B.HINT",
    ScalarBinding: "B.IOR",
}


@frozen(cache_hash=True, slots=False)  # with slots, a cached property slows every attribute
class Bundle:
    start: Opening
    commands: tuple[HeaderCommand, ...] = ()
    paired: bool = False
    """Its operation takes two B.IOR."""
    named_parents: bool = False

    def only(self, kind: type[_Kind]) -> _Kind | None:
        return next((command for command in self.commands if isinstance(command, kind)), None)

    @cached_property
    def control(self) -> ControlAttributes:
        return self.only(ControlAttributes) or ControlAttributes()

    @cached_property
    def scalar_bindings(self) -> tuple[ScalarBinding, ...]:
        return tuple(each for each in self.commands if isinstance(each, ScalarBinding))

    @cached_property
    def scalar_binding(self) -> ScalarBinding | None:
        """Two B.IOR count as one of six slots."""
        if len(self.scalar_bindings) < 2:
            return self.only(ScalarBinding)
        first, second = self.scalar_bindings
        destination = first.destination or second.destination
        return ScalarBinding((*first.sources, *second.sources), destination, second.execution_mask)

    @cached_property
    def may_reduce(self) -> bool:
        """B.CATR's `dr` is clear, or stands in a bundle that may have it."""
        vector = isinstance(self.start, Start) and self.start.family is not Family.CUBE
        return vector or not self.control.dimension_reduction

    @cached_property
    def tile_bindings(self) -> tuple[TileBinding, ...]:
        return tuple(binding for binding, _ in self._groups(TileBinding))

    @cached_property
    def shared_bindings(self) -> tuple[SharedBinding, ...]:
        return tuple(binding for binding, _ in self._groups(SharedBinding))

    @cached_property
    def sources(self) -> tuple[TileName, ...]:
        return tuple(name for binding in self.tile_bindings for name in binding.sources)

    @cached_property
    def last_uses(self) -> tuple[int, ...]:
        """The ordinals of the Local sources that are not marked for reuse."""
        marks = (b.last_use >> n & 1 for b in self.tile_bindings for n in range(len(b.sources)))
        return tuple(ordinal for ordinal, marked in enumerate(marks) if marked)

    @cached_property
    def parent(self) -> TileName | None:
        return next((g.parent for _, g in self._groups(TileBinding) if g.parent is not None), None)

    @property
    def names(self) -> tuple[TileName, ...]:
        """The Local tiles that it names: its sources, and then any parent."""
        return self.sources if self.parent is None else (*self.sources, self.parent)

    @cached_property
    def hands(self) -> tuple[Hand, ...]:
        """The hand of each destination."""
        return tuple(binding.hand for binding in self.tile_bindings if binding.hand)

    @cached_property
    def sizes(self) -> tuple[int, ...]:
        """The size in bytes of each Local destination."""
        return tuple(size_bytes(each.size_code) for each in self.tile_bindings if each.hand)

    @cached_property
    def size(self) -> int:
        return sum(self.sizes)

    @cached_property
    def assembles(self) -> tuple[Assemble | None, ...]:
        """The B.ASSEMBLE of each Local destination."""
        return tuple(g.assemble for b, g in self._groups(TileBinding) if b.hand)

    @cached_property
    def views(self) -> Mapping[int, Subview]:
        """The B.SUBVIEW of each Local source that has one, by the source's ordinal."""
        views = (
            g.views.get(n) for b, g in self._groups(TileBinding) for n in range(len(b.sources))
        )
        return {ordinal: view for ordinal, view in enumerate(views) if view}

    @cached_property
    def shared_sources(self) -> tuple[tuple[SharedBinding, Subview | None], ...]:
        return tuple((b, g.views.get(0)) for b, g in self._groups(SharedBinding) if not b.size_code)

    @cached_property
    def shared_destinations(self) -> tuple[tuple[SharedBinding, Assemble | None], ...]:
        return tuple((b, g.assemble) for b, g in self._groups(SharedBinding) if b.size_code)

    @cached_property
    def shared_ids(self) -> tuple[tuple[int, ...], tuple[int, ...]]:
        """Of the sources, and of the destinations."""
        return (
            tuple(binding.shared_id for binding, _ in self.shared_sources),
            tuple(binding.shared_id for binding, _ in self.shared_destinations),
        )

    @cached_property
    def plain(self) -> bool:
        """Its operands are all whole Local tiles."""
        return not (self.shared_bindings or self.views or any(self.assembles))

    @cached_property
    def uniform(self) -> bool:
        """Each register that its commands have read held the same on all PEs."""
        latched = (each.latched for each in self.commands if isinstance(each, Latching))
        return all(len(set(values)) < 2 for values in latched)

    @cached_property
    def _all_groups(self) -> list[modifiers.Group]:
        groups = modifiers.groups(self.commands)
        return modifiers.with_writers_as_destinations(groups) if self.named_parents else groups

    def _groups(self, kind: type[_Kind]) -> list[tuple[_Kind, modifiers.Group]]:
        return [(each.binding, each) for each in self._all_groups if isinstance(each.binding, kind)]

    @cached_property
    def pe_mask(self) -> int | None:
        """The mask of the bindings: 0 if they all have mask 0000, None if there is no binding."""
        masks = [c.pe_mask for c in self.commands if isinstance(c, TileBinding | SharedBinding)]
        return next(filter(None, masks), 0) if masks else None

    def dimension(self, index: int, pe: int) -> int | None:
        for command in self.commands:
            if isinstance(command, Dimension) and command.index == index:
                base = command.latched[pe] if command.latched else 0
                return base + command.immediate & 0xFFFF
        return None


@lru_cache(maxsize=8192)
def extend(bundle: Bundle | None, command: HeaderCommand) -> Bundle | None:
    """The open bundle after one more header command."""
    void = is_void(command)
    if bundle is None:
        NOT_OPEN.require(void, None, "a BSTART first", "no open bundle")
        return None
    after_void = bundle.commands and is_void(bundle.commands[-1])
    if after_void and (void or isinstance(command, modifiers.Modifier)):
        return bundle
    if not void:
        _admit(bundle, command)
    return Bundle(bundle.start, (*bundle.commands, command), bundle.paired, bundle.named_parents)


def is_void(command: HeaderCommand) -> bool:
    """A binding with mask 0000 binds nothing and may stand anywhere. Its modifiers are ignored."""
    return isinstance(command, TileBinding | SharedBinding) and not command.pe_mask


def _admit(bundle: Bundle, command: HeaderCommand) -> None:
    if bundle.paired:
        _admit_to_pair(bundle, command)
    if isinstance(command, ScalarBinding) and len(bundle.scalar_bindings) == 1:
        masking = command.execution_mask and not bundle.scalar_bindings[0].execution_mask
        _require_first(bundle.paired or masking, "B.IOR")
    elif type(command) in _MNEMONICS:
        traced = isinstance(command, Hint) and isinstance(bundle.start, TraceHint)
        _require_first(not (bundle.only(type(command)) or traced), _MNEMONICS[type(command)])
    if bundle.named_parents and isinstance(command, TileBinding | SharedBinding):
        modifiers.admit_after_writer(bundle.commands, command)
    match command:
        case Dimension(index=index):
            _require_first(bundle.dimension(index, 0) is None, f"LB{index}")
        case TileBinding():
            AFTER_LAST.require(not any(binding.last for binding in bundle.tile_bindings))
            _require_mask("B.IOT", command.pe_mask, bundle.tile_bindings)
            TILE_BINDINGS.require(len(bundle.tile_bindings) < MOST_TILE_BINDINGS)
        case SharedBinding(shared_id=shared_id):
            _require_mask("B.IOS", command.pe_mask, bundle.tile_bindings + bundle.shared_bindings)
            bound = [binding.shared_id for binding in bundle.shared_bindings]
            _require_first(shared_id not in bound, f"S{shared_id}")
            SHARED_BINDINGS.require(len(bound) < MOST_SHARED_BINDINGS)
        case FixedPointAttributes():
            _admit_fixed_point(bundle, command)
        case Subview() | Assemble():
            modifiers.admit(bundle.commands, command, bundle.named_parents)


def _admit_to_pair(bundle: Bundle, command: HeaderCommand) -> None:
    if isinstance(command, ScalarBinding):
        bound = bundle.tile_bindings or bundle.shared_bindings
        PAIR.require(not bound, "B.IOR", "no B.IOT or B.IOS before it", "one")
        PAIR.require(not command.destination, "B.IOR", "no destination", "one")
    else:
        PAIR.require(len(bundle.scalar_bindings) != 1, None, "the second B.IOR", "another command")


def _require_first(first: bool, name: str) -> None:
    REPEATED.require(first, name, "one", "a second")


def _require_mask(name: str, mask: int, others: tuple[TileBinding | SharedBinding, ...]) -> None:
    for other in others:
        MASKS_AGREE.require(mask == other.pe_mask, name, f"mask {other.pe_mask:04b}", f"{mask:04b}")


def _admit_fixed_point(bundle: Bundle, fields: FixedPointAttributes) -> None:
    matrix = isinstance(bundle.start, Start) and bundle.start.family is Family.CUBE
    traced = isinstance(bundle.start, TraceHint)  # such a block has no operation to object
    FPATR_PLACE.require(matrix or traced, "BSTART", "a matrix operation", "another kind of bundle")
    bound = bundle.tile_bindings or bundle.shared_bindings or bundle.only(ScalarBinding)
    FPATR_PLACE.require(not bound, "B.FPATR", "no binding before it", "one")
    FPATR_FIELDS.require(
        fields.row_max_en or not fields.row_max_init, "RowMaxEn", "on, for RowMaxInit", "off"
    )
    codes = range(1, 10) if fields.group_max_en else (0,)
    FPATR_FIELDS.require(fields.group_n_code in codes, "GroupNCode", codes, fields.group_n_code)
    maximum = fields.row_max_en or fields.group_max_en
    FPATR_FIELDS.require(
        maximum or not fields.max_abs_en, "MaxAbsEn", "RowMaxEn or GroupMaxEn", "neither"
    )
