"""The head: everything in a machine that is small."""

from functools import lru_cache
from typing import Annotated, Any

from pydantic import Field
from pydantic_core import to_json

from ptosim.engine import revisions
from ptosim.engine.isa.departures import departures
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine, SharedWait
from ptosim.engine.state.fault import Fault
from ptosim.engine.state.options import Options, TileLifetime, TileNames
from ptosim.engine.state.scalars import MOST_CALLS
from ptosim.engine.state.shared_file import SharedFile
from ptosim.schema.fields import Model, spelled
from ptosim.service.store.saved import FORMAT, require
from ptosim.service.store.saved.commands import SavedCommand, load_header, save_header
from ptosim.service.store.saved.fields import (
    FOUR,
    Cells,
    Count,
    DepartureName,
    Pe,
    SavedSite,
    SharedId,
    Text,
    Word,
)
from ptosim.service.store.saved.process import SavedProcess, save_process
from ptosim.service.store.saved.scalars import SavedScalars, save_scalars
from ptosim.service.store.saved.tile_files import (
    SavedFile,
    SavedLiveness,
    load_liveness,
    restore_files,
    save_files,
    save_liveness,
)


class _Fault(Model):
    rule: Annotated[str, Field(max_length=200)]
    operand: Text | None
    expected: Text | None
    actual: Text | None
    element: tuple[Count, Count] | None
    address: Word | None
    tile: Count | None
    operation: Text | None
    pe: Pe | None
    command: Count | None
    bundle: list[SavedCommand]
    name: Text | None = None
    made: SavedSite | None = None
    cause: Text | None = None
    pc: Word | None = None
    block: Word | None = None
    calls: Annotated[tuple[Word, ...], Field(max_length=MOST_CALLS)] = ()
    tag: Word | None = None


class Head(Model):
    format: Annotated[int, Field(ge=1, le=FORMAT)]
    isa: Annotated[str, Field(max_length=40)]
    tile_names: Annotated[str, *spelled(TileNames)]
    tile_lifetime: Annotated[str, *spelled(TileLifetime)]
    last_address: Word
    allow: tuple[DepartureName, ...] = ()
    scalars: Annotated[list[SavedScalars], FOUR]
    tile_files: Annotated[list[SavedFile | None], FOUR]
    published: list[SharedId]
    shared_generations: dict[SharedId, Cells]
    shared_sites: dict[SharedId, SavedSite] = Field(default_factory=dict)
    shared_liveness: SavedLiveness | None = None
    bundle: list[SavedCommand]
    site: SavedSite | None = None
    waiting: tuple[SharedId, Count] | None
    fault: _Fault | None
    process: SavedProcess | None = None

    def new_machine(self) -> Machine:
        """An empty machine with these options."""
        require(self.isa in revisions.NAMES, f"it follows ISA {self.isa}, which is unknown here")
        names, lifetime = TileNames[self.tile_names], TileLifetime[self.tile_lifetime]
        options = Options(names, lifetime, self.last_address + 1, departures(self.allow))
        return Machine(options, revisions.named(self.isa))

    def restore(self, machine: Machine) -> None:
        """All but what it says of Shared tiles and the program, which goes with their parts."""
        state, revision = machine.state, machine.revision
        state.scalars = [each.registers() for each in self.scalars]
        restore_files(state.tiles, self.tile_files)
        state.shared.liveness = load_liveness(self.shared_liveness, state.shared.liveness)
        machine.site = self.site
        machine.bundle = load_header(self.bundle, revision)
        machine.waiting = SharedWait(*self.waiting) if self.waiting else None
        machine.last_fault = _load_fault(self.fault, revision) if self.fault else None


def save_head(machine: Machine) -> bytes:
    """The options and the scalars, which most calls leave as they were, come already encoded."""
    state, bundle, revision = machine.state, machine.bundle, machine.revision
    rest = {
        "tile_files": save_files(state.tiles),
        **_save_shared(state.shared),
        "site": machine.site and tuple(machine.site),
        "bundle": save_header((bundle.start, *bundle.commands), revision) if bundle else [],
        "waiting": machine.waiting,
        "fault": machine.last_fault and _save_fault(machine.last_fault, revision),
        "process": machine.process and save_process(machine.process, revision),
    }
    return b'%b,"scalars":[%b],%b' % (
        _save_options(machine.options, revision.name)[:-1],
        b",".join(map(save_scalars, state.scalars)),
        to_json(rest, fallback=int)[1:],  # a kernel may report a NumPy integer
    )


@lru_cache(maxsize=64)
def _save_options(options: Options, isa: str) -> bytes:
    saved = {
        "format": FORMAT,
        "isa": isa,
        "tile_names": options.tile_names.name,
        "tile_lifetime": options.tile_lifetime.name,
        "last_address": options.memory_bytes - 1,
        "allow": sorted(each.name for each in options.allow),
    }
    return to_json(saved)


def _save_shared(shared: SharedFile) -> dict[str, Any]:
    if not (shared.tiles or shared.generations or shared.liveness):
        return {"published": [], "shared_generations": {}}
    return {
        "published": [number for number, each in shared.tiles.items() if each.published],
        "shared_generations": {n: f"{g.covered:x}" for n, g in shared.generations.items()},
        "shared_sites": {n: each.site for n, each in shared.tiles.items() if each.site},
        "shared_liveness": save_liveness(shared.liveness),
    }


def _save_fault(fault: Fault, revision: Revision) -> dict[str, Any]:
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
        "bundle": save_header(fault.bundle, revision),
        "name": fault.tile,
        "made": fault.made,
        "cause": fault.cause,
        "pc": fault.pc,
        "block": fault.block,
        "calls": fault.calls,
        "tag": fault.tag,
    }


def _load_fault(saved: _Fault, revision: Revision) -> Fault:
    require(saved.rule in revision.rules, f"there is no rule {saved.rule!r}")
    bundle = load_header(saved.bundle, revision)
    return Fault(
        revision.rules[saved.rule],
        register=saved.tile,
        bundle=(bundle.start, *bundle.commands) if bundle else (),
        tile=saved.name,
        made=saved.made,
        **saved.model_dump(exclude={"rule", "tile", "bundle", "name", "made"}),
    )
