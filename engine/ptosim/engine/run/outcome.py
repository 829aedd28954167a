"""How a run ended."""

from typing import Literal, NamedTuple

from attrs import frozen

from ptosim.engine.bundle.meeting import Wait
from ptosim.engine.state.fault import Fault
from ptosim.engine.state.notice import Notice

Kind = Literal["exited", "returned", "stopped", "fault", "limit", "deadlock"]


class Standing(NamedTuple):
    """Where one PE has got to. Its counts are from the program's start."""

    pe: int
    state: Literal["running", "waiting", "stopped", "exited", "returned"]
    pc: int
    exit_status: int | None
    steps: int
    blocks: int


@frozen
class Outcome:
    kind: Kind
    exit_status: int | None
    """Once the program has exited: that of the first PE which failed, or 0."""
    steps: int
    """Of all PEs. This and what follows count from the start of this run."""
    compiled_steps: int
    """Those of them that machine code took."""
    bundles: int
    """The tile bundles that committed. PEs that commit together count as one."""
    compiled_bundles: int
    stdout: bytes
    """With what went to stderr, in order."""
    flags: int
    """Those that tile bundles raised."""
    warnings: tuple[Notice, ...]
    pes: tuple[Standing, ...]
    fault: Fault | None = None
    waits: tuple[Wait, ...] = ()
    limit: str | None = None
    """Which limit: `max_steps`, `pause`, or the name in a LimitExceeded."""
