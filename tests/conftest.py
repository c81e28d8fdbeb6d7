import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from apm_tui.cli import main
from apm_tui.delivery import pane_sender
from apm_tui.support.folders import settings_path
from tests.helpers.apm import Apm, Folder, save_journals
from tests.helpers.assistants import INSTALLED, NAMES, loopback_only
from tests.helpers.relay import Unattended
from tests.helpers.stage import Stage
from tests.helpers.terminal import private_tmux

settings.register_profile(
    "quick", derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.register_profile("long", settings.get_profile("quick"), max_examples=20_000, derandomize=False)
settings.load_profile(os.environ.get("FUZZ", "quick"))

_HOMES = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "COPILOT_HOME", "XDG_DATA_HOME", "OPENCODE_DB")


@pytest.fixture(autouse=True)
def private_user(tmp_path, monkeypatch):
    """No test sees the developer's settings, journal, chats, clipboard or tmux."""
    for name in ("TMUX", "TMUX_PANE", "DISPLAY", "WAYLAND_DISPLAY", "NO_COLOR", "VISUAL", "EDITOR", *_HOMES):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("SSH_TTY", "test")
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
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
def unattended(request):
    started = []

    def start(folder=None, **options):
        started.append(Unattended(folder or request.getfixturevalue("apm"), **options))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def cli(capsys):
    def run(*arguments):
        save_journals()
        status = main(list(map(str, arguments)))
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def settings_file():
    def save(text):
        settings_path().parent.mkdir(parents=True, exist_ok=True)
        settings_path().write_text(text)

    return save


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
    with private_tmux() as server:
        monkeypatch.setenv("PATH", f"{server.folder}:{os.environ['PATH']}")
        monkeypatch.setenv("CHAT_RECORD", f"{server.folder}/opened")
        monkeypatch.setenv("SHELL", "/bin/sh")
        monkeypatch.setenv("LANG", "C.UTF-8")
        server.open("sleep 600")
        monkeypatch.setenv("TMUX", f"{server.socket},0,0")
        yield server


@pytest.fixture
def stage(request, tmp_path):
    """For the real assistants. The network is set apart before tmux starts, so that its panes are inside."""
    if not all((INSTALLED / name).exists() for name in NAMES):
        (pytest.fail if os.environ.get("NO_SKIPS") else pytest.skip)("the real assistants are absent: make assistants")
    with loopback_only():
        stage = Stage(request.getfixturevalue("tmux"), tmp_path / "project", tmp_path / "home")
        yield stage
        stage.close()


@pytest.fixture(autouse=True)
def quick_stand_ins(request, monkeypatch):
    """A stand-in needs no time to settle."""
    if "stage" not in request.fixturenames:
        monkeypatch.setattr(pane_sender, "SETTLING", 0)
        monkeypatch.setattr(pane_sender, "ECHO", 2)
        monkeypatch.setattr(pane_sender, "DYING", 0.05)
