"""A repository with no framework and many chats: the first frame, a finished turn and idling, measured on screen."""

import subprocess
import time
from pathlib import Path
from statistics import median

from apm_tui.demo.recorder import Recorder
from benchmarks import workspaces
from benchmarks.screens import IDLE_SECONDS, LULL_SECONDS, OURS, SETTLED, SIZES, Bench, Rows
from benchmarks.workspaces import MARKER

CHATS, OTHER_CHATS = 50, 2_000
FILES = 200
RUNS = 7
NAME = "plainrepository"  # the header has it from the first frame on
_DRAWN_WITHIN_SECONDS = 2


def plain_chats(bench: Bench) -> Rows:
    root = bench.folder / NAME
    chats = _repository_with_chats(root)
    for number in range(OTHER_CHATS):
        _recorder(bench.folder / f"elsewhere-{number // 10}", f"chat-{number}").prompted("Hello")
    yield from _first_frames(bench, root)
    with bench.tmux.window([OURS, "."], root) as window:
        window.shows(f"Request {CHATS - 1}")
        yield f"All {CHATS} chats read, and their change examined", f"{window.shows(SETTLED):.0f} ms"

        def finished_turn(chat: Recorder, answer: str) -> float:
            chat.prompted("One more thing")
            _edit(chat, f"more_{answer}.py")
            window.shows("working")
            time.sleep(_DRAWN_WITHIN_SECONDS)
            chat.answered(f"Done: {answer}.")
            return window.shows(f"Done: {answer}.", time.perf_counter())

        times = [finished_turn(chats[-1], f"turn{number}") for number in range(RUNS)]
        yield "A finished turn to screen", f"median {median(times):.0f} ms, worst {max(times):.0f} ms"
        time.sleep(LULL_SECONDS)
        faults = _faults_of_children(window.pid)
        percent, written = window.idle(IDLE_SECONDS)
        children = "no" if _faults_of_children(window.pid) == faults else "some"
        yield f"Idle, {CHATS} chats", f"{percent:.2f}% of a core, {children} child processes, {written} bytes"
        yield "A finished turn of the oldest chat, after that quiet", f"{finished_turn(chats[0], 'late'):.0f} ms"


def _first_frames(bench: Bench, root: Path) -> Rows:
    programs = {MARKER: workspaces.apm_project(bench.folder / "beside-chats", SIZES[0]), NAME: root}
    times: dict[str, list[float]] = {sign: [] for sign in programs}
    for _ in range(1 + 2 * RUNS):  # in turn, so that load falls on both alike; the first warms the caches
        for sign, folder in programs.items():
            with bench.tmux.window([OURS, "."], folder) as window:
                times[sign].append(window.shows(sign))
    apm, plain = (median(each[1:]) for each in times.values())
    measure = f"First frame, {CHATS} chats here and {OTHER_CHATS} elsewhere"
    yield measure, f"{plain:.0f} ms, {plain / apm:.2f}x that of an APM run of {SIZES[0]} tasks"


def _repository_with_chats(root: Path) -> list[Recorder]:
    """Every fifth chat has left a change, and each has read about half a megabyte."""
    root.mkdir()
    for number in range(FILES):
        (root / f"part_{number}.py").write_text(f"size = {number}\n")
    identity = ("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid")
    for arguments in (("init", "-q", "-b", "main"), ("add", "-A"), ("commit", "-q", "-m", "Start")):
        subprocess.run(["git", *identity, *arguments], cwd=root, check=True)
    chats = [_recorder(root, f"chat-{number}") for number in range(CHATS)]
    for number, chat in enumerate(chats):
        chat.prompted(f"Request {number}")
        for part in range(20):
            chat.ran(f"cat part_{part}.py", "a line of code that the agent has read\n" * 640)
        if number % 5 == 4:
            _edit(chat, f"new_{number}.py")
        chat.answered("It is there.")
    return chats


def _recorder(folder: Path, name: str) -> Recorder:
    encoded = "".join(letter if letter.isalnum() else "-" for letter in str(folder))
    return Recorder(Path.home() / ".claude/projects" / encoded / f"{name}.jsonl", folder)


def _edit(chat: Recorder, name: str) -> None:
    (chat.folder / name).write_text("size = 1\n")
    chat.wrote(chat.folder / name, "size = 1\n")


def _faults_of_children(pid: str) -> int:
    """The page faults of a process's finished children. Even the shortest child adds some."""
    return int(Path("/proc", pid, "stat").read_text().rpartition(")")[2].split()[8])
