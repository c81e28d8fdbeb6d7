"""Events, versions and facts, each within its bound."""

import json
import os
import sqlite3
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from apm_tui.journal.database import Database
from apm_tui.journal.entries import Event, Version
from apm_tui.support import limits
from apm_tui.support.folders import state_folder
from apm_tui.support.plain import digest


class Journal:
    def __init__(self, path: Path) -> None:
        self.database = Database(path)

    @classmethod
    def of(cls, root: Path) -> "Journal":
        return cls(state_folder() / f"{digest(os.path.realpath(root))}.sqlite")

    def _rows(self, query: str, *values: object) -> list[Any]:
        return self.database.read(lambda connection: connection.execute(query, values).fetchall(), [])

    def events(self) -> list[Event]:
        return list(map(Event._make, self._rows(f"SELECT {', '.join(Event._fields)} FROM events ORDER BY id")))

    def record(self, *events: Event) -> None:
        def work(connection: sqlite3.Connection) -> None:
            for event in events:
                # Two running copies see the same message appear.
                last = "SELECT subject FROM events WHERE run = ? AND lane = ? AND kind = 'appeared' ORDER BY id DESC"
                if event.kind != "appeared" or connection.execute(last, (event.run, event.lane)).fetchone() != (
                    event.subject,
                ):
                    connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", event)
            connection.execute(
                "DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ? "
                "AND kind NOT IN ('dismissed', 'restored')",
                (limits.HISTORY_EVENTS,),
            )

        self.database.write(work)

    def versions(self, run: str, name: str) -> list[Version]:
        query = "SELECT run, name, at, hash, text FROM versions WHERE run = ? AND name = ? ORDER BY id"
        return list(map(Version._make, self._rows(query, run, name)))

    def keep(self, versions: Iterable[Version]) -> None:
        """Add those that differ from the last one kept. The oldest give way."""
        listed = list(versions)

        def work(connection: sqlite3.Connection) -> None:
            for run, name, at, text_hash, text in listed:
                query = "SELECT id, hash FROM versions WHERE run = ? AND name = ? ORDER BY id DESC"
                kept = connection.execute(query, (run, name)).fetchall()
                if not kept or kept[0][1] != text_hash:
                    row = (run, name, at, text_hash, len(text.encode()), text)
                    connection.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
                    surplus = [(old[0],) for old in kept[limits.VERSIONS_PER_FILE - 1 :]]
                    connection.executemany("DELETE FROM versions WHERE id = ?", surplus)
            connection.execute(
                "DELETE FROM versions WHERE id IN (SELECT id FROM"
                " (SELECT id, sum(size) OVER (ORDER BY id DESC) AS total FROM versions) WHERE total > ?)",
                (limits.HISTORY_BYTES,),
            )

        if listed:
            self.database.write(work)

    def facts(self) -> dict[tuple[str, str], Any]:
        return {(scope, name): json.loads(value) for scope, name, value in self._rows("SELECT * FROM facts")}

    def set_fact(self, scope: str, name: str, value: object) -> None:
        """None forgets it."""

        def work(connection: sqlite3.Connection) -> None:
            connection.execute("DELETE FROM facts WHERE scope = ? AND name = ?", (scope, name))
            if value is not None:
                connection.execute("INSERT INTO facts VALUES (?, ?, ?)", (scope, name, json.dumps(value)))

        self.database.write(work)
