"""`apm-tui next` and `apm-tui bind`."""

import os
from argparse import Namespace

from apm_tui.cli.common import chosen_run, save_journal
from apm_tui.cli.examining import engine_at
from apm_tui.cli.output import CommandError, say, warn
from apm_tui.delivery.deliverer import AskFirstError, Deliverer, Delivery, NotBoundError, NotDeliveredError
from apm_tui.model import RunView
from apm_tui.multiplexers.protocol import MultiplexerError
from apm_tui.multiplexers.tmux import Tmux


def _current(options: Namespace) -> tuple[Deliverer, RunView]:
    engine = engine_at(options.path, Tmux(), options.run)
    return engine.deliverer, chosen_run(engine.view().runs, options)


def next_action(options: Namespace) -> int:
    deliverer, run = _current(options)
    for doubted in (action for action in run.actions if action.pending and action.doubt):
        warn(f"needs a look: {doubted.summary}, but {doubted.doubt}")
    if (action := next((action for action in run.actions if action.pending and not action.doubt), None)) is None:
        raise CommandError("nothing to carry")
    if action.kind == "accept":
        raise CommandError(f"nothing to carry; {action.summary} waits for you in the dashboard")
    delivery = Delivery(run, action)
    try:
        if options.send:
            warn(deliverer.send(delivery))
        elif options.copy:
            warn(f"copied for {action.chat} via {deliverer.copy(delivery, (), _write_to_terminal)}")
    except AskFirstError as error:
        raise CommandError(f"not delivered, since this asks first; use the dashboard. {error}") from error
    except NotBoundError as error:
        raise CommandError(f"{error}; run: apm-tui bind {action.chat} PANE") from error
    except NotDeliveredError as error:
        raise CommandError(str(error)) from error
    finally:
        save_journal(deliverer.project)
    say(action.text)
    return 0


def _write_to_terminal(sequence: str) -> None:
    """Standard output holds the text alone, and may be a pipe."""
    try:
        with open("/dev/tty", "w") as terminal:
            terminal.write(sequence)
    except OSError as error:
        raise CommandError("not copied: there is no clipboard program, tmux or terminal") from error


def bind(options: Namespace) -> int:
    deliverer, run = _current(options)
    assert deliverer.bindings
    chat = next((name for name in run.chats if name.lower() == options.agent.lower()), None)
    if chat is None:
        raise CommandError(f"no agent is called {options.agent}; there are: {', '.join(run.chats)}")
    try:
        binding = deliverer.bindings.bind(chat, options.pane)
    except MultiplexerError as error:
        advice = "" if "TMUX" in os.environ else "; run this inside tmux"
        raise CommandError(f"{error}{advice}") from error
    if not save_journal(deliverer.project):
        raise CommandError("the binding could not be saved")
    say(f"{chat} is bound to {binding.pane} ({binding.assistant or 'no known assistant runs there'})")
    return 0
