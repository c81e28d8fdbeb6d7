"""What the sources of evidence say about a claim. Each gives one frozen `Answer`."""

from collections.abc import Mapping, Sequence
from dataclasses import field
from typing import NamedTuple, TypeVar

from apm_tui.model.changes import Changes
from apm_tui.model.commands import Activity, Attempt
from apm_tui.model.flags import Flag
from apm_tui.model.pages import record
from apm_tui.model.proof import Proof

WHOLE_RUN = ""  # the owner of evidence that is about no one task
OWN_RUN, BASE_RUN = "own run", "base run"  # the names of the two sources that run the user's check


@record
class Answer:
    flags: tuple[Flag, ...] = ()
    skipped: tuple[str, ...] = ()  # what a limit or a fault kept it from looking at, and why; this holds back green


@record
class Pending(Answer):
    """The source is still at work."""

    doing: str = ""  # set for slow work, such as "running make test"; anything else is over in a moment


@record
class Absent(Answer):
    """The source has nothing to look at, such as a transcript that was never on this machine."""

    reason: str


@record
class Failed(Answer):
    """The source could not finish. This holds back green."""

    reason: str
    output: tuple[str, ...] = ()  # the last lines of the program that failed


@record
class TextReview(Answer):
    """A log against its own claim."""


@record
class RecordsReview(Answer):
    """A run's records against each other."""


@record
class GitReview(Answer):
    """A log and its plan against git and the files on disk."""

    changes: Changes | None = None  # None where it is not known which change is the task's
    remark: str = ""  # what cannot be checked in this kind of checkout, such as a shallow clone


@record
class TranscriptReview(Answer):
    """A log against what its agent ran. It can speak against a claim, and never for it."""

    attempt: Attempt


@record
class ChatActivities(Answer):
    """What each agent's chat is doing now. Its owner is the whole run."""

    by_agent: Mapping[str, Activity] = field(default_factory=dict)


@record
class OwnRun(Answer):
    """Our own run of the user's check on a task's code: the only evidence that can back a claim."""

    proof: Proof
    commit: str = ""  # short, with + after it if edits were not committed
    is_outdated: bool = False  # the code or the accepted check has changed since
    plan_names_only_prose: bool = False  # in its Output
    plan_leaves_validation_to_user: bool = False


@record
class BaseRun(Answer):
    """Our own run of the user's check on the base branch. Its owner is the whole run."""

    branch: str
    commit: str
    failing: tuple[str, ...] = ()  # all tests that fail there, whoever broke them
    is_outdated: bool = False  # the branch has moved since


@record
class SecondOpinion(Answer):
    """What the user's model made of a log. It can only doubt."""

    has_unfounded_findings: bool = False  # it objects, but only to words that are not there
    unread: str = ""  # what of the diff it was not given, and why


A = TypeVar("A", bound=Answer)
_NONE_PENDING: Mapping[str, Pending] = {}  # one object for what may be thousands of claims


class Evidence(dict[str, Answer]):
    """All answers about one claim, by the name of their source. A source with no question about it is left out.

    It is never changed once made, so views may share it.
    """

    __slots__ = ("gaps", "pending")

    def __init__(self, answers: Mapping[str, Answer] | None = None) -> None:
        super().__init__(answers or {})
        pending = {source: answer for source, answer in self.items() if isinstance(answer, Pending)}
        self.pending = pending or _NONE_PENDING
        failures = (answer.reason for answer in self.values() if isinstance(answer, Failed))
        # Why some source has not seen all that it should have.
        self.gaps = (*failures, *(reason for answer in self.values() for reason in answer.skipped))

    def of_type(self, kind: type[A]) -> A | None:
        return next((answer for answer in self.values() if isinstance(answer, kind)), None)


class RunEvidence(NamedTuple):
    """All that the sources have said about one run so far."""

    by_owner: Mapping[str, Evidence]
    flags: Sequence[Flag]
