"""`apm-tui --all` with 20 projects: opening, a change, and idling."""

import subprocess
import time
from pathlib import Path
from statistics import median

import psutil

from apm_tui.project.registry import forget, known_roots, remember
from benchmarks import chats, workspaces
from benchmarks.screens import IDLE_SECONDS, LULL_SECONDS, OURS, RUNS, SETTLED, SIZES, Bench, Rows
from benchmarks.window import Window
from benchmarks.workspaces import MARKER, STAGE_SIZE

PROJECTS = 20
TASKS = SIZES[0]
LIST = [OURS, "--all"]
_PROGRESS = f"{TASKS - 2}/{TASKS}"


def projects(bench: Bench) -> Rows:
    for root in known_roots():  # those of the other benchmarks
        forget(root)
    roots = [_project(bench.folder / f"project-{number:02}") for number in range(PROJECTS)]
    yield from _opening(bench, roots[0])
    with bench.tmux.window(LIST, bench.folder) as window:
        window.shows(SETTLED)
        yield f"Change to screen, --all, {PROJECTS} projects", _change(window, roots[-1])
        time.sleep(LULL_SECONDS)
        yield f"Idle, --all, {PROJECTS} projects", _idling(window)


def _project(root: Path) -> Path:
    """A git repository with an accepted check, whose report under review has a transcript."""
    workspaces.apm_project(root, TASKS)
    chats.worker_chat(root, workspaces.log_path(TASKS // STAGE_SIZE, STAGE_SIZE - 1))
    subprocess.run([OURS, "verify", "--command", workspaces.CHECK], cwd=root, capture_output=True, check=False)
    remember(root.resolve())
    return root


def _opening(bench: Bench, one: Path) -> Rows:
    """The very first opening has no rows from last time to start with, so it has a figure of its own."""
    times = []
    for _ in range(1 + RUNS):
        with bench.tmux.window([OURS, "."], one) as window:
            alone = window.shows(MARKER)
        with bench.tmux.window(LIST, bench.folder) as window:
            frame = window.until(lambda screen: screen.count(_PROGRESS) == PROJECTS, window.started)
            times.append((alone, frame, window.shows(SETTLED)))
    alone, frame, settled = (median(column) for column in zip(*times[1:], strict=True))
    yield f"First frame, --all, {PROJECTS} projects", f"{frame:.0f} ms, {frame / alone:.2f}x one's {alone:.0f} ms"
    yield f"Every turn shown, --all, {PROJECTS} projects, the very first time", f"{times[0][1]:.0f} ms"
    yield f"Every claim examined, --all, {PROJECTS} projects", f"{settled:.0f} ms"


def _change(window: Window, root: Path) -> str:
    tracker, times = root / ".apm/tracker.md", []
    original = tracker.read_text()
    for number in range(RUNS):
        time.sleep(1 + number / RUNS * 2)  # at each point of a round
        since = time.perf_counter()
        tracker.write_text(original.replace("| Done |", "| Ready |", number + 1))
        times.append(window.shows(f"{TASKS - 3 - number}/{TASKS}", since))
    tracker.write_text(original)
    return f"{median(times):.0f} ms, at most {max(times):.0f} ms"


def _idling(window: Window) -> str:
    """Long enough to hold each project's full look. A child process shows as page faults of ended children."""

    def faults_of_children() -> int:
        return int(Path("/proc", window.pid, "stat").read_text().rpartition(")")[2].split()[8])

    before = faults_of_children()
    cpu, written = window.idle(3 * IDLE_SECONDS)
    has_children = faults_of_children() != before or psutil.Process(int(window.pid)).children()
    children = "child processes were started" if has_children else "no child process"
    return f"{window.megabytes():.0f} MB, {cpu:.2f}% of a core, {written} bytes written, {children}"
