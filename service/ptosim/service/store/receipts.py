"""The receipts in a database, and their quota."""

import time
from collections import Counter
from collections.abc import Callable

from ptosim.service.store.database import Connection, Database, Result, Work
from ptosim.service.store.sessions import Receipt
from ptosim.service.wire.limits import Limits

_ROW_BYTES = 100


class Receipts:
    """The quota goes by the latest count and what this process has added since. An exact sum would
    be one row at which all of an owner's calls had to queue."""

    def __init__(self, database: Database, limits: Limits) -> None:
        self._database, self._limits = database, limits
        self._bytes = Counter[str]()

    def find(self, key: bytes) -> Receipt | None:
        statement = "SELECT id, owner, fingerprint, reply FROM receipts WHERE id = ?"
        rows = self._database.read(statement, key)
        return Receipt(*rows[0]) if rows else None

    def keep(self, receipt: Receipt | None, store: Callable[[Work[None]], Result]) -> Result:
        """`store` is given what to add to its transaction, which it may run more than once."""
        if not receipt:
            return store(lambda connection: None)

        def add(connection: Connection) -> None:
            connection.run(
                "INSERT INTO receipts (id, owner, fingerprint, reply, made) VALUES (?,?,?,?,?)",
                *(*receipt, time.time()),
            )

        counts, size = self._bytes, _ROW_BYTES + len(receipt.reply)
        counts[receipt.owner] += size
        try:
            self._limits.require("max_receipt_bytes", counts[receipt.owner])
            return store(add)
        except Exception:
            counts[receipt.owner] -= size
            raise

    def recount(self) -> None:
        statement = f"SELECT owner, sum({_ROW_BYTES} + length(reply)) FROM receipts GROUP BY owner"
        self._bytes = Counter(dict[str, int](self._database.read(statement)))
