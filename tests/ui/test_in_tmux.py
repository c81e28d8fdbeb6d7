"""The command itself, in a real tmux server."""

import os
import signal
import subprocess
import sys

import pytest

from tests.helpers import shop
from tests.helpers.terminal import COMMAND, eventually, is_running

REPORT = "/apm-5-check-reports api-agent"


def test_it_shows_copies_and_follows_an_edit(tmux, apm):
    apm.finish("1.2")
    pane = tmux.open(COMMAND, (60, 20), apm.root)
    tmux.shows(pane, REPORT, "live")
    tmux.press(pane, "c")
    tmux.shows(pane, "via tmux")
    assert tmux("show-buffer") == REPORT
    apm.track({"1.2": "Done"})
    tmux.shows(pane, "✓ 1.2", "ask the Manager")


def test_whole_cycles_take_two_keys_each(tmux, apm, cli, monkeypatch):
    manager, worker = tmux.chat("slow"), tmux.chat("slow")
    monkeypatch.chdir(apm.root)
    cli("bind", "manager", manager.pane)
    apm.dispatch("1.2")
    pane = tmux.open(COMMAND, (120, 30), apm.root)
    tmux.shows(pane, "1.2 is on the bus")
    tmux.press(pane, "b", "Enter")
    tmux.shows(pane, "Which pane is api-agent?", "Claude Code", "Try something")
    tmux.press(pane, "Enter")
    tmux.shows(pane, f"api-agent is bound to {worker.pane}", "idle")
    for cycle in (1, 2):
        tmux.press(pane, "s")
        tmux.shows(pane, "with api-agent for")
        apm.finish("1.2", f"{cycle} passed")
        tmux.shows(pane, "▶ manager", "? Unproven")
        tmux.press(pane, "a")
        tmux.shows(pane, "with manager for")
        assert (worker.submits, manager.submits) == (["/apm-4-check-tasks api-agent"] * cycle, [REPORT] * cycle)
        apm.dispatch("1.2", f"APM Follow-Up Task: {cycle}")
        tmux.shows(pane, "follow-up for 1.2")


def test_one_confirmation_sends_a_parallel_dispatch_and_a_key_jumps_to_the_chat(tmux, apm, cli, monkeypatch):
    monkeypatch.chdir(apm.root)
    chats = {name: tmux.chat() for name in ("api-agent", "web-agent")}
    for name, chat in chats.items():
        cli("bind", name, chat.pane)
    apm.dispatch("1.2")
    apm.dispatch("1.3")
    pane = tmux.open(COMMAND, (200, 60), apm.root)
    tmux("join-pane", "-d", "-s", chats["api-agent"].pane, "-t", pane)
    tmux.shows(pane, "1.3 is on the bus")
    tmux.press(pane, "o")
    eventually(lambda: tmux("display", "-p", "-t", chats["api-agent"].pane, "#{pane_active}") == "1")
    tmux.press(pane, "S", "y")
    tmux.shows(pane, "Sent 2 of 2")
    assert [len(chat.submits) for chat in chats.values()] == [1, 1]


def test_letters_typed_ahead_reach_their_dialog_and_trigger_nothing(tmux, apm):
    apm.finish("1.2")
    pane = tmux.open(COMMAND, folder=apm.root)
    tmux.shows(pane, "live")
    tmux.press(pane, "/cache\rrsad\r")
    tmux.shows(pane, "Copied for manager")
    assert tmux("show-buffer").endswith("sad") and apm.run().actions[0].approval == ""


def test_the_editor_and_suspend_give_the_screen_back(tmux, apm):
    apm.finish("1.2", "12 passed, and the work is in")
    pane = tmux.open("bash --norc", (120, 30), apm.root)
    tmux.press(pane, f"EDITOR='perl -pi -e s/work/labour/' {COMMAND}", "Enter")
    tmux.shows(pane, "the work is in")
    tmux.press(pane, "e")
    tmux.shows(pane, "the labour is in")
    tmux.press(pane, "C-z")
    tmux.shows(pane, "Stopped")
    apm.track({"1.2": "Done"})
    tmux.press(pane, "fg", "Enter")
    tmux.shows(pane, "✓ 1.2", "? help", "2.1 Ship it")
    tmux.press(pane, "C-z")
    eventually(lambda: tmux.screen(pane).count("Stopped") == 2)
    tmux.press(pane, "fg", "Enter")
    tmux.shows(pane, "? help", "2.1 Ship it")
    tmux.press(pane, "q")
    eventually(lambda: tmux("display", "-p", "-t", pane, "#{alternate_on}") == "0")


def test_an_unexpected_error_leaves_the_terminal_sane_and_names_its_log(tmux, apm):
    imports = "from apm_tui import cli\nfrom apm_tui.project.project import Project\n"
    apm.write("broken.py", imports + "Project.observe = lambda *_: 1 / 0\ncli.main([])")
    pane = tmux.open(f"{sys.executable} broken.py; stty -a | grep -o ' echo '; sleep 600", (200, 30), apm.root)
    tmux.shows(pane, "ZeroDivisionError", "crash.log", " echo")
    assert tmux("display", "-p", "-t", pane, "#{alternate_on}#{mouse_any_flag}") == "00"


@pytest.mark.parametrize("gets_signal", [True, False])
def test_the_process_ends_with_its_terminal(apm, gets_signal):
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "apm_tui", apm.root], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    try:
        output = b""
        while b"Tracker" not in output:
            output += os.read(ours, 65536)
        os.close(ours)
        if gets_signal:
            process.send_signal(signal.SIGHUP)
        assert process.wait(30) != 0
    finally:
        process.kill()


def test_quitting_while_the_check_runs_leaves_no_process(tmux, apm, tmp_path):
    shop.works(apm)
    pid_file = tmp_path / "pid"
    shop.accept(apm, f"sleep 600 & echo $! > {pid_file}; wait")
    pane = tmux.open(COMMAND, folder=apm.root)
    sleeper = eventually(lambda: pid_file.exists() and pid_file.read_text().strip())
    tmux("kill-pane", "-t", pane)
    eventually(lambda: not is_running(sleeper))


def test_a_folder_that_is_not_there_is_named_in_a_terminal_too(tmux, apm):
    pane = tmux.open(f"{COMMAND} ./nowhere; echo status $?; sleep 600", folder=apm.root)
    tmux.shows(pane, "nowhere is not a folder", "status 2")
