"""The real test runners, and a project in which to run one as a check does."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
from pathlib import Path

import pytest

from apm_tui.proof.runners import read_results, recording

# Read at import: each test then gets a HOME of its own.
_HOME = Path.home()
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or _HOME / ".cache") / "apm-tui-dev"
INSTALLED = Path(os.environ.get("REAL_RUNNERS") or _CACHE / "runners")
NODE_MODULES = INSTALLED / "node_modules"
_PROGRAM_FOLDERS = (Path(sys.executable).parent, NODE_MODULES / ".bin", INSTALLED / "python/bin")


def runner_variables():
    """The variables with which a test finds every runner, and keeps them off the network."""
    return {
        "PATH": os.pathsep.join([*map(str, _PROGRAM_FOLDERS), os.environ["PATH"]]),
        "RUSTUP_HOME": os.environ.get("RUSTUP_HOME", str(_HOME / ".rustup")),
        "GOCACHE": str(INSTALLED / "go-cache"),
        "GOPROXY": "off",
        "CARGO_NET_OFFLINE": "true",
        "UV_OFFLINE": "1",
        "npm_config_update_notifier": "false",
        # Our own plugins take a second to load.
        "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
    }


def need_runners(*programs):
    """Skip the test unless these programs are installed. With NO_SKIPS, fail it."""
    for program in programs:
        if not shutil.which(program, path=runner_variables()["PATH"]):
            (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"{program} is not installed: make runners")


class CheckedFolder:
    """Files, and a command run among them with our recorders. `status` and `output` are of the last run."""

    def __init__(self, folder, files=None):
        self.folder = folder
        self.status = self.output = None
        folder.mkdir(parents=True, exist_ok=True)
        self.write(files or {})

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(textwrap.dedent(text))

    def link_node_modules(self):
        (self.folder / "node_modules").symlink_to(NODE_MODULES)

    def run(self, command, only=(), **variables):
        results = Path(tempfile.mkdtemp(prefix="our results ", dir=self.folder.parent))
        environment = os.environ | runner_variables() | {"PYTHONDONTWRITEBYTECODE": "1"} | variables
        environment |= recording(self.folder, results, environment, only)
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        with subprocess.Popen(command, shell=True, cwd=self.folder, env=environment, process_group=0, **options) as run:
            try:
                self.output = run.communicate(timeout=300)[0]
            except BaseException:
                os.killpg(run.pid, signal.SIGKILL)
                raise
        self.status = run.returncode
        return read_results(self.folder, results, self.output)


def outcomes(results):
    return {name: test.outcome for name, test in results.tests.items()}
