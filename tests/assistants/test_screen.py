import pytest

from apm_tui.assistants.processes import assistant_in
from apm_tui.assistants.screen import read_chat
from apm_tui.multiplexers.protocol import Pane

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
        ("node /usr/bin/copilot", "copilot"),
        ("agent --use-system-ca index.js", "cursor"),
        ("vim claude", ""),
        ("node server.js codex", ""),
    ],
)
def test_programs(command_line, assistant):
    assert assistant_in([command_line]) == assistant


@pytest.mark.parametrize(
    ("assistant", "line", "is_draft"),
    [
        ("claude", 'try "make clean" and', True),
        ("copilot", "Type @ to mention files, / for commands, or ? for shortcuts", False),
        ("gemini", "type your message to the team", True),
        ("gemini", "Type your message or @path/to/file", False),
    ],
)
def test_only_a_whole_placeholder_is_a_hint(assistant, line, is_draft):
    chat = read_chat(Pane("%1", "", screen=f"> {line}", cursor_row=0), assistant)
    assert chat.draft == line * is_draft
