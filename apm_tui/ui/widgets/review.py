"""The Review tab: a claim's standing, the evidence for and against it, and what changed."""

from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView, Log, RunView, Task
from apm_tui.model.changes import ChangedFile, Changes
from apm_tui.model.commands import Ran
from apm_tui.model.evidence import Absent, Failed, GitReview, OwnRun, Pending, SecondOpinion
from apm_tui.model.marks import ChangeRequest
from apm_tui.support.plain import clock, count, listed, one_line, unmarked
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.evidence import remarks_on, request_entry
from apm_tui.ui.widgets.look import Look

_MOST_FLAGS = 30
_LABELS = {"text": "It admits", "opinion": "A model", "transcript": "It ran", "records": "Records", "repository": "Git"}


class FileOfChange(NamedTuple):
    changes: Changes
    file: ChangedFile


class Review:
    def __init__(self, run: RunView, task: Task, log: Log, look: Look) -> None:
        self.run, self.task, self.log, self.look = run, task, log, look
        self.evidence = run.evidence_on(task.key)
        self.flags = [flag for flag in run.flags if flag.task_key == task.key][:_MOST_FLAGS]
        self.attempt = run.attempt(task.key)
        git_review = self.evidence.of_type(GitReview)
        self.changes = git_review.changes if git_review else None

    def entries(self, is_one_of_several: bool) -> list[Entry]:
        flags = [flag for flag in self.flags if flag.rule not in ("outside-plan", "open-objection")]
        evidence = [
            *self._asked_and_said(),
            *self._what_it_ran(),
            *(self._flag(flag) for flag in flags if flag.basis == "transcript"),
            *self._what_we_ran(),
            *(self._flag(flag) for flag in flags if flag.basis != "transcript"),
            *self._test_changes(),
            *self._other_sources(),
            *map(self._request, self.run.change_requests_on(self.task.id)),
        ]
        evidence[0] = evidence[0]._replace(is_heading=True)
        return [self._headline(is_one_of_several), *evidence, *self._files()]

    def _lead(self, sign: str, label: str, style: str = "") -> Text:
        return Text.assemble((f"{sign} ", style), (f"{label:<11}", self.look.muted))

    def _headline(self, is_one_of_several: bool) -> Entry:
        log, look, standing = self.log, self.look, self.run.standing_of(self.log)
        number = max(log.attempt, self.changes.earlier_attempts + 1 if self.changes else 1)
        facts = listed(
            self.task.id if is_one_of_several else "",
            self.run.judgements[log.owner].because if log.owner in self.run.judgements else "",
            f"claims {unmarked(log.status)}",
            "a follow-up is under way" if log.previous else "",
            "✦ findings" if log.findings else "",
            self.task.agent,
            f"attempt {number}" if number > 1 else "",
        )
        word = look.standing(standing, is_headline=True) if standing else Text("· Falls short", f"bold {look.warn}")
        next_action = Text(f"→ {self.task.next_action}", look.warn) if self.task.next_action else None
        return Entry(word + "  ", Text(facts, look.muted), detail=next_action, is_heading=is_one_of_several)

    def _asked_and_said(self) -> Iterator[Entry]:
        if self.task.criteria:
            plan = next(iter(self.task.pages), None)
            yield Entry(self._lead(" ", "Plan asks"), Text(_run_on(self.task.criteria)), plan)
        said = Text(_run_on(self.log.validation)) or Text("(no checks listed)", self.look.muted)
        yield Entry(self._lead(" ", "Log says"), said, self.log.page)

    def _what_it_ran(self) -> Iterator[Entry]:
        muted = self.look.muted
        if self.attempt and self.attempt.checks:
            ran = self.attempt.checks[-1]
            yield Entry(self._lead(" ", "Agent ran"), _command(ran, self.look), ran, Text(clock(ran.at), muted))
        elif self.attempt:
            said = f"no check, among {count(len(self.attempt.commands), 'command')}"
            yield Entry(self._lead(" ", "Agent ran"), Text(said, muted))

    def _what_we_ran(self) -> Iterator[Entry]:
        if own_run := self.evidence.of_type(OwnRun):
            proof = own_run.proof
            said = listed(one_line(proof.command, 60), f"{proof.passed} passed", gap="  ")
            yield Entry(
                self._lead(" ", "Your check"), Text(said), proof, Text(f"{proof.seconds:.0f} s", self.look.muted)
            )

    def _flag(self, flag: FlagView) -> Entry:
        style, label = self.look.flag(flag), _LABELS.get(flag.basis, flag.basis.title())
        ran = next((ran for ran in (self.attempt.commands if self.attempt else ()) if ran.id == flag.command_id), None)
        opens: object = flag
        gist, right, detail = Text(flag.message, style), "", self._detail(flag, flag.quote)
        if ran and flag.rule == "check-failed":
            gist, right, detail = _command(ran, self.look), clock(ran.at), self._detail(flag)
        elif flag.basis in ("text", "opinion"):
            gist, right, detail = Text(f"“{flag.quote}”", style), f"line {flag.line}", self._detail(flag)
        elif flag.file:
            label, opens = "Tests" if flag.rule.startswith("tests") else "Checks", self._file_named(flag.file) or flag
            what, quote = flag.message.rpartition("its work ")[2], flag.quote.removeprefix(f"{flag.file}: ")
            gist, detail = Text(what, style), self._detail(flag, quote)
            if " → " in quote:
                gist = joined(what.rpartition(" in ")[2], Text(_what_differs(quote), style), gap="  ")
                detail = self._detail(flag, what)
        lead = self._lead("⚑" if flag.open else "⚐", label, style)
        right = "dismissed" if flag.dismissed else right
        return Entry(lead, gist, ran or opens, Text(right, self.look.muted), detail, flag)

    def _detail(self, flag: FlagView, said: str | None = None) -> Text:
        about = ", ".join([flag.rule, *remarks_on(flag)])
        return Text(listed(flag.message if said is None else said, about), self.look.muted)

    def _file_named(self, path: str) -> FileOfChange | None:
        files = (file for file in self.changes.files if file.path == path) if self.changes else ()
        return next((FileOfChange(self.changes, file) for file in files if self.changes), None)

    def _test_changes(self) -> Iterator[Entry]:
        for path, what, how in self.changes.test_changes if self.changes else ():
            detail = Text(what, self.look.muted)
            yield Entry(
                self._lead("·", "Tests", self.look.muted),
                Text(_what_differs(how)),
                self._file_named(path),
                detail=detail,
            )

    def _other_sources(self) -> Iterator[Entry]:
        """What is still at work, or could not be checked."""
        look = self.look
        for source, found in self.evidence.items():
            label = _LABELS.get(source, source.title())
            if isinstance(found, Pending) and source != "text":
                yield Entry(self._lead("…", label, look.muted), Text(found.doing or "not checked yet", look.muted))
            elif isinstance(found, Absent | Failed):
                yield Entry(self._lead("·", label, look.muted), Text(found.reason, look.muted))
            elif isinstance(found, GitReview) and found.remark:
                yield Entry(self._lead("·", label, look.muted), Text(found.remark, look.muted))
            elif isinstance(found, SecondOpinion) and not found.flags:
                yield Entry(self._lead("·", label, look.muted), Text("finds no contradiction in the log", look.muted))

    def _request(self, request: ChangeRequest) -> Entry:
        changes, since = self.changes, ""
        if changes and changes.earlier_attempts:
            changed = [*(file.path for file in changes.files if file.is_new), *changes.undone]
            since = f"{count(len(changed), 'file')} changed" if changed else "nothing changed"
        flag = next((f for f in self.flags if f.rule == "open-objection" and f.quote == one_line(request.note)), None)
        entry = request_entry(request, self.look)._replace(right=Text(since, self.look.muted))
        if flag is None:
            return entry
        lead = self._lead("⚑", "You asked", self.look.flag(flag))
        return entry._replace(lead=lead, detail=self._detail(flag), flag=flag)

    def _files(self) -> Iterator[Entry]:
        changes, look = self.changes, self.look
        if changes is None:
            return
        added, removed = sum(file.added for file in changes.files), sum(file.removed for file in changes.files)
        number = count(len(changes.files), "file")
        total = Text.assemble(
            (f"over {number}" if changes.is_cut else number, "bold"), "  ", _size(added, removed, look)
        )
        since = f"● since attempt {changes.earlier_attempts}" if changes.earlier_attempts else ""
        yield Entry(Text(), total, right=Text(since, look.muted), is_heading=True)
        for file in changes.files:
            dot = "●" if file.is_new else " "
            right = joined(
                Text(", ".join(file.remarks[:2]), look.warn),
                _size(file.added, file.removed, look),
                Text(dot if since else "", look.accent),
                gap="  ",
            )
            lead = Text(f"  {file.letter} ", look.muted)
            yield Entry(lead, Text(file.path), FileOfChange(changes, file), right)
        for path in changes.undone:
            yield Entry(Text("    "), Text(path, look.muted), right=joined(Text("put back", look.muted), " ●"))


def _what_differs(change: str) -> str:
    """`assert ttl == 300 → assert ttl >= 0` without the words that both sides open with."""
    before, _, after = (side.split() for side in change.partition(" → "))
    shared = len(list(takewhile(lambda pair: pair[0] == pair[1], zip(before[:-1], after[:-1], strict=False))))
    return f"{' '.join(before[shared:])}  →  {' '.join(after[shared:])}"


def _size(added: int, removed: int, look: Look) -> Text:
    return Text(listed(f"+{added}" if added else "", f"-{removed}" if removed else "", gap=" "), look.muted)


def _command(ran: Ran, look: Look) -> Text:
    """The result goes first, where it is never cut off."""
    return joined(
        Text(one_line(ran.result, 70), look.outcome(ran.outcome)), Text(f"$ {one_line(ran.command, 120)}"), gap="  "
    )


def _run_on(markdown: str) -> str:
    lines = (unmarked(line.strip().removeprefix("- ").removeprefix("* ")) for line in markdown[:2_000].split("\n"))
    return one_line(" · ".join(filter(None, lines)), 300)
