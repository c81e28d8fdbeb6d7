"""Prints a Markdown table. Run: make benchmark"""

import os
import shutil
import tempfile
from argparse import ArgumentParser
from collections.abc import Callable
from pathlib import Path

from benchmarks.diff_keys import diff_keys
from benchmarks.git_growth import git_growth
from benchmarks.hook import hook
from benchmarks.plain_chats import plain_chats
from benchmarks.projects import projects
from benchmarks.proof import proof
from benchmarks.rules import rules
from benchmarks.screens import Bench, Rows
from benchmarks.transcripts import failing_checks, many_chats, transcripts

PARTS: dict[str, Callable[[Bench], Rows]] = {
    "start": Bench.start,
    "growth": Bench.growth,
    "change": Bench.change,
    "keys": Bench.keys,
    "diff": lambda bench: diff_keys(),
    "soak": Bench.soak,
    "idle": Bench.idle,
    "proof": lambda bench: proof(),
    "hook": lambda bench: hook(bench.folder),
    "chats": plain_chats,
    "projects": projects,
    "transcripts": transcripts,
    "many-chats": many_chats,
    "failing-checks": failing_checks,
    "git": lambda bench: git_growth(),
    "rules": lambda bench: rules(bench.logs),
}


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description="Measure apm-tui in a private tmux server.")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--peer", default=shutil.which("backlog"), help="Backlog.md's command (default: from PATH)")
    parser.add_argument("--logs", type=Path, help="also time the text rules on the logs in this folder")
    options = parser.parse_args()
    if not options.peer:
        print("Backlog.md is left out: install the npm package backlog.md, or give --peer.\n")
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        os.environ |= {"HOME": folder, "XDG_STATE_HOME": folder, "XDG_CONFIG_HOME": folder, "LANG": "C.UTF-8"}
        for name in (
            "CLAUDE_CONFIG_DIR",
            "CODEX_HOME",
            "GEMINI_CLI_HOME",
            "COPILOT_HOME",
            "XDG_DATA_HOME",
            "XDG_CACHE_HOME",
        ):
            os.environ.pop(name, None)  # the user's own chats are not read
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled once, not at every start
        bench = Bench(Path(folder), options.peer and os.path.abspath(options.peer), options.logs)
        print("| Measure | Result |\n|---|---|")
        try:
            for part in options.only:
                for name, result in PARTS[part](bench):
                    print(f"| {name} | {result} |", flush=True)
        finally:
            bench.tmux("kill-server")


if __name__ == "__main__":
    main()
