from apm_tui.evidence.gathering import Gathering
from apm_tui.model.evidence import Failed, Pending, TextReview

CLEAN, WAITING, BROKEN = TextReview(), Pending(), Failed(reason="git is gone")


def test_only_a_claim_whose_answers_changed_gets_new_evidence():
    first = Gathering({}, {}).updated({"text": {"a": CLEAN, "b": CLEAN}, "git": {"a": CLEAN, "b": WAITING}})
    second = first.updated({"text": {"a": CLEAN, "b": CLEAN}, "git": {"a": CLEAN, "b": BROKEN}})
    assert second.by_owner["a"] is first.by_owner["a"]
    assert (second.by_owner["b"].gaps, second.by_owner["b"].pending) == (("git is gone",), {})
    assert first.by_owner["b"].pending == {"git": WAITING}


def test_an_answer_that_is_no_longer_asked_for_is_dropped():
    first = Gathering({}, {}).updated({"text": {"a": CLEAN, "b": CLEAN}, "git": {"a": BROKEN}})
    assert first.updated({"text": {"a": CLEAN}, "git": {}}).by_owner == {"a": {"text": CLEAN}}
