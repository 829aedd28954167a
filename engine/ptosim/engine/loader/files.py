"""What kind of file some bytes are."""

from ptosim.engine.errors import InvalidInput, LimitExceeded

MAX_FILE_BYTES = 256 << 20


def is_elf(data: bytes) -> bool:
    return data.startswith(b"\x7fELF")


def text_of(data: bytes) -> str:
    require_size(data)
    if b"\0" in data:
        raise unusable("this is neither an ELF file nor text in UTF-8")
    return data.decode("utf-8-sig", errors="replace")


def require_size(data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise LimitExceeded("file_bytes", MAX_FILE_BYTES)


def unusable(cause: str) -> InvalidInput:
    return InvalidInput("file", cause)
