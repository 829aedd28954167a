"""The service's limits. Each is also a flag of `ptosim serve` and a PTOSIM_* variable."""

from typing import Any

from attrs import field, frozen

from ptosim.engine.errors import LimitExceeded


def _limit(default: int, meaning: str) -> Any:
    return field(default=default, metadata={"help": meaning})


@frozen(kw_only=True)
class Limits:
    max_body_bytes: int = _limit(32 << 20, "Bytes in a request, or in one read of memory.")
    max_records: int = _limit(1 << 20, "Objects, lists and messages in a request.")
    max_commands: int = _limit(1_000_000, "Commands in a program.")
    max_sessions: int = _limit(10_000, "Sessions that one owner may have.")
    max_owner_bytes: int = _limit(8 << 30, "Bytes of memory and tiles in an owner's sessions.")
    max_receipt_bytes: int = _limit(1 << 30, "Bytes of replies kept for one owner's retries.")
    max_concurrent_calls: int = _limit(256, "Calls of one owner in flight in one process.")
    max_bytes_in_flight: int = _limit(256 << 20, "One owner's requests and replies in one process.")
    max_streams: int = _limit(512, "Streams that one owner may have open on one process.")
    max_large_calls: int = _limit(2, "Calls that take over 16 MiB of RAM, at once in one process.")
    max_dispatch_seconds: int = _limit(120, "Seconds that a call may run; 0 for no limit.")
    max_memory_bytes: int = _limit(256 << 20, "Bytes of memory that a session may write.")
    max_output_bytes: int = _limit(8 << 20, "Bytes that a program may print in one call.")
    max_file_bytes: int = _limit(64 << 20, "Bytes in all of a program's files.")
    max_trace_operands: int = _limit(200_000, "Tile operands and memory ranges in a trace.")
    max_trace_origins: int = _limit(2_000_000, "Origins in a trace.")
    idle_seconds: int = _limit(604_800, "Default seconds of disuse until expiry; 0 for never.")
    request_id_seconds: int = _limit(900, "Seconds for which a request_id is remembered.")
    cache_bytes: int = _limit(512 << 20, "Bytes of stored sessions that each process keeps in RAM.")
    store_timeout_seconds: int = _limit(10, "Seconds to wait for the store.")

    def require(self, limit: str, amount: int) -> None:
        if amount > getattr(self, limit):
            raise LimitExceeded(limit, getattr(self, limit))
