"""`apm-tui doctor`."""

import os
import re
import shutil
import subprocess
from argparse import Namespace
from collections.abc import Iterator

from apm_tui import __version__
from apm_tui.cli.common import say
from apm_tui.config.settings import Settings, SettingsError, load_settings
from apm_tui.delivery import clipboard
from apm_tui.project.locating import LOOKED_FOR, locate
from apm_tui.project.project import Project
from apm_tui.project.watch import Watcher
from apm_tui.support.folders import settings_path
from apm_tui.support.plain import count

Finding = tuple[str, str, str]  # the subject, what was found, and what to change


def _output(*command: str) -> str:
    try:
        return subprocess.run(command, capture_output=True, text=True, errors="replace", timeout=5).stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _settings() -> tuple[Settings, Finding]:
    try:
        return load_settings(), (
            "settings",
            f"{settings_path()}{' (absent; using defaults)' * (not settings_path().exists())}",
            "",
        )
    except SettingsError as error:
        return Settings(), ("settings", str(error), "Correct it; the other commands do not start until then.")


def _workspace(project: Project) -> Iterator[Finding]:
    runs = project.read(logs=False).runs
    problems = sum(len(run.problems) for run in runs)
    if runs:
        frameworks = ", ".join(dict.fromkeys(run.words.framework for run in runs))
        found = f"{project.root}: {frameworks}, {count(len(runs), 'run')}"
        yield "workspace", found, f"`apm-tui status` lists {count(problems, 'problem')}." * bool(problems)
    else:
        yield (
            "workspace",
            f"none in {project.root}",
            f"Run `apm-tui init`, or go to a project with {'; '.join(LOOKED_FOR)}.",
        )
    watcher = Watcher(project.root, lambda paths: None)
    watcher.follow(project.reader.watched())
    watcher.stop()
    if watcher.fault:
        yield "watcher", f"polling: {watcher.fault}", "Raise fs.inotify.max_user_watches and max_user_instances."
    else:
        is_windows_drive = re.match(r"/mnt/[a-z]/", f"{project.root}/") and not project.settings.poll
        found = "polling, by your settings" if project.settings.poll else "file events, with a rescan every 2 s"
        yield (
            "watcher",
            found,
            "This looks like a Windows drive, which gives no events: use --poll." * bool(is_windows_drive),
        )
    database = project.journal.database
    yield "journal", f"{database.path}{' (not made yet)' * (not database.path.exists())}", database.notice


def _tools() -> Iterator[Finding]:
    routes = [command[0] for command in clipboard.routes()]
    advice = "" if routes else "Your terminal must allow OSC 52; if pasting gives nothing, y shows the text to select."
    yield "clipboard", ", then ".join([*routes, clipboard.OSC_52]), advice
    version = _output("tmux", "-V")
    numbers = tuple(map(int, re.findall(r"\d+", version)[:2]))
    if not version or not os.environ.get("TMUX"):
        yield (
            "tmux",
            f"{version}, but not inside it" if version else "not found",
            "Run inside tmux 3.2 or later to send with s.",
        )
    elif numbers < (3, 2):
        yield "tmux", version, "Copying through tmux needs 3.2 or later."
    else:
        is_blocked = _output("tmux", "show", "-gwv", "allow-passthrough") == "off"
        advice = "For desktop notifications: set -g allow-passthrough on" * is_blocked
        yield "tmux", version, advice if shutil.which("ps") else "Install ps (procps); sending needs it."
    git = _output("git", "--version")
    yield "git", git or "not found", "" if git else "Install git to check logs against commits and branches."


def doctor(options: Namespace) -> int:
    settings, about_settings = _settings()
    say(f"apm-tui {__version__}")
    for subject, found, advice in (*_workspace(Project(locate(options.path), settings)), about_settings, *_tools()):
        say(f"{'!' if advice else ' '} {subject:<10} {found}" + f"\n{'':13}{advice}" * bool(advice))
    return 0
