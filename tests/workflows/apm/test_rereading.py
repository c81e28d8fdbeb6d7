"""A reading takes over what an edit has left alone, and must still say what a fresh one says."""

import gc
import os
import time

import pytest

from apm_tui.documents import files
from apm_tui.workflows.apm.plan import Plan
from apm_tui.workflows.apm.v1 import pairing
from apm_tui.workflows.apm.v1.tracker import Tracker
from apm_tui.workflows.apm.v1.tracker_tables import TableBlock

PLAN, TRACKER = ".apm/plan.md", ".apm/tracker.md"
EDITS = {
    "a status": (TRACKER, "1.3 | Ready", "1.3 | Active"),
    "rows that move": (TRACKER, "## Task Tracking", "Words.\n\n## Task Tracking"),
    "a comment that opens above the rows": (TRACKER, "## Task Tracking", "<!-- Task Tracking"),
    "rows that become history": (TRACKER, "## Task Tracking", "## Earlier history"),
    "a row that breaks": (TRACKER, "1.3 | Ready", "soon | Ready"),
    "a title": (PLAN, "Add the cache", "Add a cache"),
    "entries that move": (PLAN, "## Stage 1", "Words.\n\n## Stage 1"),
    "a stage above": (PLAN, "## Stage 1", "## Stage 0: Before\n\n## Stage 1"),
    "an id that is taken": (PLAN, "Task 1.1:", "Task 1.2:"),
    "an id that the tracker then means": (PLAN, "Task 1.3:", "Task T1.3:"),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_an_edit_and_its_undoing_read_as_they_would_afresh(apm, edit):
    path, old, new = edit
    project, original = apm.project(), apm.read(path)
    first = project.read()
    apm.edit(path, old, new)
    assert project.read() == apm.project().read() != first
    apm.write(path, original)
    assert project.read() == apm.project().read()


LOG = ".apm/memory/stage-01/task-01-01.log.md"
CHANGES_TO_LOGS = {
    "an edit": lambda apm: apm.edit(LOG, "Success", "Failed"),
    "a new log": lambda apm: apm.log("1.2"),
    "a log that is emptied": lambda apm: apm.write(LOG, ""),
    "a log that goes": lambda apm: (apm.root / LOG).unlink(),
    "a second attempt": lambda apm: apm.write(LOG.replace(".log", "-followup-1.log"), apm.read(LOG)),
    "its task's id, used again": lambda apm: apm.write(PLAN, apm.read(PLAN) + "\n### Task 1.1: Other - Api Agent\n"),
    "its task leaves the plan": lambda apm: [apm.edit(path, "1.1", "1.9") for path in (PLAN, TRACKER)],
}


@pytest.mark.parametrize("change", CHANGES_TO_LOGS.values(), ids=CHANGES_TO_LOGS)
def test_logs_are_paired_as_they_would_be_afresh(apm, change):
    project = apm.project()
    first = project.read()
    change(apm)
    assert project.read() == apm.project().read() != first


def test_only_the_folder_of_an_edited_log_is_paired_again(apm, monkeypatch):
    apm.log("2.1")
    project = apm.project()
    project.read()
    paired, likeliest = [], pairing._likeliest
    monkeypatch.setattr(pairing, "_likeliest", lambda log, *more: paired.append(log.log.task) or likeliest(log, *more))
    apm.edit(LOG, "Success", "Failed")
    project.read()
    assert paired == ["1.1"]


def test_a_plan_that_grows_beside_one_tracker_leaves_nothing_behind(apm):
    def held():
        gc.collect()
        return sum(isinstance(each, Plan | Tracker | TableBlock) for each in gc.get_objects())

    project = apm.project()
    project.read()
    before = held()
    for number in range(2, 6):
        apm.write(PLAN, f"{apm.read(PLAN)}\n### Task 2.{number}: More - Api Agent\n")
        project.read()
    assert held() <= before


def test_a_log_is_held_packed(apm):
    apm.log("1.2", more="The same words again.\n" * 500)
    page = apm.project().read().runs[0].logs[-1].page
    assert len(page.content) * 10 < len(page.text)


def test_a_row_is_read_against_the_plan_as_it_is_now(apm):
    apm.edit(TRACKER, "| 1.3 |", "| T1.3 |")
    project = apm.project()
    assert project.read().runs[0].task("1.3").status == "Ready"
    apm.edit(PLAN, "Task 1.3:", "Task T1.3:")
    apm.write(TRACKER, apm.read(TRACKER) + "\nWords.\n")
    assert [(task.id, task.status) for task in project.read().runs[0].tasks if "1.3" in task.id] == [("T1.3", "Ready")]


def test_the_tasks_that_an_edit_leaves_alone_are_not_made_again(apm):
    project = apm.project()
    before = project.read().runs[0]
    apm.edit(PLAN, "Add the cache", "Add the store")
    apm.edit(TRACKER, "1.3 | Ready", "1.3 | Active")
    after = project.read().runs[0]
    assert [task.id for task in after.tasks if task is before.task(task.key)] == ["1.1", "2.1"]


@pytest.fixture
def listed_folders(monkeypatch):
    folders, entries = [], files._entries
    monkeypatch.setattr(files, "_entries", lambda path: folders.append(path) or entries(path))
    return folders


def test_a_folder_that_has_stood_still_is_listed_again_only_when_it_changes(apm, monkeypatch, listed_folders):
    monkeypatch.setattr(files, "_COARSEST_CLOCK_SECONDS", 0.05)
    project = apm.project()
    time.sleep(0.1)
    project.read()
    listed_folders.clear()
    project.read()
    assert listed_folders == []
    apm.log("1.2")
    assert [log.task for log in project.read().runs[0].logs] == ["1.1", "1.2"]


@pytest.mark.parametrize("has_stood_still", [False, True], ids=["a coarse clock", "a mount without folder times"])
def test_a_new_file_is_found_though_its_folders_times_are_the_same(apm, monkeypatch, has_stood_still):
    times = (0, 0, 0, 0 if has_stood_still else time.time_ns() + 60 * 10**9)
    signature = files._signature
    monkeypatch.setattr(files, "_signature", lambda path: times if os.path.isdir(path) else signature(path))
    project = apm.project()
    project.read()
    apm.log("1.2")
    if has_stood_still:
        assert project.reader.files.changed()
    assert [log.task for log in project.read().runs[0].logs] == ["1.1", "1.2"]
