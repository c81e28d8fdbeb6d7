"""A private tmux server, and stand-in chats in it."""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

COMMAND = shlex.join([sys.executable, "-m", "apm_tui"])
CHAT = Path(__file__).with_name("chat.py")


def eventually(holds, explain=lambda: "", seconds=30):
    deadline = time.monotonic() + seconds
    while not (result := holds()):
        assert time.monotonic() < deadline, explain()
        time.sleep(0.03)
    return result


def states_of(bindings):
    return {chat: status.state for chat, status in bindings.statuses().items()}


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()
    return state[:1] not in ("", "Z")


class Chat:
    def __init__(self, pane, record):
        self.pane, self.record = pane, record

    @property
    def submits(self):
        return list(map(json.loads, self.record.read_text().splitlines())) if self.record.exists() else []

    @property
    def keys(self):
        path = Path(f"{self.record}.keys")
        return path.read_bytes().decode() if path.exists() else ""


class Server:
    def __init__(self, folder):
        self.folder, self.socket, self.chats = folder, str(folder / "tmux"), 0
        # The stand-in under the name of an assistant, as a script launcher would be.
        self.claude = folder / "claude"
        self.claude.write_text(f"#!{sys.executable}\n{CHAT.read_text()}")
        self.claude.chmod(0o755)

    def __call__(self, *arguments):
        command = ["tmux", "-u", "-S", self.socket, "-f", os.devnull, *arguments]
        return subprocess.run(command, capture_output=True, text=True, check=True).stdout.rstrip("\n")

    def open(self, command, size=(100, 30), folder=None):
        where = ["-x", str(size[0]), "-y", str(size[1]), "-c", str(folder or self.folder)]
        return self("new-session", "-d", "-P", "-F", "#{pane_id}", *where, command)

    def chat(self, *habits, known=True, folder=None):
        self.chats += 1
        record = self.folder / f"chat-{self.chats}"
        pane = self.open(
            shlex.join([sys.executable, str(self.claude if known else CHAT), str(record), *habits]), folder=folder
        )
        self.shows(pane, "────")
        return Chat(pane, record)

    def panes(self):
        return self("list-panes", "-a", "-F", "#{pane_id}").split()

    def screen(self, pane):
        return self("capture-pane", "-p", "-t", pane)

    def shows(self, pane, *texts):
        eventually(lambda: all(text in self.screen(pane) for text in texts), lambda: self.screen(pane))

    def press(self, pane, *keys):
        self("send-keys", "-t", pane, *keys)


@contextmanager
def private_tmux():
    with tempfile.TemporaryDirectory(prefix="tmux") as short:  # a socket's path must be short
        server = Server(Path(short))
        try:
            yield server
        finally:
            subprocess.run(["tmux", "-S", server.socket, "kill-server"], capture_output=True)
