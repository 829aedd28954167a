"""The store's tables, as the steps that make each format from the one before."""

from ptosim.service.store import BadStore
from ptosim.service.store.database import Connection, Database, Failed, Unavailable

MIGRATIONS: list[tuple[str, ...]] = [
    (
        "CREATE TABLE ptosim_format (version INTEGER NOT NULL, probes BIGINT NOT NULL)",
        "INSERT INTO ptosim_format VALUES (0, 0)",
        """CREATE TABLE sessions (
            id TEXT PRIMARY KEY,
            owner TEXT NOT NULL,
            version BIGINT NOT NULL,
            expires DOUBLE PRECISION NOT NULL,
            idle_seconds BIGINT NOT NULL,
            readers TEXT NOT NULL,
            charge BIGINT NOT NULL,
            claim DOUBLE PRECISION NOT NULL DEFAULT 0,
            head BLOB NOT NULL
        )""",
        "CREATE TABLE payloads (digest BLOB PRIMARY KEY, data BLOB NOT NULL)",
        """CREATE TABLE parts (
            session_id TEXT NOT NULL REFERENCES sessions ON DELETE CASCADE,
            name TEXT NOT NULL,
            digest BLOB NOT NULL REFERENCES payloads,
            PRIMARY KEY (session_id, name)
        )""",
        "CREATE INDEX parts_by_digest ON parts (digest)",
        """CREATE TABLE owners (
            name TEXT PRIMARY KEY, sessions BIGINT NOT NULL, charge BIGINT NOT NULL
        )""",
        """CREATE TABLE receipts (
            id BLOB PRIMARY KEY,
            made DOUBLE PRECISION NOT NULL,
            fingerprint BLOB NOT NULL,
            reply BLOB NOT NULL
        )""",
        """CREATE TABLE tokens (
            id TEXT PRIMARY KEY,
            digest BLOB NOT NULL UNIQUE,
            owner TEXT NOT NULL,
            made DOUBLE PRECISION NOT NULL
        )""",
    ),
    (
        "ALTER TABLE sessions ADD COLUMN claimant BIGINT NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD COLUMN history TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD COLUMN damaged INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE sessions ADD COLUMN checksum BIGINT",
        "ALTER TABLE sessions ADD COLUMN name TEXT NOT NULL DEFAULT ''",
        "ALTER TABLE sessions ADD COLUMN created DOUBLE PRECISION NOT NULL DEFAULT 0",
        "ALTER TABLE receipts ADD COLUMN owner TEXT NOT NULL DEFAULT ''",
        """CREATE TABLE drafts (
            version BIGINT NOT NULL,
            name TEXT NOT NULL,
            digest BLOB NOT NULL REFERENCES payloads,
            made DOUBLE PRECISION NOT NULL,
            PRIMARY KEY (version, name)
        )""",
        "CREATE INDEX drafts_by_digest ON drafts (digest)",
    ),
]
"""Only ever append: a store's format is the number of these that it has had."""


def migrate(database: Database) -> None:
    """Bring a store up to date in one transaction. Raises BadStore, with the store as it was."""

    def apply(connection: Connection) -> None:
        database.lock_tables(connection)
        for step in MIGRATIONS[_format(database, connection) :]:
            for statement in step:
                connection.run(statement)
        connection.run("UPDATE ptosim_format SET version = ?", len(MIGRATIONS))

    try:
        found = database.snapshot(lambda connection: _format(database, connection))
        database.prepare()
        if found < len(MIGRATIONS):
            database.write(apply, urgent=True)
    except (Unavailable, Failed) as error:
        database.close()
        cause = error.cause if isinstance(error, Unavailable) else error
        raise BadStore(f"cannot open the store: {cause}") from None
    except BadStore:
        database.close()
        raise


def _format(database: Database, connection: Connection) -> int:
    tables = {name for (name,) in connection.run(database.TABLES)}
    if "ptosim_format" not in tables:
        if tables:
            raise BadStore("the store's database has tables that are not ptosim's")
        return 0
    found: int = connection.run("SELECT version FROM ptosim_format")[0][0]
    if found > len(MIGRATIONS):
        raise BadStore(
            f"the store has format {found}, from a newer ptosim; "
            f"this one reads up to {len(MIGRATIONS)}"
        )
    return found
