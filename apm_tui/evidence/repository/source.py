"""Logs and plans against git and the files on disk."""

from collections.abc import Hashable, Iterator, Mapping, Sequence

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.protocol import Source, SourceContext
from apm_tui.evidence.questions import Question, question_about
from apm_tui.evidence.repository.locating import UNDER_WAY
from apm_tui.evidence.repository.open_work import OpenWorkWatcher
from apm_tui.evidence.repository.paths import HistoryNames
from apm_tui.evidence.repository.reviewing import GitReviewer
from apm_tui.evidence.repository.task_changes import OpenReviews
from apm_tui.journal.facts import RETURNS
from apm_tui.model import SETTLED, WHOLE_RUN, Log, Repository, Run, Task
from apm_tui.model.evidence import Answer, Failed
from apm_tui.model.marks import Return
from apm_tui.support.git import GitError


class RepositorySource(Source):
    name = "repository"

    def __init__(self, context: SourceContext) -> None:
        super().__init__(context)
        self._history = HistoryNames()
        self._open_reviews: OpenReviews = {}
        self._watcher = OpenWorkWatcher(context.root)

    def questions(self, run: Run, claims: Claims) -> Iterator[Question]:
        yield from claims.questions(_question, run.repositories, self.context.journal.get(RETURNS, run.key) or {})
        open_work = [(task.key, task.branch) for task in run.tasks if task.branch or task.state in UNDER_WAY]
        if run.logs or open_work:
            yield Question(WHOLE_RUN, (run.repositories, open_work), is_open=True)

    def answers(self, run: Run, questions: Sequence[Question]) -> Iterator[Answer]:
        try:
            reviewer = GitReviewer(self.context, run, self._history, self._open_reviews)
        except GitError as error:  # every question would meet it
            yield from [Failed(reason=f"git says “{error}”")] * len(questions)
            return
        for question in questions:
            yield reviewer.of_log(question.log) if question.log else reviewer.of_run()

    def outside_state(self, runs: Sequence[Run]) -> Hashable:
        return self._watcher.state_of_open_work(runs)


def _question(
    log: Log, task: Task | None, repositories: tuple[Repository, ...], returns: Mapping[str, tuple[Return, ...]]
) -> Question | None:
    if task is None:
        return None
    cache_key = (log.page.content, log.previous, task, repositories, returns.get(task.key))
    return question_about(log, cache_key, is_open=task.state not in SETTLED)
