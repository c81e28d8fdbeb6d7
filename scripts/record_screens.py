"""Saves each real assistant's screen in each state, at three widths, as test fixtures. Run: make screens"""

import json
import os
import sys
import tempfile
import threading
import time
from pathlib import Path

from apm_tui.multiplexers.tmux import Tmux
from tests.helpers.assistants import NAMES, loopback_only
from tests.helpers.model import Delay, Run, Write
from tests.helpers.stage import Stage
from tests.helpers.terminal import eventually, private_tmux

FOLDER = Path(__file__).parent.parent / "tests/assistants/screens"
WIDTHS = (60, 84, 160)
MISLEADING = "Press Ctrl+C to stop.\n\n✻ Pondering… (esc to interrupt)\n\nDo you want to proceed?\n\n1. Yes"


def record(name, stage):
    screens, command_prefix = {}, "$" if name == "codex" else "/"

    def save(state, chat):
        for width in WIDTHS:
            stage.tmux("resize-window", "-t", chat.pane, "-x", str(width), "-y", "30")
            time.sleep(2)
            (pane,) = (pane for pane in Tmux().panes([chat.pane]) if pane.id == chat.pane)
            rows = [row.rstrip() for row in pane.screen.split("\n")]
            title = pane.title.replace(os.uname().nodename, "host")
            screens[f"{state} {width}"] = {"title": title, "cursor_row": pane.cursor_row, "rows": rows}

    def enter(text, *keys):
        Tmux().paste(chat.pane, text)
        time.sleep(1)
        stage.tmux.press(chat.pane, *keys)
        time.sleep(1)

    chat = stage.open(name, asks=True)
    save("start", chat)
    Tmux().paste(chat.pane, f"{command_prefix}apm-4")
    save("popup", chat)
    stage.tmux.press(chat.pane, "C-u")
    Tmux().paste(chat.pane, "half a thought ")
    save("draft", chat)
    released = threading.Event()
    chat.model.will(Delay(released), MISLEADING)
    stage.tmux.press(chat.pane, "Enter")
    eventually(lambda: chat.model.requests)
    save("working", chat)
    released.set()
    time.sleep(2)
    save("answered", chat)
    chat.model.will(Write(stage.root / "a.txt", "a") if name == "codex" else Run("touch a.txt"))
    enter("go on ", "Enter")
    time.sleep(2)
    save("permission", chat)
    stage.tmux.press(chat.pane, "Escape")
    time.sleep(2)
    stage.tmux.press(chat.pane, "!")
    time.sleep(2)
    save("shell", chat)
    stage.tmux.press(chat.pane, "BSpace" if name in ("claude", "codex") else "Escape")
    time.sleep(1)
    enter("/models" if name == "opencode" else "/model", "Enter")
    save("menu", chat)
    if name != "opencode":  # it has no such dialog
        stage.home = stage.home.with_name("new-home")
        chat = stage.open(name, trusted=False)
        save("trust", chat)
    (FOLDER / f"{name}.json").write_text(json.dumps(screens, indent=0, ensure_ascii=False) + "\n")


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in sys.argv[1:] or NAMES:
        with loopback_only(), tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder, private_tmux() as tmux:
            os.environ["TMUX"] = f"{tmux.socket},0,0"
            record(name, Stage(tmux, Path(folder).resolve() / "kitebox", Path(folder) / "home"))
