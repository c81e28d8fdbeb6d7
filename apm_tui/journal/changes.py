"""Each kind of write, twice: as it changes what is held in memory, and as SQL."""

import sqlite3
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from apm_tui.journal.entries import Event, FactKey, NewVersion, Version
from apm_tui.journal.memory import Memory
from apm_tui.support import limits
from apm_tui.support.packed import unpack
from apm_tui.support.plain import digest
from apm_tui.support.secrets import mask


@dataclass(frozen=True)
class Contents:
    """All of a journal but its versions. Any thread may read it: only `facts` is changed in place."""

    events: tuple[Event, ...] = ()
    memories: Mapping[str, Memory] = field(default_factory=dict)  # by run key
    facts: dict[FactKey, str] = field(default_factory=dict)  # copying it for each write would be quadratic


def read_contents(connection: sqlite3.Connection) -> Contents:
    # The columns `lane` and `slot` hold an event's thread id and message id.
    query = "SELECT run, at, kind, subject, lane, slot, material, detail FROM events ORDER BY id"
    events = tuple(map(Event._make, connection.execute(query)))
    memories = {run: Memory() for run in {event.run for event in events}}
    for event in events:
        memories[event.run].take(event)
    facts = {FactKey(scope, name): value for scope, name, value in connection.execute("SELECT * FROM facts")}
    return Contents(events, memories, facts)


def read_versions(connection: sqlite3.Connection, run: str, name: str) -> list[Version]:
    query = "SELECT run, name, at, hash, text FROM versions WHERE run = ? AND name = ? ORDER BY id"
    return list(map(Version._make, connection.execute(query, (run, name))))


class AddEvents(NamedTuple):
    """Adds events. Two running copies see the same message appear, so an appearance is added only once."""

    events: Sequence[Event]

    def applied_to(self, contents: Contents) -> Contents:
        memories = {run: contents.memories.get(run, Memory()).copy() for run in {event.run for event in self.events}}
        added = []
        for event in self.events:
            if event.kind != "appeared" or memories[event.run].showing.get(event.thread_id) != event.subject:
                memories[event.run].take(event)
                added.append(event)
        return replace(contents, events=(*contents.events, *added), memories={**contents.memories, **memories})

    def write(self, connection: sqlite3.Connection) -> None:
        last = "SELECT subject FROM events WHERE run = ? AND lane = ? AND kind = 'appeared' ORDER BY id DESC LIMIT 1"
        for event in self.events:
            if event.kind == "appeared" and (event.subject,) in connection.execute(last, (event.run, event.thread_id)):
                continue
            connection.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", event)
        connection.execute(
            "DELETE FROM events WHERE id <= (SELECT max(id) FROM events) - ? AND kind NOT IN ('dismissed', 'restored')",
            (limits.HISTORY_EVENTS,),
        )


class UpdateFact(NamedTuple):
    """Sets a fact to a value that is worked out from the stored one, which another process may have changed."""

    key: FactKey
    update: Callable[[str | None], str | None]

    def applied_to(self, contents: Contents) -> Contents:
        if (value := self.update(contents.facts.get(self.key))) is None:
            contents.facts.pop(self.key, None)
        else:
            contents.facts[self.key] = value
        return replace(contents)  # a new object tells the journal that something changed

    def write(self, connection: sqlite3.Connection) -> None:
        row = connection.execute("SELECT value FROM facts WHERE scope = ? AND name = ?", self.key).fetchone()
        connection.execute("DELETE FROM facts WHERE scope = ? AND name = ?", self.key)
        if (value := self.update(row[0] if row else None)) is not None:
            connection.execute("INSERT INTO facts VALUES (?, ?, ?)", (*self.key, value))


class KeepVersions(NamedTuple):
    """Adds, masked, each version that differs from the last one of its file. Past the limits, the oldest go."""

    versions: Sequence[NewVersion]

    def applied_to(self, contents: Contents) -> Contents:
        return contents

    def write(self, connection: sqlite3.Connection) -> None:
        for run, name, at, content in self.versions:
            text = unpack(content)
            text_hash = digest(text)
            query = "SELECT id, hash FROM versions WHERE run = ? AND name = ? ORDER BY id DESC"
            kept = connection.execute(query, (run, name)).fetchall()
            if not kept or kept[0][1] != text_hash:
                masked = mask(text)
                row = (run, name, at, text_hash, len(masked.encode()), masked)
                connection.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
                surplus = [(row_id,) for row_id, _ in kept[limits.VERSIONS_PER_FILE - 1 :]]
                connection.executemany("DELETE FROM versions WHERE id = ?", surplus)
        connection.execute(
            "DELETE FROM versions WHERE id IN (SELECT id FROM"
            " (SELECT id, sum(size) OVER (ORDER BY id DESC) AS total FROM versions) WHERE total > ?)",
            (limits.HISTORY_BYTES,),
        )


Change = AddEvents | UpdateFact | KeepVersions
