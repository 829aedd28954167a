"""Sessions, their registers and their memory."""

import re
from typing import Annotated

from pydantic import AfterValidator, Field

from ptosim.schema import options
from ptosim.schema.common import ChangeRequest, RequestId, SessionRequest
from ptosim.schema.fields import (
    Address,
    AddressSpace,
    Binary,
    Gpr,
    Model,
    Pe,
    Unsigned,
    Word,
    between,
)

IdleSeconds = Annotated[int, *between(0, (1 << 32) - 1)]
Queue = Annotated[list[Word], Field(max_length=4)]


def to_owner(name: str) -> str:
    if not re.fullmatch("[a-z0-9][a-z0-9._@+-]{0,63}", name := name.lower()):
        raise ValueError("an owner's name is up to 64 letters, digits and . _ @ + -")
    return name


def _to_name(name: str) -> str:
    if re.search("[\0-\x1f\x7f]", name):
        raise ValueError("a session's name is one line, with no control characters")
    return name.strip()


MOST_READERS = 100
Owners = Annotated[list[Annotated[str, AfterValidator(to_owner)]], Field(max_length=MOST_READERS)]
SessionName = Annotated[str, Field(max_length=100), AfterValidator(_to_name)]


class CreateSessionRequest(options.SessionOptions):
    name: SessionName = ""
    """For people to know it by: up to 100 characters, which need not be unique."""
    idle_seconds: IdleSeconds | None = None
    """How long the session may go unused; 0 for ever. Without it, the server's default."""
    request_id: RequestId = ""


class SessionInfo(Model):
    """A session, with the revision of the ISA that it follows."""

    session_id: str
    name: str = ""
    """A fork begins with its source's."""
    create_time: str | None = None
    """When it was made, as in "2030-01-31T12:00:00Z". Absent if its store did not record that."""
    isa: str
    """The revision of the ISA that the session follows."""
    tile_names: str
    tile_lifetime: str
    allow: list[str] = []
    """The departures that it permits, with "toolchain" spelt out."""
    memory_bytes: AddressSpace = None
    idle_seconds: Unsigned
    """The session expires when it has been unused for this long. 0 means never."""
    expire_time: str | None = None
    """When it will expire unless it is used, as in "2030-01-31T12:00:00Z"."""
    owner: str
    readers: list[str]
    """The other owners who may read it."""
    read_only: bool = False
    """True if the caller is one of those readers."""
    damage: str | None = None
    """What is wrong with the stored session, if it cannot be loaded. Where its options are lost
    too, `isa`, `tile_names` and `tile_lifetime` are empty."""


class ShareSessionRequest(ChangeRequest):
    """The owners who may read, export and fork a session. An empty list ends the sharing."""

    readers: Owners
    """The owners who may read, export and fork the session."""


class UpdateSessionRequest(ChangeRequest):
    """Changes to a session's name and readers. Whatever is not mentioned stays as it is."""

    name: SessionName | None = None
    add_readers: Owners = Field(default_factory=list)
    """Each must have a token."""
    remove_readers: Owners = Field(default_factory=list)


class SetExpiryRequest(ChangeRequest):
    """0 means never."""

    idle_seconds: IdleSeconds
    """0 means never."""


class ImportSessionRequest(Model):
    data: Binary
    """What ExportSession gave."""
    request_id: RequestId = ""


class ListSessionsRequest(Model):
    page_size: Annotated[int, *between(1, 10_000)] = 1000
    """1000 by default, and at most 10000."""
    page_token: str = ""
    """The `next_page_token` of the page before."""


class SessionList(Model):
    """Sessions in the order of their ids. `next_page_token` is empty on the last page."""

    sessions: list[SessionInfo]
    """In the order of their ids."""
    next_page_token: str = ""
    """Empty on the last page."""


class ReadGprsRequest(SessionRequest):
    pe: Pe = 0


class WriteGprsRequest(ChangeRequest):
    """New values for some registers, by name or number."""

    gprs: dict[Gpr, Word]
    """The others keep their values, and "zero" stays zero."""
    pe: Pe = 0


class Gprs(Model):
    """All of one PE's registers, by name."""

    gprs: dict[str, Unsigned]
    """All 24, by ABI name."""


class ReadScalarsRequest(SessionRequest):
    pe: Pe = 0


class WriteScalarsRequest(ChangeRequest):
    """New values for some of Scalars' fields. Over gRPC an empty queue counts as not given."""

    pe: Pe = 0
    pc: Address | None = None
    """An address, or a symbol of the program that is loaded."""
    t: Queue | None = None
    u: Queue | None = None
    flags: Annotated[int, *between(0, 31)] | None = None
    rounding: Annotated[int, *between(0, 7)] | None = None


class Scalars(Model):
    """One PE's scalar state, beside its general registers."""

    pc: Unsigned
    t: list[Unsigned]
    """The T queue, newest first: t#1 to t#4, or as many as have been written."""
    u: list[Unsigned]
    """The U queue, likewise."""
    flags: int
    """The scalar floating-point flags, which stay set: CORE_STATE's bits 36:32."""
    rounding: int
    """The scalar rounding mode's code: CORE_STATE's bits 39:37."""


class ReadMemoryRequest(SessionRequest):
    address: Unsigned
    length: Unsigned


class WriteMemoryRequest(ChangeRequest):
    address: Unsigned
    data: Binary
