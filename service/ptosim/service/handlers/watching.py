"""The options `warnings` and `deny`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from ptosim.engine.diagnose import catalog
from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.isa.registers import PES
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.notice import Notice
from ptosim.schema.execution import CommitBundleRequest
from ptosim.schema.places import WarningInfo


def pes_of(options: CommitBundleRequest) -> tuple[int, ...]:
    return tuple(PES) if options.pe == "all" else (options.pe,)


def denied(names: Sequence[str], warnings: Iterable[WarningInfo]) -> list[str]:
    given = dict.fromkeys(each.id for each in warnings)
    return [id for id in given if any(catalog.covers(name, id) for name in names)]


@contextmanager
def in_session(machine: Machine, pes: Sequence[int], in_step: bool) -> Iterator[list[Notice]]:
    """Watch a run, and then fill the list. A later call may read any tile that is still there."""
    warner, found = Warner(machine, Territory.of_session(machine), pes, in_step), list[Notice]()
    with machine.watched(warner):
        yield found
    warner.keep_tiles()
    found += warner.notices(finished=True)
