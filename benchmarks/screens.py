"""Start-up, changes, keys and idling, measured on screen."""

import re
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from statistics import median, quantiles

from apm_tui.config.settings import Settings
from apm_tui.project.project import Project
from benchmarks import chats, workspaces
from benchmarks.window import Tmux, Window
from benchmarks.workspaces import MARKER, STAGE_SIZE

SIZES = (50, 200, 1_000, 2_000)
LARGE = 1_000
RUNS = 7
KEY_PRESSES = 200
SOAK_ROUNDS = 1_000  # of nine keys and one change
LULL_SECONDS = 40  # until evidence is sought at its slowest pace
IDLE_SECONDS = 40
OURS = str(Path(sys.executable).with_name("apm-tui"))
BARE = [sys.executable, str(Path(__file__).with_name("bare.py"))]
SETTLED = "● live"

Rows = Iterator[tuple[str, str]]


class Bench:
    def __init__(self, folder: Path, peer: str | None, logs: Path | None) -> None:
        self.folder, self.peer, self.logs, self.tmux = folder, peer, logs, Tmux(folder)
        self.apm = cache(self._with_all_evidence)
        self.backlog = cache(lambda tasks: workspaces.backlog_project(folder / f"backlog-{tasks}", tasks))

    def _with_all_evidence(self, tasks: int) -> Path:
        """The report under review has a transcript, and a run of the user's check."""
        root = workspaces.apm_project(self.folder / f"apm-{tasks}", tasks)
        chats.worker_chat(root, workspaces.log_path(tasks // STAGE_SIZE, STAGE_SIZE - 1))
        subprocess.run([OURS, "verify", "--command", workspaces.CHECK], cwd=root, capture_output=True, check=False)
        return root

    def _with_settings(self, settings: str) -> list[str]:
        path = self.folder / "with-settings/apm-tui/settings.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(settings)
        return ["env", f"XDG_CONFIG_HOME={path.parents[1]}", OURS, "."]

    @contextmanager
    def settled(self, tasks: int, settings: str = "") -> Iterator[Window]:
        with self.tmux.window(self._with_settings(settings) if settings else [OURS, "."], self.apm(tasks)) as window:
            window.shows(SETTLED)
            time.sleep(2)
            yield window

    def start(self) -> Rows:
        programs = {"bare Textual": (BARE, self.folder)}
        programs |= {f"{tasks} tasks": ([OURS, "."], self.apm(tasks)) for tasks in SIZES}
        programs[f"{LARGE} tasks and a settings file"] = (self._with_settings('theme = "dark"'), self.apm(LARGE))
        if self.peer:
            programs |= {f"Backlog.md, {n} tasks": ([self.peer, "board"], self.backlog(n)) for n in (SIZES[0], LARGE)}
        for tasks in SIZES:
            with self.settled(tasks):  # so that the journal holds what a dashboard leaves there
                pass
        times: dict[str, list[float]] = {name: [] for name in programs}
        for _ in range(1 + 2 * RUNS):  # in turn, so that load falls on all alike; the first warms the caches
            for name, (command, folder) in programs.items():
                with self.tmux.window(command, folder) as window:
                    times[name].append(window.shows(MARKER))
        frames = {name: median(each[1:]) for name, each in times.items()}
        for name, frame in frames.items():
            yield f"First frame, {name}", f"{frame:.0f} ms, {frame / frames['bare Textual']:.2f}x"

    def growth(self) -> Rows:
        for tasks in SIZES:
            with self.tmux.window([OURS, "."], self.apm(tasks)) as window:
                checked = window.shows(SETTLED)
                time.sleep(2)
                yield f"Every log checked, and memory, {tasks} tasks", f"{checked:.0f} ms, {window.megabytes():.0f} MB"
        project = Project(self.apm(SIZES[-1]), Settings())
        project.read()
        before, path = project.reader.files.reads, project.root / workspaces.log_path(1, 1)
        path.write_text(path.read_text() + "\n")
        project.read()
        yield f"Files read again after one edit, {SIZES[-1]} tasks", str(project.reader.files.reads - before)

    def soak(self) -> Rows:
        path = self.apm(LARGE) / workspaces.log_path(LARGE // STAGE_SIZE, STAGE_SIZE - 1)
        original, sizes = path.read_text(), []
        with self.settled(LARGE) as window:
            for number in range(1, SOAK_ROUNDS + 1):
                window.press("k", "k", "]", "j", "j", "Enter", "j", "h", "]")
                path.write_text(original + f"\nRound {number}.\n")
                time.sleep(0.25)
                if number % (SOAK_ROUNDS // 5) == 0:
                    time.sleep(2)  # so that no sample depends on whether git happens to be running
                    sizes.append(f"{window.megabytes():.1f}")
        path.write_text(original)
        yield f"Memory, {LARGE} tasks, after each fifth of 10,000 keys and changes", f"{', '.join(sizes)} MB"

    def idle(self) -> Rows:
        with self.settled(LARGE) as window:
            time.sleep(LULL_SECONDS)
            yield f"Idle, {LARGE} tasks", _idling(window)
        if self.peer:
            with self.tmux.window([self.peer, "board"], self.backlog(LARGE)) as window:
                window.shows(MARKER)
                time.sleep(2)
                yield f"Idle, Backlog.md, {LARGE} tasks", _idling(window)
        with ExitStack() as stack:
            root = self.apm(SIZES[0])
            for chat in ("manager", *(f"{name}-agent" for name in workspaces.AGENTS)):
                pane = stack.enter_context(self.tmux.window(["cat", "-"], root)).pane
                inside = ["env", f"TMUX={self.tmux.socket},0,0"]
                subprocess.run([*inside, OURS, "bind", chat, pane], cwd=root, check=True, capture_output=True)
            window = stack.enter_context(self.settled(SIZES[0]))
            window.shows("unknown")  # the state of each bound chat
            time.sleep(LULL_SECONDS)
            yield f"Idle, {SIZES[0]} tasks and six bound panes", _idling(window)

    def change(self) -> Rows:
        root, stage = self.apm(LARGE), LARGE // STAGE_SIZE
        log = (root / workspaces.log_path(stage, STAGE_SIZE - 1), "- pytest:")
        edits = {
            "tracker": (root / ".apm/tracker.md", "title: Benchmark"),
            "log": log,
            "plan": (root / ".apm/plan.md", workspaces.title(stage, 2)),
        }
        # The log's edit raises a flag. For a user who is away, that opens a panel, and taking it back closes that.
        yield from self._changes(edits, away_seconds=86_400)
        yield from self._changes({"log that opens the panel for a user who is away": log}, away_seconds=0)

    def _changes(self, edits: dict[str, tuple[Path, str]], away_seconds: int) -> Rows:
        with ExitStack() as stack:
            window = stack.enter_context(self.settled(LARGE, f"notify.away_s = {away_seconds}"))
            turns = {name: (window, *edit) for name, edit in edits.items()}
            if self.peer:
                board = stack.enter_context(self.tmux.window([self.peer, "board"], self.backlog(LARGE)))
                board.shows(MARKER)
                time.sleep(2)
                turns["Backlog.md"] = (board, self.backlog(LARGE) / workspaces.backlog_path(1), f"title: {MARKER}")
            times: dict[str, list[float]] = {name: [] for name in turns}
            for _ in range(1 + 2 * RUNS):  # in turn, so that load falls on all alike
                for name, turn in turns.items():
                    times[name].append(_change(*turn))
        for name, each in times.items():
            ratio = f", {median(each) / median(times['Backlog.md']):.2f}x" if self.peer else ""
            yield f"Change to screen, {LARGE} tasks, {name}", f"{median(each):.0f} ms{ratio}"

    def keys(self) -> Rows:
        tracker, stop = self.apm(LARGE) / ".apm/tracker.md", threading.Event()

        def rewrite() -> None:
            text = tracker.read_text()
            while not stop.wait(0.1):
                tracker.write_text(text + f"\n{time.time():.1f}\n")
            tracker.write_text(text)

        with self.settled(LARGE) as window:
            writer = threading.Thread(target=rewrite)
            writer.start()
            try:
                result = _keys(window, "kkkkkkjjjjjj", lambda screen: re.findall(r"(?m)^│▌.{20}", screen))
            finally:
                stop.set()
                writer.join()
            yield f"Key to repaint, {LARGE} tasks, reloading ten times a second", result
        stage = SIZES[0] // STAGE_SIZE
        path = self.apm(SIZES[0]) / workspaces.log_path(stage, STAGE_SIZE - 1)
        before = path.read_text()
        path.write_text(workspaces.log(stage, STAGE_SIZE - 1, 2**20))
        with self.settled(SIZES[0]) as window:
            window.press("Enter", "]", "]")
            window.shows("[Log]")
            time.sleep(0.5)
            yield "Key to repaint, scrolling a 1 MB log", _keys(window, "j", lambda screen: screen)
        path.write_text(before)


def _idling(window: Window) -> str:
    cpu, written = window.idle(IDLE_SECONDS)
    return f"{window.megabytes():.0f} MB, {cpu:.2f}% of a core, {written} bytes written"


def _change(window: Window, path: Path, text: str) -> float:
    """Time one edit, and take it back."""
    original = path.read_text()
    edited, since = original.replace(text, f"{text} edited", 1), time.perf_counter()
    path.write_text(edited)
    taken = window.shows("edited", since)
    time.sleep(1)
    path.write_text(original)
    window.until(lambda screen: "edited" not in screen, time.perf_counter())
    time.sleep(1.5)
    return taken


def _keys(window: Window, keys: str, watched: Callable[[str], object]) -> str:
    def press(key: str) -> float:
        time.sleep(0.03)
        before, since = watched(window.screen()), time.perf_counter()
        window.press(key)
        return window.until(lambda screen: watched(screen) != before, since)

    times = [press(keys[number % len(keys)]) for number in range(KEY_PRESSES)]
    return f"{median(times):.0f} ms, 95th percentile {quantiles(times, n=20)[-1]:.0f} ms"
