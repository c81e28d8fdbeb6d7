"""`apm-tui hook` up to the judging, for which a stand-in is given: what reaches it, and that no fault holds a chat."""

import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from apm_tui.journal import Journal
from apm_tui.journal.facts import ASSISTANT
from apm_tui.support.children import Child
from apm_tui.support.folders import state_folder
from tests.hooks.helpers import accept_check, call_hook, stop_input

ECHO = "return f'{assistant} {given.chat_id} {given.folder.name} {given.answer}'"


def judged_by(body):
    """The arguments of a Python that runs the hook with this body as its judge."""
    imports = "import os, sys, threading, time\nfrom apm_tui.cli.hook import run_hook"
    return "-c", f"{imports}\ndef judge(assistant, given, deadline):\n    {body}\nrun_hook(sys.argv[1:], lambda: judge)"


def call(folder, *options, judge=ECHO):
    return call_hook("hook", "claude", *options, program=judged_by(judge), input=stop_input(folder))


@pytest.fixture
def root(folder):
    accept_check(folder.root)
    return folder.root


@pytest.mark.parametrize(
    ("name", "fields", "answer"),
    [
        ("claude", {"session_id": "id", "last_assistant_message": "Done."}, "Done."),
        ("codex", {"session_id": "id", "last_assistant_message": None, "transcript_path": None}, ""),
        ("gemini", {"session_id": "id", "prompt_response": "Done."}, "Done."),
        ("copilot", {"sessionId": "id"}, ""),
        ("opencode", {"session_id": "id", "last_assistant_message": "Fertig ✓"}, "Fertig ✓"),
    ],
)
def test_each_assistants_input_is_read_and_the_message_is_a_block(root, name, fields, answer):
    done = call_hook("hook", name, program=judged_by(ECHO), input=json.dumps(fields | {"cwd": str(root)}))
    assert json.loads(done.stdout) == {"decision": "block", "reason": f"{name} id project {answer}"}


def test_a_check_is_found_from_a_subfolder_a_link_and_a_worktree(folder, tmp_path):
    folder.git("init", "-q")
    folder.commit({"app/src/a.py": ""})
    folder.git("worktree", "add", "-q", str(tmp_path / "linked"))
    (tmp_path / "link").symlink_to(folder.root / "app")
    accept_check(folder.root / "app")

    assert all(call(tmp_path / inside).stdout for inside in ("project/app/src", "link", "linked/app/src"))
    assert call(folder.root).stdout == ""


def test_with_no_accepted_check_nothing_slow_is_imported_and_nothing_is_written(folder):
    journal = Journal.of(folder.root)
    journal.put(ASSISTANT, "claude")
    journal.close()
    before = list(state_folder().iterdir())

    done = call_hook("hook", "claude", program=("-X", "importtime", "-m", "apm_tui"), input=stop_input(folder.root))

    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "apm_tui.hooks.accepted_check" in imported
    assert not imported & {"pydantic", "git", "filelock", "textual", "rich", "tree_sitter", "psutil"}
    assert (done.stdout, list(state_folder().iterdir())) == ("", before)


@pytest.mark.parametrize(
    "arguments", [["hook"], ["hook", "nobody"], ["hook", "--help"], ["--log=x", "hook", "claude", "--seconds", "soon"]]
)
def test_a_usage_error_is_no_block(arguments):
    done = call_hook(*arguments, input="")
    assert (done.stdout, "usage: apm-tui" in done.stderr) == ("", True)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ("", "not JSON"),
        ("[" * 100_000, "not JSON"),
        ("[]", "not a JSON object"),
        ('{"cwd": "/"}', "no session_id"),
        (stop_input("/no/such/folder"), "not a folder"),
        (stop_input("."), "not a folder"),
        (stop_input("/\0"), "not a folder"),
    ],
    ids=range(7),
)
def test_bad_input_is_named_and_is_no_block(root, given, cause):
    done = call_hook("hook", "claude", program=judged_by(ECHO), input=given, cwd=root)
    assert (done.stdout, cause in done.stderr) == ("", True)


def test_endless_input_is_cut_off():
    with open("/dev/zero") as endless:
        assert "longer than 16 MB" in call_hook("hook", "claude", stdin=endless).stderr


def test_input_that_is_never_closed_is_read_all_the_same(root):
    reading, writing = os.pipe()
    with open(reading) as theirs, open(writing, "w") as ours:
        print(stop_input(root), file=ours, flush=True)
        assert "block" in call_hook("hook", "claude", program=judged_by(ECHO), stdin=theirs).stdout


def test_copilots_call_of_claudes_hook_is_not_a_second_turn(root):
    given = stop_input(root, transcript_path="/home/me/.copilot/session-state/worker/events.jsonl")
    assert call_hook("hook", "claude", program=judged_by(ECHO), input=given).stdout == ""


def test_it_does_nothing_inside_a_check_or_a_model_call_of_ours(root, tmp_path):
    (tmp_path / "input").write_text(stop_input(root))
    with open(tmp_path / "input", "rb") as given:
        child = Child([sys.executable, *judged_by(ECHO), "hook", "claude"], root, stdin=given)
    assert (child.wait(60), list(child.lines)) == (0, [])


def test_a_locked_or_damaged_journal_is_no_block(folder):
    journal = accept_check(folder.root)
    with closing(sqlite3.connect(journal)) as other:
        other.execute("BEGIN EXCLUSIVE")
        done = call(folder.root)
    assert (done.stdout, "locked" in done.stderr) == ("", True)

    journal.write_text("not a database" * 100)
    assert call(folder.root).stdout == ""


def test_a_crash_goes_to_the_crash_log_and_stray_output_is_no_answer(root):
    done = call(root, judge="print('stray'); os.system('echo stray'); return 1 / 0")
    assert done.stdout == ""
    assert "ZeroDivisionError" in (state_folder() / "crash.log").read_text()


def test_a_thread_that_never_ends_does_not_keep_the_chat_waiting(root):
    assert "mend" in call(root, judge="threading.Thread(target=time.sleep, args=[600]).start(); return 'mend'").stdout


def test_it_ends_by_the_assistants_limit_whatever_hangs(root, tmp_path):
    done = call(root, "--seconds", "4", "--log", tmp_path / "log", judge="time.sleep(600)")
    assert done.stdout == ""
    assert "time limit is near" in (tmp_path / "log").read_text()


@pytest.mark.parametrize(("options", "most"), [((), 20), (("--seconds", "660"), 640)])
def test_the_check_gets_less_time_than_the_assistant_allows(root, options, most):
    judge = judged_by("return str(deadline - time.monotonic())")
    done = call_hook("hook", "copilot", *options, program=judge, input=stop_input(root, sessionId="worker"))
    assert most / 2 < float(json.loads(done.stdout)["reason"]) <= most


def test_a_signal_ends_it_with_status_0(root):
    command = [sys.executable, *judged_by("print('begun', file=sys.stderr); time.sleep(600)"), "hook", "claude"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        with process.stdin:
            process.stdin.write(stop_input(root))
        assert process.stderr.readline() == "begun\n"
        process.terminate()
        assert process.wait(30) == 0


def test_it_ends_with_the_shell_that_started_it(root):
    hook = [sys.executable, *judged_by("os.kill(os.getppid(), 9); time.sleep(20); return 'late'"), "hook", "claude"]
    done = subprocess.run(
        ["sh", "-c", '"$@" || true', "sh", *hook], input=stop_input(root), capture_output=True, text=True
    )
    assert (done.returncode, done.stdout) == (-9, "")


def test_the_log_says_why_nothing_was_checked(folder, tmp_path):
    call_hook("--log", tmp_path / "log", "hook", "claude", input=stop_input(folder.root))
    assert "no check is accepted" in (tmp_path / "log").read_text()


def test_a_log_that_cannot_be_written_does_not_stop_the_check(root):
    assert "block" in call(root, "--log", root).stdout
