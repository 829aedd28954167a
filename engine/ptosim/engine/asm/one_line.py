"""v5's one-line form of a whole bundle: `OP <attributes>, sources, ->destination`."""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import takewhile

from attrs import evolve, fields_dict

from ptosim.engine.asm import operands, ranges
from ptosim.engine.asm import spellings as spell
from ptosim.engine.asm.errors import Refusal
from ptosim.engine.asm.expressions import number
from ptosim.engine.asm.spellings import GPRS, Settings
from ptosim.engine.asm.tokens import Tokens, Vocabulary
from ptosim.engine.bundle.header import LEFT_OUT
from ptosim.engine.bundle.operation import Operation, Trait
from ptosim.engine.isa.commands import (
    Command,
    DataAttributes,
    Dimension,
    Family,
    FixedPointAttributes,
    ScalarBinding,
    SharedBinding,
    Start,
    TileBinding,
)
from ptosim.engine.isa.controls import Pad
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.encodings import Encodings
from ptosim.engine.isa.forms import Field
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.registers import ALL_PES, PE_MODES, PES_OF, Hand, SourceField, size_bytes
from ptosim.engine.revisions.revision import Revision

_EXTENT = Field("a dimension", (0, 16))
_EXTENTS = {"Row": "Row", "Col": "Col", "ValidCol": "LB0", "ValidRow": "LB1"}
_EXTENTS |= {"M": "LB0", "N": "LB1", "K": "LB2", "LB0": "LB0", "LB1": "LB1", "LB2": "LB2"}
_EXTENTS |= {"ValidK": "LB0", "ValidN": "LB1", "TotalK": "LB2"}
_EXTENT_NAMES = frozenset(_EXTENTS.values())
_MATRIX_MODES = {"PreMode": "pre_quant_mode", "PostMode": "relu_mode"}
_MATRIX_MODES |= dict.fromkeys(["GroupNCode", "PostScale"], "group_n_code")
_MATRIX_FLAGS = {
    "RowMax": "row_max_en", "GroupMax": "group_max_en", "RowMaxInit": "row_max_init",
    "MaxAbs": "max_abs_en", "TransposeA": "trans_a", "TransposeB": "trans_b",
    "CScale": "c_scale_en", "FlushToZero": "max_abs_en",
}  # fmt: skip
_DATA_FIELDS = frozenset([*fields_dict(DataAttributes), "byte_id"])
_MATRIX_FIELDS = frozenset(fields_dict(FixedPointAttributes))


def _mask_name(mask: int) -> str:
    return "PE" + "_".join(map(str, PES_OF[mask]))


# Extents and matrix modes take their values after `=` or `:`.
_ATTRIBUTES = Vocabulary[Settings](
    "an attribute",
    {spell.DATA_ATTRIBUTES.spellings[w]: s for w, s in spell.DATA_ATTRIBUTES.values.items()}
    | {word: {name: None} for word, name in (_EXTENTS | _MATRIX_MODES).items()}
    | {word: {name: True} for word, name in _MATRIX_FLAGS.items()}
    | {_mask_name(mask): {"mask": mask} for mask in PE_MODES if mask}
    | {"AllPE": {"mask": ALL_PES}, "NoPE": {"mask": 0}},
)
_OPERANDS = Vocabulary("a tile or a register", spell.TILES.values | GPRS.values)
_NO_DESTINATION: tuple[Hand | None, int] = None, 0
_FIXED = {"start": "0", "direction": "ascending", "diagonal": "0", "orientation": "lower"}
"""What TCI and TTRI do with no B.IOR may be written out."""
_CELL_ROWS: dict[DataLayout | None, int] = {DataLayout.ND2M16: 16, DataLayout.ND2M32: 32}
_ADDRESS_ROLES = Vocabulary("a register, base= or stride=", {"base": 0, "stride": 1})


_Extent = tuple[int, int]
"""A register and an immediate."""


class _Bundle:
    """What one line says, gathered as it is read."""

    def __init__(self, encodings: Encodings, operation: Operation, settings: Settings) -> None:
        self.encodings, self.operation, self.settings = encodings, operation, settings
        self.start_type: list[DataType | None] = []
        self.sources: list[SourceField] = []
        self.last_use = 0
        self.destinations: list[tuple[Hand | None, int]] = []
        self.shared: list[SharedBinding] = []
        self.ranges: dict[tuple[str, int], Sequence[Command]] = {}
        """By the kind of operand, and its place in the list of those."""
        self.scalars: dict[int, int] = {}
        self.scalar_result: int | None = None

    def read_attribute(self, tokens: Tokens) -> None:
        at = tokens.at
        new = tokens.word(_ATTRIBUTES)
        name = next(iter(new))
        if name in _EXTENT_NAMES or name in _MATRIX_MODES.values():
            if not tokens.accept(":"):
                tokens.expect("=")
            if name in _EXTENT_NAMES:
                new = {name: _extent(tokens)}
            else:
                new = {name: operands.code(tokens, self.encodings, "B.FPATR", name)}
        else:
            operands.require_codes(new, self.encodings, tokens, at)
        if name == "data_type" and not self.start_type:
            self.start_type.append(new[name])
        else:
            operands.add_settings(self.settings, new, tokens, at)

    def read_operand(self, tokens: Tokens) -> None:
        last_use = operands.last_use(tokens, self.encodings)
        if tokens.next in spell.TILES.values:
            self._read_source(tokens, last_use)
        elif tokens.accept("->"):
            self._read_destination(tokens)
        elif tokens.accept("["):
            for _ in tokens.items("]"):
                self._read_scalar(tokens)
        elif self._names_shared_tile(tokens):
            self.shared.append(SharedBinding(operands.shared_tile(tokens), last_use=last_use))
            self.ranges["shared", len(self.shared) - 1] = ranges.subview(tokens, self.encodings, 0)
        elif tokens.next in _FIXED and tokens.peek(1) == "=":
            for token in tokens.next, "=", _FIXED[tokens.next]:
                tokens.expect(token)
        elif tokens.next in GPRS.values or tokens.next in _ADDRESS_ROLES.values:
            self._read_scalar(tokens)
        else:
            raise tokens.unknown(_OPERANDS)

    def _read_source(self, tokens: Tokens, last_use: bool) -> None:
        slot = len(self.sources)
        self.last_use |= last_use << slot
        self.sources.append(tokens.word(spell.TILES))
        if subview := ranges.subview(tokens, self.encodings, slot % 2):
            self.ranges["source", slot] = subview

    def _names_shared_tile(self, tokens: Tokens) -> bool:
        """S0..S8 are registers too, but only a few operations read Shared tiles."""
        if not (tokens.next[:1] == "s" and tokens.next[1:].isdigit()):
            return False
        if tokens.next not in GPRS.values or (
            Trait.moves in self.operation.traits and self.operation.sources
        ):
            return True
        takes_scalars = any(map(self.settings.get, spell.MATRIX_MODES))
        lacks_tiles = len(self.sources) + len(self.shared) < len(self.operation.sources)
        return self.operation.family is Family.CUBE and (lacks_tiles or not takes_scalars)

    def _read_scalar(self, tokens: Tokens) -> None:
        at, slot = tokens.at, max(self.scalars, default=-1) + 1
        if tokens.next not in GPRS.values:
            slot = tokens.word(_ADDRESS_ROLES)
            tokens.expect("=")
        elif tokens.next != "zero":
            roles = [self.operation.inputs.get(name) for name in self.operation.gprs[slot:]]
            slot += len(list(takewhile(lambda role: role == "zero", roles)))
        if slot > (5 if Trait.paired in self.operation.traits else 2) or slot in self.scalars:
            raise tokens.refusal("a bundle takes at most three registers, each role once", at=at)
        self.scalars[slot] = tokens.word(GPRS)

    def _read_destination(self, tokens: Tokens) -> None:
        sized = tokens.peek(1) == "<"
        if tokens.next in GPRS.values and not sized and self.scalar_result is None:
            self.scalar_result = tokens.word(GPRS)
        elif tokens.next.startswith("s"):
            shared_id = operands.shared_tile(tokens)
            self.shared.append(SharedBinding(shared_id, operands.size(tokens, spell.SHARED_SIZES)))
            self.ranges["shared", len(self.shared) - 1] = ranges.assemble(tokens, self.encodings)
        else:
            hand = tokens.word(spell.HANDS)
            self.destinations.append((hand, operands.size(tokens, spell.LOCAL_SIZES)))
            if assemble := ranges.assemble(tokens, self.encodings):
                self.ranges["result", len(self.destinations) - 1] = assemble

    def commands(self) -> list[Command]:
        mask = self.settings.get("mask", ALL_PES)
        scalars, paired = self._scalar_bindings(), Trait.paired in self.operation.traits
        return [
            _start(self.operation.family, self.operation.selector, self.start_type[0]),
            *self._attributes(),
            *self._dimensions(),
            *(scalars if paired else ()),
            *self._shared_bindings(mask),
            *self._tile_bindings(mask),
            *(() if paired else scalars),
        ]

    def _attributes(self) -> list[Command]:
        commands: list[Command] = []
        if data := self._given(_DATA_FIELDS):
            commands.append(operands.data_attributes(data, self._default_pad()))
        matrix = self._given(_MATRIX_FIELDS)
        if matrix or self.operation.family is Family.CUBE:
            commands.append(FixedPointAttributes(**matrix))
        return commands

    def _given(self, names: frozenset[str]) -> Settings:
        if names.isdisjoint(self.settings):
            return {}
        return {name: value for name, value in self.settings.items() if name in names}

    def _default_pad(self) -> Pad:
        """Null, unless the operation has no padding and wants the field zero."""
        converts = self.settings.get("data_layout", DataLayout.NORM).is_cube_conversion
        transfers = Trait.converts in self.operation.traits  # they pad only as they convert
        controls = self.operation.family is Family.CUBE  # the field is CCTRL
        pads = "pad_value" in self.operation.attributes and not (transfers or controls)
        return Pad.Null if converts or pads else Pad.Zero

    def _dimensions(self) -> list[Command]:
        bounds = [*map(self.settings.get, ("LB0", "LB1", "LB2"))]
        columns, layout = self.settings.get("Col"), self.settings.get("data_layout")
        if columns and bounds[2]:
            raise Refusal(0, "the LB2 is given twice")
        width = bounds[2] or columns
        # The tools print an LB2 that is left out as Col=1, and a CUBE conversion takes none.
        left_out = bounds[0] and columns == (0, 1) and LEFT_OUT in self.operation.meanings
        converts = layout and layout.is_cube_conversion and Trait.converts in self.operation.traits
        bounds[2] = bounds[2] if left_out or converts else width
        if self.operation.family is not Family.CUBE:
            bounds[0] = bounds[0] or width or self._whole_columns(_CELL_ROWS.get(layout))
            bounds[1] = bounds[1] or self.settings.get("Row") or self._whole_rows(width)
        return [_dimension(index, bound) for index, bound in enumerate(bounds) if bound]

    def _whole_columns(self, rows: int | None) -> _Extent | None:
        """The columns that a CUBE destination's size holds."""
        if not (rows and self.destinations and (data_type := self.start_type[0])):
            return None
        return 0, 8 * size_bytes(self.destinations[0][1]) // (rows * data_type.bits)

    def _whole_rows(self, columns: _Extent | None) -> _Extent | None:
        """The rows that the destination's size holds."""
        sizes = [size for _, size in self.destinations] + [b.size_code for b in self.shared]
        data_type = self.settings.get("data_type") or self.start_type[0]
        if not (columns and any(sizes) and data_type):
            return None
        register, width = columns
        if register or not width:
            raise Refusal(0, "Row does not follow from the size with this Col; give ValidRow")
        rows = 8 * size_bytes(next(filter(None, sizes))) // (width * data_type.bits)
        if rows not in _EXTENT.codes:
            raise Refusal(0, f"the size holds {rows} rows, more than LB1 can; give ValidRow")
        return 0, rows

    def _shared_bindings(self, mask: int) -> Iterator[Command]:
        for n, binding in enumerate(self.shared):
            yield evolve(binding, pe_mask=mask)
            yield from self.ranges["shared", n]

    def _tile_bindings(self, mask: int) -> Iterator[Command]:
        """Sources go in pairs. The first destination joins the last of them."""
        pairs = [tuple(self.sources[n : n + 2]) for n in range(0, len(self.sources), 2)]
        bare = max(0, len(pairs) - bool(self.destinations))
        results = [_NO_DESTINATION] * bare + self.destinations
        pairs += [()] * (len(results) - len(pairs))
        for n, (pair, (hand, size)) in enumerate(zip(pairs, results, strict=True)):
            yield TileBinding(
                pair, hand, size, mask, n == len(pairs) - 1, self.last_use >> 2 * n & 3
            )
            if self.ranges:
                for operand in ("source", 2 * n), ("source", 2 * n + 1), ("result", n - bare):
                    yield from self.ranges.get(operand, ())

    def _scalar_bindings(self) -> list[Command]:
        if not self.scalars and self.scalar_result is None:
            return []
        slots = tuple(self.scalars.get(slot, 0) for slot in range(6))
        second = [ScalarBinding(slots[3:])] if Trait.paired in self.operation.traits else []
        return [ScalarBinding(slots[:3], self.scalar_result or 0), *second]


_start = lru_cache(maxsize=4096)(Start)
"""A command that is shared is hashed once, and is one object fewer for the collector to visit."""


@lru_cache(maxsize=4096)
def _dimension(index: int, extent: _Extent) -> Dimension:
    register, immediate = extent
    return Dimension(index, immediate, register, compressed=not register and immediate < 256)


def _extent(tokens: Tokens) -> _Extent:
    """`16`, `a0` or `a0+16`."""
    if tokens.next not in GPRS.values:
        return 0, number(tokens, _EXTENT)
    register = tokens.word(GPRS)
    return register, number(tokens, _EXTENT) if tokens.accept("+") else 0


def _one_line(
    encodings: Encodings, operation: Operation, settings: Settings, tokens: Tokens
) -> list[Command]:
    bundle, opening = _Bundle(encodings, operation, dict(settings)), tokens.at
    tokens.expect("<")
    for _ in tokens.items(">"):
        bundle.read_attribute(tokens)
    if not bundle.start_type or not (bundle.start_type[0] or Trait.untyped in operation.traits):
        raise tokens.refusal("these attributes need a data type", at=opening)
    tokens.accept(",")
    for _ in tokens.items():
        bundle.read_operand(tokens)
    return bundle.commands()


def one_line_syntax(revision: Revision) -> dict[str, Callable[[Tokens], list[Command]]]:
    read = partial(_one_line, revision.encodings)
    return {
        **{name: partial(read, each, {}) for name, each in spell.operations(revision).items()},
        # The older style names a layout in the mnemonic.
        **{
            f"{operation.name}.{layout}": partial(read, operation, {"data_layout": layout})
            for operation in revision.operations.values()
            if Trait.moves in operation.traits
            for layout in DataLayout
            if layout.value in revision.encodings.field("B.DATR", "data_layout").codes
        },
    }
