"""Saves each real assistant's screen in each state, at three widths, as test fixtures. Run: make screens"""

import json
import os
import threading
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.assistants import PROGRAMS, id_of, loopback_only
from tests.helpers.model import Delay, Refuse, Run, Write
from tests.helpers.stage import Stage
from tests.helpers.terminal import eventually, private_tmux

FOLDER = Path(__file__).parent.parent / "tests/assistants/screens"
WIDTHS = (60, 84, 160)
MISLEADING = "Press Ctrl+C to stop.\n\n✻ Pondering… (esc to interrupt)\n\nDo you want to proceed?\n\n1. Yes"
# An answer that ends as each assistant's own report of an error looks.
IMITATIONS = {
    "claude": "∷ API Error: 500 It fell over",
    "codex": "■ exceeded retry limit, last status: 429 Too Many Requests",
    "gemini": "✕ [API Error: It fell over]",
    "copilot": "✗ 500 It fell over",
    "opencode": "┃  It fell over",
    "opencode2": "Error: It fell over",
}


class Recorder:
    def __init__(self, name, stage):
        self.name, self.stage, self.screens = name, stage, {}

    def save(self, state, chat):
        for width in WIDTHS:
            self.stage.tmux("resize-window", "-t", chat.pane, "-x", str(width), "-y", "30")
            time.sleep(2)
            (pane,) = (pane for pane in Tmux().panes([chat.pane]) if pane.id == chat.pane)
            rows = [row.rstrip() for row in pane.screen.split("\n")]
            title = pane.title.replace(os.uname().nodename, "host")
            self.screens[f"{state} {width}"] = {"title": title, "cursor_row": pane.cursor_row, "rows": rows}

    def enter(self, chat, text):
        Tmux().paste(chat.pane, text)
        eventually(lambda: self.stage.read(chat.pane, self.name).draft)
        time.sleep(1)
        self.stage.tmux.press(chat.pane, "Enter")
        time.sleep(3)

    def states(self):
        name, stage = self.name, self.stage
        chat = stage.open(name, asks=True)
        self.save("start", chat)
        Tmux().paste(chat.pane, f"{'$' if name == 'codex' else '/'}apm-4")
        self.save("popup", chat)
        stage.tmux.press(chat.pane, "C-u")
        Tmux().paste(chat.pane, "half a thought ")
        self.save("draft", chat)
        released = threading.Event()
        chat.model.will(Delay(released), MISLEADING)
        stage.tmux.press(chat.pane, "Enter")
        eventually(lambda: chat.model.requests)
        self.save("working", chat)
        released.set()
        time.sleep(2)
        self.save("answered", chat)
        chat.model.will(Write(stage.root / "a.txt", "a") if name == "codex" else Run("touch a.txt"))
        self.enter(chat, "go on ")
        self.save("permission", chat)
        stage.tmux.press(chat.pane, "Escape")
        time.sleep(2)
        stage.tmux.press(chat.pane, "!")
        time.sleep(2)
        self.save("shell", chat)
        stage.tmux.press(chat.pane, "BSpace" if name in ("claude", "codex") else "Escape")
        time.sleep(1)
        self.enter(chat, "/models" if id_of(name) == "opencode" else "/model")
        self.save("menu", chat)
        if id_of(name) != "opencode":  # it has no such dialog
            stage.home = stage.home.with_name("new-home")
            self.save("trust", stage.open(name, trusted=False))

    def troubles(self):
        chat = self.stage.open(self.name)
        time.sleep(5)
        failing = Run("echo 'Error: 429 Too Many Requests' >&2; exit 1")
        # Gemini CLI tries again without end after a 500, and says nothing.
        error = Refuse(400 if self.name == "gemini" else 500)
        plays = {
            "error": [error],
            "imitation": [failing, f"It said:\n\n{IMITATIONS[self.name]}"],
            "limit": [Refuse(429)],
        }
        for state, steps in plays.items():
            chat.model.steps.clear()
            chat.model.will(*steps)
            self.enter(chat, "go on ")
            eventually(lambda: self.stage.read(chat.pane, self.name).state != "working", seconds=90)
            self.save(state, chat)


def main():
    parser = ArgumentParser(prog="python -m scripts.record_screens")
    parser.add_argument("names", nargs="*", default=PROGRAMS)
    parser.add_argument("--only", choices=("states", "troubles"), help="keep the other screens as they are")
    options = parser.parse_args()
    for name in options.names:
        path = FOLDER / f"{name}.json"
        screens = json.loads(path.read_text()) if path.exists() else {}
        for part in [options.only] if options.only else ["states", "troubles"]:
            with loopback_only(), TemporaryDirectory(ignore_cleanup_errors=True) as folder, private_tmux() as tmux:
                os.environ["TMUX"] = f"{tmux.socket},0,0"
                recorder = Recorder(name, Stage(tmux, Path(folder).resolve() / "kitebox", Path(folder) / "home"))
                getattr(recorder, part)()
                screens |= recorder.screens
        path.write_text(json.dumps(screens, indent=0, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    main()
