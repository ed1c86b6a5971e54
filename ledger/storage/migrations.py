"""The journal's schema, one migration per version. Released migrations are never edited."""

import sqlite3

from sqlite_utils import Database, Migrations

migrations = Migrations("journal")


def migrate(connection: sqlite3.Connection) -> None:
    """The caller holds the write lock, so that processes take turns and a killed one leaves nothing half done."""
    migrations.apply(Database(connection, execute_plugins=False))


@migrations()
def version_1(db: Database) -> None:
    db.table("events").create({"id": str, "subject": str, "line": str}, not_null={"id", "subject", "line"})
    db.table("events").create_index(["id"], unique=True)
    db.table("events").create_index(["subject"])
    db.table("publications").create({"root": str, "path": str, "event_ids": str, "written": int}, pk=("root", "path"))
    db.table("notes").create({"topic": str, "key": str, "value": str}, pk=("topic", "key"))
    db.execute("PRAGMA user_version = 1")
