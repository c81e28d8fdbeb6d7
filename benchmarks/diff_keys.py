"""What a key costs in a large diff, and the memory that reading all of it takes.

Times are the CPU time of the screen's thread, from a key to the repaint, in a 160x45 window with no terminal.
"""

import asyncio
import os
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

import psutil
from textual import events

from apm_tui.support.limits import MEGABYTE
from tests.helpers import shop
from tests.helpers.apm import Apm
from tests.helpers.screen import User, using

Row = tuple[str, str]

_FUNCTION = 'def step_{0}(order):\n    """Step {0}."""\n    total = price(order, {0}) * {1}\n    return total\n\n'
_LINES_PER_FUNCTION = 6  # of the diff: its five, and the one that is replaced
_KEYS = {"a line": "j", "a page": "pagedown", "a file": "greater_than_sign"}
_PRESSES = 40


def diff_keys() -> Iterator[Row]:
    for files, lines in ((5, 2_000), (5, 20_000), (400, 20_000), (50, 200_000)):
        with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ):
            os.environ |= {"HOME": folder, "XDG_STATE_HOME": folder, "TMUX": ""}
            result = asyncio.run(_measure(_project(Path(folder, "project"), files, lines)))
        yield f"A diff of {lines:,} lines in {files} files", result


def _project(root: Path, files: int, lines: int) -> Apm:
    def code(factor: int) -> dict[str, str]:
        functions = range(lines // files // _LINES_PER_FUNCTION)
        return {f"part_{n}.py": "".join(_FUNCTION.format(each, factor) for each in functions) for n in range(files)}

    apm = Apm(root)
    shop.open_shop(apm, shop.BASE | code(2), check="")
    shop.worktree(apm, "1.2").commit(code(3))
    apm.finish("1.2")
    return apm


async def _measure(apm: Apm) -> str:
    async with using(apm.project(), (160, 45)) as user:
        await user.sees("def step_0")
        await user.press("enter")
        before, figures = psutil.Process().memory_info().rss, []
        for name, key in _KEYS.items():
            times = [await _milliseconds(user, key) for _ in range(_PRESSES)]
            figures.append(f"{name} {statistics.quantiles(times, n=20)[-1]:.0f} ms")
        grown = (psutil.Process().memory_info().rss - before) / MEGABYTE
    return f"95th percentile: {', '.join(figures)}; memory {grown:+.0f} MB"


async def _milliseconds(user: User, key: str) -> float:
    """What is loaded afterwards is waited for, and is not counted."""
    repainted = asyncio.Event()
    began = time.thread_time()
    await user.app.session.press(events.Key(key, None))
    user.app.board.call_after_refresh(repainted.set)
    await repainted.wait()
    spent = time.thread_time() - began
    await user.until(lambda: not user.app.board.reader.diffs.cache.missing)
    return spent * 1000
