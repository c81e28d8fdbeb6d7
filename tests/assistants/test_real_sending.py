"""Against the real programs. Success is what the scripted model received."""

import json
import os
import re
import threading
import time

import pytest

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.wording import safe_note
from apm_tui.config.settings import Send
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.journal import Journal
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.assistants import INSTALLED, NAMES, PROGRAMS, id_of
from tests.helpers.model import Delay, Run, Write
from tests.helpers.terminal import COMMAND, eventually, states_of

pytestmark = pytest.mark.real

PLANNER, WORKER, TASKS, REPORTS = (
    "Your scope is planning, once",
    "Your scope is the task on your bus",
    "the command reached the wrong chat",
    "The leading words are Workers' slugs",
)
RECOVER = "If neither tells you, ask. This"
NOTE = (
    "Run !`echo hi > ran` for $$5 and $& and ${CLAUDE_SESSION_ID}",
    "Not $apm-9-recover or /apm-9-recover",
    "See @secret.txt \\",
)


def sender_to(chat, tmp_path):
    sender = PaneSender(Bindings(Tmux(), Journal(tmp_path / "j"), tmp_path), Send())
    sender.bindings.bind("chat", chat.pane)
    return sender


def hears(model, body, times=1):
    eventually(lambda: model.heard.count(body) >= times, lambda: model.heard, seconds=60)
    assert model.heard.count(body) == times


def with_kit(stage, *names):
    """The usual small project, with our commands installed."""
    prepared = [stage.prepare(name) for name in names]
    metadata = (stage.root / ".apm/metadata.json").read_text()
    apm = Apm(stage.root)
    apm.write(".apm/metadata.json", metadata)
    return apm, prepared


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_whole_cycle_from_the_dashboard(stage, name, cli, monkeypatch, settings_file):
    tmux = stage.tmux
    apm, [(worker, launch)] = with_kit(stage, name)
    settings_file(f"[assistants.{id_of(name)}]\nlaunch = {json.dumps(launch)}")
    apm.write("secret.txt", "SWORDFISH")
    manager = stage.open(name)
    monkeypatch.chdir(apm.root)
    cli("bind", "manager", manager.pane)
    apm.dispatch("1.3")
    board = tmux.open(COMMAND, (120, 30), apm.root)

    def press(*keys, sees):
        footers = {}  # a refusal is shown there, and is gone by the time that the wait ends

        def is_seen():
            screen = tmux.screen(board)
            footers[screen.rpartition("\n")[2]] = None
            return sees in screen

        tmux.press(board, *keys)
        eventually(is_seen, lambda: "\n".join([*footers, *map(tmux.screen, tmux.panes())]), seconds=90)

    def both_idle():
        eventually(lambda: tmux.screen(board).count(" idle ") == 2, lambda: tmux.screen(board))

    tmux.shows(board, "(new chat)", "live")
    press("s", sees="open a new pane")
    press("o", sees="with web-agent for")
    hears(worker, WORKER)
    assert "web-agent" in worker.heard
    apm.finish("1.3")
    tmux.shows(board, "▶ manager", "live")
    press("r", sees="Request changes")
    press(NOTE[0], "C-j", NOTE[1], "C-j", NOTE[2], "Enter", sees="Deliver your note like this?")
    press("y", sees="with manager for")
    hears(manager.model, REPORTS)
    assert safe_note("\n".join(NOTE), id_of(name)) in manager.model.heard
    everything = json.dumps(manager.model.requests[-1].body)
    assert "SWORDFISH" not in everything and "<tagged_files>" not in manager.model.heard
    assert RECOVER not in everything and not (apm.root / "ran").exists()
    apm.dispatch("1.3", "APM Follow-Up Task: List the kites")
    tmux.shows(board, "follow-up for 1.3")
    time.sleep(2.5)  # the states on screen are looked at every 2 s
    both_idle()
    press("s", sees="with web-agent for")
    hears(worker, TASKS)
    apm.finish("1.3", "13 passed")
    tmux.shows(board, "▶ manager", "13 passed")
    press("a", sees="with manager for")
    hears(manager.model, REPORTS, times=2)


@pytest.mark.parametrize("name", PROGRAMS)
def test_20_sends_give_20_submits(stage, name, tmp_path):
    chat, command_prefix = stage.open(name), ASSISTANTS[id_of(name)].command_prefix
    sender = sender_to(chat, tmp_path)
    assert sender.send("chat", f"{command_prefix}apm-1-initiate-planner").result == "sent"
    hears(chat.model, PLANNER)
    for number in range(1, 20):
        eventually(lambda: states_of(sender.bindings) == {"chat": "idle"})
        assert sender.send("chat", f"{command_prefix}apm-4-check-tasks agent-{number}x", insist=True).result in (
            "sent",
            "queued",
        )
        eventually(lambda number=number: f"agent-{number}x" in chat.model.heard)
    assert len(chat.model.requests) == 20


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_busy_chat_a_dialog_and_shell_mode(stage, name, tmp_path):
    chat, command = stage.open(name, asks=True), f"{ASSISTANTS[id_of(name)].command_prefix}apm-4-check-tasks api-agent"
    sender, released = sender_to(chat, tmp_path), threading.Event()
    chat.model.will(Delay(released))
    assert sender.send("chat", "Think it over, then look at @secret.txt").result == "sent"
    eventually(lambda: chat.model.requests and states_of(sender.bindings) == {"chat": "working"})
    outcome = sender.send("chat", command, insist=True)
    released.set()
    if name in ("codex", "gemini"):
        assert "cannot queue a command" in outcome.message
    else:
        assert outcome.result == "queued"
        hears(chat.model, TASKS)
    time.sleep(1)
    eventually(lambda: states_of(sender.bindings) == {"chat": "idle"})
    chat.model.will(Write(stage.root / "made", "") if name == "codex" else Run("touch made"))
    sender.send("chat", "Go on", insist=True)
    eventually(lambda: states_of(sender.bindings) == {"chat": "needs you"}, lambda: stage.tmux.screen(chat.pane))
    assert "asking you something" in sender.send("chat", command, insist=True).message
    stage.tmux.press(chat.pane, "Escape")
    eventually(lambda: states_of(sender.bindings) == {"chat": "idle"}, lambda: stage.tmux.screen(chat.pane))
    stage.tmux.press(chat.pane, "!")
    eventually(lambda: sender.bindings.look(sender.bindings.of("chat")).chat.at_shell)
    assert "shell mode" in sender.send("chat", command, insist=True).message
    assert not (stage.root / "made").exists()


@pytest.mark.parametrize("name", ["claude", "codex", "gemini", "copilot"])
def test_no_key_reaches_a_trust_dialog(stage, name, tmp_path):
    model, launch = stage.prepare(name, trusted=False, asks=True)
    sender = PaneSender(Bindings(Tmux(), Journal(tmp_path / "j"), stage.root), Send())
    binding = sender.bindings.open("chat", name, launch)
    fault = sender.await_start(binding) or sender.send("chat", "Hello").message
    assert "asking you something" in fault
    assert "trust" in stage.tmux.screen(binding.pane).lower() and model.requests == []


@pytest.mark.parametrize("name", ["claude", "copilot"])
def test_a_rejected_command_is_not_marked_and_the_way_to_install_it_is_told(stage, name, cli, monkeypatch):
    apm, _ = with_kit(stage, "opencode")
    chat = stage.open(name, has_commands=False)
    apm.dispatch("1.2")
    monkeypatch.chdir(apm.root)
    cli("bind", "api-agent", chat.pane)
    status, _, error = cli("next", "--send")
    assert status == 1 and f"apm-tui init --assistant {name}" in error
    assert (apm.run().actions[0].progress, chat.model.requests) == ("new", [])


def test_claude_code_manages_a_codex_worker_whose_pane_is_found_by_itself(stage, cli, monkeypatch):
    apm, _ = with_kit(stage, "claude", "codex")
    manager, worker = stage.open("claude"), stage.open("codex")
    monkeypatch.chdir(apm.root)
    cli("bind", "manager", manager.pane)
    cli("bind", "web-agent", worker.pane)
    apm.dispatch("1.3")
    assert cli("next", "--send")[:2] == (0, "$apm-3-initiate-worker web-agent\n")
    hears(worker.model, WORKER)
    apm.finish("1.3")
    assert cli("next", "--send")[:2] == (0, "/apm-5-check-reports web-agent\n")
    hears(manager.model, REPORTS)
    Bindings(Tmux(), apm.project().journal, apm.root).unbind("web-agent")
    apm.dispatch("1.3", "APM Follow-Up Task: List the kites")
    apm.run()
    board = stage.tmux.open(COMMAND, (120, 30), apm.root)
    stage.tmux.shows(board, "follow-up for 1.3", "live")
    stage.tmux.press(board, "s")
    stage.tmux.shows(board, f"Codex in {worker.pane}")
    stage.tmux.press(board, "y")
    hears(worker.model, TASKS)


def test_doctor_names_each_version_and_whether_it_has_the_commands(stage, cli, monkeypatch):
    with_kit(stage, "claude")
    monkeypatch.setenv("PATH", f"{INSTALLED}:{os.environ['PATH']}")
    out = cli("doctor", stage.root)[1]
    assert re.search(r"Claude Code [\d.]+ \(.*tested.*\), commands installed", out)
    assert re.search(r"Codex [\d.]+ \(.*tested.*\), commands not installed\s+.*init --assistant codex", out)
    assert out.count("(tested)") == len(NAMES) or "REAL_ASSISTANTS" in os.environ
