"""What each owner has in the store: a count of sessions, and the sum of their charges."""

from ptosim.service.store.database import Connection, Database, Row


def totals(database: Database, owner: str) -> Row:
    rows = database.read("SELECT sessions, charge FROM owners WHERE name = ?", owner)
    return rows[0] if rows else (0, 0)


def account(connection: Connection, owner: str, sessions: int, charged: int) -> Row:
    """Add to an owner's totals, and give them."""
    return connection.run(
        "INSERT INTO owners VALUES (?, ?, ?) ON CONFLICT (name) DO UPDATE SET"
        " sessions = owners.sessions + excluded.sessions, charge = owners.charge + excluded.charge"
        " RETURNING sessions, charge",
        *(owner, sessions, charged),
    )[0]


def delete_session(connection: Connection, condition: str, *parameters: object) -> bool:
    """Delete the one session that meets a condition, if any does."""
    statement = f"DELETE FROM sessions WHERE {condition} RETURNING owner, charge"
    for owner, charged in (rows := connection.run(statement, *parameters)):
        account(connection, owner, -1, -charged)
    return bool(rows)
