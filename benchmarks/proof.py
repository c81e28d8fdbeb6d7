"""Our own run: the time to a verdict against the bare check, and what a second verdict costs."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from apm_tui.model.proof import Check, Proof
from apm_tui.proof.prove import prove
from apm_tui.proof.request import Request
from apm_tui.proof.snapshots import Snapshots

MODULES, REPEATS = 200, 5
SECONDS_FOR_EACH_TEST = 0.01
SOURCE = "def scaled(number):\n    return number * {factor}\n"
TEST = (
    "import time\nfrom shop.part_{n} import scaled\n\n\n"
    "def test_scaled():\n    time.sleep({seconds})\n    assert scaled(1) == {factor}\n"
)


class SampleProject:
    """A package with one test for each module. Its check counts its own runs."""

    def __init__(self, folder: Path) -> None:
        self.root, self._runs_file = folder / "project", folder / "runs"
        for name in ("shop", "tests"):
            (self.root / name).mkdir(parents=True)
            (self.root / name / "__init__.py").touch()
        for n in range(MODULES):
            self.write_part(n, factor=2)
        identity = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.invalid"]
        for arguments in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Start"]):
            subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True)
        self._snapshots = Snapshots(folder / "store", self.root)
        self._command = f"echo >> {shlex.quote(str(self._runs_file))}; {shlex.quote(sys.executable)} -m pytest -q"

    def write_part(self, n: int, factor: int, spelling: str = "{}") -> None:
        (self.root / f"shop/part_{n}.py").write_text(SOURCE.format(factor=spelling.format(factor)))
        (self.root / f"tests/test_{n}.py").write_text(TEST.format(n=n, factor=factor, seconds=SECONDS_FOR_EACH_TEST))

    def bare_seconds(self) -> float:
        since = time.monotonic()
        subprocess.run(self._command, shell=True, cwd=self.root, check=True, capture_output=True)
        return time.monotonic() - since

    def verdict(self, expected: str | None) -> tuple[float, int]:
        """The seconds that it took, snapshots included, and the runs that it made."""
        self._runs_file.write_text("")
        since, snapshots = time.monotonic(), self._snapshots
        trees = snapshots.of_files(), snapshots.of_commit("HEAD")
        request = Request(self.root, *trees, Check(command=self._command), 600, snapshots.folder)
        proof = prove(request, threading.Event(), lambda _: None)
        seconds = time.monotonic() - since
        if not isinstance(proof, Proof) or proof.failures or proof.noticed != expected:
            raise RuntimeError(f"the verdict is wrong: {proof}")
        return seconds, len(self._runs_file.read_text())


def proof() -> Iterator[tuple[str, str]]:
    with tempfile.TemporaryDirectory(prefix="bench") as folder, patch.dict(os.environ):
        os.environ |= {"XDG_CACHE_HOME": f"{folder}/cache", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        yield from _measures(SampleProject(Path(folder)))


def _measures(project: SampleProject) -> Iterator[tuple[str, str]]:
    bare = statistics.median(project.bare_seconds() for _ in range(REPEATS))
    yield f"The bare check, {MODULES} tests", f"{bare:.1f} s"
    project.verdict(None)  # caches the base
    changes = {"a change with its test": (3, "{}", "new-test"), "a refactor": (2, "int({})", "emptied")}
    for name, (factor, spelling, expected) in changes.items():
        verdicts = []
        for n in range(REPEATS):
            project.write_part(n, factor, spelling)
            verdicts.append(project.verdict(expected))
            again = project.verdict(expected)
            project.write_part(n, factor=2)
        seconds = statistics.median(seconds for seconds, _ in verdicts)
        yield f"A verdict on {name}, with the base cached", f"{seconds:.1f} s, {seconds / bare:.1f}x the bare check"
    yield "A second verdict on unchanged code", f"{again[1]} runs, {again[0] * 1000:.0f} ms"
