"""A turn that changes no file is let go without the engine, and no claim hides behind that."""

import time

import pytest

from apm_tui.hooks import unchanged
from apm_tui.hooks.unchanged import remember_no_claim, still_holds_no_claim
from tests.helpers import shop
from tests.hooks.helpers import BROKEN_TEST, call_hook, stop_input
from tests.workflows.chats.helpers import Repository

TICK = 0.03


def hook(folder, chat_id="worker", answer=""):
    """What the chat is handed, and the last line of the hook's log."""
    time.sleep(TICK)
    log = folder.root.parent / "hook.log"
    given = stop_input(folder.root, chat_id, last_assistant_message=answer)
    return call_hook("hook", "claude", "--log", str(log), input=given).stdout, log.read_text().splitlines()[-1]


@pytest.fixture
def repository(tmp_path):
    repository = Repository(tmp_path / "plain").start(shop.BASE)
    shop.accept(repository)
    return repository


def test_a_report_is_checked_after_turns_that_changed_nothing(apm):
    shop.open_shop(apm)
    apm.dispatch("1.2")
    assert "nothing to hand back" in hook(apm)[1]
    assert "no file has changed" in hook(apm)[1]

    shop.works(apm, files={"orders.py": shop.BROKEN_ORDERS})
    assert BROKEN_TEST in hook(apm)[0]


def test_a_chats_change_is_checked_after_its_questions(repository):
    chat = repository.chat("What does orders.py do?").answers("It adds up an order.")
    hook(repository, chat.id)
    assert "no file has changed" in hook(repository, chat.id)[1]

    chat.asked().write("orders.py", shop.BROKEN_ORDERS)
    assert BROKEN_TEST in hook(repository, chat.id, "Done: the discount is in.")[0]


def test_an_open_change_can_be_called_done_with_no_file_touched(repository):
    chat = repository.chat().write("orders.py", shop.BROKEN_ORDERS)
    assert hook(repository, chat.id, "I could not finish: one test still fails.")[0] == ""
    assert BROKEN_TEST in hook(repository, chat.id, "Done: the discount is in.")[0]


def test_another_chats_turn_does_not_hide_the_claim_of_one_that_is_still_at_work(repository):
    bystander = repository.chat("What does orders.py do?").answers("It adds up an order.")
    author = repository.chat().write("orders.py", shop.BROKEN_ORDERS)
    assert hook(repository, bystander.id)[0] == ""
    assert BROKEN_TEST in hook(repository, author.id, "Done: the discount is in.")[0]


@pytest.mark.parametrize(
    "change",
    [
        lambda repository, other: (repository.root / "orders.py").unlink(),
        lambda repository, other: (repository.root / "empty/deep/new.py").touch(),
        lambda repository, other: other.write("orders.py", shop.BROKEN_ORDERS),
        lambda repository, other: repository.git("worktree", "add", "-q", "--detach", str(other.root.parent / "third")),
    ],
    ids=["deleted", "new in an empty folder", "in another worktree", "a new worktree"],
)
def test_any_change_to_a_checkout_is_noticed(repository, tmp_path, change):
    (repository.root / "empty/deep").mkdir(parents=True)
    other = repository.worktree(tmp_path / "other", "feature")
    hook(repository)
    assert still_holds_no_claim(str(repository.root))

    change(repository, other)
    assert not still_holds_no_claim(str(repository.root))


def test_a_file_that_changed_during_the_reading_is_not_taken_for_read(tmp_path):
    read_at = time.time()
    (tmp_path / "report.md").touch()
    remember_no_claim("folder", [str(tmp_path / "report.md")], read_at)
    assert not still_holds_no_claim("folder")


def test_a_project_with_too_many_files_is_always_read(tmp_path, monkeypatch):
    monkeypatch.setattr(unchanged, "MOST_PATHS", 1)
    remember_no_claim("small", [__file__], time.time())
    remember_no_claim("large", [__file__, unchanged.__file__], time.time())
    assert (still_holds_no_claim("small"), still_holds_no_claim("large")) == (True, False)
