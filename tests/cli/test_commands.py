import json
import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from apm_tui import __version__
from apm_tui.cli import status as status_command
from apm_tui.journal.facts import ASSISTANT


def test_status_json_has_the_promised_keys(apm, cli):
    apm.finish("1.2", "38 of 41 tests pass")
    status, out, _ = cli("status", apm.root / ".apm", "--json")
    body = json.loads(out)
    (run,) = body["runs"]
    assert (status, body["schema"], body["root"]) == (0, 1, str(apm.root))
    assert {"id": "current", "workflow": "apm-1", "title": "Kitebox", "problems": []}.items() <= run.items()
    task = {"id": "1.2", "title": "Add the cache", "state": "review", "agent": "api-agent", "depends_on": ["1.1"]}
    assert task.items() <= run["stages"][0]["tasks"][1].items()
    action = {
        "kind": "deliver-report",
        "agent": "api-agent",
        "chat": "manager",
        "tasks": ["1.2"],
        "text": "/apm-5-check-reports api-agent",
    }
    assert action.items() <= run["actions"][0].items()
    flag = {
        "rule": "failing-check",
        "basis": "text",
        "severity": "error",
        "task": "1.2",
        "line": 12,
        "quote": "38 of 41 tests pass",
    }
    assert (flag | {"path": apm.log_path("1.2")}).items() <= run["flags"][0].items()


def test_status_next_and_the_short_line_agree_from_a_subfolder(apm, cli, monkeypatch):
    apm.finish("1.2", "38 of 41 tests pass")
    monkeypatch.chdir(apm.write(".apm/worktrees/a/.apm/plan.md", "").parent.parent)
    assert "review   1.2    Add the cache" in cli("status")[1]
    assert cli("next")[:2] == (0, "/apm-5-check-reports api-agent\n")
    assert cli("status", "--short")[1] == "1/4 ▶ manager ⚑ 1\n"


@pytest.mark.parametrize("command", ["status", "next", "check", "open"])
def test_no_workspace_says_where_we_looked_and_how_to_start(folder, cli, command):
    status, out, error = cli(command, folder.root)
    assert (status, out) == (2, "")
    assert str(folder.root) in error and "apm-tui init" in error


def test_check_by_project_task_and_log(apm, cli):
    apm.finish("1.2", "38 of 41 tests pass")
    assert cli("check", apm.root)[1].startswith(f"{apm.log_path('1.2')}:12: error: Claims Success")
    assert [cli("check", apm.root, "--task", task)[0] for task in ("1.1", "1.2", "7.7")] == [0, 1, 2]
    assert [cli("check", apm.root / apm.log_path(task))[0] for task in ("1.1", "1.2", "1.3")] == [0, 1, 2]
    apm.project().history.dismiss(apm.run(), apm.run().flags[0])
    assert cli("check", apm.root)[:2] == (0, "No contradiction found\n")


def test_a_log_outside_a_workspace_gets_the_text_rules_and_keeps_its_name(folder, cli, monkeypatch):
    folder.write("a.md", "**Status:** Completed\n\nNo tests were run \x1b]2;x\a.")
    monkeypatch.chdir(folder.root)
    assert [flag["path"] for flag in json.loads(cli("check", "a.md", "--json")[1])["flags"]] == ["a.md"]
    assert "\x1b" not in cli("check", "a.md")[1]


def test_commands_load_no_textual_and_write_no_journal(apm, tmp_path):
    code = f"import sys; from apm_tui.cli import main; main(['status', {str(apm.root)!r}])"
    code += "; sys.exit('textual' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True).returncode == 0
    assert [path.suffix for path in (tmp_path / "state").rglob("*.*")] == [".path"]  # its entry in the list of projects


def test_a_closed_pipe_ends_quietly(apm):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "apm_tui", "status", apm.root], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


def test_version_and_a_mistyped_command(cli, capsys):
    for arguments, code in ((["--version"], 0), (["statsu"], 2)):
        with pytest.raises(SystemExit) as stop:
            cli(*arguments)
        assert stop.value.code == code
    out, error = capsys.readouterr()
    assert out == f"apm-tui {__version__}\n" and "neither a folder nor a command" in error


def test_an_unexpected_error_says_where_its_log_is(cli, monkeypatch, tmp_path):
    monkeypatch.setattr(status_command, "engine_at", lambda *_, **__: 1 / 0)
    status, _, error = cli("status")
    log = tmp_path / "state/apm-tui/crash.log"
    assert status == 70 and str(log) in error and "ZeroDivisionError" in log.read_text()


def test_doctor_tells_what_it_found_and_what_to_change(apm, cli):
    out = cli("doctor", apm.root)[1]
    assert all(text in out for text in ("APM 1, 1 run", "file events", "OSC 52", "Run inside tmux", "git version"))


def test_check_fails_for_a_task_without_a_log_but_not_for_an_odd_status(apm, cli):
    apm.track({"2.1": "not ready"})
    assert cli("check", apm.root, "--task", "1.1")[:2] == (0, "No contradiction found\n")
    assert cli("check", apm.root, "--task", "1.2")[:2] == (2, "Not all could be checked\n")


def test_check_does_not_pass_a_log_whose_front_matter_was_refused(apm, cli):
    apm.edit(apm.log_path("1.1"), "status:", f"deep: {'[' * 50}{']' * 50}\nstatus:")
    assert cli("check", apm.root)[:2] == (2, "Not all could be checked\n")


@pytest.mark.parametrize("command", ["status", "next", "check", "doctor", "open"])
def test_a_deleted_folder_is_named_as_the_cause(folder, cli, monkeypatch, command):
    monkeypatch.chdir(folder.root)
    folder.root.rmdir()
    status, _, error = cli(command)
    assert (status, "has been deleted" in error) == (2, True)


def test_ascii_leaves_no_other_sign_in_any_output(apm, cli, settings_file):
    settings_file("ascii = true")
    apm.finish("1.2", "38 of 41 tests pass" + " and so on" * 40)
    for call in (["status"], ["status", "--short"], ["check"]):
        assert cli(*call, apm.root)[1].isascii()


def test_doctor_names_a_program_of_the_settings_that_is_missing(apm, cli, settings_file):
    settings_file('[notify]\ncommand = ["no-such-program"]\n[opinion]\ncommand = ["sh"]')
    out = cli("doctor", apm.root)[1]
    assert "no-such-program was not found" in out and "sh was not found" not in out


@pytest.mark.parametrize("is_before_the_command", [True, False])
def test_any_command_can_write_a_debug_log(apm, tmp_path, is_before_the_command):
    log = tmp_path / "debug.log"
    arguments = ["--log", log, "status", apm.root] if is_before_the_command else ["status", apm.root, "--log", log]
    subprocess.run([sys.executable, "-m", "apm_tui", *arguments], check=True, capture_output=True)
    assert "read 1 run" in log.read_text()


def test_a_journal_of_a_newer_release_is_refused(apm, cli):
    journal = apm.project().journal
    journal.put(ASSISTANT, "claude")
    journal.close()
    with closing(sqlite3.connect(journal.database.path)) as connection:
        connection.execute("PRAGMA user_version = 99")
    for command in ("status", "doctor"):
        status, _, said = cli(command, apm.root)
        assert status == 2 and "newer" in said
