"""Whether an alarm stands: it may be denied, supposed, excused, or put right later in the log."""

import re
from functools import cached_property
from itertools import accumulate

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
_EXCUSE = "(?:{not_ours}|{intended})"
_NEARBY = 6  # lines
_NEXT_WORDS = 200  # characters


class Context:
    def __init__(self, log: Log, lines: list[Line], words: Vocabulary) -> None:
        self.log, self.lines, self.words, self.find = log, lines, words, words.find

    def says(self, template: str, statement: Statement) -> re.Match[str] | None:
        """The first match that stands."""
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
        if self.find(_EXCUSE, clause.text) or self._names_another_task(clause.text):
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
        """It is history, by its own words or by those that follow in its block."""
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

    def below(self, statement: Statement) -> str:
        return " ".join(line.text[:LONGEST] for line in self.lines[statement.index + 1 : statement.index + 3])

    def passes_later(self, statement: Statement) -> bool:
        """A later clean run answers a failure told along the way, but not one that is listed as open."""
        if "open" in statement.line.kinds or self.find("{lasting}", statement.text):
            return False
        # A count is answered by a run of at least as many tests, not by some smaller suite that passes.
        if ratio := _RATIO.search(statement.text):
            return self._largest_clean_run_after[statement.index] >= int(ratio[2])
        return self._last_clean_run > statement.index or self._is_clean_run(statement.rest)

    @cached_property
    def _largest_clean_run_after(self) -> list[int]:
        def size(line: Line) -> int:
            is_clean = "ahead" not in line.kinds and self._is_clean_run(line.text)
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
        backwards = reversed(list(enumerate(self.lines)))
        return next(
            (index for index, line in backwards if "ahead" not in line.kinds and self._is_clean_run(line.text)), -1
        )

    @cached_property
    def subject(self) -> str:
        """What the task was about: its title, and the log's first sentence."""
        opening = next((line.text for line in self.lines if not line.is_heading), "")
        return f"{self.log.title} {opening[:LONGEST].partition('. ')[0]}"

    @cached_property
    def reports_a_check(self) -> bool:
        """Whether the log anywhere tells of having tried the work."""
        return any(self.find("{exercised}", line.text) for line in self.lines if "ahead" not in line.kinds)
