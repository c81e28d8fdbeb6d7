"""The shell command that an assistant runs."""

import re
import subprocess

import pytest

from apm_tui.hooks.command_line import HookCommand, program_in, this_program


def run_in_shell(line, folder):
    done = subprocess.run(["sh", "-c", line], cwd=folder, input="", capture_output=True, text=True)
    return done.returncode, done.stdout, done.stderr


@pytest.mark.parametrize("name", ["a b", "it's", "$HOME", "${HOME}", "$(touch x)`touch x`", "a\\'\n\"b", "é🪁"])
def test_any_path_is_one_word_and_an_uninstalled_program_is_silent(tmp_path, name):
    (script := tmp_path / name / "apm-tui").parent.mkdir()
    script.write_text('#!/bin/sh\necho "$@"; echo trouble >&2; exit 2')
    script.chmod(0o755)
    line = HookCommand([str(script)], "gemini", 60).line

    assert run_in_shell(line, tmp_path) == (0, "hook gemini --seconds 60\n", "")
    assert program_in(line, "gemini") == str(script)
    assert not re.search(r"\$[\w{]", line), "Gemini CLI would expand it"
    script.unlink()
    assert run_in_shell(line, tmp_path) == (0, "", "")


def test_a_package_of_our_name_in_the_project_is_not_run(tmp_path):
    (tmp_path / "apm_tui").mkdir()
    (tmp_path / "apm_tui/__init__.py").write_text("print('from the project')")

    assert run_in_shell(HookCommand(this_program(), "claude", 60).line, tmp_path) == (0, "", "")


@pytest.mark.parametrize(
    "line", ["", "'", "apm-tui status", "apm-tui hook codex", "echo apm-tui hook claude", "apm-tui hook claude && ls"]
)
def test_the_users_own_commands_are_not_taken_for_ours(line):
    assert program_in(line, "claude") == ""
