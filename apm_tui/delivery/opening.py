"""Opening the chats that a stage needs."""

import shutil
from collections.abc import Callable, Sequence

from apm_tui.assistants import ASSISTANTS
from apm_tui.delivery.deliverer import Deliverer, Delivery, NotDeliveredError
from apm_tui.model import SETTLED, ActionView, RunView


def chats_needed(run: RunView) -> list[str]:
    """Those that have a message waiting, the Workers of the current stage, and the one that they report to."""
    stage = run.current_stage
    workers = {task.agent for task in (stage.tasks if stage else ()) if task.state not in SETTLED}
    needed = {action.chat for action in run.actions if action.pending} | workers
    if workers and run.agents:
        needed.add(run.agents[0].name)
    return [chat for chat in run.chats if chat in needed and chat != "user"]


def likely_assistants(deliverer: Deliverer, run: RunView) -> list[str]:
    """Of the installed ones: the user's choice, else the project's only one, else the one in use, else all."""
    project = deliverer.project
    launches = {name: project.settings.launch_of(name) for name in ASSISTANTS}
    installed = [name for name, launch in launches.items() if launch and shutil.which(launch[0])]
    bound = [binding.assistant for binding in deliverer.bindings.all().values()] if deliverer.bindings else []
    named = [project.chosen_assistant] if project.chosen_assistant else run.assistants or bound
    usual = [name for name in installed if any(name in each for each in named)]
    return usual if len(usual) == 1 else sorted(installed, key=lambda name: name not in usual)


def open_all(
    deliverer: Deliverer, run: RunView, chats: Sequence[str], assistant: str, is_cancelled: Callable[[], bool]
) -> list[str]:
    """Open and bind each chat, and bring those that join in mid-run up to date. Blocks, and returns the faults."""
    assert deliverer.bindings and deliverer.sender
    launch = deliverer.project.settings.launch_of(assistant)
    opened = {chat: deliverer.bindings.open(chat, assistant, launch) for chat in chats}
    faults = []
    for chat, binding in opened.items():
        if fault := deliverer.sender.await_start(binding, is_cancelled):
            faults.append(f"{chat}: {fault}")
        elif command := _joining_command(run, chat):
            try:
                deliverer.send(Delivery(run, command))
            except NotDeliveredError as error:
                faults.append(f"{chat}: {error}")
    return faults


def _joining_command(run: RunView, chat: str) -> ActionView | None:
    """A chat whose first message starts it needs none. One that takes another's place has to learn its role."""
    if any(action.pending and action.new_chat and action.chat == chat for action in run.actions):
        return None
    has_begun = any(task.state not in ("waiting", "ready") for task in run.tasks if task.agent == chat)
    is_worker = any(task.agent == chat for task in run.tasks)
    commands = (command for command in run.commands if command.chat == chat and command.is_for_joining)
    return next(commands, None) if has_begun or not is_worker else None
