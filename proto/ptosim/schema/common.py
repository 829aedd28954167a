"""What many calls share.

Every file in this package follows the same conventions:
- A name from the specification (a data type, a layout, an operation) is a string, in any letter
  case and without its prefix: "FP32", "CUBE_M16". So a new one changes no message.
- A Local tile is named by its register, "32", or by its age in a hand, "t#1".
- A GPR is named by its number, "2", or by its ABI name, "a0".
- A PE mask has PE0 in its high bit.
"""

from typing import Annotated

from pydantic import Field

from ptosim.schema.fields import Binary, Model

RequestId = Annotated[str, Field(max_length=128)]


class Empty(Model):
    """Nothing."""


class SessionRequest(Model):
    """Names a session. Over REST the id is part of the path."""

    session_id: str


class ChangeRequest(SessionRequest):
    """Every request that changes something has a `request_id`, of up to 128 characters. If a call
    with that id has been applied, a repeat gets the same reply and changes nothing more. Ids are
    each owner's own, and are remembered for at least the server's `request_id_seconds`.
    """

    request_id: RequestId = ""


class Data(Model):
    """Bytes. Over REST they are the whole body."""

    data: Binary


class Error(Model):
    """Why a call was refused. It changed nothing. A fault is a result, not an error. A unary call
    carries this message in the trailing metadata "ptosim-error-bin".
    """

    reason: str
    """Stable: INVALID_ARGUMENT, SESSION_NOT_FOUND, LIMIT_EXCEEDED and so on."""
    message: str
    """For people. Its wording may change."""
    field: str | None = None
    """The path of the field at fault: "bundles[2].tile_bindings[0].pe_mask"."""
    limit: str | None = None
    """The limit that was met: "max_commands"."""
    rule: str | None = None
    """The rule by which a tile found no room."""
    command: int | None = None
    """The position of an instruction that is not implemented."""
    line: int | None = None
    """The place in assembly text, from 1."""
    column: int | None = None
