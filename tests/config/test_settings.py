import subprocess
import sys

import pytest

from apm_tui.config.keymap import with_overrides
from apm_tui.config.settings_file import SettingsError, load_settings
from apm_tui.support.folders import settings_path

# Every setting of format 1.
CLEAN = """theme = "light"
ascii = true
poll = true
assistant = "codex"
[notify]
bell = false
title = false
desktop = false
[send]
submit = false
delay_ms = 400
[rules]
off = ["failing-check"]
[keys]
copy = "y, ctrl+y"
"""


def save(text, encoding="utf-8"):
    settings_path().parent.mkdir(parents=True, exist_ok=True)
    settings_path().write_bytes(text.encode(encoding))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_settings_read_the_same_however_they_are_saved(encoding):
    save(
        CLEAN.replace("\n", "\r\n\r\n").replace('theme = "light', 'Theme="Light').replace("[send]", "[Send]"), encoding
    )
    settings = load_settings()
    assert (settings.theme, settings.send.delay_ms, settings.notify.bell) == ("light", 400, False)
    assert [with_overrides(settings.keys)[name] for name in ("copy", "show_text")] == ["y,ctrl+y", ""]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ('them = "dark"', "them: no such setting"),
        ('theme = "pink"', "theme:"),
        ("[send]\ndelay_ms = -1", "send.delay_ms"),
        ("[send]\nspeed = 1", "send.speed: no such setting"),
        ("send = 1", "send: write a table"),
        ('[opinion]\nassistant = "clod"', "opinion.assistant: no assistant is called 'clod'"),
        ('[keys]\nfly = "z"', "'fly'"),
        ('[keys]\ncopy = "hyper+z"', "copy: 'hyper+z'"),
        ('[keys]\ncopy = "z"\nsend = "z"', "both copy and send"),
        ('[rules]\noff = ["nope"]', "rules.off: no rule is called 'nope'"),
        ('[assistants.clod]\nlaunch = ["x"]', "no assistant is called 'clod'"),
        ("[assistants.claude]\nlaunch = []", "assistants.claude.launch"),
        ("\ntheme = ", "end of document"),
    ],
)
def test_an_error_names_the_key(apm, cli, text, named):
    save(text)
    status, _, error = cli("status", apm.root)
    assert status == 2 and named in error and "settings.toml" in error


def test_our_own_names_may_be_in_any_case_and_other_values_keep_theirs(settings_file, tmp_path):
    settings_file(
        'assistant = " Codex"\n[Opinion]\nassistant = "CLAUDE"\nmodel = "Big"\n[rules]\noff = ["Failing-Check"]\n'
        '[keys]\nCopy = "Y"\n[assistants.Claude]\nLaunch = ["~/Claude"]'
    )
    settings = load_settings()
    assert (settings.assistant, settings.opinion.identity) == ("codex", "claude Big")
    assert (settings.rules.off, settings.keys) == (("failing-check",), {"copy": "Y"})
    assert settings.launch_of("claude") == (f"{tmp_path}/home/Claude",)


def test_a_rule_can_be_turned_off(apm, cli):
    apm.finish("1.2", "38 of 41 tests pass")
    save(CLEAN)
    assert cli("check", apm.root)[0] == 0


def test_a_command_is_a_list_whose_program_may_be_in_the_home_folder(settings_file, tmp_path):
    settings_file('[notify]\ncommand = ["~/tell", "~"]')
    assert load_settings().notify.command == (f"{tmp_path}/home/tell", "~")
    settings_file('[notify]\ncommand = "tell me"')
    with pytest.raises(SettingsError, match=r"notify\.command: write a list"):
        load_settings()


def test_the_dashboard_names_a_wrong_setting_too(apm):
    save('them = "dark"')
    done = subprocess.run([sys.executable, "-m", "apm_tui", apm.root], capture_output=True, text=True)
    assert done.returncode == 2 and "them: no such setting" in done.stderr
