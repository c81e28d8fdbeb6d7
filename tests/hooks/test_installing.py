"""`apm-tui hooks install`, `remove` and `show`."""

import json
import os
import stat
import sys

import pytest

from apm_tui.hooks import STOP_HOOKS
from apm_tui.hooks.command_line import HookCommand
from apm_tui.hooks.installing import HookFile, HookFileError, apply
from apm_tui.hooks.jsonc import Jsonc
from apm_tui.support.folders import state_folder
from apm_tui.support.limits import FILE_BYTES

THEIRS = {"hooks": [{"type": "command", "command": "say done && apm-tui hook claude"}]}
SETTINGS = {
    "empty": b"",
    "empty object": b"{ }\n",
    "one line": b'{"model":"opus"}',
    "empty hooks": b'{\n  "hooks": {}\n}\n',
    "empty event": b'{\n  "hooks": {\n    "Stop": []\n  }\n}\n',
    "other hooks": json.dumps({"hooks": {"Stop": [THEIRS], "PreToolUse": [THEIRS]}, "z": 1}, indent=4).encode(),
    "from Windows": '\ufeff{\r\n\t"name": "Zoë" // mine\r\n}\r\n'.encode(),
    "trailing commas": b'// top\n{\n  "hooks": {"Stop": [/* none */],},\n}\n',
}


@pytest.fixture
def home(tmp_path):
    (tmp_path / "home").mkdir()
    return tmp_path / "home"


@pytest.fixture
def claude_file(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


@pytest.fixture
def for_claude(cli):
    return lambda *arguments: cli("hooks", *arguments, "--assistant", "claude")


def stop_groups(file):
    return Jsonc(file.read_bytes()).value["hooks"]["Stop"]


def run_from(monkeypatch, script):
    monkeypatch.setattr(sys, "argv", [str(script)])


@pytest.mark.parametrize("content", SETTINGS.values(), ids=SETTINGS)
def test_settings_gain_one_hook_from_any_path_and_come_back_byte_for_byte(
    for_claude, claude_file, monkeypatch, content
):
    claude_file.write_bytes(content)
    before = Jsonc(content).value

    assert for_claude("install")[0] == 0
    assert "already installed" in for_claude("install")[1]
    run_from(monkeypatch, "/else where/apm-tui")
    assert for_claude("install")[0] == 0

    command = "'/else where/apm-tui' hook claude --seconds 660 2>/dev/null || true"
    ours = {"hooks": [{"type": "command", "command": command, "timeout": 660}]}
    events = before.get("hooks", {})
    installed = claude_file.read_bytes()
    assert Jsonc(installed).value == before | {"hooks": events | {"Stop": [*events.get("Stop", []), ours]}}
    remaining = iter(installed)
    assert all(byte in remaining for byte in content), "installing only adds bytes"
    assert for_claude("remove")[0] == 0
    assert claude_file.read_bytes() == content


def test_each_assistant_gets_its_file_and_removing_leaves_no_trace(cli, home, monkeypatch):
    monkeypatch.delenv("XDG_CONFIG_HOME")

    assert cli("hooks", "install", "--assistant", *STOP_HOOKS)[0] == 0

    assert {str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()} == {
        ".claude/settings.json",
        ".codex/hooks.json",
        ".gemini/settings.json",
        ".copilot/hooks/apm-tui.json",
        ".config/opencode/plugins/apm-tui.js",
    }
    assert cli("hooks", "install", "--assistant", *STOP_HOOKS)[1].count("already installed") == 5
    assert cli("hooks", "show")[1].count(": installed in") == 5
    assert cli("hooks", "remove")[0] == 0
    assert list(home.iterdir()) == []
    assert cli("hooks", "show")[1].count(": no hook") == 5


@pytest.mark.parametrize(
    ("name", "variable", "file"),
    [
        ("claude", "CLAUDE_CONFIG_DIR", "settings.json"),
        ("codex", "CODEX_HOME", "hooks.json"),
        ("gemini", "GEMINI_CLI_HOME", ".gemini/settings.json"),
        ("copilot", "COPILOT_HOME", "hooks/apm-tui.json"),
        ("opencode", "XDG_CONFIG_HOME", "opencode/plugins/apm-tui.js"),
    ],
)
def test_an_assistants_home_variable_is_honoured(cli, tmp_path, monkeypatch, name, variable, file):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    cli("hooks", "install", "--assistant", name)
    assert f"hook {name}" in (tmp_path / "moved" / file).read_text()


def test_the_assistant_is_told_to_wait_longer_than_the_check_may_take(cli, home, settings_file):
    settings_file("[verify]\ntimeout_s = 1200")
    cli("hooks", "install", "--assistant", "gemini", "copilot")

    gemini = json.loads((home / ".gemini/settings.json").read_text())["hooks"]["AfterAgent"][0]["hooks"][0]
    copilot = json.loads((home / ".copilot/hooks/apm-tui.json").read_text())["hooks"]["agentStop"][0]
    assert (gemini["timeout"], copilot["timeoutSec"]) == (1_260_000, 1260)
    assert "--seconds 1260 " in gemini["command"] and "--seconds 1260 " in copilot["bash"]


def test_by_default_only_the_assistants_on_path_get_a_hook(cli, home, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    status, _, error = cli("hooks", "install")
    assert (status, "--assistant" in error) == (1, True)

    (tmp_path / "codex").touch(mode=0o755)
    status, output, _ = cli("hooks", "install")
    assert (status, "once you have trusted it" in output) == (0, True)
    assert [path.name for path in home.iterdir()] == [".codex"]


def test_later_edits_survive_removing(for_claude, claude_file):
    claude_file.write_text('{\n  "model": "opus" // mine\n}\n')
    for_claude("install")
    claude_file.write_text(claude_file.read_text().replace("opus", "another"))

    for_claude("remove")

    assert claude_file.read_text() == '{\n  "model": "another" // mine\n}\n'


def test_hooks_written_by_hand_become_one_and_their_neighbours_keep_their_places(for_claude, claude_file):
    by_hand, (theirs,) = {"command": "apm-tui hook claude --log /tmp/log", "statusMessage": "mine"}, THEIRS["hooks"]
    groups = [{"hooks": [by_hand, theirs]}, THEIRS, {"hooks": [by_hand]}]
    claude_file.write_text(json.dumps({"hooks": {"Stop": groups}}))

    for_claude("install")
    first, second = stop_groups(claude_file)
    assert (first["hooks"][0]["timeout"], first["hooks"][0]["statusMessage"]) == (660, "mine")
    assert (first["hooks"][1], second) == (theirs, THEIRS)

    for_claude("remove")
    assert stop_groups(claude_file) == [THEIRS, THEIRS]


def test_a_link_and_a_mode_are_kept(for_claude, claude_file, tmp_path):
    (real := tmp_path / "dotfiles.json").write_text("{}")
    real.chmod(0o640)
    claude_file.symlink_to(real)

    for_claude("install")

    assert claude_file.is_symlink() and stop_groups(real)
    assert stat.S_IMODE(real.stat().st_mode) == 0o640


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda file: file.write_text('{\n"a": 1\n"b": 2}'), "it is not JSON (line 3"),
        (lambda file: file.write_text('{"hooks": []}'), '"hooks" is not an object'),
        (lambda file: file.write_text('{"hooks": {"Stop": {}}}'), '"hooks.Stop" is not a list'),
        (lambda file: file.write_text("{}" + " " * FILE_BYTES), "larger than 4 MB"),
        (lambda file: file.touch(mode=0o444), "read-only"),
        (lambda file: file.symlink_to(file), "symbolic links"),
        (os.mkfifo, "not a regular file"),
    ],
)
def test_a_refused_file_is_left_alone_and_the_others_are_served(cli, claude_file, home, spoil, cause):
    spoil(claude_file)
    before = claude_file.lstat()

    status, _, error = cli("hooks", "install", "--assistant", "claude", "codex")

    assert status == 1 and cause in error and str(claude_file) in error
    assert (claude_file.lstat().st_ino, claude_file.lstat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)
    assert (home / ".codex/hooks.json").exists()


@pytest.mark.parametrize("action", ["install", "remove"])
def test_a_file_of_our_name_that_holds_another_hook_is_left_alone(cli, home, action):
    cli("hooks", "install", "--assistant", "copilot")
    file = home / ".copilot/hooks/apm-tui.json"
    file.write_text(edited := file.read_text().replace('"agentStop"', '"sessionEnd": [{"bash": "ls"}], "agentStop"'))

    assert cli("hooks", action, "--assistant", "copilot")[0] == 1
    assert file.read_text() == edited


def test_a_file_that_changed_while_the_user_was_asked_is_left_alone(claude_file):
    edit = HookFile(STOP_HOOKS["claude"]).installation(HookCommand(["/bin/apm-tui"], "claude", 60))
    claude_file.write_text('{"model": "opus"}')

    with pytest.raises(HookFileError, match="changed in the meantime"):
        apply(edit)


def test_a_write_that_fails_leaves_the_file_whole(for_claude, claude_file, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    claude_file.write_text("{}")
    monkeypatch.setattr(os, "fsync", fail)

    status, _, error = for_claude("install")

    assert (status, "No space left" in error) == (1, True)
    assert [path.read_text() for path in claude_file.parent.iterdir()] == ["{}"]


@pytest.mark.parametrize(
    ("answer", "flags", "is_installed"), [("y", [], True), ("", [], False), ("n", ["--yes"], True)]
)
def test_at_a_terminal_the_change_is_shown_and_then_asked_about(
    for_claude, claude_file, monkeypatch, answer, flags, is_installed
):
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True)
    monkeypatch.setattr("builtins.input", lambda question: print(question) or answer)

    status, output, _ = for_claude("install", *flags)

    assert '+    "Stop": [' in output.partition("Go ahead?")[0]
    assert (status, claude_file.exists()) == (int(not is_installed), is_installed)


def test_a_key_in_the_settings_is_neither_shown_nor_kept(for_claude, claude_file):
    secret = "sk-ant-api03-" + "a1B2c3D4" * 6
    claude_file.write_text(json.dumps({"env": {"ANTHROPIC_API_KEY": secret}}))

    _, output, _ = for_claude("install")

    (receipt,) = state_folder().glob("hooks/*")
    assert "ANTHROPIC_API_KEY" in output and secret not in output
    assert secret not in receipt.read_text() and secret.encode().hex() not in receipt.read_text()


def test_show_names_a_file_that_it_cannot_read(for_claude, claude_file):
    claude_file.write_text("{")
    status, output, _ = for_claude("show")
    assert (status, "it is not JSON" in output) == (1, True)


def test_a_program_whose_path_is_no_text_is_refused(for_claude, claude_file, monkeypatch):
    run_from(monkeypatch, os.fsdecode(b"/caf\xe9/apm-tui"))
    status, _, error = for_claude("install")
    assert (status, "not UTF-8" in error, claude_file.exists()) == (1, True, False)


def test_show_says_why_an_installed_hook_would_not_work(for_claude, claude_file, monkeypatch, settings_file):
    for_claude("install")
    assert len(for_claude("show")[1].splitlines()) == 2

    settings_file("[verify]\ntimeout_s = 1200")
    assert "would write it differently" in for_claude("show")[1]

    claude_file.write_text('{"disableAllHooks": true}')
    run_from(monkeypatch, "/gone/apm-tui")
    for_claude("install")
    output = for_claude("show")[1]
    assert "That program is gone" in output and "disableAllHooks turns all hooks off" in output
