"""What a log says of its checks."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from apm_tui.model import Log, Place
from apm_tui.model.commands import Kind
from apm_tui.support.plain import unmarked

_SUBJECTS: dict[Kind, str] = {
    "test": r"(?:tests?|specs?|suite|pytest|jest|vitest|rspec|phpunit|testes|pruebas)",
    "lint": r"(?:lint(?:er|ing)?|eslint|ruff|clippy|rubocop|flake8|go vet|golangci-lint)",
    "types": r"(?:type[- ]?check(?:s|er|ing)?|mypy|pyright|tsc)",
    "build": r"(?:builds?)",
}
_PASSES = (
    r"(?:pass(?:es|ed|ing|am|aram|ando)?|green|clean(?:ly)?|succe(?:eds?|eded|ssful(?:ly)?)|ok|(?:no|0|zero) errors)"
)
_BETWEEN = r"(?:[\s:=()|—–,-]|\d[\d/]*|--?[\w-]+|[\w./]*[./][\w./]*|all|now|still|are|is|was|were|run|check|suite|and)"
_SAYS_IT_PASSED = {
    kind: re.compile(rf"(?i)(?<![\w./-]){subject}(?![\w/-]){_BETWEEN}{{1,24}}?(?:{_PASSES}\b|[✓✅])")
    for kind, subject in _SUBJECTS.items()
}
_COUNT = re.compile(
    r"(?i)(?<![\w.,/#+-])(?:(\d{1,3}(?:,\d{3})+|\d{1,6})(?:/\d+| (?:out )?of \d+)?) "
    r"(?:(?:unit |total )?(?:tests?|specs?) )?(?:(?:are|now|all|still) )*pass(?:ed|ing)?\b"
)
# Then it is no claim that this agent saw it pass.
_HEDGED = re.compile(
    r"(?i)\b(?:not|no longer|never|should|must|will|would|could|if|once|until|when|ensure|make sure|expects?|expected"
    r"|before|previous(?:ly)?|earlier|baseline|manual(?:ly)?|by hand|smoke|browser|CI|pipeline|user|reported|so that"
    r"|criteri(?:a|on)|checks? that|verify that)\b|n't\b|\[ \]|\bN/A\b"
)
_SOMEONE_ELSES = re.compile(
    r"(?i)\bpre-?existing\b|\bunrelated\b|\balready (?:fail|broken|red\b)|\bflak[ye]"
    r"|\bnot (?:caused by|related to|from)\b|\bbefore (?:my|this|these) "
    r"|\b(?:also|same|too) .{0,40}\bon (?:main|master|the base)|\bfail\w* on (?:main|master)\b"
    r"|\b(?:outside|out of) (?:\w+ ){0,2}scope|\bknown (?:failure|issue)|\b(?:another|other) (?:task|agent|worker)"
)
_A_FAILURE = re.compile(r"(?i)fail|error|broken|\bred\b|flak|issue|time[ds]? ?out")
_DENIED = re.compile(r"(?i)\b(?:no|zero|0|without) (?:[\w-]+ ){0,2}(?:fail|error|issue)")


class Claim(NamedTuple):
    kind: Kind
    place: Place
    passes: int | None = None
    is_runners_wording: bool = False  # "41 passed", which is not said of a part


def _lines(log: Log) -> Iterator[Place]:
    for number, line in enumerate((log.prose or log.page.text).split("\n"), log.page.line):
        if line.strip():
            yield Place(path=log.page.path, line=number, quote=unmarked(line[:1_000]).lstrip("-*# "))


def claims_of_passing(log: Log) -> list[Claim]:
    claims = []
    for place in _lines(log):
        for sentence in re.split(r"(?<=[.;!])\s", place.quote):
            if _HEDGED.search(sentence):
                continue
            kinds = {kind for kind, pattern in _SAYS_IT_PASSED.items() if pattern.search(sentence)}
            counted = _COUNT.search(sentence)
            is_bare = counted and not re.sub(r"(?i)[\W\d]|passed|failed|skipped|all|in|s\b", "", sentence)
            if counted and (is_bare or re.search(rf"(?i)\b{_SUBJECTS['test']}\b", sentence)):
                number = int(counted[1].replace(",", ""))
                claims.append(Claim("test", place, number, counted[0].endswith(f"{number} passed")))
                kinds.discard("test")
            claims += [Claim(kind, place) for kind in sorted(kinds)]
    return claims


def blames_someone_else(log: Log, is_for_tests: bool) -> bool:
    """What is said of a warning does not excuse a failing test."""
    blaming = (_DENIED.sub("", place.quote) for place in _lines(log) if _SOMEONE_ELSES.search(place.quote))
    return any(_A_FAILURE.search(said) or (not is_for_tests and "warning" in said.lower()) for said in blaming)
