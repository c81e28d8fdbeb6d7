"""Our own run of the user's check. Its flags have the basis `repository`; it has a queue of its own."""

from collections.abc import Iterator, Sequence

from apm_tui.evidence.protocol import Question, Surroundings, claims_by_urgency
from apm_tui.evidence.verification.facts import CHECK_RUN, FAILED_CHECK, NO_VERDICT, errand_of
from apm_tui.journal.facts import CHECK_COMMAND
from apm_tui.model import Evidence, Run


class VerificationSource:
    basis = "our check"
    patience = 0.0

    def __init__(self, surroundings: Surroundings) -> None:
        self.surroundings = surroundings

    def questions(self, run: Run) -> Iterator[Question]:
        journal, errands = self.surroundings.journal, self.surroundings.errands
        kept = (
            journal.items(CHECK_RUN, run.key),
            journal.items(FAILED_CHECK, run.key),
            journal.items(NO_VERDICT, run.key),
        )
        command = journal.get(CHECK_COMMAND) if errands.checks_reports else None
        if not (command or any(kept)):
            return
        concerned = {key for each in kept for key in each} | (run.awaiting_review if command else set())
        tasks = {task.key: task for task in run.tasks if task.key in concerned}
        for log in claims_by_urgency(run):
            if task := tasks.get(log.task_key):
                known = tuple(each.get(task.key) for each in kept)
                is_running = errands.is_under_way(errand_of(run, task))
                about = (log.page.text, log.modified, log.previous, task.state, known, command, is_running)
                yield Question((log.page.path, log.page.line, task.key), (task.key,), about, log)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Evidence]:
        from apm_tui.evidence.verification.results import evidence_on

        for log in (question.log for question in questions if question.log):
            yield evidence_on(self.surroundings, run, log)


SOURCE = VerificationSource
