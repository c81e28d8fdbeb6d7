import subprocess

import pytest

from apm_tui.engine.presence import dashboard_lock
from apm_tui.engine.projects import tracker
from apm_tui.engine.projects.tracker import ProjectTracker
from tests.helpers import shop
from tests.workflows.chats.helpers import Repository


class Followed:
    """A tracker, with every summary that it has given."""

    def __init__(self, folder):
        self.tracker = ProjectTracker(folder.project(), folder.root, lambda: None)
        self.given = []
        self.now()

    def now(self):
        for _ in range(4):
            if sighting := self.tracker.look():
                self.given.append(sighting.summary)
        return self.given[-1]


@pytest.fixture
def backed(apm, cli):
    shop.works(apm)
    cli("verify", apm.root)
    return apm


def test_a_report_that_awaits_the_check_is_pending_and_the_check_is_not_run(apm, tmp_path):
    shop.open_shop(apm, check=f"touch {tmp_path}/ran")
    shop.works(apm)
    followed = Followed(apm)
    assert followed.now().standings == {"pending": 1, "unproven": 1}
    assert "manager: 1.2 reports Success; pending" in followed.now().needs
    assert not (tmp_path / "ran").exists() and not followed.tracker._collector.jobs.is_busy


def test_the_user_is_not_needed_for_a_report_that_an_open_dashboard_is_checking(apm):
    shop.works(apm)
    lock = dashboard_lock(apm.project().journal)
    assert lock.acquire()
    summary = Followed(apm).now()
    assert (summary.needs, summary.turn) == ((), "being checked")


def test_a_verdict_of_another_process_shows(apm, cli):
    shop.works(apm)
    followed = Followed(apm)
    cli("verify", apm.root)
    assert followed.now().standings["backed"] == 1


def test_backed_ends_with_an_edit_of_the_change(backed):
    followed = Followed(backed)
    assert "backed" in followed.now().standings
    backed.write(".apm/worktrees/1.2/part_1_2.py", "def size():\n    return 8\n")
    assert "backed" not in followed.now().standings


def test_backed_ends_with_an_edit_outside_the_change(backed, monkeypatch):
    monkeypatch.setattr(tracker, "OPEN_CLAIM_SECONDS", 0)
    followed = Followed(backed)
    backed.write(".apm/worktrees/1.2/orders.py", shop.BROKEN_ORDERS)
    assert "backed" not in followed.now().standings


def test_backed_is_not_shown_with_a_new_reading_before_the_code_is_looked_at(backed):
    followed = Followed(backed)
    followed.given.clear()
    backed.write(".apm/worktrees/1.2/orders.py", shop.BROKEN_ORDERS)
    backed.track({"1.3": "Active"})
    followed.now()
    assert followed.given and not any("backed" in summary.standings for summary in followed.given)
    assert "backed" not in followed.given[0].unconfirmed().standings


def test_no_process_is_started_and_no_file_read_while_nothing_happens(backed, monkeypatch):
    monkeypatch.setattr(tracker, "FULL_LOOK_SECONDS", 0)
    followed, started = Followed(backed), []
    reads = followed.tracker.project.reader.files.reads
    monkeypatch.setattr(subprocess.Popen, "__init__", lambda *words, **_: started.append(words))
    followed.given.clear()
    assert "backed" in followed.now().standings
    assert (started, followed.tracker.project.reader.files.reads) == ([], reads)


def test_a_quiet_project_gets_no_full_look(apm):
    assert Followed(apm).tracker.look() is None


def test_a_chat_with_no_framework_needs_the_user_once_its_turn_ends(tmp_path):
    repository = Repository(tmp_path / "plain").start({"app.py": "pass\n"})
    chat = repository.chat()
    followed = Followed(repository)
    assert followed.now().is_under_way and not followed.now().needs
    chat.write("cache.py", "CACHE = {}\n").answers()
    assert followed.now().needs and followed.now().standings == {"unproven": 1}
