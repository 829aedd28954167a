"""What the head says of tile files: names, open generations, sites, and what was live when."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field

from ptosim.engine.isa.registers import HAND_SIZE, TILE_REGISTERS, Hand
from ptosim.engine.state.liveness import Liveness
from ptosim.engine.state.tile_file import LocalGeneration, TileFile
from ptosim.schema.fields import Model
from ptosim.service.store.saved import require
from ptosim.service.store.saved.fields import FOUR, Cells, Count, Register, SavedSite, Word


class _Generation(Model):
    parent: Register
    pe_mask: Annotated[int, Field(ge=1, le=15)]
    covered: Cells


class SavedLiveness(Model):
    clock: Word
    load: Count
    tiles: list[tuple[Register, Word, Word, Count, Word, SavedSite | None]]
    """Each one's place, when it was made and last touched, and the next peak with its moment."""


class SavedFile(Model):
    ages: Annotated[list[tuple[Register, ...]], FOUR]
    """Each hand's named registers, newest first."""
    generations: list[_Generation]
    sites: dict[Register, SavedSite] = Field(default_factory=dict)
    liveness: SavedLiveness | None = None


def save_files(files: Sequence[TileFile]) -> list[dict[str, Any] | None]:
    """None stands for a PE whose record is that of the PE before it."""
    saved: list[dict[str, Any] | None] = []
    before = None
    for file in files:
        record = file.ages, file.generations, file.sites, save_liveness(file.liveness)
        saved.append(None if record == before else _save_file(file) | {"liveness": record[-1]})
        before = record
    return saved


def _save_file(file: TileFile) -> dict[str, Any]:
    return {
        "ages": file.ages,
        "generations": [
            {"parent": each.register, "pe_mask": mask, "covered": f"{each.covered:x}"}
            for (_, mask), each in file.generations.items()
        ],
        # A plain tuple is encoded many times as fast as a named one.
        "sites": {register: tuple(site) for register, site in enumerate(file.sites) if site},
    }


def restore_files(files: Sequence[TileFile], records: Sequence[SavedFile | None]) -> None:
    saved = None
    for file, record in zip(files, records, strict=True):
        saved = record or saved
        require(saved, "PE0's tile file is missing")
        assert saved
        file.ages = list(saved.ages)
        file.generations = {
            (Hand(each.parent // HAND_SIZE), each.pe_mask): LocalGeneration(
                each.parent, int(each.covered, 16)
            )
            for each in saved.generations
        }
        file.sites = [saved.sites.get(register) for register in range(TILE_REGISTERS)]
        file.liveness = load_liveness(saved.liveness, file.liveness)


def save_liveness(liveness: Liveness | None) -> dict[str, Any] | None:
    if not liveness:
        return None
    tiles = zip(liveness.spans.items(), liveness.peaks, liveness.moments, strict=True)
    return {
        "clock": liveness.clock,
        "load": liveness.load,
        "tiles": [(place, *span, peak, *moment) for (place, span), peak, moment in tiles],
    }


def load_liveness(saved: SavedLiveness | None, kept: Liveness | None) -> Liveness | None:
    """`kept` is what a new machine with these options has."""
    require(bool(saved) == bool(kept), "liveness goes with tile_lifetime: last_use")
    if not saved:
        return None
    liveness = Liveness()
    liveness.clock, liveness.load = saved.clock, saved.load
    for place, born, touched, peak, clock, site in saved.tiles:
        require(place not in liveness.spans, f"liveness lists {place} twice")
        liveness.spans[place] = born, touched
        liveness.peaks.append(peak)
        liveness.moments.append((clock, site))
    return liveness
