"""Regenerate screenshots/: the key screens, and a recording of the demo.

Run `make screenshots`, or `python -m scripts.screenshots NAME...` for some of them.
"""

import asyncio
import os
import re
import sys
import tempfile
from pathlib import Path

from apm_tui.config.settings import Settings
from apm_tui.demo import Demo
from tests.helpers.apm import Folder
from tests.helpers.scenes import SCENES, same_on_every_run
from tests.helpers.screen import using

FOLDER = Path(__file__).parent.parent / "screenshots"
FRAME_SECONDS = 3
# What to wait for on screen, and the keys to press after the frame is taken.
DEMO = [
    ("Y accepts the check", ["Y"]),
    ("Press a to approve", ["a"]),
    ("wrote a prompt", ["s"]),
    ("R sends it back", [">", ">"]),
    ("tidepool/tables.py", ["R"]),
    ("is mending it", []),
    ("it is mended", ["a"]),
    ("S sends both", ["S"]),
    ("Send 2 messages?", ["y"]),
    ("has handed off", ["t"]),
    ("Waiting on you", []),
]


def picture(app) -> str:
    """Without the web font, which would make a viewer fetch it."""
    svg = re.sub(r"@font-face \{.*?\}", "", app.export_screenshot(title="apm-tui"), flags=re.S)
    return svg.replace("<svg ", '<svg xml:space="preserve" ', 1)


async def still(name: str, folder: Path) -> None:
    scene = SCENES[name]
    app = scene.app(Folder(folder / name / "project"))
    async with app.run_test(size=scene.size) as pilot:
        await scene.play(pilot)
        (FOLDER / f"{name}.svg").write_text(picture(app))


async def recording() -> None:
    frames = []
    with Demo(Settings()) as demo:
        async with using(demo.project, (120, 32), demo.chats, coach=demo.coach) as user:
            for sign, keys in DEMO:
                await user.sees(sign)
                await user.settled()
                frames.append(picture(user.app))
                await user.press(*keys)
    share, total = 100 / len(frames), FRAME_SECONDS * len(frames)
    style = f".frame{{opacity:0;animation:show {total}s step-end infinite}}"
    style += f"@keyframes show{{0%{{opacity:1}}{share:.2f}%,100%{{opacity:0}}}}"
    groups = (
        f'<g class="frame" style="animation-delay:{n * FRAME_SECONDS}s">{frame}</g>' for n, frame in enumerate(frames)
    )
    box = re.search(r'viewBox="[^"]*"', frames[0])[0]
    body = f"<style>{style}</style>{frames[3]}{''.join(groups)}"  # the flag shows where nothing is animated
    (FOLDER / "demo.svg").write_text(f'<svg xmlns="http://www.w3.org/2000/svg" {box}>{body}</svg>\n')


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, same_on_every_run():
        os.environ |= {"HOME": folder, "XDG_STATE_HOME": folder, "SSH_TTY": "none", "TMUX": ""}
        os.environ.pop("NO_COLOR", None)
        for name in sys.argv[1:] or [*SCENES, "demo"]:
            asyncio.run(recording() if name == "demo" else still(name, Path(folder)))


if __name__ == "__main__":
    main()
