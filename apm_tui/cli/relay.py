"""`apm-tui relay`: automatic relay with no screen."""

import os
import queue
import shutil
import signal
import sys
import time
from argparse import Namespace
from contextlib import suppress

from apm_tui.cli.common import chosen_run, save_journal
from apm_tui.cli.examining import engine_at
from apm_tui.cli.output import CommandError, say
from apm_tui.delivery.relay_switch import RelayStatus
from apm_tui.engine.engine import Engine
from apm_tui.engine.events import Crashed, EngineEvent, MessageSent, RelayChanged, Trouble, UserNeeded, ViewChanged
from apm_tui.journal.facts import CHECK
from apm_tui.model import Run, RunView
from apm_tui.multiplexers.tmux import Tmux
from apm_tui.support.locks import LockError
from apm_tui.support.plain import listed, one_line
from apm_tui.support.secrets import mask


def relay(options: Namespace) -> int:
    engine = engine_at(options.path, Tmux(), options.run)
    run = chosen_run(engine.reading.runs, options)
    if not shutil.which("tmux"):
        raise CommandError("relay sends to tmux panes, and tmux is not installed")
    if not engine.project.journal.database.is_saved:
        raise CommandError(f"relay could send a message twice: {engine.project.journal.notice}")
    try:
        engine.start_relay(run, stands_by=True)
    except LockError as error:
        raise CommandError(str(error)) from error
    inbox: queue.SimpleQueue[EngineEvent | signal.Signals] = queue.SimpleQueue()
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:  # as `nohup` leaves a hang-up
            signal.signal(number, lambda number, _: inbox.put(signal.Signals(number)))
    printer = _Printer(engine)
    printer.introduce(run)
    engine.start(inbox.put)
    while not isinstance(event := inbox.get(), signal.Signals | Crashed):
        printer.show(event)
    if isinstance(event, Crashed):
        engine.stop("apm-tui crashed")
        raise event.error
    engine.stop("its terminal was closed" if event == signal.SIGHUP else "")
    save_journal(engine.project)
    printer.print("relay has ended")
    return 0


class _Printer:
    """A line for each event that is news."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self.settings = engine, engine.project.settings
        self._mode = ""
        self._standings: dict[str, str] = {}

    def introduce(self, run: Run) -> None:
        check = self.engine.project.journal.get(CHECK)
        self.print(f"watching {run.title} in {self.engine.project.root}")
        if check:
            self.print(f"each report is checked with: {check.command}")
        else:
            self.print("no check is accepted, so it carries prompts only; accept one with `apm-tui verify --command`")

    def show(self, event: EngineEvent) -> None:
        match event:
            case RelayChanged(status) if (mode := _in_words(status)) != self._mode:
                self._mode = mode
                self.print(mode)
            case ViewChanged() if run := self.engine.supervisor.attended_run():
                self._show_standings(run)
            case MessageSent(what):
                self.print(f"sent: {what}")
            case UserNeeded(_, message):
                self.print(f"needs you: {message}", rings=self.settings.notify.bell and sys.stdout.isatty())
            case Trouble(message):
                self.print(f"trouble: {message}")

    def print(self, line: str, rings: bool = False) -> None:
        try:
            say(f"{time.strftime('%H:%M:%S')} {one_line(mask(line), 500)}", self.settings.ascii)
            print("\a" if rings else "", end="", flush=True)
        except OSError:  # its terminal has gone, and the relaying goes on
            with suppress(OSError):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())

    def _show_standings(self, run: RunView) -> None:
        reported = run.awaiting_review
        for task in (task for task in run.tasks if task.key in reported and task.key in run.judgements):
            standing, because = run.judgements[task.key]
            if standing != "pending" and not run.evidence_on(task.key).pending:
                flag = next((flag for flag in run.flags if flag.task_key == task.key and flag.urgent), None)
                line = listed(f"{task.id} is {standing}", flag.message if flag else because, gap=": ")
                if self._standings.get(task.key) != line:
                    self._standings[task.key] = line
                    self.print(line)


def _in_words(status: RelayStatus) -> str:
    if status.mode == "paused":
        return "relay is paused; a dashboard can resume it"
    return "another process relays; this one stands by" if status.is_elsewhere else "relay is on"
