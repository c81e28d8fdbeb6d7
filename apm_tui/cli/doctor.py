"""`apm-tui doctor`."""

import os
import re
import shutil
import subprocess
import time
from argparse import Namespace
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

from apm_tui import __version__
from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.readers import chat_library
from apm_tui.assistants.wording import has_command
from apm_tui.cli.output import CommandError, say
from apm_tui.config.settings import Settings
from apm_tui.config.settings_file import SettingsError, load_settings
from apm_tui.delivery import clipboard
from apm_tui.engine.watcher import Watcher
from apm_tui.journal.facts import CHECK
from apm_tui.journal.migrations import NewerJournalError
from apm_tui.model import Run
from apm_tui.project.locating import LOOKED_FOR, locate
from apm_tui.project.project import Project
from apm_tui.support.folders import settings_path
from apm_tui.support.git import Git, GitError
from apm_tui.support.plain import count, listed, one_line
from apm_tui.support.secrets import mask


class Diagnosis(NamedTuple):
    subject: str
    found: str
    advice: str = ""  # what to change


def _output(*command: str, seconds: float = 5) -> str:
    try:
        done = subprocess.run(command, input="", capture_output=True, text=True, errors="replace", timeout=seconds)
        return done.stdout.strip()
    except (OSError, subprocess.TimeoutExpired):
        return ""


def _settings() -> tuple[Settings, Diagnosis]:
    try:
        settings = load_settings()
    except SettingsError as error:
        return Settings(), Diagnosis("settings", str(error), "Correct it; the other commands do not start until then.")
    path = settings_path()
    return settings, Diagnosis("settings", str(path) if path.exists() else f"{path} (absent; using defaults)")


def _workspace(project: Project) -> Diagnosis:
    runs = project.read(logs=False).runs
    if not runs:
        advice = f"Run `apm-tui init`, or go to a project with {'; '.join(LOOKED_FOR)}."
        return Diagnosis("workspace", f"none in {project.root}", advice)
    frameworks = ", ".join(dict.fromkeys(run.words.framework for run in runs))
    problems = sum(len(run.problems) for run in runs)
    advice = f"`apm-tui status` lists {count(problems, 'problem')}." if problems else ""
    return Diagnosis("workspace", f"{project.root}: {frameworks}, {count(len(runs), 'run')}", advice)


def _watcher(project: Project) -> Diagnosis:
    watcher = Watcher(project.root, lambda paths: None)
    watcher.follow(project.reader.watched())
    watcher.stop()
    if watcher.fault:
        advice = "Raise fs.inotify.max_user_watches and max_user_instances."
        return Diagnosis("watcher", f"polling: {watcher.fault}", advice)
    if project.settings.poll:
        return Diagnosis("watcher", "polling, by your settings")
    found = "file events, with a rescan behind them"
    if re.match(r"/mnt/[a-z]/", f"{project.root}/"):
        return Diagnosis("watcher", found, "This looks like a Windows drive, which gives no events: use --poll.")
    return Diagnosis("watcher", found)


def _journal(project: Project) -> Diagnosis:
    path = project.journal.database.path
    return Diagnosis("journal", str(path) if path.exists() else f"{path} (not made yet)", project.journal.notice)


def _clipboard() -> Diagnosis:
    routes = [command[0] for command in clipboard.routes()]
    advice = "" if routes else "Your terminal must allow OSC 52; if pasting gives nothing, y shows the text to select."
    return Diagnosis("clipboard", ", then ".join([*routes, clipboard.OSC_52]), advice)


def _tmux() -> Diagnosis:
    version = _output("tmux", "-V")
    if not version or not os.environ.get("TMUX"):
        found = f"{version}, but not inside it" if version else "not found"
        return Diagnosis("tmux", found, "Run inside tmux 3.2 or later to send with s.")
    if tuple(map(int, re.findall(r"\d+", version)[:2])) < (3, 2):
        return Diagnosis("tmux", version, "Copying through tmux needs 3.2 or later.")
    if not shutil.which("ps"):
        return Diagnosis("tmux", version, "Install ps (procps); sending needs it.")
    if _output("tmux", "show", "-gwv", "allow-passthrough") == "off":
        return Diagnosis("tmux", version, "For desktop notifications: set -g allow-passthrough on")
    return Diagnosis("tmux", version)


def _git(project: Project) -> Diagnosis:
    if not (version := _output("git", "--version")):
        return Diagnosis("git", "not found", "Install git to check logs against commits and branches.")
    git = Git(project.root)
    try:
        if git.top:
            git.refs()
    except GitError as error:
        return Diagnosis("git", version, f"It does not answer here: {error}")
    return Diagnosis("git", version)


def _check(project: Project) -> Diagnosis:
    if check := project.journal.get(CHECK):
        return Diagnosis("check", one_line(mask(check.command), 200))
    return Diagnosis("check", "none is accepted", "Nothing is backed without one: press v, or run `apm-tui verify`.")


def _transcripts(project: Project) -> Diagnosis:
    if not project.settings.transcripts.read:
        return Diagnosis("chats", "not read, by your settings")
    library = chat_library(project.root)
    with library.since(time.time() - 7 * 86_400) as chats:
        names = ", ".join(sorted({ASSISTANTS[chat.assistant].name for chat in chats}))
        faults = [*(fault.reason for fault in library.faults), *(chat.fault for chat in chats if chat.fault)]
    return Diagnosis(
        "chats",
        listed(f"{count(len(chats), 'transcript')} of this project in the last week", names, gap=": "),
        "; ".join(faults[:3]),
    )


def _assistant(project: Project, run: Run | None, assistant_id: str) -> Diagnosis | None:
    assistant = ASSISTANTS[assistant_id]
    launch = project.settings.launch_of(assistant_id)
    if not launch or not shutil.which(launch[0]):
        return None
    printed = re.search(r"\d+(?:\.\d+)+", _output(*launch, "--version", seconds=30))
    version = printed[0] if printed else "of unknown version"
    trial = f"not tested; {assistant.tested} was" if assistant.tested else "never tested"
    found = f"{assistant.name} {version} ({'tested' if version == assistant.tested else trial})"
    commands = {action.command for action in (*run.actions, *run.commands) if action.command} if run else set()
    if not run or not commands:
        return Diagnosis("assistant", found)
    if all(has_command(assistant_id, command, project.root) for command in commands):
        return Diagnosis("assistant", f"{found}, commands installed")
    installer = run.install_command.format(assistant_id) or "the framework's own installer"
    return Diagnosis("assistant", f"{found}, commands not installed", f"To use it here, run {installer}.")


def _assistants(project: Project) -> list[Diagnosis]:
    run = next(iter(project.read(logs=False).runs), None)
    with ThreadPoolExecutor() as threads:  # some take seconds to print their version
        found = [each for each in threads.map(partial(_assistant, project, run), ASSISTANTS) if each]
    return found or [Diagnosis("assistant", "none on PATH", "You can still copy, or bind a pane by hand with b.")]


def _missing_programs(settings: Settings) -> list[Diagnosis]:
    commands = {"notify": settings.notify.command, "opinion": settings.opinion.command}
    return [
        Diagnosis(table, f"{command[0]} was not found", f"Correct `command` under [{table}] in your settings.")
        for table, command in commands.items()
        if command and not shutil.which(command[0])
    ]


def doctor(options: Namespace) -> int:
    settings, about_settings = _settings()
    try:
        project = Project(locate(options.path), settings)
    except NewerJournalError as error:
        raise CommandError(str(error), 2) from error
    findings = [_workspace(project), _watcher(project), _journal(project), about_settings]
    say(f"apm-tui {__version__}")
    for subject, found, advice in (
        *findings,
        _clipboard(),
        _tmux(),
        _git(project),
        _check(project),
        _transcripts(project),
        *_missing_programs(settings),
        *_assistants(project),
    ):
        say(f"! {subject:<10} {found}\n{'':13}{advice}" if advice else f"  {subject:<10} {found}")
    return 0
