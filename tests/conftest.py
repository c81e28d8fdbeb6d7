import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from apm_tui.cli import main
from tests.helpers.apm import Apm, Folder, save_journals
from tests.helpers.terminal import Server

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile(os.environ.get("FUZZ", "quick"))


@pytest.fixture(autouse=True)
def private_user(tmp_path, monkeypatch):
    """No test sees the developer's settings, journal, chats, clipboard or tmux."""
    for name in ("TMUX", "TMUX_PANE", "DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "VISUAL", "EDITOR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_TTY", "test")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("TMUX_TMPDIR", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    yield
    save_journals(forget=True)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path / "project")


@pytest.fixture
def apm(tmp_path):
    return Apm(tmp_path / "project")


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        save_journals()
        status = main(list(map(str, arguments)))
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def needs():
    def require(program):
        found = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
        if not found:
            (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)(f"{program} is not installed")
        return found

    return require


@pytest.fixture
def tmux(monkeypatch, needs):
    needs("tmux")
    needs("ps")
    with tempfile.TemporaryDirectory(prefix="tmux") as short:  # a socket's path must be short
        server = Server(Path(short))
        monkeypatch.setenv("PATH", f"{short}:{os.environ['PATH']}")
        monkeypatch.setenv("CHAT_RECORD", f"{short}/opened")
        monkeypatch.setenv("SHELL", "/bin/sh")
        monkeypatch.setenv("LANG", "C.UTF-8")
        server.open("sleep 600")
        monkeypatch.setenv("TMUX", f"{server.socket},0,0")
        yield server
        subprocess.run(["tmux", "-S", server.socket, "kill-server"], capture_output=True)
