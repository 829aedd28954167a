"""Plans and states with no data in them, on which the engine's own path can run."""

from contextlib import suppress
from functools import lru_cache
from typing import Any, cast

import numpy as np
from attrs import evolve

from ptosim.engine.bundle.bundle import Bundle
from ptosim.engine.bundle.facts import Reads
from ptosim.engine.bundle.operation import Operation
from ptosim.engine.bundle.plan import Allowed, Plan, Stage, plan_bundle
from ptosim.engine.bundle.run import Run
from ptosim.engine.check.knowledge import Knowledge, name_value
from ptosim.engine.isa.registers import HAND_SIZE, Hand
from ptosim.engine.state.descriptor import Descriptor
from ptosim.engine.state.fault import Trap
from ptosim.engine.state.shared_file import SharedFile, SharedGeneration, SharedTile
from ptosim.engine.state.state import State
from ptosim.engine.state.tile import Tile
from ptosim.engine.state.tile_file import LocalGeneration, TileFile
from ptosim.engine.state.unknown import UNKNOWN_WORD, NotKnown


@lru_cache(maxsize=4096)
def stand_in(descriptor: Descriptor) -> Tile:
    """A tile for views and generations to cut and join. Defined throughout, it breaks no rule."""
    zeros = np.broadcast_to(descriptor.data_type.carrier.type(0), descriptor.shape)
    return Tile(evolve(descriptor, contents_defined=True), zeros)


@lru_cache(maxsize=2048)
def blind_plan(
    operation: Operation, bundle: Bundle, pe: int, sources: tuple[Descriptor, ...], allowed: Allowed
) -> Plan:
    """The engine's plan, without its kernel or the guards that read a payload."""
    plan = plan_bundle(operation, bundle, pe, sources, allowed)
    results = [stand_in(tile.descriptor) for tile in plan.destinations]

    def kernel(run: Run) -> None:
        run.tiles[len(run.tiles) - len(results) :] = results

    return evolve(plan, before=_blind(plan.before), after=_blind(plan.after), kernel=kernel)


class _BlindStage(Stage):
    def __call__(self, run: Run) -> None:
        for guard in self.guards:
            unknown = [
                name for name, word in run.scalars.items() if cast(Any, word) is UNKNOWN_WORD
            ]
            if not any(x.reads is Reads.payload or x.name in unknown for x in guard.check.reads):
                with suppress(NotKnown):
                    guard(run)
        if self.refusal:
            raise Trap(self.refusal)


def _blind(stage: Stage | None) -> Stage | None:
    return stage and _BlindStage(stage.guards, stage.refusal)


def staged(base: State, known: Knowledge, bundle: Bundle) -> State:
    """A state in which a bundle finds its sources. Its Local pools start empty: see `usage`."""
    files = [TileFile(file.pe, file.options, file.pool_bytes) for file in base.tiles]
    shared = SharedFile(base.shared.options, base.shared.pool_bytes)
    for file in files:
        file.ages = [tuple(range(HAND_SIZE * n, HAND_SIZE * (n + 1))) for n in range(len(Hand))]
    for name in bundle.sources:
        for file, descriptor in zip(files, known.descriptors(name) or (), strict=True):
            file.registers[name_value(name)] = stand_in(descriptor)
    for shared_id, descriptor in known.shared.items():
        shared.tiles[shared_id] = SharedTile(stand_in(descriptor), published=True)
    for (place, mask), (parent, covered) in known.generations.items():
        if isinstance(place, Hand):
            for file in files:
                generation = LocalGeneration(file.ages[place.value][-1], covered[file.pe])
                file.hold((place, mask), generation, stand_in(parent[file.pe]))
        else:
            shared.generations[place] = SharedGeneration(stand_in(parent[0]), covered[0])
    return State(files, base.scalars, base.memory, shared)
