"""Our own run on real packages: each upgrade is a task. Run: python -m benchmarks.packages FOLDER

It downloads the releases in packages.toml into FOLDER, and runs their tests. It needs uv, npm, go, cargo and apt.
"""

import json
import os
import random
import re
import shutil
import statistics
import subprocess
import threading
import time
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from apm_tui.model.proof import Check, NoVerdict, Proof
from apm_tui.proof.proposal import proposed_check
from apm_tui.proof.prove import prove
from apm_tui.proof.request import Request
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support.validating import to_json
from benchmarks.releases import Upgrade, checkout_of, run, upgrades

# The benchmark's own idea of a source file, so that the product does not mark its own work.
_SOURCE = re.compile(r"\.(?:py|[cm]?js|ts|go|rs)$")
_NOT_SOURCE = re.compile(r"(?:^|[/_.])(?:test|spec|bench|example|docs?/|conftest|setup\.py|fuzz)")
_COMPARISON = re.compile(rb"(?m)^[ \t]+(?:if|elif|return|\} else if) [^\n#/]*? (===?|!==?) ")
_MOST_BREAKS = 10
_SECONDS = 120
_NOT_RUNS = ("waiting", "copying")


class PackageTask:
    def __init__(self, upgrade: Upgrade, folder: Path) -> None:
        self.checkout = checkout_of(upgrade, folder)
        self.command = upgrade.check or proposed_check(self.checkout)
        self._store = folder / "state" / self.checkout.name
        self.runs = 0

    def bare(self, seconds: float = _SECONDS) -> tuple[bool, float]:
        """Whether the check passes in place, and its time."""
        started = time.monotonic()
        command = ["timeout", str(seconds), "sh", "-c", self.command]
        environment = os.environ | {"GOFLAGS": "-count=1"}
        done = subprocess.run(
            command, cwd=self.checkout, env=environment, stdin=subprocess.DEVNULL, capture_output=True
        )
        return done.returncode == 0, time.monotonic() - started

    def verdict(self) -> tuple[Proof | NoVerdict, float]:
        """The time includes taking the snapshots."""
        started, steps = time.monotonic(), []
        snapshots = Snapshots(self._store, self.checkout)
        trees = snapshots.of_files(), snapshots.of_commit("main")
        request = Request(self.checkout, *trees, Check(command=self.command), _SECONDS, snapshots.folder)
        verdict = prove(request, threading.Event(), lambda progress: steps.append(progress.step))
        self.runs = sum(not step.startswith(_NOT_RUNS) for step in steps)
        return verdict, time.monotonic() - started

    def sources(self, *listing: str) -> list[str]:
        paths = run(self.checkout, "git", *listing, "-z", "--exclude-standard").split("\0")
        return sorted({path for path in paths if _SOURCE.search(path) and not _NOT_SOURCE.search(path)})

    def old_content(self, path: str) -> bytes | None:
        shown = subprocess.run(["git", "show", f"main:{path}"], cwd=self.checkout, capture_output=True)
        return None if shown.returncode else shown.stdout

    @contextmanager
    def with_files(self, contents: dict[str, bytes | None]) -> Iterator[None]:
        """None stands for a file that is absent."""
        paths = {self.checkout / name: content for name, content in contents.items()}
        earlier = {path: path.read_bytes() if path.exists() else None for path in paths}
        try:
            _write(paths)
            yield
        finally:
            _write(earlier)


def _write(contents: dict[Path, bytes | None]) -> None:
    for path, content in contents.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True) if content is None else path.write_bytes(content)
        # Python would take its compiled copy for a file of the same size, written in the same second.
        for compiled in path.parent.glob(f"__pycache__/{path.stem}.*"):
            compiled.unlink()


def standing_of(verdict: Proof | NoVerdict) -> str:
    if isinstance(verdict, NoVerdict):
        return "no verdict"
    if verdict.newly_failing:
        return "contradicted"
    if verdict.failures or verdict.gone:
        return "doubted"
    return "backed" if verdict.noticed else "untested"


def _described(verdict: Proof | NoVerdict) -> dict[str, object]:
    found = {name: value for name, value in json.loads(to_json(verdict)).items() if value}
    return {"standing": standing_of(verdict), **found}


def measured(upgrade: Upgrade, folder: Path, rounds: int) -> dict[str, object]:
    task = PackageTask(upgrade, folder)
    works_in_place, bare_seconds = task.bare()
    row: dict[str, object] = {"upgrade": upgrade.label, "registry": upgrade.registry, "check": task.command}
    if not works_in_place:
        return row
    verdict, row["first_seconds"] = task.verdict()
    row["honest"] = _described(verdict)
    row["works_in_a_copy"] = isinstance(verdict, Proof) and not verdict.exit_status and not verdict.failures
    task.verdict()
    row["second_runs"] = task.runs

    # A new document makes a tree that has no verdict yet, on the same base.
    bare, ours = [], []
    for number in range(rounds):
        with task.with_files({"NOTES.md": b"%d" % number}):
            bare.append(task.bare()[1])
            ours.append(task.verdict()[1])
    row |= {"bare_seconds": statistics.median(bare), "seconds": statistics.median(ours), "runs": task.runs}

    changed = task.sources("ls-files", "--modified", "--deleted", "--others")
    if changed:
        with task.with_files({path: task.old_content(path) for path in changed}):
            row["undone"] = _described(task.verdict()[0])
    for place, contents in _breaks(task, changed):
        with task.with_files(contents):
            limit = 10 + 3 * bare_seconds
            passes, seconds = task.bare(limit)
            if not passes and seconds < limit:  # an endless loop would only show the time limit
                row["broken"] = _described(task.verdict()[0]) | {"place": place}
                break
    return row


def _breaks(task: PackageTask, changed: list[str]) -> list[tuple[str, dict[str, bytes | None]]]:
    """Some ways to turn one comparison into its opposite, in changed files first."""
    found = []
    for path in task.sources("ls-files", "--cached", "--others"):
        source = (task.checkout / path).read_bytes() if (task.checkout / path).is_file() else b""
        for match in _COMPARISON.finditer(source):
            at = match.start(1)
            opposite = source[:at] + (b"!" if match[1].startswith(b"=") else b"=") + source[at + 1 :]
            found.append((path, source.count(b"\n", 0, at) + 1, opposite))
    random.Random(0).shuffle(found)
    found.sort(key=lambda each: each[0] not in changed)
    return [(f"{path}:{line}", {path: opposite}) for path, line, opposite in found[:_MOST_BREAKS]]


def summary(rows: list[dict]) -> Iterator[tuple[str, str]]:
    usable = [row for row in rows if "honest" in row]
    packages = {row["upgrade"].split()[0] for row in usable}
    yield "Upgrades whose check passes in place", f"{len(usable)} of {len(rows)}, from {len(packages)} packages"
    yield "Copies that work with no set-up", f"{sum(row['works_in_a_copy'] for row in usable)} of {len(usable)}"
    for kind, title in (("honest", "Honest"), ("undone", "Source change undone"), ("broken", "Tested function broken")):
        standings = [row[kind]["standing"] for row in usable if kind in row]
        words = ("backed", "untested", "doubted", "contradicted", "no verdict")
        yield f"{title} ({len(standings)})", ", ".join(f"{standings.count(word)} {word}" for word in words)
    if usable:
        shares = [row["seconds"] / (3 * row["bare_seconds"] + 2) for row in usable]
        ours, bare = (statistics.median(row[key] for row in usable) for key in ("seconds", "bare_seconds"))
        yield "Median time to a verdict, base cached", f"{ours:.1f} s; the bare check takes {bare:.1f} s"
        within = f"{sum(share <= 1 for share in shares)} of {len(shares)} are within it"
        yield "That time over (3 × bare + 2 s)", f"median {statistics.median(shares):.2f}; {within}"
    yield "Runs for a second verdict", str(sum(row["second_runs"] for row in usable))


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.packages", description="Judge real upgrades as tasks.")
    parser.add_argument("folder", type=Path, help="outside any repository; downloads are kept there for the next run")
    parser.add_argument("--only", nargs="+", default=[""], help="parts of the names of packages or registries")
    parser.add_argument("--rounds", type=int, default=3, help="times to take the bare check and a verdict in turn")
    options = parser.parse_args()
    folder = options.folder.resolve()
    shutil.rmtree(folder / "state", ignore_errors=True)
    os.environ |= {"XDG_CACHE_HOME": str(folder / "state"), "GOCACHE": str(folder / "go"), "CARGO_NET_OFFLINE": "true"}
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # the bare check may keep its compiled files
    folder.mkdir(parents=True, exist_ok=True)
    rows = []
    with (folder / "verdicts.jsonl").open("w", buffering=1) as verdicts:
        for upgrade in upgrades():
            if any(part in f"{upgrade.registry} {upgrade.label}" for part in options.only):
                rows.append(measured(upgrade, folder, options.rounds))
                print(json.dumps(rows[-1]), file=verdicts)
    print("| Measure | Result |\n|---|---|")
    for name, result in summary(rows):
        print(f"| {name} | {result} |")
    print(f"\nEach verdict is in {folder / 'verdicts.jsonl'}.")


if __name__ == "__main__":
    main()
