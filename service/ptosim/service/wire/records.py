"""Binding records to the commands that words would give, and back."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

from attrs import asdict

from ptosim.engine.bundle.operation import Trait
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa import commands as isa
from ptosim.engine.isa.controls import Comparison, Pad, Rounding
from ptosim.engine.isa.datatypes import DataType
from ptosim.engine.isa.layouts import DataLayout
from ptosim.engine.isa.named import Named
from ptosim.engine.isa.registers import (
    GPR_NAMES,
    LOCAL_SIZE_CODES,
    PE_MODES,
    Hand,
    Relative,
    SourceField,
    TileName,
)
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import TileNames
from ptosim.schema import bundles as records

_Placed = Iterator[tuple[str, isa.Command]]
"""Commands, each with the field of the record that it comes from."""

_FLAT: dict[str, type[Any]] = {
    "fixed_point_attributes": isa.FixedPointAttributes,
    "control_attributes": isa.ControlAttributes,
    "hint_attributes": isa.Hint,
}
"""The records whose fields are those of their commands."""

_FLAT_FIELDS = {kind: field for field, kind in _FLAT.items()}
_LATER = {"execution_mask": "B.IOR", "last_use": "B.IOT"}
_LATER |= {"mask_inverted": "B.DATR", "mask_zeroes": "B.DATR"}
_SCALAR_FIELDS = "scalar_binding", "second_scalar_binding"
_gpr = GPR_NAMES.index


def tile_name(name: int | str) -> TileName:
    return name if isinstance(name, int) else Relative.parse(name)


@lru_cache(maxsize=4096)
def commands_of(revision: Revision, bundle: records.Bundle) -> tuple[isa.Command, ...]:
    """A bundle's BSTART and header. What no word could say is refused."""
    commands = []
    for field, command in _header(revision, bundle):
        try:
            _require_operands(revision, command)
            revision.encodings.encode(command)
        except ValueError as error:
            raise InvalidInput(field, str(error)) from None
        commands.append(command)
    return tuple(commands)


def _require_operands(revision: Revision, command: isa.Command) -> None:
    for name, mnemonic in _LATER.items():
        if getattr(command, name, 0) and not revision.encodings.has(mnemonic, name):
            raise ValueError(f"revision {revision.name} has no {name}")


def _header(revision: Revision, bundle: records.Bundle) -> _Placed:
    operation = revision.find(bundle.op)
    if bundle.data_type is None and Trait.untyped not in operation.traits:
        raise InvalidInput("data_type", f"{operation.name} needs a data type")
    yield "op", isa.Start(operation.family, operation.selector, _member(DataType, bundle.data_type))
    if bundle.data_attributes:
        yield "data_attributes", _data_attributes(bundle.data_attributes)
    for field, kind in _FLAT.items():
        if attributes := getattr(bundle, field):
            yield field, kind(**dict(attributes))
    for index, dimension in enumerate((bundle.lb0, bundle.lb1, bundle.lb2)):
        if dimension:
            yield f"lb{index}", isa.Dimension(index, dimension.immediate, _gpr(dimension.gpr))
    paired = Trait.paired in operation.traits
    yield from _scalar_bindings(bundle) if paired else ()
    for number, shared in enumerate(bundle.shared_bindings):
        at = f"shared_bindings[{number}]"
        mask = _mask(at, shared.pe_mask)
        yield at, isa.SharedBinding(shared.shared_id, shared.size_code, mask, shared.last_use)
        yield from _modifiers(at, {"subview": shared.subview}, shared.assemble)
    for number, binding in enumerate(bundle.tile_bindings):
        at = f"tile_bindings[{number}]"
        yield at, _tile_binding(at, binding, final=number == len(bundle.tile_bindings) - 1)
        views = {
            "source0_subview": binding.source0_subview,
            "source1_subview": binding.source1_subview,
        }
        yield from _modifiers(at, views, binding.assemble)
    yield from () if paired else _scalar_bindings(bundle)


def _scalar_bindings(bundle: records.Bundle) -> _Placed:
    for field in _SCALAR_FIELDS:
        if scalar := getattr(bundle, field):
            sources = _gpr(scalar.source0), _gpr(scalar.source1), _gpr(scalar.source2)
            yield field, isa.ScalarBinding(sources, _gpr(scalar.destination), scalar.execution_mask)


def _member(names: type[Named], name: str | None) -> Any:
    return name and names[name]


def _data_attributes(record: records.BundleDataAttributes) -> isa.DataAttributes:
    if record.pad_value and record.byte_id is not None:
        raise InvalidInput("data_attributes.byte_id", "it shares its bits with pad_value; give one")
    return isa.DataAttributes(
        _member(DataType, record.data_type),
        DataLayout[record.data_layout],
        _member(Pad, record.pad_value) or Pad(record.byte_id or 0),
        Comparison[record.comparison_mode],
        _member(Rounding, record.rounding_mode),
        record.saturating,
        record.canonicalize,
        mask_inverted=record.mask_inverted,
        mask_zeroes=record.mask_zeroes,
    )


def _mask(at: str, mask: int) -> int:
    if mask not in PE_MODES:
        known = ", ".join(f"{mode:04b}" for mode in PE_MODES)
        raise InvalidInput(f"{at}.pe_mask", f"a binding's mask is one of {known}; found {mask:04b}")
    return mask


def _tile_binding(at: str, record: records.BundleTileBinding, final: bool) -> isa.TileBinding:
    size = record.destination_size
    if record.source0 is None and record.source1 is not None:
        raise InvalidInput(f"{at}.source0", "a binding with source1 needs source0")
    if (size or record.destination_hand or record.source0 is None) and size not in LOCAL_SIZE_CODES:
        cause = "a destination needs a size code of 1..10, or 128..65536 bytes"
        raise InvalidInput(f"{at}.destination_size", cause)
    return isa.TileBinding(
        tuple(tile_name(name) for name in (record.source0, record.source1) if name is not None),
        Hand[record.destination_hand or "T"] if size else None,
        size,
        _mask(at, record.pe_mask),
        final if record.last is None else record.last,
        record.source0_last_use | record.source1_last_use << 1,
    )


def _modifiers(
    at: str, views: dict[str, records.BundleSubview | None], part: records.BundleAssemble | None
) -> _Placed:
    for source, (field, view) in enumerate(views.items()):
        if view:
            range_ = _gpr(view.gpr), view.immediate, view.size_code
            yield f"{at}.{field}", isa.Subview(source, *range_)
    if part:
        range_ = _gpr(part.gpr), part.immediate, part.size_code
        yield f"{at}.assemble", isa.Assemble(part.init, part.last, *range_)


def record_of(machine: Machine, commands: Sequence[isa.Command]) -> records.Bundle:
    """A BSTART and its header as a record. A scalar block shows its kind in place of `op`."""
    fields: dict[str, Any] = {"tile_bindings": [], "shared_bindings": []}
    binding: dict[str, Any] = {}  # the one that a modifier applies to
    for command in commands:
        match command:
            case isa.Start():
                fields["op"] = machine.revision.select(command).name
                fields["data_type"] = _plain(command)["data_type"]
            case isa.BlockStart() | isa.TraceHint():
                fields["op"] = getattr(command, "kind", "TRACE")
            case isa.DataAttributes():
                fields["data_attributes"] = _plain(command)
            case isa.Dimension():
                fields[f"lb{command.index}"] = _offset(command)
            case isa.ScalarBinding():
                sources = {f"source{n}": gpr for n, gpr in enumerate(command.sources)}
                rest = {name: getattr(command, name) for name in ("destination", "execution_mask")}
                first, second = _SCALAR_FIELDS
                fields[second if first in fields else first] = sources | rest
            case isa.TileBinding():
                fields["tile_bindings"].append(binding := _shown_binding(machine, command))
            case isa.SharedBinding():
                fields["shared_bindings"].append(binding := _plain(command))
            case isa.Subview():
                shared = "shared_id" in binding
                key = "subview" if shared else f"source{command.source_select}_subview"
                binding[key] = _offset(command, "size_code")
            case isa.Assemble():
                binding["assemble"] = _offset(command, "size_code", "init", "last")
            case _:
                fields[_FLAT_FIELDS[type(command)]] = _plain(command)
    return records.Bundle(**fields)


def with_names(fields: dict[str, Any]) -> dict[str, Any]:
    """With names in place of the members of enumerations."""
    return {key: value.name if isinstance(value, Named) else value for key, value in fields.items()}


def _plain(command: isa.Command) -> dict[str, Any]:
    return with_names(asdict(command))


def _offset(command: isa.Dimension | isa.Subview | isa.Assemble, *more: str) -> dict[str, Any]:
    return {"gpr": command.register} | {key: getattr(command, key) for key in ("immediate", *more)}


def _shown_binding(machine: Machine, command: isa.TileBinding) -> dict[str, Any]:
    def shown(name: TileName) -> int | str:
        if isinstance(name, SourceField) and machine.options.tile_names is TileNames.absolute:
            return name.value
        return name if isinstance(name, int) else str(name)

    return {
        **{f"source{n}": shown(name) for n, name in enumerate(command.sources)},
        "destination_hand": command.hand and command.hand.name,
        "destination_size": command.size_code,
        "pe_mask": command.pe_mask,
        "last": command.last,
        **{f"source{n}_last_use": bool(command.last_use >> n & 1) for n in range(2)},
    }
