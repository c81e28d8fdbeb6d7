"""What a huge chat, an append to it, and other projects' chats cost, measured on screen."""

import time
from statistics import median

from benchmarks import chats, workspaces
from benchmarks.screens import OURS, Bench, Rows
from benchmarks.workspaces import MARKER, STAGE_SIZE

TASKS = 50
OTHER_CHATS = 2_000
RUNS = 5
READ = "41 passed in 0.31s"  # the review's row, once the chat has been read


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
