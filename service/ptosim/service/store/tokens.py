"""Bearer tokens. Each has 256 random bits, so a plain hash is enough to keep it secret."""

import secrets
import time
from hashlib import sha256
from typing import NamedTuple

from ptosim.service.store.database import Database


class TokenInfo(NamedTuple):
    id: str
    """Public, and also written in the token, so that one which has leaked can be told."""
    owner: str
    made: float


def create(database: Database, owner: str) -> str:
    token_id = secrets.token_hex(6)
    token = f"ptosim_{token_id}_{secrets.token_hex(32)}"
    row = token_id, _digest(token), owner, time.time()
    database.write(lambda connection: connection.run("INSERT INTO tokens VALUES (?,?,?,?)", *row))
    return token


def listed(database: Database) -> list[TokenInfo]:
    rows = database.read("SELECT id, owner, made FROM tokens ORDER BY made")
    return [TokenInfo(*row) for row in rows]


def revoke(database: Database, id_or_token: str) -> bool:
    statement = "DELETE FROM tokens WHERE id = ? OR digest = ? RETURNING id"
    parameters = id_or_token, _digest(id_or_token)
    return bool(database.write(lambda each: each.run(statement, *parameters), urgent=True))


def owner_of(database: Database, token: str) -> str | None:
    statement = "SELECT owner FROM tokens WHERE digest = ?"
    rows = database.read(statement, _digest(token))
    return rows[0][0] if rows else None


def has_any(database: Database, owner: str) -> bool:
    return bool(database.read("SELECT 1 FROM tokens WHERE owner = ? LIMIT 1", owner))


def _digest(token: str) -> bytes:
    return sha256(token.encode(errors="replace")).digest()
