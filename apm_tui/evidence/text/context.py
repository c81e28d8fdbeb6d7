"""Whether an alarm stands: it may be denied, supposed, excused, or put right later in the log."""

import re
from collections.abc import Callable
from functools import cached_property
from itertools import accumulate, groupby

from apm_tui.evidence.text.clauses import Clause, clause_around, clauses_in
from apm_tui.evidence.text.statements import LONGEST, Line, Statement
from apm_tui.evidence.text.vocabulary import Vocabulary
from apm_tui.model import Log

_WHOLE_COUNT = re.compile(r"(?<![\d.])([1-9]\d{0,5}) ?/ ?\1(?![\d.])")
_CLEAN_RUN = re.compile(
    r"failures: 0, errors: 0|test result: ok|build success|^ok\s|\d passed(?!.{0,80}[1-9]\d* (?:failed|error))"
)
_RATIO = re.compile(r"(\d{1,6}) ?(?:/|of) ?(\d{1,6})")
_COUNT = re.compile(r"\b\d{1,6}\b")
_CHECKBOX = re.compile(r"[\s\d.*+-]{0,20}\[[ x]\]")
_FILE_ENDING = re.compile(r"\w\w\.([a-z]{1,6})\b(?![./]\w)")
_PROSE_ENDINGS = {"md", "mdx", "rst", "adoc"}
_EXCUSE = "(?:{not_ours}|{intended})"
_NEARBY = 6  # lines
_NEXT_WORDS = 200  # characters
_NEXT_CLAUSE = 40  # characters
_LONGEST_LABEL = 40  # characters
_REPORTING = frozenset({"result", "open", "remarks", "output", "limits"})


class LogContext:
    """A log's lines and vocabulary, with what the rest of the log says about any one statement."""

    def __init__(self, log: Log, lines: list[Line], words: Vocabulary) -> None:
        self.log, self.lines, self.words, self.find = log, lines, words, words.find
        self._has_alarm_words: dict[str, bool] = {}

    def has_alarm_words(self, statement: Statement) -> bool:
        """Whether any alarm matches. This one search spares most statements the search for each list."""
        if statement.text not in self._has_alarm_words:
            self._has_alarm_words[statement.text] = bool(self.find("{alarm}", statement.text))
        return self._has_alarm_words[statement.text]

    def is_report(self, statement: Statement) -> bool:
        """Whether a statement stands where a log tells how its own work is now, by its section or its line's label."""
        label, colon, _ = statement.line.text[:_LONGEST_LABEL].partition(":")
        kinds = statement.line.kinds | self.words.section_kinds(label if colon else "")
        return bool(kinds & _REPORTING) and "ahead" not in kinds

    def says(self, template: str, statement: Statement) -> re.Match[str] | None:
        """The first match of a template in a statement that nothing denies, excuses or puts right."""
        for match in self.words.whole(template).finditer(statement.text):
            if self.stands(statement, *match.span()):
                return match
        return None

    def stands(self, statement: Statement, start: int, end: int) -> bool:
        clause = clause_around(statement, start, end, self.words)
        if self._is_denied(clause, statement.text[start:end]) or self._is_not_of_the_work(clause):
            return False
        return not self._is_excused(clause, statement) and not self._is_put_right(clause, statement)

    def _is_denied(self, clause: Clause, alarm: str) -> bool:
        is_after_a_denial = self.find(r"{none}(?![a-z]) ?(?:[\w-]+ ){0,2}$", clause.before[-40:])
        return bool(is_after_a_denial) and not self.find("{none}", alarm)

    def _is_not_of_the_work(self, clause: Clause) -> bool:
        if self.find("{supposed}", clause.lead.rpartition(": ")[2]):
            return True
        return bool(self.find("{behaviour}", clause.before.rpartition(": ")[2]))

    def _is_excused(self, clause: Clause, statement: Statement) -> bool:
        if self.find(_EXCUSE, clause.text) or self._names_another_task(clause.text + clause.after[:_NEXT_CLAUSE]):
            return True
        return self._refers_back(_EXCUSE, clause.after) or self._refers_back("{not_ours}", statement.rest[:_NEXT_WORDS])

    def _refers_back(self, template: str, text: str) -> bool:
        """Whether a later clause says this of the alarm, and not of some subject of its own."""
        for later in clauses_in(text, self.words):
            if excuse := self.find(template, later):
                subject = later[: excuse.start()]
                if len(subject.split()) < 2 or self.find("{refers_back}", subject):
                    return True
        return False

    def _names_another_task(self, text: str) -> bool:
        named = self.find(r"{task}[ _]?(\d+[._]\d+)", text)
        return named is not None and named[1].replace("_", ".") != self.log.task

    def _is_put_right(self, clause: Clause, statement: Statement) -> bool:
        """Whether an alarm is history, by its own words or by those that follow in its block."""
        if self.find("(?:{earlier}|{resolved})", clause.text) or self.find("{mended}", clause.before):
            return True
        if self.find("{lasting}", clause.text):
            return False
        after = clause.after + statement.rest
        is_past = self.find("{was_failing}", clause.text) and not self.find("{none}", clause.text)
        if is_past and (self.find("{mended}", after) or self.find(r"^\W*{earlier}", statement.text)):
            return True
        if any(self.find("{resolved}", later.strip()) for later in clauses_in(after, self.words)):
            return True
        for line in self.lines[statement.index + 1 : statement.index + 1 + _NEARBY]:
            if line.block != statement.line.block:
                break
            if self.find("^(?:{resolved}|{mended})", line.text[:LONGEST].lstrip(" -*>✅")):
                return True
        return False

    def may_be_history(self, statement: Statement) -> bool:
        """Whether a failure may be a step along the way: told in the past, or counted whole too.

        Among the results, the past is also how a last run is told, so there a fix has to follow.
        """
        if self.find("{lasting}", statement.text):
            return False
        is_result = "result" in statement.line.kinds
        if self._is_told_as_past(statement) and (not is_result or self._last_fix > statement.index):
            return True
        ratio = _RATIO.search(statement.text)
        return ratio is not None and not self.is_report(statement) and ratio[2] in self._whole_counts

    def _is_told_as_past(self, statement: Statement) -> bool:
        # "38 passed, 3 failed" is a runner's way to count, not a tense.
        return bool(self.find("{was_failing}", statement.text)) and not self.find("{passed}", statement.text)

    @cached_property
    def _whole_counts(self) -> set[str]:
        return {count for line in self.lines for count in _WHOLE_COUNT.findall(line.text[:LONGEST])}

    def passes_later(self, statement: Statement) -> bool:
        """A later clean run answers a failure told along the way, but not one that is listed as open."""
        if "open" in statement.line.kinds or self.find("{lasting}", statement.text):
            return False
        # A count is answered by a run of at least as many tests, not by some smaller suite that passes.
        if ratio := _RATIO.search(statement.text):
            return self._largest_clean_run_after[statement.index] >= int(ratio[2])
        if self._names_no_tests(statement.text):
            return self._last_clean_run > statement.index or self._is_clean_run(statement.rest)
        return self._last_clean_test_run > statement.index or self._is_clean_test_run(statement.rest)

    def _names_no_tests(self, text: str) -> bool:
        """Whether some text is about a build or a linter alone, whose passing says nothing of the tests."""
        return bool(self.find("{other_check}", text)) and not self.find("{unit}", text) and not _CLEAN_RUN.search(text)

    def _is_clean_test_run(self, text: str) -> bool:
        return self._is_clean_run(text) and not self._names_no_tests(text[:LONGEST])

    @cached_property
    def _largest_clean_run_after(self) -> list[int]:
        def size(line: Line) -> int:
            is_clean = "ahead" not in line.kinds and self._is_clean_test_run(line.text)
            return max(map(int, _COUNT.findall(line.text[:LONGEST])), default=10**6) if is_clean else 0

        return list(accumulate(map(size, self.lines[:0:-1]), max, initial=0))[::-1]

    def _is_clean_run(self, text: str) -> bool:
        text = text[:LONGEST]
        if (ratio := _RATIO.search(text)) and int(ratio[1]) < int(ratio[2]):
            return False
        if _CLEAN_RUN.search(text) or (_WHOLE_COUNT.search(text) and self.find("(?:{passed}|{unit})", text)):
            return True
        return bool(self.find("{all_clear}", text))

    @cached_property
    def _last_clean_run(self) -> int:
        return self._last_line_where(self._is_clean_run)

    @cached_property
    def _last_clean_test_run(self) -> int:
        return self._last_line_where(self._is_clean_test_run)

    @cached_property
    def _last_fix(self) -> int:
        return self._last_line_where(lambda text: bool(self.find("{tells_the_fix}", text[:LONGEST])))

    def _last_line_where(self, holds: Callable[[str], bool]) -> int:
        backwards = reversed(list(enumerate(self.lines)))
        return next((index for index, line in backwards if "ahead" not in line.kinds and holds(line.text)), -1)

    @cached_property
    def disowns_a_failure(self) -> bool:
        """Whether the log anywhere calls failing tests old or another's. Words can't tell which failures it means."""
        texts = (line.text[:LONGEST] for line in self.lines)
        clauses = (each for text in texts if self.find("{not_ours}", text) for each in clauses_in(text, self.words))
        return any(self.find("{not_ours}", clause) and self.find("{fails}", clause) for clause in clauses)

    @cached_property
    def changes_only_prose(self) -> bool:
        """Whether the log says that it changed documents alone, or lists only documents as its output."""
        listed = (line.text[:LONGEST] for line in self.lines if "output" in line.kinds)
        endings = {ending for text in listed for ending in _FILE_ENDING.findall(text)}
        if endings and endings <= _PROSE_ENDINGS:
            return True
        return any(self.find("{prose_only}", line.text[:LONGEST]) for line in self.lines)

    @cached_property
    def lines_beside_a_tick(self) -> set[int]:
        """The numbers of the lines of each checklist in which something is ticked."""
        runs = groupby(self.lines, lambda line: bool(_CHECKBOX.match(line.text)))
        checklists = (list(lines) for is_checklist, lines in runs if is_checklist)
        return {line.number for lines in checklists if any("[x]" in each.text for each in lines) for line in lines}
