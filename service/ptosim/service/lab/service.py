"""The service without a transport: synchronous, and safe to call from any thread."""

import math
import time
from collections.abc import Callable
from typing import Any, TypeVar

from ptosim.engine.errors import LimitExceeded
from ptosim.engine.pace import Pacing
from ptosim.service.lab.context import Context
from ptosim.service.lab.method import Access, Method, Reply, Request
from ptosim.service.lab.receipts import Ticket
from ptosim.service.lab.turns import Turn
from ptosim.service.store import MEMORY, open_sessions
from ptosim.service.store.sessions import LOCAL, Conflict, Session, Sessions, expiry
from ptosim.service.wire.errors import REFUSALS, Reason, ServiceError, refusal
from ptosim.service.wire.limits import Limits

_Rendered = TypeVar("_Rendered")

_ATTEMPTS = 20


class Service:
    """A call works on the latest version, with no lock, and runs again if another commits first."""

    def __init__(self, limits: Limits | None = None, store: str = MEMORY) -> None:
        self.limits = limits or Limits()
        self.sessions: Sessions = open_sessions(store, self.limits)

    def call(self, method: Method[Request, Reply], request: Request, caller: str = LOCAL) -> Reply:
        """Apply one call in full, or raise ServiceError and change nothing."""
        return self.answer(method, lambda: request, lambda reply: reply, caller)

    def answer(
        self,
        method: Method[Request, Reply],
        read: Callable[[], Request],
        render: Callable[[Reply], _Rendered],
        caller: str,
        hurry_until: float = math.inf,
    ) -> _Rendered:
        """As `call`, with one deadline from reading the request to rendering the reply.

        Past `hurry_until`, a reading of `perf_counter`, it may give up by raising Lengthy.
        """
        arrived = time.perf_counter()
        call = Context(self.limits, self.sessions, hurry_until, arrived, caller)
        try:
            with Pacing(call):
                request = read()
        except LimitExceeded as error:
            raise refusal(error) from None
        request_id = request.__dict__.get("request_id")
        ticket = Ticket(method, request, caller, request_id) if request_id else None
        turn: Turn | None = None
        try:
            for _ in range(_ATTEMPTS):
                # A receipt is looked for only once nothing could be stored, since most have none.
                try:
                    return self._attempt(call, method, request, render, ticket, turn)
                except Conflict:
                    call.foresee(lengthy=True)
                    if earlier := ticket and ticket.earlier_reply(call):
                        return render(earlier)
                    if method.access is Access.write:
                        turn = turn or Turn(self.sessions, call.session.id)
                        turn.take(call.tick)
                call = Context(self.limits, self.sessions, hurry_until, arrived, caller)
        except (*REFUSALS, ServiceError) as error:
            refused = refusal(error)
            reachable = refused.reason is not Reason.UNAVAILABLE
            if reachable and (earlier := ticket and ticket.earlier_reply(call)):
                return render(earlier)
            raise refused from None
        finally:
            if turn:
                turn.close()
        raise ServiceError(Reason.UNAVAILABLE, "other calls keep changing the session; try again")

    def sweep(self) -> None:
        """Free what has expired. A call that began in time may still finish."""
        self.sessions.expire(time.time() - self.limits.max_dispatch_seconds)
        self.sessions.collect()

    def _attempt(
        self,
        call: Context,
        method: Method[Any, Reply],
        request: Any,
        render: Callable[[Reply], _Rendered],
        ticket: Ticket[Any, Reply] | None,
        turn: Turn | None,
    ) -> _Rendered:
        writes = method.access is Access.write
        if method.access is not Access.none:
            call.session = found = self._find(call, request.session_id, writes)
            if found.damage and not method.despite_damage:
                raise found.damage.refusal()
            call.machine = found.machine.fork() if writes else found.machine
        with Pacing(call):  # nothing is stored yet, so a late reply can still be refused
            rendered = render(reply := method.handler(call, request))
        new: Session | None
        if call.created:
            old, new = None, call.created
        elif writes and call.keep:
            old = found._replace(claimant=turn.claimant) if turn else found
            new = None if call.deleted else call.session.succeeded_by(call.machine)
        else:
            earlier = ticket.earlier_reply(call) if ticket else None
            return render(earlier) if earlier else rendered
        try:
            self.sessions.commit(old, new, ticket.receipt(reply) if ticket else None, call.tick)
        except LimitExceeded:
            call.foresee(lengthy=True)
            if self.sessions.expire(time.time()):  # which may have made room
                raise Conflict from None
            raise
        return rendered

    def _find(self, call: Context, session_id: str, writes: bool) -> Session:
        find = self.sessions.find if call.patient else self.sessions.at_hand
        session = find(session_id, call.caller)
        if not session:
            call.foresee(lengthy=True)
            cause = f"there is no session {session_id!r:.50}; it may have expired"
            raise ServiceError(Reason.SESSION_NOT_FOUND, cause, "session_id")
        if writes and session.owner != call.caller:
            cause = "the session is shared with you read-only; fork it to get your own"
            raise ServiceError(Reason.PERMISSION_DENIED, cause, "session_id")
        if session.needs_touch():
            call.foresee(lengthy=True)
            session = session._replace(expires=expiry(session.idle_seconds))
            self.sessions.touch(session)
        return session
