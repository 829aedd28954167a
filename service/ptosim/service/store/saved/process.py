"""What the head says of a program in progress. Its image and its host are parts."""

from typing import Annotated, Any, Literal

from pydantic import Field

from ptosim.engine.isa.departures import departures
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.image import Image
from ptosim.engine.run.patience import Patience
from ptosim.engine.run.process import Ending, Host, Process
from ptosim.schema.fields import Model
from ptosim.service.store.saved import require
from ptosim.service.store.saved.commands import SavedCommand, load_header, save_header
from ptosim.service.store.saved.fields import FOUR, DepartureName, Pe, Word


class SavedProcess(Model):
    allowed: list[DepartureName]
    pes: Annotated[tuple[Pe, ...], Field(min_length=1, max_length=4)]
    image: bool
    host: bool
    """Whether it has each of these parts."""
    endings: dict[Pe, tuple[Literal["exited", "returned"], Word | None]]
    headers: dict[Pe, Annotated[list[SavedCommand], Field(min_length=1)]]
    turn: Annotated[int, Field(ge=1, lt=1 << 64)]
    clock: Word
    waiting_since: dict[Pe, Annotated[tuple[Word, ...], FOUR]]
    excused: dict[Word, frozenset[Pe]]
    late: frozenset[Pe]

    def process(self, revision: Revision, image: Image | None, host: Host | None) -> Process:
        require((self.image, self.host) == (bool(image), bool(host)), "the program lacks a part")
        headers = {pe: load_header(saved, revision) for pe, saved in self.headers.items()}
        return Process(
            departures(self.allowed),
            self.pes,
            image,
            host,
            endings={pe: Ending(*each) for pe, each in self.endings.items()},
            headers={pe: bundle for pe, bundle in headers.items() if bundle},
            turn=self.turn,
            clock=self.clock,
            patience=Patience(dict(self.waiting_since), dict(self.excused), self.late),
        )


def save_process(process: Process, revision: Revision) -> dict[str, Any]:
    return {
        "allowed": sorted(each.name for each in process.allowed),
        "pes": process.pes,
        "image": bool(process.image),
        "host": bool(process.host),
        "endings": process.endings,
        "headers": {
            pe: save_header((each.start, *each.commands), revision)
            for pe, each in process.headers.items()
        },
        "turn": process.turn,
        "clock": process.clock,
        "waiting_since": process.patience.since,
        "excused": {pc: sorted(pes) for pc, pes in process.patience.excused.items()},
        "late": sorted(process.patience.late),
    }
