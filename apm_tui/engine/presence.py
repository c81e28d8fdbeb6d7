"""Whether a dashboard is open on a project, and so will run the user's check on its reports."""

from apm_tui.journal import Journal
from apm_tui.support.locks import ProcessLock


def dashboard_lock(journal: Journal) -> ProcessLock:
    """The first dashboard on a project holds this lock until it ends."""
    return ProcessLock(journal.lock_path("dashboard"))
