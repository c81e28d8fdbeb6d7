"""What the real assistants record of a chat's turns, stop hooks, errors, subagents and forks."""

import json
import shlex
import subprocess
import time

import pytest

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.readers import chat_library
from apm_tui.config.settings import Send
from apm_tui.delivery.bindings import Bindings
from apm_tui.delivery.pane_sender import PaneSender
from apm_tui.journal import Journal
from apm_tui.model.marks import RETURN_MARK
from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.apm import Apm
from tests.helpers.assistants import PROGRAMS, executable, id_of
from tests.helpers.model import Refuse, Run, Write
from tests.helpers.protocols import Call
from tests.helpers.terminal import eventually

pytestmark = pytest.mark.real


class LiveChat:
    """A real assistant in a pane, and its transcripts."""

    def __init__(self, stage, name, model, command):
        self.stage, self.name, self.model = stage, name, model
        self.pane = stage.tmux.open(shlex.join(command), folder=stage.root)
        self.library = chat_library(stage.root)
        stage.await_state(self.pane, name, "idle")
        self.sender = PaneSender(Bindings(Tmux(), Journal(stage.home / "journal"), stage.root), Send())
        self.sender.bindings.bind("chat", self.pane)

    def say(self, text, *steps):
        self.stage.await_state(self.pane, self.name, "idle")
        self.model.steps.clear()
        self.model.will(*steps)
        assert self.sender.send("chat", text, insist=True).result in ("sent", "queued")

    def transcripts(self):
        with self.library.since(0) as found:
            return found

    def until(self, holds):
        def newest():
            return next((chat for chat in self.transcripts() if not chat.parent and holds(chat)), None)

        return eventually(newest, lambda: f"{self.transcripts()}\n{self.stage.tmux.screen(self.pane)}", seconds=60)


def blocks_once(stage, name):
    """Give the assistant a stop hook of someone else's. Returns the file in which that saves its input."""
    script, given = stage.home / "hook", stage.home / "given.json"
    block = shlex.quote(json.dumps({"decision": "block", "reason": "Look again."}))
    script.write_text(f"#!/bin/sh\n[ -e {given} ] && exit 0\ncat > {given}\necho {block}\n")
    script.chmod(0o755)
    nested = [{"hooks": [{"type": "command", "command": str(script)}]}]
    path, added = {
        "claude": (".claude/settings.json", {"hooks": {"Stop": nested}}),
        "codex": (".codex/hooks.json", {"hooks": {"Stop": nested}}),
        "gemini": (".gemini/settings.json", {"hooks": {"AfterAgent": nested}}),
        "copilot": (
            ".copilot/hooks/once.json",
            {"version": 1, "hooks": {"agentStop": [{"type": "command", "bash": str(script)}]}},
        ),
    }[name]
    (settings := stage.home / path).parent.mkdir(exist_ok=True)
    settings.write_text(json.dumps((json.loads(settings.read_text()) if settings.exists() else {}) | added))
    return given


@pytest.mark.parametrize("name", PROGRAMS)
def test_turns_returns_a_permission_and_trouble(stage, name):
    model, command = stage.prepare(name, asks=True)
    metadata = (stage.root / ".apm/metadata.json").read_text()
    (apm := Apm(stage.root)).write(".apm/metadata.json", metadata)
    given = None if id_of(name) == "opencode" else blocks_once(stage, name)
    live = LiveChat(stage, name, model, [*command, *(["--dangerously-bypass-hook-trust"] if name == "codex" else [])])
    assistant, started = ASSISTANTS[id_of(name)], time.time()

    live.say(f"{assistant.command_prefix}apm-3-initiate-worker api-agent", *(["Nearly."] if given else []), "Ready.")
    chat = live.until(lambda chat: (chat.turn, chat.answer) == ("ended", "Ready."))
    activity = apm.run(git=True).activities["api-agent"]
    assert activity.chat_id == chat.id and started < activity.answered_at <= activity.progress_at
    assert (chat.folder, len(chat.prompts), len(chat.returns)) == (str(stage.root), 1, 1 if given else 0)
    if given:
        assert chat.id in json.loads(given.read_text()).values()

    live.say(f"{RETURN_MARK} Mend it.", "Mended.")
    chat = live.until(lambda chat: (chat.turn, chat.answer) == ("ended", "Mended."))
    assert (len(chat.prompts), len(chat.returns), chat.replies[-1].text) == (1, 2 if given else 1, "Mended.")

    live.say("Make a file", Write(stage.root / "made", "") if name == "codex" else Run("touch made"))
    stage.await_state(live.pane, name, "needs you")
    live.until(lambda chat: chat.turn == ("waiting" if name in ("claude", "copilot") else "working"))
    stage.tmux.press(live.pane, "Escape")
    assert live.until(lambda chat: chat.turn == "interrupted").prompts[-1].text == "Make a file"

    # After a 500 Gemini CLI tries again without end, and after a 429 it asks. It records neither.
    for status in (400,) if name == "gemini" else (429, 500):
        live.say(f"Answer number {status}", Refuse(status))
        chat = live.until(lambda chat, status=status: chat.turn == "failed" and str(status) in chat.prompts[-1].text)
        eventually(lambda: stage.read(live.pane, name).trouble, lambda: stage.tmux.screen(live.pane))
        assert apm.run(git=True).activities["api-agent"].trouble == chat.trouble != "" and not chat.gaps
    live.say("Once more", "Back.")
    assert live.until(lambda chat: chat.answer == "Back.").trouble == ""
    eventually(lambda: not stage.read(live.pane, name).trouble)
    if name == "gemini":
        live.say("And again", Refuse(429))
        eventually(lambda: "limit" in stage.read(live.pane, name).trouble, lambda: stage.tmux.screen(live.pane))


def test_claude_code_in_a_folder_with_an_emoji_runs_a_workflow(stage):
    stage.root = stage.root / "kite🪁box"
    stage.root.mkdir()
    model, command = stage.prepare("claude", has_commands=False)
    live = LiveChat(stage, "claude", model, [*command, "--allowedTools", "Workflow"])
    model.on_prompt = lambda text: [Run("echo inner")] if "INNER JOB" in text and "task-notif" not in text else []
    script = "export const meta = {name: 'one', description: 'One agent'}\nreturn await agent('INNER JOB')"
    live.say("Use a workflow", Call("workflow", "Workflow", {"script": script}))
    chat = live.until(lambda chat: chat.delegations)

    def commands_of_subagents():
        return [call.text for each in live.transcripts() if each.parent == chat.id for call in each.commands.values()]

    assert eventually(commands_of_subagents, lambda: stage.tmux.screen(live.pane), seconds=60) == ["echo inner"]


def test_a_codex_fork_has_the_past_of_its_origin_also_once_that_is_archived(stage):
    model, command = stage.prepare("codex", has_commands=False)
    live = LiveChat(stage, "codex", model, command)
    live.say("Begin", Run("echo one"), "Begun.")
    origin = live.until(lambda chat: chat.turn == "ended").id
    stage.tmux("kill-pane", "-t", live.pane)
    live = LiveChat(stage, "codex", model, [*command, "fork", origin])
    live.say("Go on", Run("echo two"), "Gone on.")
    fork = live.until(lambda chat: chat.answer == "Gone on.").id
    program = command[: command.index(str(executable("codex"))) + 1]
    subprocess.run([*program, "archive", origin], stdin=subprocess.DEVNULL, capture_output=True, timeout=60, check=True)
    live.library = None  # so that all is read afresh
    with chat_library(stage.root).since(0) as chats:
        ran = {chat.id: [call.text for call in chat.commands.values()] for chat in chats if not chat.gaps}
    assert ran == {origin: ["echo one"], fork: ["echo one", "echo two"]}
