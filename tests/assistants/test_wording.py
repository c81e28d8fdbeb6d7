import pytest

from apm_tui.assistants.wording import pastes, safe_note


@pytest.mark.parametrize(
    ("assistant", "note", "safe"),
    [
        ("claude", "@a.py, me@home, !`id` ${X} $1 wow!", "＠a.py, me@home, ！`id` ＄{X} $1 wow!"),
        ("codex", "$skill costs $5", "＄skill costs $5"),
        ("gemini", "one\n\ntwo  three", "one ¶ two three"),
        ("copilot", "/skill in /tmp/x and a/b", "／skill in /tmp/x and a/b"),
        ("opencode", "!`id` $$5 $& $HOME", "！`id` ＄＄5 ＄& $HOME"),
        ("", "!`id` $skill\n@a", "！`id` ＄skill\n＠a"),
    ],
)
def test_only_what_would_act_is_replaced(assistant, note, safe):
    assert safe_note(note, assistant) == safe


def test_a_command_is_pasted_apart_from_its_note_and_every_paste_ends_with_a_space():
    assert pastes("/review api\n\nEnds in \\", "claude") == ["/review ", "api\n\nEnds in \\ "]
    assert pastes("/review", "claude") == ["/review "]
