"""What we remember about a project: deliveries, decisions, bindings and earlier versions of its messages."""

from apm_tui.journal.entries import Event, Fact, Version
from apm_tui.journal.journal import Journal

__all__ = ["Event", "Fact", "Journal", "Version"]
