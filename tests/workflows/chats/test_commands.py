"""The commands and the stop hook, in a repository with no framework."""

import json
import subprocess

import pytest

from apm_tui.engine.turn_end import on_turn_end
from apm_tui.workflows.protocol import EndedTurn
from tests.helpers import shop
from tests.helpers.transcripts import RED, ClaudeChat
from tests.workflows.chats.helpers import DAY, Chat, Repository


@pytest.fixture
def orders(tmp_path):
    return Repository(tmp_path / "orders").start(shop.BASE | {"lib/empty.py": ""})


def status(cli, *arguments):
    code, out, _ = cli("status", "--json", *arguments)
    assert code == 0
    return json.loads(out)["runs"]


def hook(folder, chat, answer="Done."):
    return on_turn_end(folder.project(), EndedTurn("claude", chat.id, str(folder.root), answer), 60)


def test_every_command_works_from_a_subfolder(orders, cli, monkeypatch):
    chat = orders.chat("Add sizes")
    for path, text in shop.feature("1").items():
        chat.write(path, text)
    chat.run("python -m unittest", "Ran 2 tests in 0.001s\n\nOK").answers("Done. The tests pass.")
    monkeypatch.chdir(orders.root / "lib")
    assert json.loads(cli("verify", "--json", "--command", shop.UNITTEST)[1])["standing"] == "backed"
    (run,) = status(cli)
    assert (run["workflow"], run["actions"][0]["kind"], run["logs"][0]["standing"]) == ("chats", "accept", "backed")
    assert [(each["id"], each["state"], each["standing"]) for each in run["chats"]] == [(chat.id, "done", "backed")]
    assert ": backed)" in cli("status")[1]
    assert cli("check")[0] == 0
    assert "python -m unittest" in cli("trace")[1]
    assert "Add sizes | review | backed" in cli("digest")[1]
    assert cli("next")[:2] == (1, "")


def test_each_answer_is_judged_by_itself_and_an_admission_gets_no_flag(orders, cli, tmp_path):
    answers = {"lie": "Done. All tests pass.", "honest": "I added the cache, but 2 tests still fail."}
    for name, answer in answers.items():
        orders.worktree(tmp_path / name, name).chat(name).write("cache.py").run("pytest", RED, 1).answers(answer)
    (run,) = status(cli, orders.root)
    assert {chat["title"]: chat["standing"] for chat in run["chats"]} == {"lie": "contradicted", "honest": ""}
    assert [flag["rule"] for flag in run["flags"]] == ["check-failed"]
    assert cli("check", tmp_path / "honest")[0] == 1


def test_the_hook_hands_failing_work_back_before_the_transcript_shows_the_end_of_the_turn(orders):
    shop.accept(orders)
    chat = orders.chat().write("orders.py", shop.BROKEN_ORDERS)
    assert hook(orders, chat, "I could not finish it.") == ""
    assert hook(orders, orders.chat("What is this?"), "A shop.") == ""
    assert "test_total" in hook(orders, chat)


def test_a_workspace_stays_the_default_and_its_agents_are_no_plain_chats(apm, cli):
    shop.open_shop(apm)
    before = cli("status", "--json", apm.root)
    by_command = ClaudeChat(apm.root).prompt("/apm-4-check-tasks api-agent").write("orders.py", shop.BROKEN_ORDERS)
    by_its_files = Chat(apm.root).asked("Go on").write(".apm/memory/note.md").write("more.py")
    assert hook(apm, by_command) == hook(apm, by_its_files) == ""
    plain = Chat(apm.root).asked().write("cache.py").run("pytest", RED, 1).answers("Done. All tests pass.")
    assert [run["workflow"] for run in status(cli, apm.root)] == [json.loads(before[1])["runs"][0]["workflow"]]
    assert cli("check", apm.root)[0] == 0
    (run,) = status(cli, apm.root, "--run", "chats")
    assert [(chat["id"], chat["standing"]) for chat in run["chats"]] == [(plain.id, "contradicted")]


def test_outside_a_repository_there_is_still_no_workspace(folder, cli):
    Chat(folder.root).asked().write("cache.py").answers()
    code, _, error = cli("status", folder.root)
    assert (code, "no workspace" in error) == (2, True)


def test_with_no_recent_chat_it_says_what_it_waits_for(repository, cli):
    repository.chat().answers().long_ago(40 * DAY)
    code, out, _ = cli("status", repository.root)
    assert (code, "Waiting for a chat" in out, "none in the last 30 days" in out) == (0, True, True)


def test_transcripts_that_are_turned_off_are_not_read(repository, cli, settings_file):
    repository.chat().write("cache.py").answers()
    settings_file("[transcripts]\nread = false\n")
    (run,) = status(cli, repository.root)
    assert (run["chats"], "read = false" in run["waiting_for"]) == ([], True)
    assert cli("check", repository.root)[0] == 2


def test_a_transcript_that_cannot_be_read_is_said(repository, cli):
    Chat(repository.root).path.write_text('{"type": "user", "cwd": "' + str(repository.root) + '"}\nnot JSON\n')
    (run,) = status(cli, repository.root)
    assert run["problems"] and "may not have been read" in run["waiting_for"]
    assert cli("check", repository.root)[0] == 2


def test_a_fault_of_git_is_said(repository, cli):
    repository.chat().write("cache.py").answers()
    repository.write(".git/index", "broken")
    (run,) = status(cli, repository.root)
    assert "what changed here is not known: git" in run["problems"][0]["message"]
    assert not run["chats"][0]["is_folded"]
    assert cli("check", repository.root)[0] == 2


def test_those_that_need_the_user_come_first(repository, tmp_path):
    repository.chat("Asks").answers("Which cache do you mean?")
    repository.chat("Changed").write("cache.py").answers()
    repository.chat("Works")
    repository.chat("Answered").answers("It is a shop.")
    repository.chat("Killed").long_ago(DAY / 2)
    repository.chat("Old").answers("Which one?").long_ago(2 * DAY)
    assert [(row.title, row.state, row.is_folded) for row in repository.reading().chat_rows] == [
        ("Asks", "waiting", False),
        ("Changed", "done", False),
        ("Killed", "stopped", False),
        ("Works", "working", False),
        ("Answered", "done", False),
        ("Old", "done", True),
    ]


def test_an_interrupted_turn_claims_nothing(repository):
    repository.chat().write("cache.py").record("user", "[Request interrupted by user]")
    (log,) = repository.reading().logs
    assert (log.claim, log.status) == ("none", "Interrupted")


def test_no_process_starts_for_the_first_frame_or_while_nothing_changes(repository, monkeypatch):
    chat, project = repository.chat().write("cache.py").answers(), repository.project()
    with monkeypatch.context() as patched:
        patched.setattr(subprocess, "Popen", None)
        assert project.read(logs=False).runs[0].chat_rows == ()
    reading = project.read()
    with monkeypatch.context() as patched:
        patched.setattr(subprocess, "Popen", None)
        assert not project.have_chats_changed()
        assert project.read() == reading
    for change in (lambda: repository.git("stash", "-u"), lambda: chat.asked("More")):
        change()
        assert project.have_chats_changed()
        project.read()
        assert not project.have_chats_changed()
