"""Sessions as values, and what any place that keeps them must do."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from ptosim.engine.run.machine import Machine
from ptosim.engine.state.pages import PAGE_BYTES
from ptosim.service.wire.errors import Reason, ServiceError

LOCAL = "local"
"""The owner of what is made without a token."""


class Damage(NamedTuple):
    """Why a stored session cannot be loaded. Its machine is then an empty one."""

    cause: str
    options_lost: bool = False
    """Otherwise that machine has the session's options."""

    def refusal(self) -> ServiceError:
        remedy = "delete it"
        if not self.options_lost:
            remedy = "import a sound export of it, which mends it, or reset or delete it"
        message = f"the stored session is damaged: {self.cause}; {remedy}"
        return ServiceError(Reason.SESSION_DAMAGED, message)


class Session(NamedTuple):
    """One version of a session. A call that changes it makes another."""

    id: str
    owner: str
    machine: Machine
    idle_seconds: int
    expires: float
    """In seconds since the epoch; 0 for never."""
    readers: tuple[str, ...] = ()
    stored: Any = None
    """The store's own notes on the version that this one is, or was made from."""
    claimant: int = 0
    """Under what number the call that holds this version has claimed the next."""
    damage: Damage | None = None
    name: str = ""
    created: float = 0
    """In seconds since the epoch; 0 if it is not known."""

    def visible_to(self, owner: str) -> bool:
        return (owner == self.owner or owner in self.readers) and not self.expired(time.time())

    def expired(self, now: float) -> bool:
        return 0 < self.expires < now

    def needs_touch(self) -> bool:
        return 0 < self.expires < time.time() + self.idle_seconds

    def succeeded_by(self, machine: Machine) -> "Session":
        expires = expiry(self.idle_seconds) if self.needs_touch() else self.expires
        return self._replace(machine=machine, expires=expires, claimant=0)


def expiry(idle_seconds: int) -> float:
    """A little later than promised, so that most uses need not store a new one."""
    return time.time() + idle_seconds + min(60, idle_seconds / 20) if idle_seconds else 0.0


def charge(machine: Machine) -> int:
    """What a session counts for under `max_owner_bytes`. A fork counts in full."""
    state = machine.state
    size = len(state.memory.pages) * PAGE_BYTES + max([file.used for file in state.tiles])
    if state.shared.tiles or state.shared.generations:
        parents = (each.parent.descriptor for each in state.shared.generations.values())
        size += state.shared.used + sum(each.capacity_bytes for each in parents)
    if (process := machine.process) and (image := process.image):
        size += 64 * (len(image.symbols) + len(image.lines) + len(image.foreign))
        size += sum(map(len, process.host.files.contents.values())) if process.host else 0
    return size


class Receipt(NamedTuple):
    """Proof that a call with a `request_id` was applied."""

    key: bytes
    owner: str
    fingerprint: bytes
    reply: bytes


class Conflict(Exception):
    """Another call got in first, so nothing was stored. Start again."""


class Sessions(Protocol):
    """Safe to use from any thread. Where the store fails, a method raises ServiceError."""

    reads_wait: bool
    """Whether `at_hand` and `owner_of` may wait, and so must stay off the event loop."""
    writes_wait: bool
    """The same for `commit` and `receipt`."""

    def find(self, session_id: str, caller: str) -> Session | None:
        """The latest version, sound or damaged, if it has not expired and the caller may see it."""

    def at_hand(self, session_id: str, caller: str) -> Session | None:
        """As `find`, but None too if it would have to be loaded."""

    def touch(self, session: Session) -> None:
        """Store a later `expires`, if possible. That makes no new version."""

    def commit(
        self,
        old: Session | None,
        new: Session | None,
        receipt: Receipt | None,
        tick: Callable[[], None],
    ) -> None:
        """Create, replace or delete a session, with its receipt and within its owner's quotas.

        Raises Conflict if `old` is no longer the latest version, if another call has a claim on it,
        or if the receipt's key is taken. `tick` is called between the steps of a large change.
        """

    def claim(self, session_id: str, claimant: int, until: float) -> bool:
        """Reserve the next version up to a time. False while another call's claim stands."""

    def move_claim(self, session_id: str, claimant: int, until: float) -> None:
        """Change when a claim ends, unless it has been used or another has taken its place."""

    def receipt(self, key: bytes) -> Receipt | None: ...

    def page(self, caller: str, after: str, size: int) -> list[Session]:
        """Some visible sessions, in the order of their ids. Only their machines' options count."""

    def owner_of(self, token: str) -> str | None: ...

    def has_owner(self, name: str) -> bool:
        """Whether anybody could call as this owner."""

    def expire(self, before: float) -> bool:
        """Delete the sessions that had expired by then, and say whether there were any."""

    def collect(self) -> None:
        """Free some of what nothing needs any longer."""

    def probe(self) -> None:
        """Return only if sessions can be read."""

    def writable(self) -> bool:
        """False from a write that fails until one succeeds."""

    def resident(self) -> tuple[int, int]:
        """How many sessions are in RAM, and about how many bytes they take."""

    def close(self) -> None: ...
