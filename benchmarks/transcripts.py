"""What huge chats, many chats and many failing checks cost."""

import resource
import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

from benchmarks import chats, workspaces
from benchmarks.screens import IDLE_SECONDS, LULL_SECONDS, OURS, SETTLED, Bench, Rows
from benchmarks.window import Window
from benchmarks.workspaces import MARKER, STAGE_SIZE

TASKS = 50
OTHER_CHATS = 2_000
RUNS = 5
DONE_TASKS = (30, 300)
FAILING_CHECKS = (190, 1_900)
QUIET = 0.02  # seconds of processor time in two seconds
READ = "pytest -q | tail"  # the review's row, once the chat has been read


def transcripts(bench: Bench) -> Rows:
    root = workspaces.apm_project(bench.folder / "chatty", TASKS)
    log = workspaces.log_path(TASKS // STAGE_SIZE, STAGE_SIZE - 1)

    def measured() -> str:
        runs = []
        for _ in range(RUNS):
            with bench.tmux.window([OURS, "."], root) as window:
                frame, read = window.shows(MARKER), window.shows(READ)
                time.sleep(2)
                runs.append((frame, read, window.megabytes()))
        frame, read, memory = map(median, zip(*runs, strict=True))
        return f"first frame {frame:.0f} ms, read by {read:.0f} ms, {memory:.0f} MB"

    small = chats.worker_chat(root, log)
    yield "A small chat", measured()
    for number in range(OTHER_CHATS):
        chats.Chat(bench.folder / f"other-{number // 10}")
    yield f"The same, beside {OTHER_CHATS} chats of other projects", measured()
    small.path.unlink()
    chat = chats.worker_chat(root, log, megabytes=100)
    yield f"A chat of {chat.path.stat().st_size / 2**20:.0f} MB", measured()
    with bench.tmux.window([OURS, "."], root) as window:
        window.shows(READ)
        time.sleep(2)
        before = window.bytes_read()
        chat.call("Bash", "2 failed, 39 passed in 0.30s", command="pytest -q | tail")
        chat.write(log)
        window.shows("2 failed")
        yield "Read from any file, until an append to it shows", f"{(window.bytes_read() - before) / 1024:.0f} KB"


def many_chats(bench: Bench) -> Rows:
    """Each Done task has a chat of 20 commands, and the journal is new."""
    costs = []
    for tasks in DONE_TASKS:
        root = workspaces.apm_project(bench.folder / f"done-{tasks}", tasks)
        for number in range(tasks - 1):
            chats.worker_chat(root, workspaces.log_path(number // STAGE_SIZE + 1, number % STAGE_SIZE + 1), commands=20)
        with bench.tmux.window([OURS, "."], root) as window:
            window.shows(SETTLED)
            costs.append(_seconds_until_quiet(window))
            yield f"From start until quiet, {tasks} tasks with a chat each", _cost(costs)
            time.sleep(LULL_SECONDS)
            idle = window.idle(IDLE_SECONDS)[0]
            yield f"Idle, {tasks} tasks with a chat each", f"{window.megabytes():.0f} MB, {idle:.2f}% of a core"


def failing_checks(bench: Bench) -> Rows:
    costs = []
    for checks in FAILING_CHECKS:
        root = workspaces.apm_project(bench.folder / f"failing-{checks}", STAGE_SIZE)
        chats.failing_chat(root, workspaces.log_path(1, STAGE_SIZE - 1), checks)
        costs.append(_seconds_to_check(root))
        yield f"`apm-tui check`, {checks:,} failing checks in a chat", _cost(costs)


def _cost(seconds: list[float]) -> str:
    """The last of these processor times, and how many times the first it is."""
    return f"{seconds[-1]:.2f} CPU-s" + (f", {seconds[-1] / seconds[0]:.1f}x" if len(seconds) > 1 else "")


def _seconds_until_quiet(window: Window) -> float:
    """Processor time, with that of finished children."""
    process, before = psutil.Process(int(window.pid)), -1.0
    while (used := sum(process.cpu_times()[:4])) - before > QUIET:
        before = used
        time.sleep(2)
    return used


def _seconds_to_check(root: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    printed = subprocess.run([OURS, "check"], cwd=root, capture_output=True, text=True, check=False).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if "a check failed" not in printed:
        raise RuntimeError(f"the failing checks were not found:\n{printed}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
