"""Against a real tmux server, with stand-in chats."""

import time

import pytest

from apm_tui.config.settings import Send
from apm_tui.delivery import pane_sender
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.journal import Journal
from apm_tui.multiplexers.protocol import MultiplexerError, Program
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Folder
from tests.helpers.terminal import Chat, eventually, states_of

COMMAND = "/apm-4-check-tasks api-agent"


@pytest.fixture
def bound(tmux, tmp_path):
    def bind(*habits, known=True, **settings):
        chat, sender = (
            tmux.chat(*habits, known=known),
            PaneSender(Bindings(Tmux(), Journal(tmp_path / "j"), tmp_path), Send(**settings)),
        )
        sender.bindings.bind("api", chat.pane)
        return chat, sender

    return bind


def test_30_sends_give_30_submits_where_enter_is_a_newline_just_after_a_paste(bound):
    chat, sender = bound("slow")
    texts = [f"{COMMAND} {number};" for number in range(30)]
    assert {sender.send("api", text).result for text in texts} == {"sent"}
    assert chat.submits == texts


@pytest.mark.parametrize(("habit", "text"), [("swallow", COMMAND), ("popup", "$apm-4-check-tasks api-agent")])
def test_a_swallowed_enter_is_reported_and_a_second_send_types_nothing_twice(bound, habit, text):
    chat, sender = bound(habit)
    assert sender.send("api", text).message.startswith("Not submitted")
    assert sender.send("api", text).result == "sent"
    assert (chat.submits, chat.keys.count(text)) == ([text], 1)


def test_an_enter_that_became_a_line_break_is_pressed_again(bound):
    chat, sender = bound("line-break")
    assert sender.send("api", COMMAND).result == "sent"
    assert (chat.submits, chat.keys.count(COMMAND), chat.keys.count("\r")) == ([COMMAND], 1, 2)


def test_an_unknown_program_gets_no_second_enter_which_could_answer_its_next_question(bound):
    chat, sender = bound("line-break", known=False)
    assert "the text waits" in sender.send("api", COMMAND).message
    assert chat.keys.count("\r") == 1


def test_a_second_line_break_is_left_to_the_user(bound):
    chat, sender = bound("line-break", "line-break")
    assert "the text waits" in sender.send("api", COMMAND).message
    assert (chat.submits, chat.keys.count("\r")) == ([], 2)


def test_enter_is_not_pressed_again_into_a_popup(bound):
    chat, sender = bound("line-break", "menu-after-line-break")
    assert "a popup is open" in sender.send("api", COMMAND).message
    assert (chat.submits, chat.keys.count("\r")) == ([], 1)


def test_a_cursor_that_was_on_a_blank_row_already_shows_no_line_break(bound):
    chat, sender = bound("swallow", "wraps")
    assert "the text waits" in sender.send("api", COMMAND).message
    assert (chat.submits, chat.keys.count("\r")) == ([], 1)


def test_a_draft_is_refused_and_left_intact(bound, tmux):
    chat, sender = bound()
    tmux.press(chat.pane, "half")
    tmux.shows(chat.pane, "❯ half")
    assert "holds a draft" in sender.send("api", COMMAND, insist=True).message
    assert chat.keys == "half"


@pytest.mark.parametrize(
    ("habit", "command", "reason"),
    [
        ("dialog", ["display"], "asking you something"),
        ("shell", ["display"], "shell mode"),
        ("", ["copy-mode"], "copy mode"),
        ("", ["select-pane", "-d"], "input is turned off"),
        ("", ["set", "-w", "synchronize-panes", "on"], "synchronized"),
    ],
)
def test_no_key_is_sent_past_an_obstacle(bound, tmux, habit, command, reason):
    chat, sender = bound(habit)
    tmux(command[0], "-t", chat.pane, *command[1:])
    assert reason in sender.send("api", COMMAND, insist=True).message
    assert chat.keys == ""


@pytest.mark.parametrize(("program", "sign"), [("env PS1='> ' sh", ">"), ("printf 'me@far:~$ '; exec cat", "me@far")])
def test_a_shell_gets_no_key_whatever_its_prompt_or_host(bound, tmux, program, sign):
    sender, pane = bound()[1], tmux.open(program)
    tmux.shows(pane, sign)
    sender.bindings.bind("api", pane)
    assert "a shell" in sender.send("api", COMMAND, insist=True).message
    assert "apm-4" not in tmux.screen(pane)


def test_a_dead_pane_is_refused(bound, tmux):
    sender, pane = bound()[1], tmux.open("read line")
    tmux("set", "-p", "-t", pane, "remain-on-exit", "on")
    sender.bindings.bind("api", pane)
    tmux.press(pane, "Enter")
    eventually(lambda: tmux("display", "-p", "-t", pane, "#{pane_dead}") == "1")
    assert "has ended" in sender.send("api", COMMAND).message


def test_a_dialog_that_opens_after_the_paste_gets_no_enter(bound):
    chat, sender = bound("dialog-after-paste", delay_ms=1000)
    assert sender.send("api", COMMAND).result == "not submitted"
    assert "\r" not in chat.keys


@pytest.mark.parametrize("habit", ["busy", "unknown"])
def test_a_busy_or_unrecognised_chat_is_asked_about_first(bound, habit):
    chat, sender = bound(habit)
    assert (sender.send("api", COMMAND).result, chat.keys) == ("ask", "")
    sender.send("api", COMMAND, insist=True)
    eventually(lambda: chat.submits == [COMMAND])


def test_paste_only_presses_no_enter(bound):
    chat, sender = bound(submit=False)
    assert sender.send("api", COMMAND).result == "pasted"
    eventually(lambda: chat.keys == f"\x1b[200~{COMMAND} \x1b[201~")


@pytest.mark.parametrize(("known", "gap"), [(True, "\n"), (False, " ")])
def test_text_cannot_end_the_paste_and_newlines_go_only_to_known_assistants(bound, known, gap):
    chat, sender = bound(known=known)
    assert sender.send("api", "one\x1b[201~\ntwo\n").result == "sent"
    assert chat.submits == [f"one\ufffd[201~{gap}two"]


def test_bindings_outlast_a_restart_but_not_their_pane(bound, tmux, tmp_path):
    chat, first = bound()
    first.bindings.journal.catch_up()
    restarted = PaneSender(Bindings(Tmux(), Journal(tmp_path / "j"), tmp_path), Send())
    assert states_of(restarted.bindings) == {"api": "idle"}
    tmux("respawn-pane", "-k", "-t", chat.pane, "cat")
    assert restarted.send("api", COMMAND).result == "unbound"
    assert restarted.bindings.all() == {}


def test_a_closed_pane_does_not_hide_the_others(bound, tmux):
    gone, sender = bound()
    for name in ("busy", "dialog", "unknown"):
        sender.bindings.bind(name, tmux.chat(name).pane)
    tmux("kill-pane", "-t", gone.pane)
    assert states_of(sender.bindings) == {"busy": "working", "dialog": "needs you", "unknown": "unknown"}


def test_a_handoff_drops_the_old_chats_binding_but_not_its_successors(bound, apm):
    chat, sender = bound()
    sender.bindings.bind("api-agent", chat.pane)
    time.sleep(0.05)  # file times are coarser than the clock
    apm.bus("api-agent", "handoff", "You take over from instance 1.")
    sender.bindings.follow_handoffs(apm.run())
    assert sender.bindings.all() == {}
    sender.bindings.bind("api-agent", chat.pane)
    sender.bindings.follow_handoffs(apm.run())
    assert list(sender.bindings.all()) == ["api-agent"]


def test_a_new_pane_is_opened_bound_and_sent_to_once_ready(bound, tmux):
    sender = bound()[1]
    assert sender.await_start(sender.bindings.open("web", "claude", ["claude"])) == ""
    assert sender.send("web", COMMAND).result == "sent"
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
    chat, sender = bound()
    paste = sender.bindings.multiplexer.paste

    def paste_and_type(pane, text):
        paste(pane, text)
        tmux.press(pane, "oops")
        tmux.shows(pane, "oops")

    monkeypatch.setattr(sender.bindings.multiplexer, "paste", paste_and_type)
    assert sender.send("api", COMMAND).result == "not submitted"
    assert "\r" not in chat.keys


@pytest.mark.parametrize("note", ["a\n---\nb │ c", "Note:\ndo you want to retry?"])
def test_a_note_is_not_taken_for_a_frame_or_a_dialog(bound, note):
    chat, sender = bound("swallow")
    assert [sender.send("api", note).result for _ in range(2)] == ["not submitted", "sent"]
    assert chat.submits == [note]


def test_a_new_chat_is_not_started_in_a_used_pane_unasked(bound):
    chat, sender = bound()
    assert [sender.send("api", COMMAND, new_chat=True).result for _ in range(2)] == ["sent", "ask"]
    assert chat.submits == [COMMAND]


def test_a_message_that_has_changed_is_not_sent(bound):
    chat, sender = bound()
    assert "changed or gone" in sender.send("api", COMMAND, still_wanted=lambda: False).message
    assert chat.keys == ""


def test_no_key_is_sent_once_another_program_has_taken_the_assistants_place(bound, monkeypatch):
    chat, sender = bound()
    monkeypatch.setattr(sender.bindings.multiplexer, "programs", lambda pane: [Program(1, "vim notes.md")])
    assert "Claude Code no longer runs there" in sender.send("api", COMMAND, insist=True).message
    assert chat.keys == ""


def test_a_binding_made_during_a_send_stays(bound, tmux, tmp_path, monkeypatch):
    sender, other = bound()[1], tmux.chat()
    press_enter = sender.bindings.multiplexer.press_enter

    def bind_and_press(pane):
        sender.bindings.journal.catch_up()
        script = Bindings(Tmux(), Journal(tmp_path / "j"), tmp_path)
        script.bind("api", other.pane)
        script.journal.catch_up()
        press_enter(pane)

    monkeypatch.setattr(sender.bindings.multiplexer, "press_enter", bind_and_press)
    assert sender.send("api", COMMAND).result == "sent"
    sender.bindings.journal.catch_up()
    assert (sender.bindings.all()["api"].pane, sender.bindings.all()["api"].used) == (other.pane, False)


def test_no_key_reaches_a_dialog_that_is_drawn_after_the_input_line(bound, monkeypatch):
    monkeypatch.setattr(pane_sender, "SETTLING", 3)
    chat, sender = bound("late-dialog")
    assert "asking you something" in sender.send("api", COMMAND).message
    assert chat.keys == ""


def test_no_enter_is_pressed_while_a_popup_is_open(bound):
    chat, sender = bound("menu")
    assert "a popup is open" in sender.send("api", COMMAND).message
    assert "\r" not in chat.keys


def test_the_second_paste_of_a_note_does_not_go_into_a_dialog(bound):
    chat, sender = bound("dialog-after-paste")
    assert sender.send("api", f"{COMMAND}\nA note").result == "not submitted"
    assert "note" not in chat.keys


@pytest.mark.parametrize(("habit", "result"), [("", "sent"), ("busy", "queued"), ("reject", "rejected")])
def test_what_became_of_a_command_is_told(bound, habit, result):
    sender = bound(habit)[1]
    assert sender.send("api", COMMAND, insist=True).result == result
    assert sender.bindings.of("api").used is (result != "rejected")


@pytest.mark.parametrize(("status", "state"), [("busy", "working"), ("waiting", "needs you"), ("odd", "idle")])
def test_a_status_file_outranks_the_screen(bound, tmp_path, status, state):
    sender = bound()[1]
    (tmp_path / "home/.claude/sessions").mkdir(parents=True)
    (tmp_path / f"home/.claude/sessions/{sender.bindings.of('api').pids[-1]}.json").write_text(
        f'{{"status": "{status}"}}'
    )
    assert states_of(sender.bindings) == {"api": state}
    assert (sender.send("api", COMMAND).result == "sent") is (state == "idle")


def test_a_pane_is_offered_only_where_it_clearly_holds_the_chat(tmux, apm):
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)

    def chat_that_was_told(text, folder=apm.root):
        chat = tmux.chat(folder=folder)
        tmux.press(chat.pane, text, "Enter")
        tmux.shows(chat.pane, f"❯ {text}", "Try something")
        return chat.pane

    def likely():
        candidate = bindings.likely_pane("manager", apm.run())
        return candidate and candidate.pane.id

    chat_that_was_told("/apm-2-initiate-manager", folder=tmux.folder)
    chat_that_was_told("/apm-1-initiate-planner")
    assert likely() is None
    first = chat_that_was_told("/apm-2-initiate-manager")
    assert likely() == first
    second = chat_that_was_told("/apm-5-check-reports")
    assert likely() is None
    bindings.bind("api-agent", first)
    assert likely() == second


@pytest.mark.parametrize("afterwards", ["the pane closes", "the pane stays", "its shell comes back"])
def test_a_chat_that_exits_on_our_enter_has_not_got_the_message(apm, tmux, cli, afterwards):
    apm.dispatch("1.2")
    chat = f"{tmux.claude} {tmux.folder}/record exit"
    pane = tmux.open(f"{chat}; exec sh" if afterwards == "its shell comes back" else chat)
    tmux("set", "-g", "remain-on-exit", "on" if afterwards == "the pane stays" else "off")
    tmux.shows(pane, "────")
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)
    bindings.bind("api-agent", pane)
    status, _, said = cli("next", apm.root, "--send")
    assert status == 1 and "chat ended" in said and apm.texts() == [COMMAND]


def test_a_send_is_refused_with_the_cause_where_its_lock_cannot_be_opened(apm, tmux, cli):
    apm.dispatch("1.2")
    chat, journal = tmux.chat(), apm.project().journal
    Bindings(Tmux(), journal, apm.root).bind("api-agent", chat.pane)
    journal.lock_path("send").mkdir(parents=True)
    status, _, said = cli("next", apm.root, "--send")
    assert (status, chat.keys) == (1, "") and "cannot lock" in said


def test_another_repositorys_chat_is_not_bound_and_one_in_our_own_worktree_is(apm, tmux, tmp_path):
    apm.start_branch()
    apm.git("worktree", "add", "-q", "-b", "side", str(tmp_path / "side"))
    Folder(tmp_path / "other").git("init", "-q")
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)
    foreign, own = tmux.chat(folder=tmp_path / "other"), tmux.chat(folder=tmp_path / "side")
    with pytest.raises(MultiplexerError, match="another project"):
        bindings.bind("manager", foreign.pane)
    assert bindings.bind("manager", own.pane).pane == own.pane
    assert foreign.pane not in [candidate.pane.id for candidate in bindings.candidates()]
