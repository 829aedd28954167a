"""Sessions that end with the process."""

import threading
import time
from collections import Counter, OrderedDict
from collections.abc import Callable

from ptosim.service.store.sessions import LOCAL, Conflict, Receipt, Session, charge
from ptosim.service.wire.limits import Limits

_MOST_RECEIPT_BYTES, _RECEIPT_OVERHEAD = 64 << 20, 400


class MemorySessions:
    reads_wait = writes_wait = False

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._lock = threading.Lock()
        self._sessions: dict[str, Session] = {}
        self._charges: dict[str, int] = {}
        self._claims: dict[str, tuple[int, float]] = {}
        self._counts, self._bytes = Counter[str](), Counter[str]()
        self._receipts: OrderedDict[bytes, tuple[float, Receipt]] = OrderedDict()
        self._receipt_bytes = 0

    def find(self, session_id: str, caller: str) -> Session | None:
        session = self._sessions.get(session_id)
        return session if session and session.visible_to(caller) else None

    at_hand = find

    def touch(self, session: Session) -> None:
        with self._lock:
            if self._is_latest(session):
                self._sessions[session.id] = session

    def commit(
        self,
        old: Session | None,
        new: Session | None,
        receipt: Receipt | None,
        tick: Callable[[], None],
    ) -> None:
        with self._lock:
            if (old and not self._is_latest(old)) or (receipt and receipt.key in self._receipts):
                raise Conflict
            if old and self._claims:
                claimant, until = self._claims.get(old.id, (0, 0))
                if claimant != old.claimant and until >= time.time():
                    raise Conflict
                self._claims.pop(old.id, None)
            if new:
                self._put(old, new)
            elif old:
                self._remove(old)
            if receipt:
                self._receipts[receipt.key] = time.time(), receipt
                self._receipt_bytes += _RECEIPT_OVERHEAD + len(receipt.reply)
                while self._receipt_bytes > _MOST_RECEIPT_BYTES:
                    self._forget_oldest()

    def claim(self, session_id: str, claimant: int, until: float) -> bool:
        with self._lock:
            self._claims = {k: each for k, each in self._claims.items() if each[1] >= time.time()}
            return self._claims.setdefault(session_id, (claimant, until))[0] == claimant

    def move_claim(self, session_id: str, claimant: int, until: float) -> None:
        with self._lock:
            if self._claims.get(session_id, (0, 0))[0] == claimant:
                self._claims[session_id] = claimant, until

    def receipt(self, key: bytes) -> Receipt | None:
        return self._receipts.get(key, (0, None))[1]

    def page(self, caller: str, after: str, size: int) -> list[Session]:
        with self._lock:
            found = [s for s in self._sessions.values() if s.id > after and s.visible_to(caller)]
        return sorted(found, key=lambda session: session.id)[:size]

    def owner_of(self, token: str) -> str | None:
        """There are no tokens here, so one that a client sends out of habit means nothing."""
        return LOCAL

    def has_owner(self, name: str) -> bool:
        return name == LOCAL

    def expire(self, before: float) -> bool:
        with self._lock:
            expired = [each for each in self._sessions.values() if each.expired(before)]
            for session in expired:
                self._remove(session)
        return bool(expired)

    def collect(self) -> None:
        oldest = time.time() - self._limits.request_id_seconds
        with self._lock:
            while self._receipts and next(iter(self._receipts.values()))[0] < oldest:
                self._forget_oldest()

    def probe(self) -> None:
        """Memory is always there."""

    def writable(self) -> bool:
        return True

    def resident(self) -> tuple[int, int]:
        with self._lock:
            return len(self._sessions), self._bytes.total()

    def close(self) -> None:
        """Nothing is held but memory."""

    def _is_latest(self, session: Session) -> bool:
        """Every version has a machine of its own."""
        latest = self._sessions.get(session.id)
        return latest is not None and latest.machine is session.machine

    def _put(self, old: Session | None, new: Session) -> None:
        charged = charge(new.machine)
        growth = charged - self._charges.get(new.id, 0)
        if growth > 0:
            self._limits.require("max_owner_bytes", self._bytes[new.owner] + growth)
        if not old:
            self._limits.require("max_sessions", self._counts[new.owner] + 1)
            self._counts[new.owner] += 1
        self._bytes[new.owner] += growth
        self._sessions[new.id], self._charges[new.id] = new, charged

    def _remove(self, session: Session) -> None:
        del self._sessions[session.id]
        self._counts[session.owner] -= 1
        self._bytes[session.owner] -= self._charges.pop(session.id)

    def _forget_oldest(self) -> None:
        _, (_, receipt) = self._receipts.popitem(last=False)
        self._receipt_bytes -= _RECEIPT_OVERHEAD + len(receipt.reply)
