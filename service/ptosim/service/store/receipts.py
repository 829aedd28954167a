"""The receipts in a database, and their quota."""

import time
from collections import Counter

from ptosim.service.store.database import Connection, Database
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

    def add(self, receipt: Receipt | None, connection: Connection) -> None:
        if receipt:
            size = _ROW_BYTES + len(receipt.reply)
            self._limits.require("max_receipt_bytes", self._bytes[receipt.owner] + size)
            connection.run(
                "INSERT INTO receipts (id, owner, fingerprint, reply, made) VALUES (?,?,?,?,?)",
                *(*receipt, time.time()),
            )
            self._bytes[receipt.owner] += size

    def recount(self) -> None:
        statement = f"SELECT owner, sum({_ROW_BYTES} + length(reply)) FROM receipts GROUP BY owner"
        self._bytes = Counter(dict[str, int](self._database.read(statement)))
