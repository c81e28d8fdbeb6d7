"""Against a real tmux server, with stand-in chats."""

import time

import pytest

from apm_tui.config.settings import Send
from apm_tui.delivery.dispatch import Dispatcher
from apm_tui.journal import Journal
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.terminal import Chat, eventually

COMMAND = "/apm-4-check-tasks api-agent"


@pytest.fixture
def bound(tmux, tmp_path):
    def bind(*habits, known=True, **settings):
        chat, dispatcher = (
            tmux.chat(*habits, known=known),
            Dispatcher(Tmux(), Journal(tmp_path / "j"), Send(**settings)),
        )
        dispatcher.bind("api", chat.pane)
        return chat, dispatcher

    return bind


def test_100_sends_give_100_submits_where_enter_is_a_newline_just_after_a_paste(bound):
    chat, dispatcher = bound("slow")
    texts = [f"{COMMAND} {number};" for number in range(100)]
    assert {dispatcher.send("api", text).result for text in texts} == {"sent"}
    assert chat.submits == texts


@pytest.mark.parametrize(("habit", "text"), [("swallow", COMMAND), ("popup", "$apm-4-check-tasks api-agent")])
def test_a_swallowed_enter_is_reported_and_a_second_send_types_nothing_twice(bound, habit, text):
    chat, dispatcher = bound(habit)
    assert dispatcher.send("api", text).message.startswith("Not submitted")
    assert dispatcher.send("api", text).result == "sent"
    assert (chat.submits, chat.keys.count(text)) == ([text], 1)


def test_a_draft_is_refused_and_left_intact(bound, tmux):
    chat, dispatcher = bound()
    tmux.press(chat.pane, "half")
    tmux.shows(chat.pane, "> half")
    assert "holds a draft" in dispatcher.send("api", COMMAND, insist=True).message
    assert chat.keys == "half"


@pytest.mark.parametrize(
    ("habit", "command", "reason"),
    [
        ("dialog", ["display"], "asking you something"),
        ("", ["copy-mode"], "copy mode"),
        ("", ["select-pane", "-d"], "input is turned off"),
        ("", ["set", "-w", "synchronize-panes", "on"], "synchronized"),
    ],
)
def test_no_key_is_sent_past_an_obstacle(bound, tmux, habit, command, reason):
    chat, dispatcher = bound(habit)
    tmux(command[0], "-t", chat.pane, *command[1:])
    assert reason in dispatcher.send("api", COMMAND, insist=True).message
    assert chat.keys == ""


@pytest.mark.parametrize(("program", "sign"), [("env PS1='> ' sh", ">"), ("printf 'me@far:~$ '; exec cat", "me@far")])
def test_a_shell_gets_no_key_whatever_its_prompt_or_host(bound, tmux, program, sign):
    dispatcher, pane = bound()[1], tmux.open(program)
    tmux.shows(pane, sign)
    dispatcher.bind("api", pane)
    assert "a shell" in dispatcher.send("api", COMMAND, insist=True).message
    assert "apm-4" not in tmux.screen(pane)


def test_a_dead_pane_is_refused(bound, tmux):
    dispatcher, pane = bound()[1], tmux.open("read line")
    tmux("set", "-p", "-t", pane, "remain-on-exit", "on")
    dispatcher.bind("api", pane)
    tmux.press(pane, "Enter")
    eventually(lambda: tmux("display", "-p", "-t", pane, "#{pane_dead}") == "1")
    assert "has ended" in dispatcher.send("api", COMMAND).message


def test_a_dialog_that_opens_after_the_paste_gets_no_enter(bound):
    chat, dispatcher = bound("dialog-after-paste", delay_ms=1000)
    assert dispatcher.send("api", COMMAND).result == "not submitted"
    assert "\r" not in chat.keys


@pytest.mark.parametrize("habit", ["busy", "unknown"])
def test_a_busy_or_unrecognised_chat_is_asked_about_first(bound, habit):
    chat, dispatcher = bound(habit)
    assert (dispatcher.send("api", COMMAND).result, chat.keys) == ("ask", "")
    dispatcher.send("api", COMMAND, insist=True)
    eventually(lambda: chat.submits == [COMMAND])


def test_paste_only_presses_no_enter(bound):
    chat, dispatcher = bound(submit=False)
    assert dispatcher.send("api", COMMAND).result == "pasted"
    eventually(lambda: chat.keys == f"\x1b[200~{COMMAND}\x1b[201~")


@pytest.mark.parametrize(("known", "gap"), [(True, "\n"), (False, " ")])
def test_text_cannot_end_the_paste_and_newlines_go_only_to_known_assistants(bound, known, gap):
    chat, dispatcher = bound(known=known)
    assert dispatcher.send("api", "one\x1b[201~\ntwo\n").result == "sent"
    assert chat.submits == [f"one\ufffd[201~{gap}two"]


def test_bindings_outlast_a_restart_but_not_their_pane(bound, tmux, tmp_path):
    chat, first = bound()
    first.journal.catch_up()
    restarted = Dispatcher(Tmux(), Journal(tmp_path / "j"), Send())
    assert restarted.states() == {"api": "idle"}
    tmux("respawn-pane", "-k", "-t", chat.pane, "cat")
    assert restarted.send("api", COMMAND).result == "unbound"
    assert restarted.bindings() == {}


def test_a_closed_pane_does_not_hide_the_others(bound, tmux):
    gone, dispatcher = bound()
    for name in ("busy", "dialog", "unknown"):
        dispatcher.bind(name, tmux.chat(name).pane)
    tmux("kill-pane", "-t", gone.pane)
    assert dispatcher.states() == {"busy": "working", "dialog": "needs you", "unknown": "unknown"}


def test_a_handoff_drops_the_old_chats_binding_but_not_its_successors(bound, apm):
    chat, dispatcher = bound()
    dispatcher.bind("api-agent", chat.pane)
    time.sleep(0.05)  # file times are coarser than the clock
    apm.bus("api-agent", "handoff", "You take over from instance 1.")
    dispatcher.follow_handoffs(apm.run())
    assert dispatcher.bindings() == {}
    dispatcher.bind("api-agent", chat.pane)
    dispatcher.follow_handoffs(apm.run())
    assert list(dispatcher.bindings()) == ["api-agent"]


def test_a_new_pane_is_opened_bound_and_sent_to_once_ready(bound, tmux, tmp_path):
    dispatcher = bound()[1]
    assert dispatcher.open("web", "claude", tmp_path) == ""
    assert dispatcher.send("web", COMMAND).result == "sent"
    assert Chat("", tmux.folder / "opened").submits == [COMMAND]


def test_scripts_bind_and_send(tmux, apm, cli, monkeypatch):
    chat = tmux.chat()
    apm.dispatch("1.2")
    monkeypatch.chdir(apm.root)
    assert [
        cli(*call)[0] for call in (["next", "--send"], ["bind", "nobody", chat.pane], ["bind", "api-agent", "%99"])
    ] == [1, 1, 1]
    assert cli("bind", "api-agent", chat.pane)[0] == 0
    assert cli("next", "--send")[:2] == (0, COMMAND + "\n")
    assert (cli("next", "--send")[0], chat.submits) == (1, [COMMAND])


def test_no_enter_is_pressed_on_text_that_someone_has_added_to(bound, tmux, monkeypatch):
    chat, dispatcher = bound()
    paste = dispatcher.multiplexer.paste

    def paste_and_type(pane, text):
        paste(pane, text)
        tmux.press(pane, "oops")
        tmux.shows(pane, "oops")

    monkeypatch.setattr(dispatcher.multiplexer, "paste", paste_and_type)
    assert dispatcher.send("api", COMMAND).result == "not submitted"
    assert "\r" not in chat.keys


@pytest.mark.parametrize("note", ["a\n---\nb │ c", "Note:\ndo you want to retry?"])
def test_a_note_is_not_taken_for_a_frame_or_a_dialog(bound, note):
    chat, dispatcher = bound("swallow")
    assert [dispatcher.send("api", note).result for _ in range(2)] == ["not submitted", "sent"]
    assert chat.submits == [note]


def test_a_new_chat_is_not_started_in_a_used_pane_unasked(bound):
    chat, dispatcher = bound()
    assert [dispatcher.send("api", COMMAND, new_chat=True).result for _ in range(2)] == ["sent", "ask"]
    assert chat.submits == [COMMAND]


def test_a_message_that_has_changed_is_not_sent(bound):
    chat, dispatcher = bound()
    assert "changed or gone" in dispatcher.send("api", COMMAND, still_wanted=lambda: False).message
    assert chat.keys == ""


def test_no_key_is_sent_once_another_program_has_taken_the_assistants_place(bound, monkeypatch):
    chat, dispatcher = bound()
    monkeypatch.setattr(dispatcher.multiplexer, "programs", lambda pane: ["vim notes.md"])
    assert "Claude Code no longer runs there" in dispatcher.send("api", COMMAND, insist=True).message
    assert chat.keys == ""


def test_a_binding_made_during_a_send_stays(bound, tmux, tmp_path, monkeypatch):
    dispatcher, other = bound()[1], tmux.chat()
    press_enter = dispatcher.multiplexer.press_enter

    def bind_and_press(pane):
        dispatcher.journal.catch_up()
        script = Dispatcher(Tmux(), Journal(tmp_path / "j"), Send())
        script.bind("api", other.pane)
        script.journal.catch_up()
        press_enter(pane)

    monkeypatch.setattr(dispatcher.multiplexer, "press_enter", bind_and_press)
    assert dispatcher.send("api", COMMAND).result == "sent"
    dispatcher.journal.catch_up()
    assert (dispatcher.bindings()["api"].pane, dispatcher.bindings()["api"].used) == (other.pane, False)
