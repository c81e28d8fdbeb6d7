"""`apm-tui relay`, as a process of its own beside stand-in chats in tmux."""

import json
import signal
import subprocess
import sys
from dataclasses import replace

import psutil
import pytest

from apm_tui.delivery.bindings import Bindings
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.shop import breaks_a_test, mends, open_shop, worktree
from tests.helpers.terminal import COMMAND, eventually

PROMPT, REPORT = "/apm-4-check-tasks api-agent", "/apm-5-check-reports api-agent"
# Textual cannot be imported in this process at all.
WITHOUT_TEXTUAL = "import sys; sys.modules['textual'] = None; from apm_tui.cli import main; sys.exit(main())"


class Relay:
    def __init__(self, root, log, *wrapper):
        self.log = log
        with log.open("w") as output:
            command = [*wrapper, sys.executable, "-c", WITHOUT_TEXTUAL, "relay", str(root)]
            self.process = subprocess.Popen(command, stdout=output, stderr=output, stdin=subprocess.DEVNULL)

    def prints(self, *texts):
        eventually(lambda: all(text in self.log.read_text() for text in texts), self.log.read_text, 90)


@pytest.fixture
def told(tmp_path, settings_file):
    path = tmp_path / "told"
    path.touch()
    settings_file(f'[relay]\ncountdown_s = 0\n[notify]\ncommand = ["tee", "-a", "{path}"]')
    return lambda: list(map(json.loads, path.read_text().splitlines()))


@pytest.fixture
def chats(apm, tmux):
    opened = {name: tmux.chat() for name in ("manager", "api-agent")}
    bindings = Bindings(Tmux(), apm.project().journal, apm.root)
    for name, chat in opened.items():
        binding = bindings.bind(name, chat.pane)
        bindings.replace(name, binding, replace(binding, used=True))
    bindings.journal.catch_up()
    return opened


@pytest.fixture
def start(apm, tmp_path, chats, told):
    started = []

    def start_one(*wrapper):
        started.append(Relay(apm.root, tmp_path / f"relay-{len(started)}.log", *wrapper))
        return started[-1]

    yield start_one
    for each in started:
        each.process.kill()
        each.process.wait()


def test_a_whole_relay_runs_without_textual_survives_a_hang_up_and_ends_cleanly(apm, start, chats, told):
    worktree(apm, "1.2")
    apm.dispatch("1.2")
    relay = start("nohup")
    relay.prints("each report is checked with", "relay is on", "sent: ")
    relay.process.send_signal(signal.SIGHUP)
    breaks_a_test(apm)
    relay.prints("1.2 is contradicted", "test_total", "sent: 1.2 goes back")
    assert chats["manager"].submits == []
    mends(apm)
    relay.prints("1.2 is backed", "Sent to manager")
    relay.process.terminate()
    assert relay.process.wait(30) == 0
    prompt, returned = chats["api-agent"].submits
    assert (prompt, chats["manager"].submits, told()) == (PROMPT, [REPORT], []) and "test_total" in returned


def test_with_no_check_it_says_that_it_carries_prompts_only_and_calls_the_user_for_a_report(apm, start, chats, told):
    apm.finish("1.2")
    start().prints("carries prompts only", "needs you: project: manager: ")
    (event,) = eventually(told)
    assert (event["cause"], event["standing"], chats["manager"].submits) == ("stopped", "unproven", [])


def test_a_second_relay_stands_by_and_takes_over_after_a_kill_with_nothing_sent_twice(apm, start, chats):
    worktree(apm, "1.2")
    apm.dispatch("1.2")
    first = start()
    first.prints("sent: ")
    second = start()
    second.prints("stands by")
    first.process.kill()
    mends(apm)
    second.prints("Sent to manager")
    assert (chats["api-agent"].submits, chats["manager"].submits) == ([PROMPT], [REPORT])


def test_a_dashboard_shows_that_it_is_on_pauses_it_and_tells_of_its_death(apm, start, chats, tmux, told):
    open_shop(apm)
    apm.track({"1.1": "Ready"})
    relay = start()
    relay.prints("relay is on")
    board = tmux.open(COMMAND, (100, 30), apm.root)
    tmux.shows(board, "AUTO")
    tmux.press(board, "A")
    relay.prints("relay is paused")
    apm.track({"1.1": "Done"})
    apm.dispatch("1.2")
    tmux.shows(board, "auto paused", PROMPT)
    assert chats["api-agent"].submits == []
    tmux.press(board, "A")
    relay.prints("sent: ")
    relay.process.kill()
    tmux.shows(board, "auto stopped")
    eventually(lambda: [event for event in told() if event["cause"] == "relay-ended"])


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_dashboard_that_is_killed_tells_the_user_if_it_can_and_the_next_offers_to_go_on(
    apm, chats, tmux, told, ending
):
    worktree(apm, "1.2")
    apm.dispatch("1.2")
    board = tmux.open(f"exec {COMMAND} --auto", (100, 30), apm.root)
    tmux.shows(board, "AUTO", "with api-agent")
    psutil.Process(int(tmux("display", "-p", "-t", board, "#{pane_pid}"))).send_signal(ending)
    eventually(lambda: board not in tmux("list-panes", "-a", "-F", "#{pane_id}").split())
    assert [event["cause"] for event in told()] == ([] if ending == signal.SIGKILL else ["relay-ended"])
    board = tmux.open(COMMAND, (100, 30), apm.root)
    tmux.shows(board, "Automatic relay has stopped")
    tmux.press(board, "y")
    tmux.shows(board, " AUTO ")


def test_a_lock_that_cannot_be_opened_is_a_refusal_that_names_the_cause(apm, cli, needs):
    needs("tmux")
    apm.project().journal.lock_path("relay").mkdir(parents=True)
    status, _, said = cli("relay", apm.root)
    assert status == 1 and "cannot lock" in said
