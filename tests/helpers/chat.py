"""A stand-in for an assistant's chat. Usage: chat.py RECORD [HABIT...]. Each submit is a JSON line of RECORD."""

import json
import os
import sys
import time
import tty

record, *habits = sys.argv[1:] or [os.environ["CHAT_RECORD"]]
ENTER_IS_NEWLINE_FOR = 0.12


def draw(draft):
    above = "Thinking… (esc to interrupt)" if "busy" in habits else "Ready."
    line = "> " + (draft.replace("\n", "\r\n  ") or "\x1b[2mTry something\x1b[0m")
    if "dialog" in habits:
        line = "Do you want to proceed?\r\n❯ 1. Yes\r\n  2. No"
    if "unknown" in habits:
        line = "~~~ " + draft
    os.write(1, f"\x1b[2J\x1b[H{above}\r\n{'─' * 20}\r\n{line}\x1b7\r\n{'─' * 20}\x1b8".encode())


def main():
    tty.setraw(0)
    os.write(1, b"\x1b[?2004h")
    draft, pasting, pasted_at, swallowed = "", False, 0, False
    while True:
        draw(draft)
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
            elif not swallowed and ("swallow" in habits or ("popup" in habits and draft.startswith("$"))):
                swallowed = True
            else:
                with open(record, "a") as submits:
                    submits.write(json.dumps(draft) + "\n")
                draft = ""


main()
