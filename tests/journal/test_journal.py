import os
import sqlite3
import subprocess
import sys
import threading
import time
import tracemalloc
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import psutil
import pytest

from apm_tui.delivery.deliverer import Deliverer
from apm_tui.demo.chats import PretendChats
from apm_tui.engine.engine import Engine
from apm_tui.evidence.repository.facts import COMMITS
from apm_tui.journal import Event, Fact, Journal, Version
from apm_tui.journal.entries import NewVersion
from apm_tui.journal.facts import OPEN_TASKS
from apm_tui.journal.marks import marked_actions
from apm_tui.journal.timeline import timeline
from apm_tui.support import limits
from apm_tui.support.plain import digest
from tests.helpers.others import APEX, apex_state
from tests.helpers.terminal import eventually

WRITER = """
import sys
from pathlib import Path
from apm_tui.engine.engine import Engine
from apm_tui.journal import Event, Journal
journal = Journal(Path(sys.argv[1]))
for n in range(int(sys.argv[2])):
    journal.record(Event("run", n, "copied", "a"), Event("run", n, "delivered", "a"))
    journal.catch_up(60)
sys.exit(journal.notice or 0)
"""
EVENT = Event("run", 1, "copied", "a")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "private" / "journal.sqlite"


NUMBER = Fact("number", int)


def saved(journal, *events):
    journal.record(*events)
    assert journal.catch_up()
    return journal


def restore(dump, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(Path(__file__).with_name(dump).read_text())


def test_reading_creates_nothing_and_writing_is_private(path):
    journal = Journal(path)
    assert (journal.events(), path.parent.exists()) == ((), False)
    saved(journal, EVENT)
    assert (path.stat().st_mode & 0o777, path.parent.stat().st_mode & 0o777) == (0o600, 0o700)


def test_the_marks_of_format_1_still_apply(apm):
    apm.finish("1.2", "3 of 4 tests pass.")
    apm.dispatch("1.3")
    restore("format-1-marks.sql", apm.project().journal.database.path)
    run, project = apm.run(git=True), apm.project()
    marks = [(action.agent, action.progress, action.approval) for action in run.actions]
    assert marks == [("web-agent", "copied", ""), ("api-agent", "delivered", "approved")]
    assert [flag.rule for flag in run.flags if flag.dismissed] == ["failing-check"]
    assert Deliverer(project, Engine(project).examine, PretendChats()).is_bound("manager")
    assert project.journal.get(COMMITS, run.key) == {"1.2": ("a" * 40,)}
    assert set(project.journal.get(OPEN_TASKS, run.key)) == {"1.2", "1.3", "2.1"}


def test_a_mark_outlasts_another_programs_lock_and_does_not_wait_for_it(path):
    journal = saved(Journal(path), EVENT)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        journal.record(EVENT._replace(kind="delivered"))
        assert not journal.catch_up(0)
        assert journal.memory("run").marks["a"].kind == "delivered" and "locked" in journal.notice
    eventually(lambda: len(Journal(path).events()) == 2 and not journal.notice)


def test_an_update_builds_on_what_another_copy_saved_meanwhile(path):
    first, second = Journal(path), Journal(path)
    for journal in (first, second):
        journal.update(NUMBER, lambda number: (number or 0) + 1)
        saved(journal)
    assert second.get(NUMBER) == 2


def test_a_fact_of_another_shape_counts_as_absent(path):
    journal = Journal(path)
    journal.put(Fact("number", str), "many")
    assert journal.get(NUMBER) is None


def test_two_copies_lose_nothing(path):
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, "40"]) for _ in range(2)]
    assert [writer.wait() for writer in writers] == [0, 0]
    assert len(Journal(path).events()) == 160


def test_a_kill_during_writes_leaves_whole_transactions(path):
    writer = subprocess.Popen([sys.executable, "-c", WRITER, path, "1000000"])
    eventually(lambda: path.exists() and path.stat().st_size > 30_000)
    writer.kill()
    writer.wait()
    journal = Journal(path)
    events = journal.events()
    assert events and len(events) % 2 == 0 and not journal.database.notice


def test_a_damaged_journal_is_set_aside(path):
    path.parent.mkdir()
    path.write_bytes(b"not a database" * 100)
    journal = Journal(path)
    saved(journal, EVENT)
    assert Journal(path).events() == (EVENT,)
    assert [aside.read_bytes() for aside in path.parent.glob("*.damaged-*")] == [b"not a database" * 100]
    assert "damaged" in journal.database.notice


@pytest.mark.parametrize("fault", ["PRAGMA query_only = 1", "PRAGMA max_page_count = 1"], ids=["read-only", "full"])
def test_a_disk_that_takes_no_writes_leaves_marks_in_memory(path, fault):
    journal, large = Journal(path), EVENT._replace(detail="x" * 50_000)
    saved(journal, EVENT)
    journal.database.read(lambda connection: connection.execute(fault), None)
    saved(journal, large)
    assert journal.events() == (EVENT, large)
    assert "cannot be saved" in journal.database.notice


def test_new_events_and_versions_are_masked(path):
    secret = "q7" + "made1up" * 3
    journal = Journal(path)
    journal.keep([NewVersion("run", "Log", 1, text := f"ran API_TOKEN={secret} make")])
    saved(journal, EVENT._replace(detail=f"--password {secret}"))
    assert journal.events()[0].detail == "--password REDACTED"
    assert journal.versions("run", "Log") == [Version("run", "Log", 1, digest(text), "ran API_TOKEN=REDACTED make")]
    assert secret.encode() not in path.read_bytes()


def test_closing_saves_and_leaves_no_thread_or_open_file(path):
    threads = set(threading.enumerate())
    journal = Journal(path)
    journal.record(EVENT)
    assert journal.close() and journal.close()
    assert set(threading.enumerate()) <= threads
    assert str(path) not in [file.path for file in psutil.Process().open_files()]
    assert Journal(path).events() == (EVENT,)


def test_closing_says_so_when_a_lock_kept_a_mark_from_being_saved(path):
    journal = saved(Journal(path), EVENT)
    with closing(sqlite3.connect(path, isolation_level=None)) as other:
        other.execute("BEGIN EXCLUSIVE")
        journal.record(EVENT)
        assert not journal.close(0)


def test_writing_a_fact_does_not_copy_the_others(path):
    journal = Journal(path)
    for number in range(10_000):
        journal.put(NUMBER, number, "run", str(number))
    saved(journal)
    tracemalloc.start()
    journal.put(NUMBER, None, "run", "0")
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak_bytes < 100_000 and journal.close()
    assert Journal(path).items(NUMBER, "run") == {str(number): number for number in range(1, 10_000)}


def test_versions_stay_within_their_bounds(path, monkeypatch):
    journal = Journal(path)
    journal.keep([NewVersion("run", "Log", n, f"{n // 2:04}") for n in range(60)])
    assert [int(version.text) for version in journal.versions("run", "Log")] == list(range(10, 30))
    monkeypatch.setattr(limits, "HISTORY_BYTES", 8)
    journal.keep([NewVersion("run", "Log", 61, "next")])
    assert len(journal.versions("run", "Log")) == 2


def test_waiting_time_counts_overlaps_once():
    moments = [
        (0, "appeared", "a"),
        (10, "appeared", "b"),
        (30, "delivered", "a"),
        (40, "copied", "b"),
        (99, "delivered", "b"),
    ]
    history = timeline([Event("run", *moment) for moment in moments], "run")
    assert (history.waiting, [moment.waited for moment in history.moments]) == (40, [None, None, 30, 30, None])


def mark(apm, kind, index=0):
    apm.project().history.mark(apm.run(), apm.run().actions[index], kind)


def progress(apm):
    return [(action.agent, action.progress) for action in apm.run().actions]


def test_a_copied_action_sinks_and_a_delivered_one_stays_so_when_its_file_is_touched(apm):
    apm.dispatch("1.2")
    apm.dispatch("1.3")
    mark(apm, "copied")
    assert progress(apm) == [("web-agent", "new"), ("api-agent", "copied")]
    mark(apm, "delivered")
    os.utime(apm.root / ".apm/bus/web-agent/task.md", (time.time() + 5,) * 2)
    assert progress(apm) == [("api-agent", "copied"), ("web-agent", "delivered")]


@pytest.mark.parametrize("is_seen", [True, False])
def test_the_same_report_after_a_follow_up_is_new(apm, is_seen):
    apm.finish("1.2", "3 of 4 tests pass.")
    mark(apm, "delivered")
    apm.dispatch("1.2", "APM Follow-Up Task: x")
    if is_seen:
        mark(apm, "delivered")
    apm.finish("1.2")
    os.utime(apm.root / ".apm/bus/api-agent/report.md", (time.time() + 1,) * 2)
    assert progress(apm) == [("api-agent", "new")]


def test_the_manager_is_not_asked_while_a_task_is_known_to_be_with_a_chat(apm):
    apm.dispatch("1.2")
    mark(apm, "delivered")
    apm.bus("api-agent", "task", "")
    assert apm.texts() == []


def test_a_change_request_is_stored_masked_in_the_shape_that_earlier_releases_wrote(apm):
    apm.finish("1.2")
    project, run = apm.project(), apm.run()
    project.history.request_changes(run, run.actions[0], "use API_TOKEN=" + "made1up" * 3)
    (stored,) = project.journal.get(Fact("objections", list[dict]), run.key)
    assert (stored["slot"], stored["note"]) == (run.actions[0].message_id, "use API_TOKEN=REDACTED")
    assert [request.note for request in apm.run().change_requests] == [stored["note"]]


def test_an_approval_goes_stale_with_the_log_it_covered(apm):
    apm.finish("1.2")
    mark(apm, "approved")
    assert apm.run().actions[0].approval == "approved"
    apm.log("1.2", "13 passed")
    assert apm.run().actions[0].approval == "stale"


def test_a_dismissal_outlasts_moved_lines_but_not_new_evidence_or_a_new_run(apm):
    apm.finish("1.2", "3 of 4 tests pass.")
    apm.project().history.dismiss(apm.run(), apm.run().flags[0])
    apm.log("1.2", "\n\n3 of 4 tests pass.\n2 of 4 checks pass.")
    assert [flag.dismissed for flag in apm.run().flags] == [False, True]
    apm.edit(".apm/metadata.json", "2026", "2027")
    assert [flag.dismissed for flag in apm.run().flags] == [False, False]


@pytest.mark.parametrize("route", ["copied", "delivered"])
def test_a_gate_comes_back_once_when_the_requested_changes_are_made(folder, route):
    def gate_after(text):
        folder.write(f"{APEX}/01-requirements.md", text)
        return next(action for action in folder.run().actions if action.kind == "approve")

    apex_state(folder, ("1",))
    apex_state(folder, (), active="1")
    mark(folder, "objected")
    mark(folder, route)
    revised = gate_after("# Revised")
    assert revised.progress == "new"
    folder.project().history.mark(folder.run(), revised, route)
    assert gate_after("# Revised, and tidied since").progress == route


def test_the_manager_is_not_asked_while_a_batch_is_with_a_chat(apm):
    apm.tasks["1.3"] = ("List the kites", "api-agent", "1.1")
    apm.track({"1.2": "Active", "1.3": "Active"})
    apm.bus("api-agent", "task", "---\nbatch: true\ntasks:\n  - {stage: 1, task: 2}\n  - {stage: 1, task: 3}\n---\n")
    mark(apm, "delivered")
    apm.bus("api-agent", "task", "")
    assert apm.texts() == []


def test_two_copies_set_a_damaged_journal_aside_only_once(tmp_path):
    first, second = saved(Journal(tmp_path / "j"), EVENT), Journal(tmp_path / "j")
    with open(tmp_path / "j", "r+b") as file:
        file.write(b"x" * 200)
    for name, journal in (("a", first), ("b", second)):
        journal.put(NUMBER, 2, "run", name)
        saved(journal)
    assert Journal(tmp_path / "j").items(NUMBER, "run") == {"a": 2, "b": 2}


def test_a_follow_up_does_not_inherit_its_prompts_approval(apm):
    apm.dispatch("1.2")
    mark(apm, "approved")
    apm.finish("1.2")
    apm.project().observe(apm.project().read())
    apm.dispatch("1.2", "APM Follow-Up Task: Add the cache")
    assert apm.run().actions[0].approval == ""


def test_an_unreviewed_report_comes_back_for_the_managers_successor(apm):
    apm.finish("1.2")
    mark(apm, "delivered")
    apm.bus("manager", "handoff", "You take over from instance 1.", age=-1)
    assert progress(apm) == [("manager", "new"), ("api-agent", "new")]
    mark(apm, "delivered")
    apm.bus("manager", "handoff", "")
    assert progress(apm) == [("api-agent", "new")]


def test_a_planning_document_that_is_behind_stays_so_though_it_was_once_copied(apm):
    apm.dispatch("1.2")
    project = apm.project()
    run = project.read().runs[0]
    project.history.mark(run, run.actions[0], "copied")
    behind = replace(run.actions[0], is_passed=True)
    assert marked_actions([behind], project.journal.memory(run.key))[0].progress == "passed"
