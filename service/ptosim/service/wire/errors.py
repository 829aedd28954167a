"""Refusals, in the one shape that every transport carries."""

# ruff: noqa: PIE796 (reasons share codes, but each has a value of its own)

from enum import Enum
from typing import Any, Self

from pydantic import ValidationError

from ptosim.engine.asm import AssemblyError
from ptosim.engine.errors import InvalidInput, LimitExceeded, Unimplemented
from ptosim.engine.prose import did_you_mean
from ptosim.schema.common import Error
from ptosim.schema.fields import fields_at

ERROR_METADATA = "ptosim-error-bin"
"""The trailing metadata in which gRPC carries an Error."""


class Reason(Enum):
    """Why a call was refused, with the HTTP status and the gRPC code that say so."""

    INVALID_ARGUMENT = 400, "INVALID_ARGUMENT"
    INVALID_ASSEMBLY = 400, "INVALID_ARGUMENT"
    UNAUTHENTICATED = 401, "UNAUTHENTICATED"
    PERMISSION_DENIED = 403, "PERMISSION_DENIED"
    ROUTE_NOT_FOUND = 404, "UNIMPLEMENTED"
    SESSION_NOT_FOUND = 404, "NOT_FOUND"
    TILE_NOT_FOUND = 404, "NOT_FOUND"
    RULE_NOT_FOUND = 404, "NOT_FOUND"
    METHOD_NOT_ALLOWED = 405, "UNIMPLEMENTED"
    NO_ROOM = 409, "FAILED_PRECONDITION"
    CONTENTS_UNDEFINED = 409, "FAILED_PRECONDITION"
    SESSION_DAMAGED = 409, "FAILED_PRECONDITION"
    REQUEST_ID_REUSED = 409, "ALREADY_EXISTS"
    LIMIT_EXCEEDED = 413, "RESOURCE_EXHAUSTED"
    QUOTA_EXCEEDED = 429, "RESOURCE_EXHAUSTED"
    INTERNAL = 500, "INTERNAL"
    UNIMPLEMENTED = 501, "UNIMPLEMENTED"
    UNAVAILABLE = 503, "UNAVAILABLE"

    http_status: int
    grpc_code: str

    def __new__(cls, http_status: int, grpc_code: str) -> Self:
        member = object.__new__(cls)
        member._value_ = len(cls.__members__)
        member.http_status, member.grpc_code = http_status, grpc_code
        return member


class ServiceError(Exception):
    """A refused call. It changed nothing."""

    def __init__(self, reason: Reason, message: str, field: str | None = None, **details: Any):
        field = field and _clipped(field, 200)
        message = _clipped(f"{field}: {message}" if field else message, 1200)
        super().__init__(message)
        self.reason = reason
        self.error = Error(reason=reason.name, message=message, field=field, **details)

    def reword(self, message: str, **fields: Any) -> None:
        """For a caller that knows more of where it arose."""
        self.args = (message,)
        self.error = self.error.model_copy(update={"message": message, **fields})


REFUSALS = InvalidInput, LimitExceeded, Unimplemented, AssemblyError, ValidationError
"""What the layers below raise on purpose. Anything else is a bug, and is not disguised."""

_QUOTAS = (
    "max_sessions", "max_memory_bytes", "max_owner_bytes", "max_concurrent_calls",
    "max_dispatch_seconds", "max_receipt_bytes", "max_bytes_in_flight", "max_streams",
    "max_large_calls",
)  # fmt: skip


def refusal(error: Exception) -> ServiceError:
    """One of REFUSALS as a ServiceError. What is one already stays as it is."""
    match error:
        case ServiceError():
            return error
        case InvalidInput():
            return ServiceError(Reason.INVALID_ARGUMENT, error.cause, error.field)
        case LimitExceeded():
            reason = Reason.QUOTA_EXCEEDED if error.limit in _QUOTAS else Reason.LIMIT_EXCEEDED
            return ServiceError(reason, str(error), limit=error.limit)
        case Unimplemented():
            return ServiceError(Reason.UNIMPLEMENTED, str(error), command=error.command)
        case AssemblyError():
            reason = Reason.INVALID_ASSEMBLY
            return ServiceError(
                reason, str(error), "assembly", line=error.line, column=error.column
            )
        case ValidationError():
            return _first_invalid_field(error)
    raise error


_CAUSES = {
    "missing": "this field is required",
    "list_type": "expected a list",
    "string_type": "expected text",
    **dict.fromkeys(("dict_type", "model_type"), "expected keys with values"),
    **dict.fromkeys(("bool_type", "bool_parsing"), "expected true or false"),
    **dict.fromkeys(("float_type", "float_parsing"), "expected a number"),
}


def _first_invalid_field(error: ValidationError) -> ServiceError:
    found = error.errors(include_url=False, include_input=False, include_context=False)
    # A misspelt key explains the missing one, so it comes first.
    first = next((each for each in found if each["type"] == "extra_forbidden"), found[0])
    parts = (f"[{at}]" if isinstance(at, int) else f".{at}" for at in first["loc"] if at != "[key]")
    cause = _CAUSES.get(first["type"], first["msg"].removeprefix("Value error, "))
    if first["type"] == "extra_forbidden":
        *above, key = first["loc"]
        names = fields_at(error.title, above)
        expected = f"; expected {', '.join(names)}" if names else ""
        hint = did_you_mean(str(key)[:100].lower(), names, 0.7) or expected
        cause = f"there is no such field{hint}"
    return ServiceError(Reason.INVALID_ARGUMENT, cause, "".join(parts).removeprefix(".") or "body")


def _clipped(text: str, size: int) -> str:
    """Errors quote what users sent, and gRPC carries them in headers of at most 8 KiB."""
    encoded = text.encode(errors="backslashreplace")
    return encoded[:size].decode(errors="ignore") + ("…" if len(encoded) > size else "")
