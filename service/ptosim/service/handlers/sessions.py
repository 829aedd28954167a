"""Sessions, their registers and their memory."""

import time

from ptosim.engine import revisions
from ptosim.engine.errors import InvalidInput
from ptosim.engine.isa.departures import departures
from ptosim.engine.isa.registers import GPR_NAMES
from ptosim.engine.meter import METER
from ptosim.engine.revisions.revision import Revision
from ptosim.engine.run.machine import Machine
from ptosim.engine.state.options import Options, TileLifetime, TileNames
from ptosim.schema.common import ChangeRequest, Data, Empty, SessionRequest
from ptosim.schema.options import SessionOptions
from ptosim.schema.sessions import (
    MOST_READERS,
    CreateSessionRequest,
    Gprs,
    ImportSessionRequest,
    ListSessionsRequest,
    ReadGprsRequest,
    ReadMemoryRequest,
    ReadScalarsRequest,
    Scalars,
    SessionInfo,
    SessionList,
    SetExpiryRequest,
    ShareSessionRequest,
    UpdateSessionRequest,
    WriteGprsRequest,
    WriteMemoryRequest,
    WriteScalarsRequest,
)
from ptosim.service.lab.context import Context
from ptosim.service.store.saved import export
from ptosim.service.store.sessions import Session, expiry
from ptosim.service.wire.symbols import address_of


def create_session(call: Context, request: CreateSessionRequest) -> SessionInfo:
    """Make a session, with no tiles, and with registers and memory all zero."""
    return _info(call, call.create(new_machine(call, request), request.idle_seconds, request.name))


def new_machine(
    call: Context, request: SessionOptions, revision: Revision | None = None
) -> Machine:
    """A `revision` takes the place of the request's."""
    names, lifetime = TileNames[request.tile_names], TileLifetime[request.tile_lifetime]
    options = Options(names, lifetime, request.memory_bytes or 1 << 64, departures(request.allow))
    return Machine(options, revision or revisions.named(request.isa), call.limits.max_memory_bytes)


def list_sessions(call: Context, request: ListSessionsRequest) -> SessionList:
    """List the sessions that you own or may read, a page at a time."""
    found = call.sessions.page(call.caller, request.page_token, request.page_size + 1)
    page = [_info(call, session) for session in found[: request.page_size]]
    token = page[-1].session_id if len(found) > len(page) else ""
    return SessionList(sessions=page, next_page_token=token)


def get_session(call: Context, request: SessionRequest) -> SessionInfo:
    """Show a session's options, owner, readers and expiry."""
    return _info(call, call.session)


def delete_session(call: Context, request: ChangeRequest) -> Empty:
    """Delete a session."""
    call.deleted = True
    return Empty()


def fork_session(call: Context, request: ChangeRequest) -> SessionInfo:
    """Make an independent copy of a session, which is yours and is shared with no one."""
    source = call.session
    idle_seconds = source.idle_seconds if source.owner == call.caller else None
    return _info(call, call.create(call.machine.fork(), idle_seconds, source.name, source))


def reset_session(call: Context, request: ChangeRequest) -> SessionInfo:
    """Put a session back as it was when it was made."""
    if (damage := call.session.damage) and damage.options_lost:
        raise damage.refusal()
    call.session = call.session._replace(damage=None)
    old = call.machine
    call.machine = Machine(old.options, old.revision, call.limits.max_memory_bytes)
    return _info(call, call.session)


def share_session(call: Context, request: ShareSessionRequest) -> SessionInfo:
    """Say which other owners may read a session, in place of those who could."""
    call.session = call.session._replace(readers=tuple(sorted(set(request.readers))))
    return _info(call, call.session)


def update_session(call: Context, request: UpdateSessionRequest) -> SessionInfo:
    """Rename a session, or add and remove some readers while the others stay."""
    for owner in request.add_readers:
        if not call.sessions.has_owner(owner):
            raise InvalidInput("add_readers", f"nobody called {owner} has a token for this server")
    session = call.session
    readers = {*session.readers, *request.add_readers} - {*request.remove_readers}
    if len(readers) > MOST_READERS:
        raise InvalidInput("add_readers", f"a session has at most {MOST_READERS} readers")
    name = session.name if request.name is None else request.name
    call.session = session._replace(name=name, readers=tuple(sorted(readers)))
    return _info(call, call.session)


def set_expiry(call: Context, request: SetExpiryRequest) -> SessionInfo:
    """Say how long a session may go unused before it expires."""
    seconds = request.idle_seconds
    call.session = call.session._replace(idle_seconds=seconds, expires=expiry(seconds))
    return _info(call, call.session)


def export_session(call: Context, request: SessionRequest) -> Data:
    """Give a session's whole state as one file."""
    return Data(data=export.write_file(call.machine, call.limits, call.tick))


def import_session(call: Context, request: ImportSessionRequest) -> SessionInfo:
    """Make a session from an exported file."""
    return _info(call, call.create(export.read_file(request.data, call.limits, call.tick)))


def read_gprs(call: Context, request: ReadGprsRequest) -> Gprs:
    """Read one PE's general registers."""
    return Gprs(gprs=gprs_of(call.machine, request.pe))


def write_gprs(call: Context, request: WriteGprsRequest) -> Gprs:
    """Write some of one PE's general registers."""
    scalars = call.machine.state.scalars
    for name, value in request.gprs.items():
        scalars[request.pe][GPR_NAMES.index(name)] = value
    return Gprs(gprs=gprs_of(call.machine, request.pe))


def read_scalars(call: Context, request: ReadScalarsRequest) -> Scalars:
    """Read one PE's PC, temporaries, flags and rounding mode."""
    registers = call.machine.state.scalars[request.pe]
    return Scalars(**{name: getattr(registers, name) for name in Scalars.model_fields})


def write_scalars(call: Context, request: WriteScalarsRequest) -> Scalars:
    """Write some of one PE's PC, temporaries, flags and rounding mode."""
    given = request.model_dump(include=set(Scalars.model_fields), exclude_none=True)
    if "pc" in given:
        given["pc"] = address_of(call.machine.image, given["pc"], "pc")
    for name, value in given.items():
        setattr(call.machine.state.scalars[request.pe], name, value)
    return read_scalars(call, ReadScalarsRequest(session_id=request.session_id, pe=request.pe))


def read_memory(call: Context, request: ReadMemoryRequest) -> Data:
    """Read a range of memory."""
    require_inside(call.machine, request.address, request.length)
    call.limits.require("max_body_bytes", request.length)
    call.foresee(lengthy=request.length > 1 << 20)
    METER.get().expect(2 * request.length)
    return Data(data=call.machine.state.memory.read(request.address, request.length))


def write_memory(call: Context, request: WriteMemoryRequest) -> Empty:
    """Write a range of memory."""
    require_inside(call.machine, request.address, len(request.data))
    call.machine.state.memory.write(request.address, request.data)
    return Empty()


def require_inside(machine: Machine, address: int, length: int, field: str = "address") -> None:
    if address + length > (size := machine.options.memory_bytes):
        cause = f"{length} bytes from {address:#x} go past the end of memory, at {size:#x}"
        raise InvalidInput(field, cause)


def gprs_of(machine: Machine, pe: int) -> dict[str, int]:
    return dict(zip(GPR_NAMES, machine.state.scalars[pe].gprs, strict=True))


def _info(call: Context, session: Session) -> SessionInfo:
    options, damage = session.machine.options, session.damage
    info = SessionInfo(
        session_id=session.id,
        name=session.name,
        create_time=_timestamp(session.created) if session.created else None,
        isa=session.machine.revision.name,
        tile_names=options.tile_names.name,
        tile_lifetime=options.tile_lifetime.name,
        allow=sorted(each.name for each in options.allow),
        memory_bytes=options.memory_bytes,
        idle_seconds=session.idle_seconds,
        expire_time=_timestamp(session.expires) if session.expires else None,
        owner=session.owner,
        readers=list(session.readers),
        read_only=session.owner != call.caller,
        damage=damage.cause if damage else None,
    )
    if damage and damage.options_lost:
        return info.model_copy(update=dict.fromkeys(("isa", "tile_names", "tile_lifetime"), ""))
    return info


def _timestamp(seconds: float) -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))
