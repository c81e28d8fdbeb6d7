"""One project as a row of `--all`, and the rows as they last stood, for the first frame."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import field, replace
from pathlib import Path

from apm_tui.model import record
from apm_tui.model.standing import Standing
from apm_tui.project.registry import write_privately
from apm_tui.support.folders import cache_folder
from apm_tui.support.plain import count, listed, natural
from apm_tui.support.validating import from_json, to_json

NONE_KNOWN = "No project is known yet. One is listed once you have run `apm-tui` or `apm-tui status` in it."


@record
class ProjectSummary:
    """The run that the project's dashboard attends to. All text but `root` is masked."""

    root: str
    is_current: bool = False  # False until the project has been read, and while it does not answer
    is_examined: bool = False  # every source of evidence has answered
    problem: str = ""  # why it cannot be read
    title: str = ""
    framework: str = ""
    turn: str = ""  # the chats that the user has to go to, else who has the work, or how the run stands
    needs: tuple[str, ...] = ()  # what the user is needed for
    is_base_red: bool = False
    is_under_way: bool = False  # an agent has work in hand
    done: int = 0
    total: int = 0
    standings: Mapping[Standing, int] = field(default_factory=dict)  # counts of the claims of success, the worst first
    flags: int = 0  # the urgent ones
    unread: int = 0  # how many lines or files of the run could not be read
    relay: str = "off"  # a mode of `RelayStatus`
    other_runs: int = 0
    modified: float = 0

    @property
    def name(self) -> str:
        return Path(self.root).name or self.root

    @property
    def about(self) -> str:
        """The run, in one line."""
        return listed(
            self.title,
            self.framework,
            "" if self.relay == "off" else f"relay is {self.relay}",
            count(self.unread, "problem") if self.unread else "",
            count(self.other_runs, "other run") if self.other_runs else "",
        )

    def unconfirmed(self) -> "ProjectSummary":
        """This summary for a time when the project may have changed unseen: every standing is pending."""
        claims = sum(self.standings.values())
        standings: dict[Standing, int] = {"pending": claims} if claims else {}
        return replace(self, is_current=False, is_examined=False, standings=standings)


def by_urgency(summaries: Iterable[ProjectSummary]) -> list[ProjectSummary]:
    """Red base branches, the others that need the user, those that can't be read, those at work, and the rest."""

    def rank(summary: ProjectSummary) -> tuple[object, ...]:
        groups = (summary.is_base_red, summary.needs, summary.problem, summary.is_under_way, True)
        return list(map(bool, groups)).index(True), natural(summary.name.lower()), summary.root

    return sorted(summaries, key=rank)


def last_summaries(roots: Iterable[Path]) -> list[ProjectSummary]:
    """What was last seen of each project, unconfirmed. It reads none of them."""
    try:
        saved = from_json(list[ProjectSummary], _cache_path().read_bytes())
    except (OSError, ValueError):
        saved = []
    by_root = {summary.root: summary.unconfirmed() for summary in saved if not summary.problem}
    return [by_root.get(str(root)) or ProjectSummary(root=str(root)) for root in roots]


def save_summaries(summaries: Iterable[ProjectSummary]) -> None:
    # Without the file, the next first frame only has less to show.
    with suppress(OSError, ValueError):
        write_privately(_cache_path(), to_json(list(summaries), list[ProjectSummary]).encode())


def _cache_path() -> Path:
    return cache_folder() / "projects" / "summaries.json"
