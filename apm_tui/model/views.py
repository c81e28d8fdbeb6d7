"""A run as the screen and the commands show it: its files, the evidence and the user's marks, put together once."""

from collections.abc import Mapping

from apm_tui.model.commands import Activity, Attempt
from apm_tui.model.evidence import WHOLE_RUN, BaseRun, ChatActivities, Evidence, TranscriptReview
from apm_tui.model.marks import ActionView, ChangeRequest, FlagView, Return
from apm_tui.model.messages import Action
from apm_tui.model.pages import record
from apm_tui.model.runs import Run, Workspace
from apm_tui.model.standing import WORST_FIRST, Judgement, Standing
from apm_tui.model.tasks import Log

_NO_EVIDENCE = Evidence()


@record
class RunView(Run):
    actions: tuple[ActionView, ...]
    commands: tuple[ActionView, ...]
    flags: tuple[FlagView, ...]  # the most urgent first
    evidence: Mapping[str, Evidence]  # by `Log.owner`
    judgements: Mapping[str, Judgement]  # of each latest claim of success, by `Log.owner`
    follow_ups: int
    rounds: Mapping[str, str]  # by task id, a p for each prompt seen and an r for each report
    change_requests: tuple[ChangeRequest, ...]
    returns: Mapping[str, tuple[Return, ...]]  # by task key, oldest first

    def evidence_on(self, owner: str) -> Evidence:
        return self.evidence.get(owner, _NO_EVIDENCE)

    def standing_of_task(self, key: str) -> Standing | None:
        """None where the task has no claim of success."""
        return self.judgements[key].standing if key in self.judgements else None

    def standing_of(self, log: Log) -> Standing | None:
        """An attempt that a later one has replaced is no longer examined."""
        if log.claim != "success":
            return None
        return "unproven" if log.superseded else self.standing_of_task(log.owner) or "pending"

    def standing_of_report(self, action: Action) -> Standing | None:
        """The worst of its tasks'. None where one of them claims no success, or is no task of this run."""
        found = [self.standing_of_task(task.key) for task in self.tasks_of(action)]
        if action.kind == "deliver-task" or not action.material or None in found or len(found) < len(action.tasks):
            return None
        return next((standing for standing in WORST_FIRST if standing in found), None)

    def attempt_number(self, action: Action) -> int:
        """Which attempt a prompt asks for, or a report tells of. Of a batch, the furthest."""
        reports = [self.rounds.get(task, "").count("r") for task in action.tasks]
        past = max([0, *reports, *(log.attempt for log in self.logs if log.task in action.tasks)])
        return past + 1 if action.kind == "deliver-task" else past

    def change_requests_on(self, *task_ids: str) -> list[ChangeRequest]:
        return [request for request in self.change_requests if set(request.tasks) & set(task_ids)]

    def times_returned(self, action: Action) -> int:
        """How often a report's work has gone back to its Worker. Of a batch, the most."""
        tasks = self.tasks_of(action) if self.returns else []
        return max(
            (sum(each.at > task.asked_at for each in self.returns.get(task.key, ())) for task in tasks), default=0
        )

    def open_return(self, action: Action) -> Return | None:
        """The return of a report's work that its Worker has yet to answer."""
        if not self.returns or action.kind == "deliver-task":
            return None
        chat = self.activities.get(action.agent)
        for task in self.tasks_of(action):
            for last in self.returns.get(task.key, ())[-1:]:
                log = self.latest_log(task)
                heard_at = max(action.since, log.modified if log else 0, chat.answered_at if chat else 0)
                if not last.is_answered and heard_at <= last.at:
                    return last
        return None

    @property
    def activities(self) -> Mapping[str, Activity]:
        """By agent."""
        found = self.evidence_on(WHOLE_RUN).of_type(ChatActivities)
        return found.by_agent if found else {}

    @property
    def base_run(self) -> BaseRun | None:
        return self.evidence_on(WHOLE_RUN).of_type(BaseRun)

    def attempt(self, owner: str) -> Attempt | None:
        review = self.evidence_on(owner).of_type(TranscriptReview)
        return review.attempt if review else None

    def flags_on(self, action: Action) -> list[FlagView]:
        """The flags that bear on delivering an action."""
        if not action.material:
            return []
        paths = {page.path for page in action.material if page.path}
        is_gate = action.kind in ("approve", "continue")
        return [
            flag
            for flag in self.flags
            if flag.task in action.tasks or (flag.path in paths and (is_gate or not flag.task))
        ]

    def urgent_flags_on(self, action: Action) -> list[FlagView]:
        return [flag for flag in self.flags_on(action) if flag.urgent]


@record
class WorkspaceView(Workspace):
    runs: tuple[RunView, ...] = ()
    unexamined: int = 0  # how many claims a source of evidence has yet to answer for

    def run(self, name: str) -> RunView | None:
        return next((run for run in self.runs if name in (run.id, run.name)), None)
