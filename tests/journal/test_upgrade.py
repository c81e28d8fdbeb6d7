"""Journals that earlier releases wrote, and one from a later release."""

import errno
import json
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from apm_tui.journal import Event, Fact, Journal, format_2, migrations
from apm_tui.journal.facts import UNCONFIRMED_CHECK
from apm_tui.journal.migrations import NewerJournalError
from apm_tui.model.proof import Proof
from apm_tui.support.plain import digest
from apm_tui.support.secrets import MASK
from tests.journal import old_project
from tests.journal.old_project import CHECK, LAST_LINE, SECRET

RUN = "apm:2026-01-01T00:00:00Z"
PROOF = Fact("proof", Proof)
each_release = pytest.mark.parametrize("release", ["release-0.1.0", "release-0.2.0"])


@pytest.fixture
def path(tmp_path):
    return tmp_path / "journals" / "journal.sqlite"


def restore(dump, path):
    sql = Path(__file__).with_name(f"{dump}.sql").read_text().replace(old_project.PLACEHOLDER, SECRET)
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(sql)


def query(path, sql, *values):
    with closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute("PRAGMA secure_delete = OFF")  # some builds of SQLite turn it on
        return connection.execute(sql, values).fetchall()


def rows(path):
    return [query(path, f"SELECT * FROM {table} ORDER BY 1, 2") for table in ("events", "versions", "facts")]


def backup_of(path):
    return path.with_name(f"{path.name}.format-1")


def secrets_in(folder):
    return {file.name: file.read_bytes().count(SECRET.encode()) for file in folder.iterdir()}


# Each file keeps the user's own check command, and that has the secret in it.
ONLY_IN_THE_CHECK = {"journal.sqlite": 1, "journal.sqlite.format-1": 1}


def add_fact(path, name, value):
    query(path, "INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", RUN, name, json.dumps(value))


def add_dismissal(path, kind, rule, task, quote):
    event = (RUN, kind, digest(rule, task, quote), f"{task} {rule}: {quote}".strip())
    query(path, "INSERT INTO events VALUES (NULL, ?, 1, ?, ?, '', '', '', ?)", *event)


def test_format_1_opens_whole(path):
    restore("format-1", path)
    journal = Journal(path)
    assert journal.events() == (Event("apm:x", 5.0, "dismissed", "key", detail="1.2 failing-check"),)
    assert journal.get(UNCONFIRMED_CHECK) == "make test"
    assert [version.text for version in journal.versions("apm:x", "Log")] == ["old"]
    assert query(path, "PRAGMA user_version") == [(2,)]


def test_a_new_journal_has_no_backup(path):
    journal = Journal(path)
    journal.put(UNCONFIRMED_CHECK, "make test")
    assert journal.close()
    assert list(path.parent.iterdir()) == [path]


@each_release
def test_deliveries_and_approvals_still_apply(apm, release):
    old_project.build(apm)
    restore(release, Journal.of(apm.root).database.path)
    marks = [(action.agent, action.progress, action.approval) for action in apm.run().actions]
    assert marks == [("web-agent", "copied", ""), ("api-agent", "delivered", "approved")]


@each_release
def test_dismissals_still_apply(apm, release):
    old_project.build(apm)
    restore(release, Journal.of(apm.root).database.path)
    flags = [flag for flag in apm.run(git=True).flags if flag.severity != "note"]
    assert [flag.quote for flag in flags if not flag.dismissed] == ["1 of 6 tests pass."]
    from_the_chat = {"check-failed"} if release == "release-0.2.0" else set()
    dismissed = {flag.rule for flag in flags if flag.dismissed}
    assert dismissed == {"failing-check", "rerun-failed", "tests-removed"} | from_the_chat


@each_release
def test_a_failed_check_becomes_a_proof_whose_flag_is_still_dismissed(path, release):
    restore(release, path)
    journal, command = Journal(path), CHECK.replace(SECRET, MASK)
    proof = journal.get(PROOF, RUN, "1.2")
    assert (proof.command, proof.exit_status, proof.tree, proof.broken) == (command, 2, "", (command,))
    assert proof.output == (LAST_LINE.replace(SECRET, MASK),) and proof.at > 0
    assert digest("rerun-failed", "1.2", f"its output ends: {proof.failures[command]}") in journal.memory(RUN).dismissed
    assert journal.get(UNCONFIRMED_CHECK) == CHECK
    assert not query(path, "SELECT * FROM facts WHERE name GLOB 'check*' OR name GLOB 'rerun*'")


def test_what_becomes_of_the_other_facts_of_a_check(path):
    restore("format-1", path)
    run = {"command": "make", "status": 0, "lines": ["3 passed", " "], "at": 5, "seconds": 2, "code": "123456789"}
    add_fact(path, "check run passed", run)
    add_fact(path, "check run stale", run | {"status": 1, "is_stale": True})
    add_fact(path, "check run both", run | {"status": 1})
    add_fact(path, "rerun both", {"command": "old", "status": 1, "last_line": "x", "log": ""})
    add_fact(path, "no verdict 1.2", {"reason": "it was cancelled", "at": 1})
    add_fact(path, "check run unreadable", [1])
    proofs = Journal(path).items(PROOF, RUN)
    assert (proofs["passed"].failures, proofs["passed"].change, proofs["passed"].noticed) == ({}, "unknown", None)
    assert "before" in proofs["passed"].not_tried
    assert proofs["both"].failures == {"make": "3 passed (code 1234567)"}
    names = query(path, "SELECT name FROM facts WHERE scope = ? ORDER BY name", RUN)
    assert names == [("check run unreadable",), ("proof both",), ("proof passed",)]


@pytest.mark.parametrize("task", ["", "1.2", "phase one: setup"])
def test_a_dismissal_whose_quote_held_a_secret_gets_the_masked_quotes_key(path, task):
    restore("format-1", path)
    add_dismissal(path, "dismissed", "failing-check", task, f"error: API_TOKEN={SECRET}")
    assert Journal(path).memory(RUN).dismissed == {digest("failing-check", task, f"error: API_TOKEN={MASK}")}


@pytest.mark.parametrize(("restored", "is_dismissed"), [("b", True), ("ab", False)])
def test_dismissals_that_come_to_share_a_key_hold_until_all_were_restored(path, restored, is_dismissed):
    restore("format-1", path)
    for kind, names in (("dismissed", "ab"), ("restored", restored)):
        for name in names:
            add_dismissal(path, kind, "tests-removed", "1.2", f"src/cache.rs: fn {name}() {{")
    add_dismissal(path, "dismissed", "tests-removed", "1.2", "test_a.py: def test_a():")
    dismissed = Journal(path).memory(RUN).dismissed
    assert (digest("tests-removed", "1.2", "src/cache.rs") in dismissed) == is_dismissed
    assert digest("tests-removed", "1.2", "test_a.py: def test_a():") in dismissed


@each_release
def test_no_secret_is_left_in_any_file(path, release):
    restore(release, path)
    marker = "-----BEGIN PRIVATE" + " KEY-----"
    add_fact(path, "of a key", {"lines": [marker, SECRET * 3]})
    query(path, "INSERT INTO facts VALUES ('', 'not JSON', ?)", f"API_TOKEN={SECRET}")
    add_fact(path, "deleted", SECRET * 9_000)
    query(path, "DELETE FROM facts WHERE name = 'deleted'")
    Journal(path).close()
    assert secrets_in(path.parent) == ONLY_IN_THE_CHECK


@each_release
def test_the_backup_is_the_old_journal_masked_and_private(path, release):
    restore(release, path)
    events, versions, facts = rows(path)
    Journal(path).close()
    kept_events, kept_versions, kept_facts = rows(backup_of(path))
    assert kept_events == [(*event[:-1], event[-1].replace(SECRET, MASK)) for event in events]
    assert [row[-1] for row in kept_versions] == [row[-1].replace(SECRET, MASK) for row in versions]
    assert {name: json.loads(value) for _, name, value in kept_facts} == {
        name: json.loads(value if name == "check" else value.replace(SECRET, MASK)) for _, name, value in facts
    }
    assert query(backup_of(path), "PRAGMA user_version") == [(1,)]
    assert backup_of(path).stat().st_mode & 0o777 == 0o600


# For each SQL statement of the upgrade in turn, a process opens its own copy of the journal and is killed there.
KILL_AT_EACH_STATEMENT = """
import itertools, os, shutil, signal, sqlite3, sys
from pathlib import Path
from apm_tui.journal import Journal

def connect(*arguments, real=sqlite3.connect, **options):
    connection = real(*arguments, **options)
    connection.execute("PRAGMA cache_size = 1")  # so that half-done work reaches the file
    connection.set_trace_callback(lambda _: next(statements) == last and os.kill(os.getpid(), signal.SIGKILL))
    return connection

sqlite3.connect, statements, original = connect, itertools.count(), Path(sys.argv[1])
for last in itertools.count():
    copy = shutil.copytree(original.parent, original.parent.with_name(f"killed-{last}")) / original.name
    if os.fork() == 0:
        Journal(copy)
        os._exit(0)
    if os.wait()[1] != signal.SIGKILL:
        break
"""


def test_a_kill_at_any_statement_loses_nothing_and_the_next_start_finishes(path):
    restore("release-0.2.0", path)
    before = rows(path)
    subprocess.run([sys.executable, "-c", KILL_AT_EACH_STATEMENT, path], check=True)
    Journal(path).close()
    after, backup, formats_seen = rows(path), rows(backup_of(path)), set()
    for killed in path.parent.parent.glob(f"killed-*/{path.name}"):
        ((number,),) = query(killed, "PRAGMA user_version")
        assert rows(killed) == {1: before, 2: after}[number]
        formats_seen.add((number, backup_of(killed).exists()))
        assert Journal(killed).close()
        assert (rows(killed), rows(backup_of(killed)), secrets_in(killed.parent)) == (after, backup, ONLY_IN_THE_CHECK)
    assert formats_seen == {(1, False), (2, False), (2, True)}


# The migration takes long enough for the other process to meet it, and says each time that it has run.
OPEN_ON_A_SIGNAL = """
import sys, time
from pathlib import Path
from apm_tui.journal import Event, Journal, migrations

create, migrate = migrations.MIGRATIONS
migrations.MIGRATIONS = (create, lambda connection: (print("migrated"), time.sleep(0.7), migrate(connection)))
print("ready", flush=True)
input()
journal = Journal(Path(sys.argv[1]))
journal.record(Event("new", 1, "copied", "a"))
sys.exit(not journal.close(60) or journal.notice or 0)
"""


def test_two_processes_that_open_it_at_once_migrate_it_once(path):
    restore("release-0.2.0", path)
    count = len(rows(path)[0])
    command = [sys.executable, "-c", OPEN_ON_A_SIGNAL, path]
    both = [subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) for _ in range(2)]
    assert [each.stdout.readline() for each in both] == ["ready\n"] * 2
    for each in both:
        print(file=each.stdin, flush=True)
    assert sorted((each.communicate()[0], each.returncode) for each in both) == [("", 0), ("migrated\n", 0)]
    assert (len(rows(path)[0]), len(rows(backup_of(path))[0])) == (count + 2, count)
    assert secrets_in(path.parent) == ONLY_IN_THE_CHECK


def test_until_its_last_step_the_upgrade_keeps_others_out_and_leaves_no_old_pages(path, monkeypatch):
    def look_and_go_on(backup, real=migrations._mask_backup):
        assert path.with_name(f"{path.name}-journal").read_bytes() == b""
        with closing(sqlite3.connect(path, timeout=0)) as other, pytest.raises(sqlite3.Error, match="locked"):
            other.execute("SELECT * FROM facts")
        real(backup)

    restore("release-0.2.0", path)
    monkeypatch.setattr(migrations, "_mask_backup", look_and_go_on)
    assert Journal(path).close() and backup_of(path).exists()


def test_a_half_written_backup_is_made_again(path):
    restore("release-0.2.0", path)
    path.with_name(f"{path.name}.format-1.unmasked").write_text("cut short" * 100)
    assert Journal(path).memory(RUN).approvals
    assert secrets_in(path.parent) == ONLY_IN_THE_CHECK


def test_without_room_for_a_backup_the_file_stays_as_it_is_and_its_marks_apply(path, monkeypatch):
    def full_disk(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    restore("release-0.2.0", path)
    before = path.read_bytes()
    monkeypatch.setattr(migrations, "_back_up", full_disk)
    journal = Journal(path)
    assert journal.get(PROOF, RUN, "1.2") and journal.memory(RUN).approvals
    assert "No space left" in journal.notice and path.read_bytes() == before


def test_a_damaged_backup_does_not_cost_the_journal(path, monkeypatch):
    def migrate_and_damage(connection):
        format_2.migrate(connection)
        path.with_name(f"{path.name}.format-1.unmasked").write_text(SECRET * 100)

    restore("release-0.2.0", path)
    monkeypatch.setattr(migrations, "MIGRATIONS", (migrations.MIGRATIONS[0], migrate_and_damage))
    assert Journal(path).memory(RUN).approvals
    assert secrets_in(path.parent) == {path.name: 1}


def test_a_journal_from_a_newer_release_is_refused_and_left_as_it_is(path):
    restore("format-1", path)
    query(path, "PRAGMA user_version = 3")
    before = path.read_bytes()
    with pytest.raises(NewerJournalError, match=f"{path}.*Upgrade apm-tui"):
        Journal(path)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (before, [path])


def test_a_newer_releases_tables_are_not_read_by_a_journal_that_was_open(path):
    restore("release-0.2.0", path)
    journal = Journal(path)
    query(path, "DELETE FROM events")
    query(path, "PRAGMA user_version = 3")
    assert journal.catch_up() and "newer" in journal.notice and journal.memory(RUN).approvals


def test_once_a_newer_release_upgrades_an_open_journal_it_is_not_written_and_marks_hold(path):
    restore("release-0.2.0", path)
    journal = Journal(path)
    query(path, "PRAGMA user_version = 3")
    before = path.read_bytes()
    journal.record(Event(RUN, 1, "dismissed", "new"))
    assert not journal.close()
    assert "newer" in journal.notice and path.read_bytes() == before
    assert journal.memory(RUN).approvals and "new" in journal.memory(RUN).dismissed
