"""`apm-tui next` and `apm-tui bind`."""

import os
from argparse import Namespace

from apm_tui.cli.common import CommandError, chosen_run, project_at, require_runs, say, warn
from apm_tui.delivery import clipboard
from apm_tui.delivery.dispatch import Dispatcher
from apm_tui.model import Action, Run
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.multiplexers.tmux import Tmux
from apm_tui.project.project import Project


def _current(options: Namespace) -> tuple[Project, Run]:
    project = project_at(options.path)
    workspace = project.read(may_judge=lambda: False)
    require_runs(project, workspace)
    return project, chosen_run(project.view(workspace), options)


def _dispatcher(project: Project) -> Dispatcher:
    return Dispatcher(Tmux(), project.journal, project.settings.send)


def next_action(options: Namespace) -> int:
    project, run = _current(options)
    if (action := next((action for action in run.actions if action.pending), None)) is None:
        raise CommandError("nothing to carry")
    if action.caution and (options.copy or options.send):
        raise CommandError(f"this gate always asks first, so use the dashboard. {action.caution}")
    if options.send:
        _send(project, run, action)
    elif options.copy:
        warn(f"copied for {action.chat} via {clipboard.copy(action.text, _write_to_terminal)}")
        project.mark(run, action, "copied")
    say(action.text)
    if project.journal.database.notice:
        warn(project.journal.database.notice)
    return 0


def _write_to_terminal(sequence: str) -> None:
    """Standard output holds the text alone, and may be a pipe."""
    try:
        with open("/dev/tty", "w") as terminal:
            terminal.write(sequence)
    except OSError as error:
        raise CommandError("not copied: there is no clipboard program, tmux or terminal") from error


def _send(project: Project, run: Run, action: Action) -> None:
    if action.chat == "shell":
        raise CommandError(f"this is for a shell, not a chat: {action.text}")
    dispatcher = _dispatcher(project)
    dispatcher.follow_handoffs(run)
    outcome = dispatcher.send(action.chat, action.text, new_chat=action.new_chat)
    if outcome.result not in ("sent", "pasted"):
        advice = {"unbound": f"; run: apm-tui bind {action.chat} PANE", "ask": "; not sent"}
        raise CommandError(outcome.message + advice.get(outcome.result, ""))
    project.mark(run, action, "delivered")
    warn(outcome.message)


def bind(options: Namespace) -> int:
    project, run = _current(options)
    chat = next((name for name in run.chats if name.lower() == options.agent.lower()), None)
    if chat is None:
        raise CommandError(f"no agent is called {options.agent}; there are: {', '.join(run.chats)}")
    try:
        binding = _dispatcher(project).bind(chat, options.pane)
    except MultiplexerError as error:
        raise CommandError(str(error) + "; run this inside tmux" * ("TMUX" not in os.environ)) from error
    if project.journal.database.notice:
        warn(project.journal.database.notice)
    if not project.journal.database.is_saved:
        raise CommandError("the binding could not be saved")
    say(f"{chat} is bound to {binding.pane} ({binding.assistant or 'no known assistant runs there'})")
    return 0
