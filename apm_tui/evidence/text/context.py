"""What the rest of a log says about a statement: whether it is excused, supposed, or put right later."""

import re
from functools import cached_property
from itertools import accumulate

from apm_tui.evidence.text.statements import LONGEST, Line, Statement
from apm_tui.evidence.text.vocabulary import Vocabulary

_WHOLE_COUNT = re.compile(r"(?<![\d.])([1-9]\d{0,5}) ?/ ?\1(?![\d.])")
_CLEAN_RUN = re.compile(
    r"failures: 0, errors: 0|test result: ok|build success|^ok\s|\d passed(?!.{0,80}[1-9]\d* (?:failed|error))"
)
_RATIO = re.compile(r"(\d{1,6}) ?(?:/|of) ?(\d{1,6})")
_COUNT = re.compile(r"\b\d{1,6}\b")
_NEARBY = 6


class Context:
    def __init__(self, lines: list[Line], words: Vocabulary) -> None:
        self.lines, self.words, self.find = lines, words, words.find

    def says(self, name: str, statement: Statement) -> re.Match[str] | None:
        return self.asserted(f"{{{name}}}", statement) if name in statement.cued else None

    def asserted(self, template: str, statement: Statement) -> re.Match[str] | None:
        """A match that is said of the work itself: not denied, supposed, or the behaviour of a feature."""
        if not (match := self.find(template, statement.text)):
            return None
        before = statement.text[: match.start()]
        clause = re.split(r"[;:—–，]| - |\bbut\b|\bhowever\b", before)[-1]
        denied = self.find(r"{none} ?(?:[\w-]+ ){0,2}$", clause[-40:]) and not self.find("{none}", match[0])
        return None if denied or self.find("(?:{supposed}|{behaviour})", clause) else match

    def excused(self, statement: Statement) -> bool:
        return bool(
            self.find("(?:{not_ours}|{intended})", statement.text) or self.find("{not_ours}", statement.rest[:160])
        )

    def put_right(self, statement: Statement) -> bool:
        """The statement is history, by its own words or by those that follow in its block."""
        if self.find("(?:{earlier}|{resolved})", statement.text) or self.find("{resolved}", statement.rest):
            return True
        for line in self.lines[statement.index + 1 : statement.index + 1 + _NEARBY]:
            if line.block != statement.line.block:
                break
            if self.find("^{resolved}", line.text[:LONGEST].lstrip(" -*>✅")):
                return True
        return False

    def below(self, statement: Statement) -> str:
        return " ".join(line.text[:LONGEST] for line in self.lines[statement.index + 1 : statement.index + 3])

    def passes_later(self, statement: Statement) -> bool:
        """A later clean run answers a failure told along the way, but not one that is listed as open."""
        is_final = "open" in statement.line.kinds or self.find("{lasting}", statement.text)
        if is_final:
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
    def reports_a_check(self) -> bool:
        """Whether the log anywhere tells of having tried the work."""
        return any(self.find("{exercised}", line.text) for line in self.lines if "ahead" not in line.kinds)
