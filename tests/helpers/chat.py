"""A stand-in for an assistant's chat. Usage: chat.py RECORD [HABIT...]. Each submit is a JSON line of RECORD."""

import json
import os
import select
import sys
import time
import tty

record, *habits = sys.argv[1:] or [os.environ["CHAT_RECORD"]]
ENTER_IS_NEWLINE_FOR = 0.12


def draw(draft, said):
    above = "✻ Thinking…" if "busy" in habits else f"{said}\r\nReady."
    if "menu" in habits and draft:
        above += "\r\n  ❯ /clear     Start over"
    line = ("! " if "shell" in habits else "❯ ") + (draft.replace("\n", "\r\n  ") or "\x1b[2mTry something\x1b[0m")
    if "wraps" in habits and draft:  # as where the text ends at the right edge
        line += "\r\n  "
    if "dialog" in habits:
        line = "Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No"
    if "unknown" in habits:
        line = "~~~ " + draft
    os.write(1, f"\x1b[2J\x1b[H{above}\r\n{'─' * 20}\r\n{line}\x1b7\r\n{'─' * 20}\x1b8".encode())


def main():
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    draft, pasting, pasted_at, swallowed = "", False, 0, False
    said = ""
    while True:
        draw(draft, said)
        if "late-dialog" in habits and not select.select([0], [], [], 1.5)[0]:
            habits[:] = ["dialog"]
            continue
        data = os.read(0, 65536).decode()
        with open(record + ".keys", "a", newline="") as keys:
            keys.write(data)
        for key in data.replace("\x1b[200~", "\x01").replace("\x1b[201~", "\x02"):
            if key in "\x01\x02":
                pasting, pasted_at = key == "\x01", time.monotonic()
                habits.extend(["dialog"] * ("dialog-after-paste" in habits))
            elif key != "\r":
                draft += key
            elif pasting or ("slow" in habits and time.monotonic() - pasted_at < ENTER_IS_NEWLINE_FOR):
                draft += "\n"
            elif "line-break" in habits:
                habits.remove("line-break")
                habits.extend(["menu"] * ("menu-after-line-break" in habits))
                draft += "\n"
            elif not swallowed and ("swallow" in habits or ("popup" in habits and draft.startswith("$"))):
                swallowed = True
            elif "exit" in habits:
                return
            else:
                with open(record, "a") as submits:
                    submits.write(json.dumps(draft.rstrip()) + "\n")
                said, draft = f"{'Unknown command:' if 'reject' in habits else '❯'} {draft.split()[0]}", ""


main()
