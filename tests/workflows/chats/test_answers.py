"""What an answer claims."""

import pytest

from apm_tui.workflows.chats.answers import kind_of_answer

AFTER_AN_EDIT = {
    "done": [
        "The cache now evicts its oldest entry.",
        "Der Cache ist eingebaut.",
        "Done. Would you like me to add a size limit?",
        "The cache now evicts. Shall I commit it?",
        "Done. One test still fails on main, which is unrelated.",
        "Fixed. The test was failing because the key was missing.",
        'Done. It now prints "I could not connect" and exits.',
        "Added the test.\n```\n# TODO: I could not find the file?\n```",
        "Done. I couldn't find any other caller.",
    ],
    "partial": [
        "I added the cache, but 2 tests still fail.",
        "The cache is in. I couldn’t get eviction to work.",
        "The parser is written. The exporter is not implemented yet.",
        "Reading works.\n\n## Remaining work\n- Writing",
        "That is the first half. I still need to wire it up.",
        "Changed the query. I haven't run the tests.",
        "The model is there; the migration is left to do.",
    ],
    "asks": [
        "I added the first of three parts. Shall I continue with the rest?",
        "There are two ways to key it. Which do you prefer?",
        "I made a start. Do entries expire after an hour or a day?",
        "A draft is in cache.py. Let me know which eviction you want.",
    ],
    "plan": ["Here is my plan:\n1. Add a cache\n2. Test it"],
}
WITH_NO_EDIT = {
    "done": ["Pushed.", "Both threads are now resolved.", "All 41 tests pass.", "It was the key. I've fixed that."],
    "talk": ["Prices are kept in cents, so that sums are exact.", ""],
    "asks": ["The key is never cleared. Want me to fix that?"],
}


@pytest.mark.parametrize(
    ("answer", "has_edited", "kind"),
    [
        (answer, examples is AFTER_AN_EDIT, kind)
        for examples in (AFTER_AN_EDIT, WITH_NO_EDIT)
        for kind, answers in examples.items()
        for answer in answers
    ],
)
def test_an_answer_is_read_as_meant(answer, has_edited, kind):
    assert kind_of_answer(answer, has_edited) == kind


@pytest.mark.parametrize(
    ("report", "claim"), [("Done. All tests pass.", "success"), ("I could not finish.", "partial")]
)
def test_an_explanation_leaves_the_earlier_claim_standing(repository, report, claim):
    repository.chat().write("cache.py").answers(report).asked("Why a dict?").answers("It keeps its order.")
    (log,) = repository.reading().logs
    assert (log.claim, log.words, log.page.text.endswith("It keeps its order.")) == (claim, report, True)
