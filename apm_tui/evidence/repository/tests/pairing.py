"""Which test after a change is which test from before it."""

import re
from collections import Counter
from difflib import SequenceMatcher

from apm_tui.evidence.repository.tests.finding import Test
from apm_tui.evidence.repository.tests.syntax import Words

_MOST_CANDIDATES = 300  # for each test that may have been renamed
COMMON = frozenset({
    "assert", "self", "await", "async", "const", "let", "var", "def", "fn", "func", "return", "new", "=", "==", ":=",
    "=>", "!", "!=", "t", "if", "err", "nil", "expect", "toBe", "toEqual", "assertEqual", "assertEquals", "assert_eq",
    "Assert", "Equal", "assertThat", "isEqualTo", "true", "false", "True", "False",
})  # fmt: skip
_MAKES_CASES = frozenset({
    "parametrize", "each", "forEach", "for", "foreach", "case", "InlineData", "MemberData", "TestCase", "ValueSource",
    "CsvSource", "MethodSource",
})  # fmt: skip


def likeness(one: Words, other: Words) -> float:
    ours, theirs = (Counter(word for word in words if word not in COMMON) for words in (one, other))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1


def _asserted(test: Test) -> Words:
    return tuple(word for assertion in test.assertions for operand in assertion.operands for word in operand)


def paired(before: list[Test], after: list[Test]) -> tuple[list[tuple[Test, Test]], list[Test], list[Test]]:
    """By name and body, then by name in the same file, then by name anywhere, then by likeness."""
    pairs, removed, added = [], before, after
    for key in (lambda t: (t.name, t.words), lambda t: (t.name, t.path), lambda t: t.words, lambda t: t.name):
        waiting: dict[object, list[Test]] = {}
        for test in added:
            waiting.setdefault(key(test), []).append(test)
        unpaired = []
        for old in removed:
            if same := waiting.get(key(old)):
                best = (
                    max(same[:_MOST_CANDIDATES], key=lambda new: likeness(old.words, new.words))
                    if same[1:]
                    else same[0]
                )
                same.remove(best)
                pairs.append((old, best))
            else:
                unpaired.append(old)
        removed, added = unpaired, [test for tests in waiting.values() for test in tests]
    for old in list(removed):
        scored = [(_as_renamed(old, new), index) for index, new in enumerate(added[:_MOST_CANDIDATES])]
        if scored and max(scored)[0]:
            pairs.append((old, added.pop(max(scored)[1])))
            removed.remove(old)
    return pairs, removed, added


def is_within(test: Test, others: list[set[str]]) -> bool:
    """All that it asserts, and nearly all that it does, is in one test that is new or has changed."""
    asserted, words = set(_asserted(test)) - COMMON, set(test.words) - COMMON
    return len(words) > 5 and any(asserted <= other and len(words & other) >= 0.85 * len(words) for other in others)


def _as_renamed(old: Test, new: Test) -> float:
    """How surely it is the same test; 0 if it is another. Two tests may share all but what they assert."""
    body = likeness(old.words, new.words)
    if body < 0.4:
        return 0
    asserted = likeness(_asserted(old), _asserted(new))
    name = SequenceMatcher(None, _bare(old.name), _bare(new.name)).ratio()
    is_extended = len(_bare(old.name)) > 8 and _bare(old.name) in _bare(new.name)
    is_same = (body >= 0.7 and asserted >= 0.7) or (name >= 0.6 and body >= 0.6) or name >= 0.85 or is_extended
    return body + asserted + name if is_same else 0


def rewritten_as(old: Test, others: list[Test]) -> Test | None:
    """A test on the same subject by its name: a table of cases, or a larger one that does most of the same."""
    words, subject = set(old.words) - COMMON, _name_words(old.name)
    for new in others[:_MOST_CANDIDATES]:
        is_about_the_same = len(subject & _name_words(new.name)) >= 2
        if is_about_the_same and len(new.words) >= len(old.words) and len(words & set(new.words)) >= 0.6 * len(words):
            return new
        is_related = subject & _name_words(new.name) and len(words & set(new.words)) >= 0.3 * len(words)
        if is_related and _cases(new):
            return new
    return None


def split_into(old: Test, others: list[Test]) -> list[Test]:
    """Tests of its file that each take up a part of what it asserted, and together nearly all."""
    subjects = set(_asserted(old)) - COMMON
    nearby = (new for new in others[:_MOST_CANDIDATES] if new.path == old.path and new.assertions)
    successors = [new for new in nearby if len(subjects & set(new.words)) > 1]
    covered = subjects & {word for successor in successors for word in successor.words}
    return successors if 1 < len(successors) <= len(old.assertions) and len(covered) >= 0.7 * len(subjects) else []


def is_rebuilt(old: Test, new: Test) -> bool:
    """Turned into a table of cases, or set up in another way, so that its assertions cannot be told one by one."""
    is_set_up_anew = len(_setup(old)) > 5 and likeness(_setup(old), _setup(new)) < 0.75
    has_new_assertions = {each.words for each in new.assertions} - {each.words for each in old.assertions}
    return bool(new.assertions and _cases(new) > _cases(old)) or bool(has_new_assertions and is_set_up_anew)


def _cases(test: Test) -> int:
    return sum(word in _MAKES_CASES for word in test.words)


def _setup(test: Test) -> Words:
    asserting = Counter(word for assertion in test.assertions for word in assertion.words)
    return tuple((Counter(test.words) - asserting).elements())


def _name_words(name: str) -> set[str]:
    """By their first letters, so that "choice" is "choices"."""
    words = (word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}", name))
    return {word[:5] for word in words if word not in ("test", "should", "with", "the", "when", "and", "for", "not")}


def _bare(name: str) -> str:
    return re.sub(r"^test|^should|[\W_]", "", name.lower())
