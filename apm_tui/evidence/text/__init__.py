"""A log against its own claim of success."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.protocol import Question, Surroundings, claims_by_urgency
from apm_tui.model import Evidence, Run


class TextSource:
    basis = "text"
    patience = 0.05

    def __init__(self, surroundings: Surroundings) -> None:
        """The log is all that it needs."""

    def questions(self, run: Run) -> Iterator[Question]:
        for log in claims_by_urgency(run):
            about = (log.page.text, log.status, log.task_key, log.previous)
            yield Question((log.page.path, log.page.line), (log.owner,), about, log)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        from apm_tui.evidence.text.judge import check_text

        for log in (question.log for question in questions if question.log):
            whose = {"task": log.task, "task_key": log.task_key, "previous": log.previous}
            yield Evidence(flags=tuple(flag.model_copy(update=whose) for flag in check_text(log)))


SOURCE = TextSource
