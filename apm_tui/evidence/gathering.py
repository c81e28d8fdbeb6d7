"""Turns each source's answers about a run into each claim's evidence."""

from collections.abc import Mapping
from typing import NamedTuple

from apm_tui.model.evidence import Answer, Evidence

AnswersBySource = Mapping[str, Mapping[str, Answer]]  # then by owner


class Gathering(NamedTuple):
    """It is never changed, since views on other threads hold it."""

    by_source: AnswersBySource
    by_owner: Mapping[str, Evidence]

    def updated(self, by_source: AnswersBySource) -> "Gathering":
        """A claim whose answers are all the same keeps its `Evidence`."""
        changed: set[str] = set()
        for name, answers in by_source.items():
            before = self.by_source.get(name, {})
            changed.update(owner for owner, answer in answers.items() if answer is not before.get(owner))
            changed.update(before.keys() - answers.keys())
        by_owner = dict(self.by_owner)
        for owner in changed:
            by_owner[owner] = Evidence({name: each[owner] for name, each in by_source.items() if owner in each})
            if not by_owner[owner]:
                del by_owner[owner]
        return Gathering(by_source, by_owner)
