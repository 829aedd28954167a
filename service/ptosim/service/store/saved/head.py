"""The head: everything in a machine but its tiles' contents and its memory."""

from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json

from ptosim.engine.isa.departures import Departure, departures
from ptosim.engine.isa.registers import GPR_NAMES, HAND_SIZE, SHARED_TILES, TILE_REGISTERS, Hand
from ptosim.engine.revisions import DEFAULT
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine, Wait
from ptosim.engine.scalar.instructions import QUEUE_DEPTH
from ptosim.engine.state.fault import RULES, Fault
from ptosim.engine.state.options import Options, TileLifetime, TileNames
from ptosim.engine.state.scalars import ScalarRegisters
from ptosim.engine.state.tile_file import LocalGeneration
from ptosim.schema.fields import Model, spelled
from ptosim.service.store.saved import FORMAT, require
from ptosim.service.store.saved.commands import SavedCommand, Word, load_header, save_header

_Register = Annotated[int, Field(ge=0, lt=TILE_REGISTERS)]
_SharedId = Annotated[int, Field(ge=0, lt=SHARED_TILES)]
_Count = Annotated[int, Field(ge=0, lt=1 << 31)]
_Cells = Annotated[str, Field(pattern="^[0-9a-f]{1,512}$")]
"""In hex, one bit for each cell that a generation's writers have covered."""
_Text = Annotated[str, Field(max_length=4096)] | None
_FOUR = Field(min_length=4, max_length=4)


class _Scalars(Model):
    gprs: Annotated[tuple[Word, ...], Field(min_length=len(GPR_NAMES), max_length=len(GPR_NAMES))]
    t: Annotated[tuple[Word, ...], Field(max_length=QUEUE_DEPTH)]
    u: Annotated[tuple[Word, ...], Field(max_length=QUEUE_DEPTH)]


class _Generation(Model):
    parent: _Register
    pe_mask: Annotated[int, Field(ge=1, le=15)]
    covered: Annotated[list[_Cells], _FOUR]


class _Fault(Model):
    rule: Annotated[str, Field(max_length=200)]
    operand: _Text
    expected: _Text
    actual: _Text
    element: tuple[_Count, _Count] | None
    address: Word | None
    tile: _Count | None
    operation: _Text
    pe: Annotated[int, Field(ge=0, le=3)] | None
    command: _Count | None
    bundle: list[SavedCommand]


class Head(Model):
    format: Annotated[int, Field(ge=1, le=FORMAT)]
    isa: Annotated[str, Field(max_length=40)]
    tile_names: Annotated[str, *spelled(TileNames)]
    tile_lifetime: Annotated[str, *spelled(TileLifetime)]
    last_address: Word
    allow: tuple[Annotated[str, *spelled(Departure)], ...] = ()
    scalars: Annotated[list[_Scalars], _FOUR]
    ages: Annotated[list[tuple[_Register, ...]], _FOUR]
    """Each hand's named registers, newest first."""
    generations: list[_Generation]
    published: list[_SharedId]
    shared_generations: dict[_SharedId, _Cells]
    bundle: list[SavedCommand]
    waiting: tuple[_SharedId, _Count] | None
    fault: _Fault | None

    def new_machine(self) -> Machine:
        """An empty machine with these options."""
        require(self.isa == DEFAULT.name, f"it follows ISA {self.isa}, not {DEFAULT.name}")
        names, lifetime = TileNames[self.tile_names], TileLifetime[self.tile_lifetime]
        return Machine(Options(names, lifetime, self.last_address + 1, departures(self.allow)))

    def restore(self, machine: Machine) -> None:
        """All but what the head says of Shared tiles, which goes with their parts."""
        state, revision = machine.state, machine.revision
        state.scalars = [ScalarRegisters(each.gprs, each.t, each.u) for each in self.scalars]
        state.tiles.ages = list(self.ages)
        state.tiles.generations = {
            (Hand(each.parent // HAND_SIZE), each.pe_mask): LocalGeneration(
                each.parent, tuple(int(cells, 16) for cells in each.covered)
            )
            for each in self.generations
        }
        machine.bundle = load_header(self.bundle, revision)
        machine.waiting = Wait(*self.waiting) if self.waiting else None
        machine.last_fault = _load_fault(self.fault, revision) if self.fault else None


def save_head(machine: Machine) -> bytes:
    options, state, bundle = machine.options, machine.state, machine.bundle
    head = {
        "format": FORMAT,
        "isa": machine.revision.name,
        "tile_names": options.tile_names.name,
        "tile_lifetime": options.tile_lifetime.name,
        "last_address": options.memory_bytes - 1,
        "allow": sorted(each.name for each in options.allow),
        "scalars": [{"gprs": each.gprs, "t": each.t, "u": each.u} for each in state.scalars],
        "ages": state.tiles.ages,
        "generations": [
            {"parent": each.register, "pe_mask": mask, "covered": [f"{c:x}" for c in each.covered]}
            for (_, mask), each in state.tiles.generations.items()
        ],
        "published": [number for number, each in state.shared.tiles.items() if each.published],
        "shared_generations": {n: f"{g.covered:x}" for n, g in state.shared.generations.items()},
        "bundle": save_header((bundle.start, *bundle.commands)) if bundle else [],
        "waiting": machine.waiting,
        "fault": machine.last_fault and _save_fault(machine.last_fault),
    }
    return to_json(head, fallback=int)  # a kernel may report a NumPy integer


def _save_fault(fault: Fault) -> dict[str, Any]:
    return {
        "rule": fault.rule.id,
        "operand": fault.operand,
        "expected": fault.expected,
        "actual": fault.actual,
        "element": fault.element,
        "address": fault.address,
        "tile": fault.register,
        "operation": fault.operation,
        "pe": fault.pe,
        "command": fault.command,
        "bundle": save_header(fault.bundle),
    }


def _load_fault(saved: _Fault, revision: Revision) -> Fault:
    require(saved.rule in RULES, f"there is no rule {saved.rule!r}")
    bundle = load_header(saved.bundle, revision)
    return Fault(
        RULES[saved.rule],
        register=saved.tile,
        bundle=(bundle.start, *bundle.commands) if bundle else (),
        **saved.model_dump(exclude={"rule", "tile", "bundle"}),
    )
