"""The engine's descriptors and faults as the schema shows them."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from attrs import asdict

from ptosim.engine import asm
from ptosim.engine.run.image import Image, symbol_at
from ptosim.engine.run.machine import Machine
from ptosim.engine.state import fault as engine
from ptosim.engine.state.descriptor import UNALLOCATED, Descriptor
from ptosim.engine.state.notice import Notice
from ptosim.schema.execution import Fault
from ptosim.schema.places import CodeLine, Place, WarningInfo
from ptosim.schema.tiles import TileInfo
from ptosim.service.wire.records import record_of, with_names

_DESCRIBED = [name for name in TileInfo.model_fields if hasattr(UNALLOCATED, name)]


@lru_cache(maxsize=4096)
def tile_info(
    descriptor: Descriptor,
    index: int | None = None,
    name: str | None = None,
    shared_id: int | None = None,
    published: bool | None = None,
) -> TileInfo:
    fields = with_names({field: getattr(descriptor, field) for field in _DESCRIBED})
    if descriptor.predicate_basis:
        fields["predicate_basis"] = descriptor.predicate_basis.name
    if descriptor.feature_map:
        fields["feature_map"] = with_names(asdict(descriptor.feature_map))
    return TileInfo(index=index, name=name, shared_id=shared_id, published=published, **fields)


def fault_info(machine: Machine, fault: engine.Fault, **where: Any) -> Fault:
    """A dispatch says `where` in its own terms. Fetched code is placed by its PC."""
    if fault.pc is not None and machine.process:
        image = machine.process.image
        where = dict(place_info(image, fault.pc)) | {"block": block_info(machine, fault.pc)}
        where["calls"] = [place_info(image, each) for each in fault.calls]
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
        bundle=record_of(machine, fault.bundle) if fault.bundle else None,
        **where,
    )


def place_info(image: Image | None, pc: int) -> Place:
    return Place(pc=pc, symbol=symbol_at(image, pc), line=image.lines.get(pc) if image else None)


def block_info(machine: Machine, pc: int) -> list[CodeLine]:
    memory = machine.state.memory

    def read(address: int, length: int) -> bytes:
        return (
            memory.read(address, min(length, memory.size - address))
            if address < memory.size
            else b""
        )

    listed = asm.block_around(read, pc, machine.revision, machine.image)
    return [CodeLine(pc=each.address, text=each.text) for each in listed]


def warnings_info(image: Image | None, notices: Iterable[Notice]) -> list[WarningInfo]:
    return [WarningInfo(**asdict(each), symbol=symbol_at(image, each.pc)) for each in notices]
