"""One PE's 64 Local tile registers, their names by age, and its pool."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from ptosim.engine.isa.registers import (
    HAND_SIZE,
    TILE_REGISTERS,
    Hand,
    Relative,
    SourceField,
    TileName,
)
from ptosim.engine.state.fault import FaultCode, Rule
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.options import Options, TileLifetime, TileNames
from ptosim.engine.state.site import Site
from ptosim.engine.state.tile import NO_TILE, Tile, freed

_ABSOLUTE = TileNames.absolute  # an Enum is slow to look into
_EXPLICIT, _LAST_USE = TileLifetime.explicit, TileLifetime.last_use

NAME = Rule(
    "name.no-tile",
    "A relative name reaches no further back than the tiles that its hand holds.",
    "ResolveRelativeTileSource",
)
HAND_FULL = Rule(
    "allocation.hand-full",
    "A hand holds sixteen tiles. Release one, or make the session with tile_lifetime: recycle.",
    "ResolveBundleTileDestinations",
    FaultCode.TileAllocation,
)


class LocalGeneration(NamedTuple):
    """The tile that B.ASSEMBLE is building. It has its register from INIT, and a name at LAST."""

    register: int
    covered: int
    """One bit for each cell that a writer has covered."""


class TileFile:
    """A tile whose mask leaves this PE out has a register and a name here, but takes no room."""

    __slots__ = (
        "ages",
        "generations",
        "liveness",
        "options",
        "pe",
        "pool_bytes",
        "registers",
        "sites",
        "used",
    )

    def __init__(self, pe: int, options: Options, pool_bytes: int) -> None:
        self.pe = pe
        self.options = options
        self.pool_bytes = pool_bytes
        self.registers = [NO_TILE] * TILE_REGISTERS
        self.sites: list[Site | None] = [None] * TILE_REGISTERS
        """Where each register's tile was made, unless by the host."""
        self.ages: list[tuple[int, ...]] = [()] * (TILE_REGISTERS // HAND_SIZE)
        """Each hand's named registers, newest first."""
        self.used = 0
        """The bytes of all tiles that this PE holds, dead ones too."""
        self.generations: dict[tuple[Hand, int], LocalGeneration] = {}
        """The open ones, by hand and PE mask."""
        self.liveness = Liveness() if options.tile_lifetime is _LAST_USE else None

    def fork(self) -> "TileFile":
        fork = object.__new__(TileFile)
        fork.pe, fork.options, fork.pool_bytes = self.pe, self.options, self.pool_bytes
        fork.registers, fork.sites, fork.ages = self.registers[:], self.sites[:], self.ages[:]
        fork.used, fork.generations = self.used, self.generations.copy()
        fork.liveness = self.liveness and self.liveness.fork()
        return fork

    @property
    def in_use(self) -> int:
        """The bytes of the pool that are known to be taken."""
        return min(self.liveness.load, self.used) if self.liveness else self.used

    def allocated(self) -> list[int]:
        return [register for register, held in enumerate(self.registers) if held is not NO_TILE]

    def charge(self, register: int) -> int:
        return self.registers[register].descriptor.charges[self.pe]

    def in_step_with(self, other: "TileFile") -> bool:
        """Each name means the same register in both, as it does until PEs run different code."""
        return self.ages == other.ages

    def name_of(self, register: int) -> Relative | None:
        """None for the parent of an open generation."""
        hand, ages = Hand(register // HAND_SIZE), self.ages[register // HAND_SIZE]
        return Relative(hand, ages.index(register) + 1) if register in ages else None

    def spelled(self, name: TileName) -> str:
        """A name as the program means it."""
        if isinstance(name, SourceField) and self.options.tile_names is _ABSOLUTE:
            name = name.value
        return f"register {name}" if isinstance(name, int) else str(name)

    def resolve(self, name: TileName) -> int:
        if isinstance(name, int):
            return name
        value = name.value
        if self.options.tile_names is _ABSOLUTE and isinstance(name, SourceField):
            return value
        ages, age = self.ages[value // HAND_SIZE], value % HAND_SIZE
        if age >= len(ages):
            hand = Hand(value // HAND_SIZE)
            NAME.fail(name, f"{age + 1} or more tiles in hand {hand}", len(ages))
        return ages[age]

    def next_register(self, hand: Hand, taken: Collection[int]) -> int:
        """For a new tile: a free one or, where hands recycle, that of the oldest tile."""
        number = hand.number
        ages, first = self.ages[number], number * HAND_SIZE
        if len(ages) < HAND_SIZE:
            for register in range(first, first + HAND_SIZE):
                if self.registers[register] is NO_TILE and register not in taken:
                    return register
        if self.options.tile_lifetime is _EXPLICIT:
            oldest = next((r for r in reversed(ages) if r not in taken), None)
            if oldest is None or not self.registers[oldest].descriptor.freed:
                HAND_FULL.fail(f"hand {hand}", "a free register", "none")
        return ages[-1] if not taken else next(r for r in reversed(ages) if r not in taken)

    def can_lead(self, others: Iterable["TileFile"], hands: Sequence[Hand], size: int) -> bool:
        """New tiles of `size` bytes in all are sure to fit in those files, in like registers."""
        if self.liveness or self.generations:
            return False
        if self.options.tile_lifetime is _EXPLICIT:
            for hand in hands:
                if len(self.ages[hand.number]) + len(hands) > HAND_SIZE:
                    return False
        ages, room = self.ages, self.pool_bytes - size
        for other in others:
            if other.ages != ages or other.generations or other.used > room:
                return False
        return True

    def push(
        self,
        register: int,
        tile: Tile,
        site: Site | None = None,
        followers: Iterable["TileFile"] = (),
    ) -> None:
        """Make a tile the newest of its hand, in place of whatever the register held.

        So do the `followers`, which this file `can_lead`.
        """
        hand, new = register // HAND_SIZE, tile.descriptor
        ages = self.ages[hand]
        if ages and ages[-1] == register:
            ages = ages[:-1]
        elif self.registers[register] is not NO_TILE:
            ages = tuple(filter(register.__ne__, ages))
        ages = (register, *ages)
        for file in self, *followers:
            if (old := file.registers[register].descriptor) is not new:
                file.used += new.charges[file.pe] - old.charges[file.pe]
            file.registers[register] = tile
            file.sites[register] = site
            file.ages[hand] = ages
        if liveness := self.liveness:
            liveness.forget(register)
            if new.charges[self.pe]:
                liveness.add(register, site)

    def hold(
        self,
        key: tuple[Hand, int],
        generation: LocalGeneration,
        parent: Tile,
        site: Site | None = None,
    ) -> None:
        """Keep a generation open, with its parent as it now stands."""
        self._unname(generation.register, site)
        self.write(generation.register, parent)
        self.generations[key] = generation

    def write(self, register: int, tile: Tile) -> None:
        new, old = tile.descriptor, self.registers[register].descriptor
        if new is not old:
            self.used += new.charges[self.pe] - old.charges[self.pe]
        self.registers[register] = tile

    def free(self, register: int) -> None:
        self.write(register, freed(self.registers[register].descriptor))
        if self.liveness:
            self.liveness.forget(register)

    def release(self, register: int) -> None:
        self._unname(register, None)
        self.write(register, NO_TILE)
        if self.generations:
            self.generations = {k: g for k, g in self.generations.items() if g.register != register}

    def _unname(self, register: int, site: Site | None) -> None:
        ages = self.ages[register // HAND_SIZE]
        if register in ages:
            age = ages.index(register)
            self.ages[register // HAND_SIZE] = ages[:age] + ages[age + 1 :]
        self.sites[register] = site
        if self.liveness:
            self.liveness.forget(register)
