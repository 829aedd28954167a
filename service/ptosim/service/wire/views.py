"""The engine's descriptors and faults as the schema shows them."""

from functools import lru_cache
from typing import Any

from attrs import asdict

from ptosim.engine.isa.named import Named
from ptosim.engine.run.machine import Machine
from ptosim.engine.state import fault as engine
from ptosim.engine.state.descriptor import UNALLOCATED, Descriptor
from ptosim.schema.execution import Fault
from ptosim.schema.tiles import TileInfo
from ptosim.service.wire.records import record_of

_DESCRIBED = [name for name in TileInfo.model_fields if hasattr(UNALLOCATED, name)]


@lru_cache(maxsize=4096)
def tile_info(
    descriptor: Descriptor,
    index: int | None = None,
    name: str | None = None,
    shared_id: int | None = None,
    published: bool | None = None,
) -> TileInfo:
    fields = _spelled({field: getattr(descriptor, field) for field in _DESCRIBED})
    if descriptor.feature_map:
        fields["feature_map"] = _spelled(asdict(descriptor.feature_map))
    return TileInfo(index=index, name=name, shared_id=shared_id, published=published, **fields)


def fault_info(machine: Machine, fault: engine.Fault, **place: int | None) -> Fault:
    return Fault(
        code=fault.rule.code.name,
        rule=fault.rule.id,
        message=fault.message,
        operation=fault.operation,
        operand=fault.operand,
        expected=fault.expected,
        actual=fault.actual,
        tile=fault.register,
        tile_name=fault.tile,
        tile_line=fault.made and fault.made.line,
        tile_pc=fault.made and fault.made.pc,
        element=list(fault.element) if fault.element else None,
        address=fault.address,
        pe=fault.pe,
        command=fault.command,
        bundle_index=place.get("bundle_index"),
        line=place.get("line"),
        bundle=record_of(machine, fault.bundle) if fault.bundle else None,
    )


def _spelled(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: value.name if isinstance(value, Named) else value for key, value in fields.items()}
