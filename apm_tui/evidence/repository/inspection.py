"""Old names, until the tests that import them have moved on."""

from apm_tui.evidence.repository.reviewing import GitReviewer

Inspection = GitReviewer
OPEN_WORK_AGAIN = 0
