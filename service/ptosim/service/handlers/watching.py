"""The option `warnings` of a session's calls."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ptosim.engine.diagnose.territory import Territory
from ptosim.engine.diagnose.warner import Warner
from ptosim.engine.isa.registers import PES
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.notice import Notice
from ptosim.schema.execution import CommitBundleRequest


def pes_of(options: CommitBundleRequest) -> tuple[int, ...]:
    return tuple(PES) if options.pe == "all" else (options.pe,)


@contextmanager
def in_session(machine: Machine, pes: Sequence[int], in_step: bool) -> Iterator[list[Notice]]:
    """Watch a run, and then fill the list. A later call may read any tile that is still there."""
    warner, found = Warner(machine, Territory.of_session(machine), pes, in_step), list[Notice]()
    with machine.watched(warner):
        yield found
    warner.keep_tiles()
    found += warner.notices(finished=True)
