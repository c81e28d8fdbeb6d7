"""`apm-tui hooks install`, `remove` and `show`."""

import difflib
import shutil
import sys
from argparse import Namespace
from collections.abc import Callable

from apm_tui.assistants import ASSISTANTS
from apm_tui.cli.output import CommandError, ask, say, warn
from apm_tui.config.settings_file import SettingsError, load_settings
from apm_tui.hooks import STOP_HOOKS
from apm_tui.hooks.command_line import HookCommand, program_in, this_program
from apm_tui.hooks.installing import HookFile, HookFileError, SettingsEdit, apply
from apm_tui.hooks.protocol import StopHook
from apm_tui.support.secrets import mask

_SECONDS_BESIDE_THE_CHECK = 60  # for reading the project, and for ending in time
_LONGEST_SHOWN_LINE = 2_000


def hooks(options: Namespace) -> int:
    named = [STOP_HOOKS[name] for name in dict.fromkeys(options.assistant or ())]
    if options.action == "show":
        return _show(named or list(STOP_HOOKS.values()))
    if options.action == "remove":  # also for an assistant that has since been uninstalled
        return _remove(named or list(STOP_HOOKS.values()), options.yes)
    if chosen := named or list(filter(_is_assistant_installed, STOP_HOOKS.values())):
        return _install(chosen, options.yes)
    raise CommandError(f"found no assistant on PATH; name yours with --assistant: {', '.join(STOP_HOOKS)}")


def _install(chosen: list[StopHook], is_confirmed: bool) -> int:
    seconds = _seconds_for_a_hook()

    def installation(file: HookFile) -> SettingsEdit:
        return file.installation(HookCommand(this_program(), file.hook.assistant, seconds))

    edits = _planned(chosen, installation, "already installed")
    edited = _carry_out(edits, is_confirmed)
    for hook in edited:
        say(f"{_name(hook)}: installed")
        _say_notes(HookFile(hook))
    if edited:
        say("Restart the open chats. The hook acts only in a project where you have accepted a check.")
    return _exit_status(chosen, edits, edited)


def _remove(chosen: list[StopHook], is_confirmed: bool) -> int:
    edits = _planned(chosen, HookFile.removal, "no hook to remove")
    edited = _carry_out(edits, is_confirmed)
    for hook in edited:
        say(f"{_name(hook)}: removed")
    return _exit_status(chosen, edits, edited)


def _exit_status(chosen: list[StopHook], edits: dict[StopHook, SettingsEdit], edited: list[StopHook]) -> int:
    is_all_planned, is_all_made = len(edits) == len(chosen), edited == _changing(edits)
    return 0 if is_all_planned and is_all_made else 1


def _show(chosen: list[StopHook]) -> int:
    status, seconds = 0, _seconds_for_a_hook()
    for hook in chosen:
        try:
            _describe(HookFile(hook), HookCommand(this_program(), hook.assistant, seconds))
        except HookFileError as error:
            say(f"{_name(hook)}: can't tell from {hook.path()}: {error}")
            status = 1
    return status


def _describe(file: HookFile, wanted: HookCommand) -> None:
    hook = file.hook
    if not file.commands:
        say(f"{_name(hook)}: no hook" + ("" if _is_assistant_installed(hook) else ", and it is not on PATH"))
        return
    say(f"{_name(hook)}: installed in {hook.path()}")
    for line in file.commands:
        say(f"  {line}")
    edit = file.installation(wanted)
    if not all(shutil.which(program_in(line, hook.assistant)) for line in file.commands):
        say("  That program is gone, so the hook does nothing. Run `apm-tui hooks install`.")
    elif edit.before != edit.after:
        say("  `apm-tui hooks install` would write it differently now.")
    _say_notes(file)


def _planned(
    chosen: list[StopHook], plan: Callable[[HookFile], SettingsEdit], if_unchanged: str
) -> dict[StopHook, SettingsEdit]:
    """Show and return each assistant's edit. One whose file is refused has none."""
    edits = {}
    for hook in chosen:
        try:
            edits[hook] = edit = plan(HookFile(hook))
        except HookFileError as error:
            _refuse(hook, error)
            continue
        if edit.before == edit.after:
            say(f"{_name(hook)}: {if_unchanged}")
        else:
            verb = "create" if edit.before is None else "delete" if edit.after is None else "change"
            say("\n".join([f"{_name(hook)}: {verb} {edit.path}", *_diff(edit), ""]))
    return edits


def _carry_out(edits: dict[StopHook, SettingsEdit], is_confirmed: bool) -> list[StopHook]:
    """Ask, make the edits, and return the hooks whose files were changed."""
    if _changing(edits) and not is_confirmed and sys.stdin.isatty():
        if (ask("Go ahead? [y/N] ") or "").lower() not in ("y", "yes"):
            raise CommandError("nothing was changed")
    edited = []
    for hook in _changing(edits):
        try:
            apply(edits[hook])
            edited.append(hook)
        except HookFileError as error:
            _refuse(hook, error)
    return edited


def _changing(edits: dict[StopHook, SettingsEdit]) -> list[StopHook]:
    return [hook for hook, edit in edits.items() if edit.before != edit.after]


def _diff(edit: SettingsEdit) -> list[str]:
    """With secrets masked, since settings may hold a key."""
    before, after = (mask((content or b"").decode("utf-8-sig")).splitlines() for content in (edit.before, edit.after))
    lines = list(difflib.unified_diff(before, after, n=1, lineterm=""))[2:]
    return [line if len(line) <= _LONGEST_SHOWN_LINE else f"{line[0]}…{line[-_LONGEST_SHOWN_LINE:]}" for line in lines]


def _say_notes(file: HookFile) -> None:
    if setting := file.setting_that_turns_hooks_off():
        say(f"  It will not run: the setting {setting} turns all hooks off.")
    if file.hook.note:
        say(f"  {file.hook.note}")


def _refuse(hook: StopHook, error: HookFileError) -> None:
    warn(f"{_name(hook)}: {hook.path()} is left alone: {error}")


def _seconds_for_a_hook() -> int:
    try:
        return load_settings().verify.timeout_s + _SECONDS_BESIDE_THE_CHECK
    except SettingsError as error:
        raise CommandError(str(error)) from error


def _is_assistant_installed(hook: StopHook) -> bool:
    return shutil.which(ASSISTANTS[hook.assistant].launch[0]) is not None


def _name(hook: StopHook) -> str:
    return ASSISTANTS[hook.assistant].name
