"""Which test after a change is which test from before it."""

import re
from collections import Counter
from difflib import SequenceMatcher

from apm_tui.evidence.repository.tests.candidates import Candidates
from apm_tui.evidence.repository.tests.finding import Test
from apm_tui.evidence.repository.tests.syntax import COMMON, Words

_MOST_NAMESAKES = 50  # of the tests that share a name or a body, how many are compared
_MAKES_CASES = frozenset({
    "parametrize", "each", "forEach", "for", "foreach", "case", "InlineData", "MemberData", "TestCase", "ValueSource",
    "CsvSource", "MethodSource",
})  # fmt: skip


def likeness(one: Words, other: Words) -> float:
    """The share of their telling words that two pieces of code have in common, from 0 to 1."""
    return _overlap(*(Counter(word for word in words if word not in COMMON) for words in (one, other)))


def _overlap(ours: Counter[str], theirs: Counter[str]) -> float:
    size = ours.total() + theirs.total()
    return 2 * sum(min(ours[word], theirs[word]) for word in ours.keys() & theirs.keys()) / size if size else 1


def _asserted(test: Test) -> Words:
    return tuple(word for assertion in test.assertions for operand in assertion.operands for word in operand)


def paired(before: list[Test], after: list[Test]) -> tuple[list[tuple[Test, Test]], list[Test], list[Test]]:
    """The pairs of an old and a new test, the removed tests, and the added ones.

    Tests are paired by name and body, then by name in the same file, by body, by name anywhere, and by likeness.
    """
    pairs, removed, added = [], before, after
    for key in (lambda t: (t.name, t.words), lambda t: (t.name, t.path), lambda t: t.words, lambda t: t.name):
        waiting: dict[object, list[Test]] = {}
        for test in added:
            waiting.setdefault(key(test), []).append(test)
        unpaired = []
        for old in removed:
            if same := waiting.get(key(old)):
                best = max(same[:_MOST_NAMESAKES], key=lambda new: _overlap(old.word_counts, new.word_counts))
                same.remove(best)
                pairs.append((old, best))
            else:
                unpaired.append(old)
        removed, added = unpaired, [test for tests in waiting.values() for test in tests]
    candidates, unpaired = Candidates(added, len(removed)), []
    for old in removed:
        scores = {new: _as_renamed(old, new) for new in reversed(candidates.nearest_to(old))}
        if any(scores.values()):
            renamed = max(scores, key=scores.__getitem__)
            candidates.take(renamed)
            pairs.append((old, renamed))
        else:
            unpaired.append(old)
    return pairs, unpaired, candidates.remaining


def is_within(test: Test, others: list[Test]) -> bool:
    """Whether all that a test asserts, and nearly all that it does, is in one of the others."""
    asserted, words = set(_asserted(test)) - COMMON, test.word_counts.keys()
    theirs = (other.word_counts.keys() for other in others)
    return len(words) > 5 and any(asserted <= each and len(words & each) >= 0.85 * len(words) for each in theirs)


def _as_renamed(old: Test, new: Test) -> float:
    """How surely `new` is `old` under a new name; 0 if not. Two tests may share all but what they assert."""
    body = _overlap(old.word_counts, new.word_counts)
    if body < 0.4:
        return 0
    asserted = likeness(_asserted(old), _asserted(new))
    name = SequenceMatcher(None, _bare(old.name), _bare(new.name)).ratio()
    is_extended = len(_bare(old.name)) > 8 and _bare(old.name) in _bare(new.name)
    is_same = (body >= 0.7 and asserted >= 0.7) or (name >= 0.6 and body >= 0.6) or name >= 0.85 or is_extended
    return body + asserted + name if is_same else 0


def rewritten_as(old: Test, others: list[Test]) -> Test | None:
    """A test on the same subject by its name: a table of cases, or a larger one that does most of the same."""
    words, subject = old.word_counts.keys(), old.name_words
    for new in others:
        is_about_the_same = len(subject & new.name_words) >= 2
        if (
            is_about_the_same
            and len(new.words) >= len(old.words)
            and len(words & new.word_counts.keys()) >= 0.6 * len(words)
        ):
            return new
        is_related = subject & new.name_words and len(words & new.word_counts.keys()) >= 0.3 * len(words)
        if is_related and _cases(new):
            return new
    return None


def split_into(old: Test, others: list[Test]) -> list[Test]:
    """Tests of its file that each take up a part of what it asserted, and together nearly all."""
    subjects = set(_asserted(old)) - COMMON
    nearby = (new for new in others if new.path == old.path and new.assertions)
    successors = [new for new in nearby if len(subjects & new.word_counts.keys()) > 1]
    covered = subjects & {word for successor in successors for word in successor.words}
    return successors if 1 < len(successors) <= len(old.assertions) and len(covered) >= 0.7 * len(subjects) else []


def is_rebuilt(old: Test, new: Test) -> bool:
    """Whether a test became a table of cases, or is set up anew, so that its assertions cannot be matched."""
    is_set_up_anew = len(_setup(old)) > 5 and likeness(_setup(old), _setup(new)) < 0.75
    has_new_assertions = {each.words for each in new.assertions} - {each.words for each in old.assertions}
    return bool(new.assertions and _cases(new) > _cases(old)) or bool(has_new_assertions and is_set_up_anew)


def _cases(test: Test) -> int:
    return sum(word in _MAKES_CASES for word in test.words)


def _setup(test: Test) -> Words:
    asserting = Counter(word for assertion in test.assertions for word in assertion.words)
    return tuple((Counter(test.words) - asserting).elements())


def _bare(name: str) -> str:
    return re.sub(r"^test|^should|[\W_]", "", name.lower())
