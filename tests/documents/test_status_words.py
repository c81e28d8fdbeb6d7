import pytest

from apm_tui.documents.status_words import state_of

MEANINGS = {
    "done": ["Active → Done", "Ready -> Active -> Done", "[x] Done", "[x]", "~~Active~~ Done",
             "✅", "Done (pending merge)",
             "Merged to main", "Concluída", "Approved", "Done, 2026-03-01", "<b>Done</b>"],
    "active": ["Done → Active", "Active (1.1 is done)", "🔄 PR #5", "In-progress", "[ ] Active"],
    "review": ["Ready for Validation", "Awaiting user review", "Partially done"],
    "waiting": ["Waiting: 1.1, 1.2", "[ ]", "Not started"],
    None: [
        "Delivered to Worker", "Delivered", "✅ Sent to the Worker", "Completion pending", "Complete the API",
        "Successor started", "Okay to start", "Approved to start", "Passed to QA", "Closed loop",
        "Activewear page", "Done?", "Done, pending review", "Done by worker", "Done (reopened)",
        "Active / Done", "Active, now done", "[ ] Done", "[x] Active", "Not done", "",
    ],
}  # fmt: skip


@pytest.mark.parametrize(("state", "status"), [(state, each) for state, listed in MEANINGS.items() for each in listed])
def test_a_status_means_one_thing_or_nothing(state, status):
    assert state_of(status) == state
