"""The user's one yes to a check, and to the failures that they know of."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from apm_tui.journal import Fact, Journal
from apm_tui.journal.facts import CHECK, KNOWN_FAILURES, UNCONFIRMED_CHECK
from apm_tui.model import RunView
from apm_tui.model.proof import Check
from apm_tui.proof.proposal import proposed_check

NO_SANDBOX = "It runs the agents' code as you, in a copy that is no sandbox."

WAS_OFFERED = Fact("check offered", bool)  # the user has seen the offer, and turned it down


def check_to_offer(journal: Journal, root: Path, run: RunView | None) -> str:
    """The user's command that may not yet run by itself, else a likely one. Empty if there is none."""
    attempts = (run.attempt(key) for key in run.awaiting_review) if run else ()
    commands_run = [ran.command for attempt in attempts if attempt for ran in attempt.checks]
    return journal.get(UNCONFIRMED_CHECK) or proposed_check(root, commands_run)


def accept_check(journal: Journal, check: Check | None) -> None:
    """None takes the acceptance back."""
    journal.put(CHECK, check)
    journal.put(UNCONFIRMED_CHECK, None)


def with_command(journal: Journal, command: str) -> Check:
    """Another command, whose copies get what the accepted one's do."""
    return replace(journal.get(CHECK) or Check(command=command), command=command)


def set_known(journal: Journal, tests: Collection[str], is_known: bool) -> None:
    """Accept the failure of these tests for the whole project, or take that back."""

    def changed(known: list[str] | None) -> list[str]:
        others = [name for name in known or () if name not in tests]
        return [*others, *tests] if is_known else others

    journal.update(KNOWN_FAILURES, changed)
