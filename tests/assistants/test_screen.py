import json
import re
from pathlib import Path

import pytest

from apm_tui.assistants.processes import assistant_in
from apm_tui.assistants.screen import read_chat
from apm_tui.multiplexers.protocol import Pane, Program
from tests.helpers.assistants import id_of

RULE = "─" * 9


@pytest.mark.parametrize(
    ("screen", "cursor", "state", "draft"),
    [
        (f"{RULE}\n❯\xa0\n{RULE}\n  ? for shortcuts", 1, "idle", ""),
        (f"{RULE}\n❯ \x1b[7mT\x1b[0;2mell me more\x1b[0m\n{RULE}", 1, "idle", ""),
        ("│ >   \x1b[38;2;108;112;134mSay something\x1b[0m │\n╰───╯", 0, "idle", ""),
        ("› half a thought\n\n  90% context left", 0, "idle", "half a thought"),
        (f"{RULE}\n> \n  second line\n{RULE}", 2, "idle", "second line"),
        ("┃\n┃  half\n┃\n╹▀▀▀", 1, "idle", "half"),
        ("Do you want to add a test too?\n> ", 1, "idle", ""),
        ("✻ Pondering… (esc to interrupt)\n> ", 1, "working", ""),
        ("⠋ Running (esc to cancel, 3s)\nDo you want to run this? (y/n)\n> ", 2, "needs you", ""),
        ("> an earlier message\nEdit the file\n❯ 1. Yes\n  2. No\n", 4, "needs you", ""),
        ("-- INSERT --", 0, "unknown", "-- INSERT --"),
    ],
)
def test_screens(screen, cursor, state, draft):
    assert read_chat(Pane("%1", "", screen=screen, cursor_row=cursor), "")[:2] == (state, draft)


@pytest.mark.parametrize(
    ("command_line", "assistant"),
    [
        ("claude --resume", "claude"),
        ("/home/u/.local/share/claude/versions/2.1.34", "claude"),
        ("node /usr/lib/node_modules/@openai/codex/bin/codex.js", "codex"),
        ("node --no-warnings /usr/bin/gemini", "gemini"),
        ("/x/.opencode", "opencode"),
        ("/usr/lib/node_modules/@opencode/cli/bin/opencode.exe serve", "opencode"),
        ("opencode2", "opencode"),
        ("node /usr/bin/copilot", "copilot"),
        ("agent --use-system-ca index.js", "cursor"),
        ("vim claude", ""),
        ("node server.js codex", ""),
    ],
)
def test_programs(command_line, assistant):
    assert assistant_in([Program(1, command_line)]) == assistant


@pytest.mark.parametrize(
    ("line", "draft"), [("Type your message or @path/to/file", ""), ("Type your name", "Type your name")]
)
def test_only_a_whole_placeholder_is_a_hint(line, draft):
    assert read_chat(Pane("%1", "", screen=f" > {line}"), "gemini").draft == draft


REAL = {
    (path.stem, *name.split()): Pane(
        "%1", "", screen="\n".join(saved["rows"]), cursor_row=saved["cursor_row"], title=saved["title"]
    )
    for path in sorted(Path(__file__).with_name("screens").glob("*.json"))
    for name, saved in json.loads(path.read_text("utf-8")).items()
}
STATES = {"working": "working", "permission": "needs you", "trust": "needs you", "menu": "needs you"}


@pytest.mark.parametrize("has_title", [True, False], ids=["title", "no title"])
@pytest.mark.parametrize(("assistant", "scene", "width"), REAL)
def test_real_screens(assistant, scene, width, has_title):
    """In "answered", the last answer imitates a spinner and a dialog."""
    pane = REAL[assistant, scene, width]
    chat = read_chat(pane if has_title else pane._replace(title=""), id_of(assistant))
    assert (chat.state, chat.at_shell, chat.has_popup) == (
        "needs you" if (assistant, scene) == ("gemini", "limit") else STATES.get(scene, "idle"),
        scene == "shell",
        scene == "popup",
    )
    if scene not in ("popup", "shell"):
        assert chat.draft == ("half a thought" if scene == "draft" else "")


@pytest.mark.parametrize(("assistant", "scene", "width"), REAL)
def test_only_the_assistants_own_report_is_trouble(assistant, scene, width):
    """In "imitation", an error lies further up, a command printed one, and the answer ends as a report of one does."""
    trouble = read_chat(REAL[assistant, scene, width], id_of(assistant)).trouble
    words = {"error": "fell over|high demand", "limit": "Slow down|429|limit"}.get(scene)
    assert re.search(words, trouble) if words else trouble == ""


@pytest.mark.parametrize(("assistant", "scene", "width"), [key for key in REAL if key[1] in (*STATES, "shell")])
def test_behind_ssh_a_real_chat_that_cannot_take_a_message_is_never_idle(assistant, scene, width):
    assert read_chat(REAL[assistant, scene, width], "").state != "idle"


@pytest.mark.parametrize("spinner", ["· Brewing…", "* Brewing…", "✶ Reading the whole tree… (3s · ↓ 20 tokens)"])
def test_every_frame_of_claudes_spinner(spinner):
    screen = f"{spinner}\n  ⎿  Tip: none\n{RULE}\n❯ \n{RULE}"
    assert read_chat(Pane("%1", "", screen=screen, cursor_row=3), "claude").state == "working"


def test_codex_on_a_shaded_background_with_stars():
    screen = "  ⠈   ⢀\n›⠁Ask Codex to do anything  ⠈\n     ⠠\n  model · folder"
    assert read_chat(Pane("%1", "", screen=screen, cursor_row=1), "codex")[:2] == ("idle", "")


@pytest.mark.parametrize(("mode", "state"), [("", "unknown"), ("Build", "unknown"), ("Build · a model", "idle")])
def test_opencode_is_not_ready_until_it_names_its_model(mode, state):
    screen = f"  ┃\n  ┃\n  ┃\n  ┃  {mode}\n  ╹{'▀' * 40}"
    assert read_chat(Pane("%1", "", screen=screen, cursor_row=1), "opencode").state == state
