"""Real assistants in a private tmux server, each talking to a scripted model of its own."""

import shlex
import subprocess
from typing import NamedTuple

from apm_tui.assistants.screen import read_chat
from apm_tui.multiplexers.tmux import Tmux
from apm_tui.workflows.apm.kit.install import install
from tests.helpers.assistants import id_of, launch_command
from tests.helpers.model import Model
from tests.helpers.terminal import eventually


class RealChat(NamedTuple):
    pane: str
    model: Model


class Stage:
    def __init__(self, tmux, root, home):
        self.tmux, self.root, self.home, self.models = tmux, root, home, []
        root.mkdir(exist_ok=True)
        subprocess.run(["git", "init", "-q", "-b", "main"], cwd=root, check=True)

    def prepare(self, name, has_commands=True, **options):
        """A model, and the command that starts a chat with it."""
        if has_commands:
            install(self.root, [id_of(name)])
        self.models.append(model := Model())
        return model, launch_command(name, self.home, self.root, model.url, **options)

    def open(self, name, **options):
        model, command = self.prepare(name, **options)
        chat = RealChat(self.tmux.open(shlex.join(command), folder=self.root), model)
        self.await_state(chat.pane, name, "idle" if options.get("trusted", True) else "needs you")
        return chat

    def read(self, pane_id, name):
        (pane,) = (pane for pane in Tmux().panes([pane_id]) if pane.id == pane_id)
        return read_chat(pane, id_of(name))

    def await_state(self, pane_id, name, state):
        def is_there():
            return self.read(pane_id, name).state == state

        eventually(is_there, lambda: f"{name} is not {state}:\n{self.tmux.screen(pane_id)}", seconds=90)

    def close(self):
        for model in self.models:
            model.close()
