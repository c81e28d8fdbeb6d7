"""Prints a Markdown table. Run: make benchmark"""

import os
import shutil
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from benchmarks.rules import rules
from benchmarks.screens import Bench

PARTS = ("start", "growth", "change", "keys", "idle", "rules")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks", description="Measure apm-tui in a private tmux server.")
    parser.add_argument("--only", choices=PARTS, nargs="+", default=PARTS)
    parser.add_argument("--peer", default=shutil.which("backlog"), help="Backlog.md's command (default: from PATH)")
    parser.add_argument("--logs", type=Path, help="also time the text rules on the logs in this folder")
    options = parser.parse_args()
    if not options.peer:
        print("Backlog.md is left out: install the npm package backlog.md, or give --peer.\n")
    with tempfile.TemporaryDirectory(prefix="bench") as folder:
        os.environ |= {"XDG_STATE_HOME": folder, "XDG_CONFIG_HOME": folder, "LANG": "C.UTF-8"}
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package is compiled once, not at every start
        bench = Bench(Path(folder), options.peer and os.path.abspath(options.peer))
        print("| Measure | Result |\n|---|---|")
        try:
            for part in options.only:
                for name, result in rules(options.logs) if part == "rules" else getattr(bench, part)():
                    print(f"| {name} | {result} |", flush=True)
        finally:
            bench.tmux("kill-server")


if __name__ == "__main__":
    main()
