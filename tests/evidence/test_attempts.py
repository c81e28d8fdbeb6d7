"""Telling a task's attempts apart."""

from apm_tui.evidence.repository.attempts import with_attempt
from apm_tui.evidence.repository.facts import AttemptCode


def trees_after(*sightings):
    attempts = ()
    for log, tree in sightings:
        attempts = with_attempt(attempts, AttemptCode(log=log, tip="", tree=tree), ())
    return [attempt.tree for attempt in attempts]


def test_edits_that_are_seen_before_their_log_belong_to_the_new_attempt():
    assert trees_after(("first", "a"), ("first", "b"), ("second", "b")) == ["a", "b"]


def test_later_edits_under_the_same_log_belong_to_its_attempt():
    assert trees_after(("first", "a"), ("first", "b"), ("second", "c")) == ["b", "c"]
