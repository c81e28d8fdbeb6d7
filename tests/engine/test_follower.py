import asyncio
import gc
import os
import random
import shutil
import sqlite3
import subprocess
import threading
from contextlib import closing

import pytest
from watchdog.observers.api import BaseObserver

from apm_tui.delivery.bindings import Bindings
from apm_tui.demo.chats import PretendChats
from apm_tui.engine import follower
from apm_tui.engine.watcher import Watcher
from apm_tui.workflows.apm.kit.archive import carry_out, plan_archive
from apm_tui.workflows.protocol import KitError
from tests.helpers.apm import Apm
from tests.helpers.screen import story, using

REPORT = "/apm-5-check-reports api-agent"
TRACKER = ".apm/tracker.md"


@pytest.fixture
def events_only(monkeypatch):
    monkeypatch.setattr(follower, "RESCAN", 600)


@pytest.mark.parametrize("first_part", [0, 90], ids=["truncated", "half written"])
@story
async def test_a_file_caught_being_written_never_shows(apm, monkeypatch, events_only, first_part):
    monkeypatch.setattr(follower, "HALF_WRITTEN", 60)
    async with using(apm.project()) as user:
        shown, offer, files = [], user.follower.on_view, user.app.project.reader.files
        user.follower.on_view = lambda view: (shown.append(view.runs[0].task("1.1").state), offer(view))
        text = apm.read(TRACKER).replace("1.3 | Ready", "1.3 | Active")
        apm.write(TRACKER, text[:first_part])
        await user.until(lambda: files.cut_short)
        apm.write(TRACKER, text)
        await user.sees("● 1.3")
        assert set(shown) == {"done"}


@story
async def test_renames_new_folders_and_a_workspace_made_again_are_picked_up(apm, events_only):
    async with using(apm.project()) as user:
        apm.write("draft", apm.read(TRACKER).replace("1.3 | Ready", "1.3 | Active")).replace(apm.root / TRACKER)
        await user.sees("● 1.3")
        apm.log("2.1")
        apm.bus("artist", "report", "The logo is drawn.")
        await user.sees("2.1 Success", "check-reports artist")
        shutil.rmtree(apm.root / ".apm")
        await user.sees("No workspace")
        Apm(apm.root)
        await user.sees("○ 1.3")
        await user.settled()
        apm.finish("1.2")
        await user.sees(REPORT)


@pytest.mark.parametrize("poll", [True, False])
@story
async def test_a_mount_without_events_converges(apm, monkeypatch, poll):
    monkeypatch.setattr(Watcher, "on_any_event", lambda self, event: None)
    async with using(apm.project(), poll=poll) as user:
        apm.finish("1.2")
        await user.sees(REPORT, "polling" if poll else "live")


@story
async def test_the_watch_limit_falls_back_to_polling_and_says_so(apm, monkeypatch):
    def start(self):
        raise OSError(28, "inotify watch limit reached")

    monkeypatch.setattr(BaseObserver, "start", start)
    async with using(apm.project()) as user:
        apm.finish("1.2")
        await user.sees(REPORT, "polling (inotify watch limit reached)")


def test_our_own_reads_and_worktrees_give_no_event(apm):
    apm.write(".apm/worktrees/a/deep/file", "")
    project, seen, arrived = apm.project(), [], threading.Event()
    watcher = Watcher(apm.root, lambda paths: (seen.extend(paths), arrived.set()))
    watcher.follow(project.reader.watched())
    project.read()
    apm.write(".apm/worktrees/a/deep/file", "changed")
    apm.write(TRACKER, "the first event that counts")
    assert arrived.wait(20)
    watcher.stop()
    assert set(seen) == {str(apm.root / TRACKER)}


def test_the_first_reading_has_tasks_and_the_turn_but_no_logs(apm):
    apm.dispatch("1.2")
    first = apm.project().read(logs=False)
    assert (first.has_logs, first.runs[0].logs) == (False, ())
    assert first.runs[0].actions == apm.project().read().runs[0].actions != ()


@story
async def test_ticks_are_dropped_while_tmux_is_slow(apm):
    chats, calls, answer, project = PretendChats(), [], threading.Event(), apm.project()
    Bindings(chats, project.journal, apm.root).bind("manager", chats.open((), apm.root))
    chats.panes = lambda look_at, real=chats.panes: (calls.append(1), answer.wait(30), real(look_at))[2]
    async with using(project, multiplexer=chats) as user:
        for _ in range(20):
            user.app.session.engine.look_at_chats()
            await user.press("j")
        assert len(calls) == 1
        answer.set()
        await user.sees("idle")


@story
async def test_a_journal_that_cannot_be_saved_gives_a_notice(apm, tmp_path):
    (tmp_path / "state").write_text("a file where the folder should be")
    apm.dispatch("1.2")
    async with using(apm.project()) as user:
        await user.sees("The journal cannot be saved")
        await user.press("d")
        await user.sees("with api-agent")


def _disturb(apm, chance, originals):
    path = apm.root / chance.choice(list(originals))
    roll = chance.random()
    if roll < 0.002:
        try:
            carry_out(apm.root, plan_archive(apm.root, None))
        except KitError:
            return
        for old in sorted((apm.root / ".apm/archives").iterdir())[:-2]:
            shutil.rmtree(old)
    elif roll < 0.6 or not path.exists():
        status = chance.choice(["Active", "Done", "Ready"])
        apm.write(
            path,
            originals[str(path.relative_to(apm.root))]
            .replace("Active", status)
            .replace("12 ", f"{chance.randrange(20)} of 19 tests "),
        )
    elif roll < 0.75:
        os.truncate(path, chance.randrange(path.stat().st_size + 1))
    elif roll < 0.9:
        path.replace(path.with_name(chance.choice(["moved.md", "report.md", "task-01-02.log.md"])))
    else:
        path.unlink()


@story
async def test_soak_of_10000_changes_with_commits_going_on(apm):
    apm.start_branch()
    apm.finish("1.2")
    apm.dispatch("1.3")
    originals = {str(path.relative_to(apm.root)): path.read_text() for path in sorted((apm.root / ".apm").rglob("*.*"))}
    chance, objects, commits, stop = random.Random(7), [], [], threading.Event()

    def commit():
        while not stop.wait(0.02):
            try:
                apm.commit({"code.py": str(len(commits))})
                commits.append("")
            except subprocess.CalledProcessError as error:
                commits.append(error.stderr)

    async with using(apm.project()) as user:
        committer = threading.Thread(target=commit)
        committer.start()
        try:
            for step in range(10_000):
                _disturb(apm, chance, originals)
                await asyncio.sleep(0.5 if step % 500 == 0 else 0.001)
                if step in (3_000, 9_999):
                    gc.collect()
                    objects.append(len(gc.get_objects()))
        finally:
            stop.set()
            committer.join()
        fresh = apm.project()
        expected = fresh.read()
        await user.until(lambda: user.follower.reading == expected)
        await user.until(lambda: user.follower.settled and not user.follower.shown.flags_waiting)
        await user.until(lambda: user.app.board.workspace == user.follower.view())
        shown = user.app.board.run.id
        assert user.app.board.tracker.run == user.app.board.logs.run == user.app.board.workspace.run(shown)
        # Only the cursor and the folds, which are the user's, are reset.
        user.app.board.open_run(None)
        user.app.board.open_run(user.app.board.workspace.run(shown))
        await user.pilot.pause()
        screen = user.lines[:-1]
    async with using(fresh) as second:
        second.app.board.open_run(None)
        second.app.board.open_run(second.app.board.workspace.run(shown))
        await second.until(lambda: second.lines[:-1] == screen, "\n".join(screen))
    assert set(commits) == {""}
    assert objects[1] < objects[0] * 1.25


@story
async def test_a_mark_made_by_another_copy_is_shown(apm):
    apm.dispatch("1.2")
    async with using(apm.project(), poll=True) as user:
        apm.project().history.mark(apm.run(), apm.run().actions[0], "delivered")
        await user.sees("with api-agent")


@story
async def test_a_commit_is_noticed_though_no_watched_file_changes(apm):
    apm.start_branch({"cache.py": ""})
    apm.finish("1.2")
    async with using(apm.project(), poll=True) as user:
        await user.sees("has no work on it")
        apm.commit({"cache.py": "SIZE = 10\n"})
        await user.no_longer_sees("has no work on it")


@story
async def test_keys_work_and_marks_hold_while_another_program_locks_the_journal(apm):
    apm.dispatch("1.2")
    project = apm.project()
    async with using(project) as user:
        project.journal.catch_up()
        with closing(sqlite3.connect(project.journal.database.path, isolation_level=None)) as other:
            other.execute("BEGIN EXCLUSIVE")
            await user.press("d")
            await user.sees("with api-agent", "has locked the journal")
        await user.until(lambda: apm.run().actions[0].progress == "delivered")


@story
async def test_a_delivered_report_is_offered_to_the_managers_successor_at_once(apm):
    apm.finish("1.2")
    async with using(apm.project()) as user:
        await user.press("d")
        await user.sees("with manager")
        apm.bus("manager", "handoff", "You take over from instance 1.", age=-1)
        await user.sees("manager has handed off", REPORT)
