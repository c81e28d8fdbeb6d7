"""A claim's standing, what was asked, what the agent says and ran, and the evidence for and against it."""

from collections.abc import Iterator

from rich.text import Text

from apm_tui.model import FlagView, Log, RunView, Task
from apm_tui.model.commands import Ran
from apm_tui.model.evidence import OWN_RUN, Absent, Failed, GitReview, Pending, SecondOpinion
from apm_tui.model.marks import ChangeRequest, Return
from apm_tui.support.plain import clock, count, listed, one_line, shown_command, unmarked
from apm_tui.ui.widgets.commands import result_of
from apm_tui.ui.widgets.diff.layout import reviewed_changes
from apm_tui.ui.widgets.diff.notes import PlaceInDiff
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.evidence import request_entry
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.review.own_run import OwnRunRows
from apm_tui.ui.widgets.review.rows import LongText, change_of_line, detail_of, flag_entry, label, sign_of, sub_label

_MOST_FLAGS = 30
_MOST_TEST_CHANGES = 3
_SOURCE_LABELS = {"text": "Log", "opinion": "Model", "transcript": "Agent ran", "repository": "Git"}
_TRANSCRIPT_LABELS = {
    "check-failed": "failed",
    "check-not-run": "not run",
    "count-differs": "count",
    "edited-after-check": "edited since",
}
_SENDERS = {"user": "by you", "relay": "by automatic relay", "hook": "by the stop hook"}


class ReviewSummary:
    def __init__(self, run: RunView, task: Task, log: Log, look: Look, check_key: str) -> None:
        self.run, self.task, self.log, self.look, self.check_key = run, task, log, look, check_key
        self.evidence, self.attempt = run.evidence_on(task.key), run.attempt(task.key)
        self.changes = reviewed_changes(run, task)
        own_run = self.evidence.get(OWN_RUN)
        own_keys = {flag.key for flag in own_run.flags} if own_run else set()
        flags = [flag for flag in run.flags if flag.task_key == task.key]
        self.own_run_flags = [flag for flag in flags if flag.key in own_keys]
        others = [flag for flag in flags if flag.key not in own_keys and not self._is_only_in_diff(flag)]
        self.flags, self.flags_left_out = others[:_MOST_FLAGS], len(others[_MOST_FLAGS:])

    def _is_only_in_diff(self, flag: FlagView) -> bool:
        files = self.changes.files if self.changes else ()
        return flag.severity == "note" and any(file.path == flag.file for file in files)

    def entries(self, is_one_of_several: bool) -> list[Entry]:
        rows = [
            *self._what_was_asked(),
            *self._what_it_says(),
            *self._what_it_ran(),
            *self._our_own_run(),
            *self._other_flags(),
            *self._test_changes(),
            *self._other_sources(),
            *self._returns(),
            *map(self._request, self.run.change_requests_on(self.task.id)),
        ]
        return [*self._headline(is_one_of_several), rows[0]._replace(is_heading=True), *rows[1:]]

    def _headline(self, is_one_of_several: bool) -> Iterator[Entry]:
        log, look, standing = self.log, self.look, self.run.standing_of(self.log)
        number = max(log.attempt, self.changes.earlier_attempts + 1 if self.changes else 1)
        facts = listed(
            self.task.id if is_one_of_several else "",
            f"claims {unmarked(log.status)}",
            self.task.agent,
            f"attempt {number}" if number > 1 else "",
            "a follow-up is under way" if log.previous else "",
            "✦ findings" if log.findings else "",
        )
        word = look.standing(standing, is_headline=True) if standing else Text("· Falls short", f"bold {look.warn}")
        judgement = self.run.judgements.get(log.owner)
        lead, because = word + "  ", judgement.because if judgement else ""
        if because:
            yield Entry(lead, Text(because), aside=Text(facts, look.muted), is_heading=is_one_of_several)
        else:
            yield Entry(lead, Text(facts, look.muted), is_heading=is_one_of_several)
        if self.task.next_action:
            yield Entry(Text("→ ", look.warn), Text(self.task.next_action, look.warn), is_brief=True)

    def _what_was_asked(self) -> Iterator[Entry]:
        aim = "You asked" if self.run.chat_rows else "Objective"
        task = self.task
        earlier = task.objective.removesuffix(task.last_request)
        for name, words in ((aim, earlier), ("And last", task.last_request), ("Plan asks", task.criteria)):
            if words:
                page = next(iter(self.task.pages), None) or LongText(name, tuple(words.split("\n")))
                yield Entry(label(name, self.look), Text(_run_on(words)), page, most_rows=2, is_brief=True)

    def _what_it_says(self) -> Iterator[Entry]:
        look = self.look
        said = Text(_run_on(self.log.validation)) or Text("nothing about checks", look.muted)
        yield Entry(label("Agent says", look), said, self.log.page, is_brief=True)
        for flag in (flag for flag in self.flags if flag.basis in ("text", "opinion")):
            name = "admits" if flag.severity != "note" else "hints"
            lead = sub_label(sign_of(flag), "model doubts" if flag.basis == "opinion" else name, look.flag(flag))
            yield flag_entry(flag, lead, look)

    def _what_it_ran(self) -> Iterator[Entry]:
        look, attempt, lead = self.look, self.attempt, label("Agent ran", self.look)
        flags = [flag for flag in self.flags if flag.basis == "transcript"]
        if attempt is None:
            yield from self._source("transcript")
        elif attempt.checks:
            last = attempt.checks[-1]
            result = Text(result_of(last), look.bad if last.outcome == "failed" else "")
            when = Text(clock(last.at), look.muted)
            yield Entry(lead, Text(shown_command(last.command)), last, when, aside=result, most_rows=2)
        else:
            yield Entry(lead, Text(f"no check, among {count(attempt.command_count, 'command')}", look.muted))
        commands = {command.id: command for command in attempt.commands} if attempt and flags else {}
        for flag in flags:
            yield self._transcript_flag(flag, commands.get(flag.command_id))

    def _transcript_flag(self, flag: FlagView, command: Ran | None) -> Entry:
        look, style = self.look, self.look.flag(flag)
        entry = flag_entry(flag, sub_label(sign_of(flag), _TRANSCRIPT_LABELS.get(flag.rule, ""), style), look, command)
        if not self.attempt or command is None or flag.rule != "check-failed":
            return entry
        entry = entry._replace(detail=detail_of(flag, flag.message, look))
        if command is self.attempt.checks[-1]:  # the row above has its command and its result
            return entry._replace(text=Text(one_line(next(iter(command.lines), command.result)), style))
        return entry._replace(text=Text(shown_command(command.command)), aside=Text(result_of(command), style))

    def _our_own_run(self) -> Iterator[Entry]:
        answer = self.evidence.get(OWN_RUN)
        if answer or self.log.claim == "success":
            yield from OwnRunRows(self.task, answer, self.own_run_flags, self.look, self.check_key).entries()

    def _other_flags(self) -> Iterator[Entry]:
        for flag in self.flags:
            if flag.basis not in ("text", "opinion", "transcript") and flag.rule != "open-objection":
                name = "Diff" if flag.file else _SOURCE_LABELS.get(flag.basis, flag.basis.title())
                yield flag_entry(flag, label(name, self.look, sign_of(flag), self.look.flag(flag)), self.look)
        if self.flags_left_out:
            yield Entry(label("", self.look), Text(f"and {count(self.flags_left_out, 'more flag')}", self.look.warn))

    def _test_changes(self) -> Iterator[Entry]:
        if self.changes is None:
            return
        look, changes = self.look, self.changes.test_changes
        for each in changes[:_MOST_TEST_CHANGES]:
            place, how = PlaceInDiff(each.path, each.line, each.before), change_of_line(each.before, each.after, look)
            yield Entry(label("Diff", look), Text(each.what, look.muted), place, aside=how)
        if left_out := len(changes[_MOST_TEST_CHANGES:]) + self.changes.more_test_changes:
            yield Entry(label("", look), Text(f"and {count(left_out, 'more changed test')}", look.muted))

    def _other_sources(self) -> Iterator[Entry]:
        for source, answer in self.evidence.items():
            if source not in (OWN_RUN, "transcript"):
                yield from self._source(source)
            for reason in answer.skipped:
                yield Entry(label("Skipped", self.look, "!", self.look.warn), Text(reason, self.look.warn))

    def _source(self, source: str) -> Iterator[Entry]:
        """A source's row, if it is still at work or had nothing to look at, and why."""
        look, answer = self.look, self.evidence.get(source)
        lead = label(_SOURCE_LABELS.get(source, source.title()), look)
        if isinstance(answer, Pending) and source != "text":
            yield Entry(lead, Text(f"… {answer.doing or 'not looked at yet'}", look.muted))
        elif isinstance(answer, Failed):
            output = LongText(answer.reason, answer.output) if answer.output else None
            yield Entry(lead, Text(answer.reason, look.warn), output)
        elif isinstance(answer, Absent):
            yield Entry(lead, Text(answer.reason, look.muted))
        elif isinstance(answer, GitReview) and answer.remark:
            yield Entry(lead, Text(answer.remark, look.muted))
        elif isinstance(answer, SecondOpinion) and (answer.unread or not answer.flags):
            unread = f"was not given {answer.unread}" if answer.unread else ""
            said = listed("" if answer.flags else "finds no contradiction", unread)
            yield Entry(lead, Text(said, look.muted))

    def _returns(self) -> Iterator[Entry]:
        returns = [each for each in self.run.returns.get(self.task.key, ()) if each.at > self.task.asked_at]
        if returns:
            times, last = times_in_words(len(returns)), _when_and_by_whom(returns[-1])
            lines = (line for each in returns for line in (_when_and_by_whom(each), *(f"  {n}" for n in each.failing)))
            yield Entry(
                label("Sent back", self.look),
                Text.assemble(times, (f", {'last ' if returns[1:] else ''}{last}", self.look.muted)),
                LongText(f"Sent back {times}", tuple(lines)),
            )

    def _request(self, request: ChangeRequest) -> Entry:
        changes, since = self.changes, ""
        if changes and changes.earlier_attempts:
            changed = [*(file.path for file in changes.files if file.is_new), *changes.undone]
            since = f"{count(len(changed), 'file')} changed" if changed else "nothing changed"
        entry = request_entry(request, self.look)._replace(right=Text(since, self.look.muted))
        flags = (flag for flag in self.flags if flag.rule == "open-objection" and flag.quote == one_line(request.note))
        if flag := next(flags, None):
            lead = label("You asked", self.look, sign_of(flag), self.look.flag(flag))
            return entry._replace(lead=lead, detail=detail_of(flag, flag.message, self.look), flag=flag)
        return entry


def times_in_words(times: int) -> str:
    return {1: "once", 2: "twice"}.get(times, f"{times} times")


def _when_and_by_whom(sent: Return) -> str:
    return f"at {clock(sent.at)} {_SENDERS[sent.by]}"


def _run_on(markdown: str) -> str:
    """Several lines of Markdown as one of plain text."""
    lines = (unmarked(line.strip().removeprefix("- ").removeprefix("* ")) for line in markdown[:4_000].split("\n"))
    return one_line(" · ".join(filter(None, lines)), 800)
