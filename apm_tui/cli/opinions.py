"""Asking for second opinions from a command, which waits for them."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

from apm_tui.cli.output import CommandError
from apm_tui.config.settings import OpinionTable
from apm_tui.evidence.opinion.asking import AT_ONCE, NoOpinionError, ask, call_for
from apm_tui.evidence.opinion.change import ShownChange
from apm_tui.evidence.opinion.facts import Case, Opinion
from apm_tui.journal import Journal


def require_a_model(settings: OpinionTable) -> None:
    try:
        call_for(settings)
    except NoOpinionError as error:
        raise CommandError(str(error), 2) from error


def opinions_on(
    cases: Sequence[Case], settings: OpinionTable, journal: Journal, change_of: Callable[[Case], ShownChange]
) -> dict[str, Opinion]:
    """Ask about several cases at once, and return the opinions by each case's key."""
    distinct, cancelled = {case.key: case for case in cases}, threading.Event()
    with ThreadPoolExecutor(AT_ONCE) as threads:
        try:
            opinions = list(
                threads.map(lambda case: ask(journal, settings, case, change_of(case), cancelled), distinct.values())
            )
        finally:
            cancelled.set()  # after an interrupt, this ends the calls that are under way
    journal.catch_up()
    return dict(zip(distinct, opinions, strict=True))
