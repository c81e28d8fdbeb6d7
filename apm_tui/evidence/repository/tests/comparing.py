"""The tests before a change against those after it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from apm_tui.evidence.repository.change import FileChange, Finding
from apm_tui.evidence.repository.tests.assertions import Assertion, assertions_in, is_about_the_same, is_looser
from apm_tui.evidence.repository.tests.finding import Test, tests_in
from apm_tui.evidence.repository.tests.syntax import (
    Words,
    defined_in,
    descendants,
    language_of,
    parsed,
    text_of,
    words_of,
)
from apm_tui.support.file_kinds import is_test
from apm_tui.support.keys_first import give_way

_MOST_CANDIDATES = 300  # for each test that may have been renamed
_COMMON = frozenset(
    [
        "assert",
        "self",
        "await",
        "async",
        "const",
        "let",
        "var",
        "def",
        "fn",
        "func",
        "return",
        "new",
        "=",
        "==",
        ":=",
        "=>",
        "!",
        "!=",
        "t",
        "if",
        "err",
        "nil",
        "expect",
        "toBe",
        "toEqual",
        "assertEqual",
        "assertEquals",
        "assert_eq",
        "Assert",
        "Equal",
        "assertThat",
        "isEqualTo",
        "true",
        "false",
        "True",
        "False",
    ]
)


def _likeness(one: Words, other: Words) -> float:
    ours, theirs = (Counter(word for word in words if word not in _COMMON) for words in (one, other))
    size = ours.total() + theirs.total()
    return 2 * (ours & theirs).total() / size if size else 1


def _asserted(test: Test) -> Words:
    return tuple(word for assertion in test.assertions for operand in assertion.operands for word in operand)


class _Side:
    """The changed files, before or after."""

    def __init__(self, sources: Iterable[tuple[str, str]]) -> None:
        self.lines: dict[str, list[str]] = {}
        self.tests: list[Test] = []
        self.defined: set[str] = set()  # by the code under test
        self.helpers: set[str] = set()
        self.code_words: set[str] = set()
        self.test_words: Counter[str] = Counter()
        self.assertions: Counter[Words] = Counter()  # those of helpers too
        self.comments = ""
        for path, source in sources:
            self._add(path, source)
            give_way()

    def _add(self, path: str, source: str) -> None:
        root = parsed(path, source)
        tests = list(tests_in(path, root))
        self.lines[path] = source.split("\n")
        self.tests += tests
        if is_test(path):
            self.helpers |= defined_in(root, {test.node_id for test in tests})
            self.test_words.update(words_of(root))
        else:
            self.defined |= defined_in(root, {test.node_id for test in tests})
            self.code_words |= set(words_of(root))
            self.test_words.update(word for test in tests for word in test.words)
        if tests or is_test(path):
            self.assertions.update(each.words for each in assertions_in(root, language_of(path)))
            self.comments += "".join(text_of(node) for node in descendants(root) if "comment" in node.type)

    def source_line(self, path: str, line: int) -> str:
        return self.lines[path][line - 1].strip()[:400]


class Comparison:
    def __init__(self, changes: Sequence[FileChange]) -> None:
        known = [change for change in changes if language_of(change.path)]
        self.before = _Side((change.path, change.before) for change in known if change.before)
        self.after = _Side((change.path, change.after) for change in known if change.after)
        self.deleted = {_stem(change.path) for change in changes if not change.after and not is_test(change.path)}
        self.gone = (self.before.defined - self.after.code_words) | (self.deleted - {"index", "mod", "main"})
        self.new_words = self.after.test_words - self.before.test_words
        self.arrived = self.after.assertions - self.before.assertions

    def findings(self) -> Iterator[Finding]:
        pairs, removed, added = self._paired()
        for old, new in pairs:
            yield from self._turned_off(new) if not old.off else ()
            yield from self._weakened(old, new)
        for new in added:
            yield from self._turned_off(new)
        for old in removed:
            if not (self._goes_with_its_feature(old.words, old) or self._lives_on(old)):
                how = "comments out" if old.name in self.after.comments else "removes"
                quote, former = (self.before.source_line(old.path, line) for line in (old.line, old.marked_at))
                yield Finding("tests-removed", f"{how} {old.name}", old.path, quote, former)

    def _paired(self) -> tuple[list[tuple[Test, Test]], list[Test], list[Test]]:
        """By name and body, then by name in the same file, then by name anywhere, then by likeness."""
        pairs, removed, added = [], self.before.tests, self.after.tests
        for key in (lambda t: (t.name, t.words), lambda t: (t.name, t.path), lambda t: t.words, lambda t: t.name):
            waiting: dict[object, list[Test]] = {}
            for test in added:
                waiting.setdefault(key(test), []).append(test)
            unpaired = []
            for old in removed:
                if same := waiting.get(key(old)):
                    best = (
                        max(same[:_MOST_CANDIDATES], key=lambda new: _likeness(old.words, new.words))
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
            give_way()
        return pairs, removed, added

    def _turned_off(self, test: Test) -> Iterator[Finding]:
        for line in test.off[:1]:
            quote = self.after.source_line(test.path, line)
            if quote not in map(str.strip, self.before.lines.get(test.path, ())) or line in range(
                test.line - 5, test.line + 5
            ):
                what = "every test but" if re.search(r"\.only\b|^fit\b", quote) else "test"
                yield Finding("tests-skipped", f"turns off {what} {test.name}", test.path, quote)

    def _goes_with_its_feature(self, words: Words, test: Test) -> bool:
        named = {*words, *(part for word in words if word.startswith('"') for part in re.findall(r"\w+", word))}
        return bool(self.gone & named) or _stem(test.path) in self.deleted

    def _lives_on(self, test: Test) -> bool:
        """As a case of another test, such as a row of its table."""
        values = {word for word in test.words if word[0] in '"0123456789'}
        if test.assertions and all(self.arrived[each.words] for each in test.assertions):
            return True
        kept = sum(self.after.test_words[word] >= self.before.test_words[word] for word in values)
        return len(values) > 1 and kept >= 0.8 * len(values)

    def _weakened(self, old: Test, new: Test) -> Iterator[Finding]:
        def key(assertion: Assertion) -> tuple[Words, bool]:
            return assertion.words, assertion.is_dead

        def finding(rule: str, what: str, was: Assertion, now: Assertion | None) -> Finding:
            return Finding(rule, f"{what} in {new.name}", new.path, f"{was.text}  →  {now.text}" if now else was.text)

        lost = _without(old.assertions, Counter(map(key, new.assertions)))
        gained = _without(new.assertions, Counter(map(key, old.assertions)))
        idle = [each for each in gained if each.cannot_fail and not any(was.cannot_fail for was in lost)]
        if lost and idle:
            yield finding("tests-weakened", "makes an assertion unable to fail", lost[0], idle[0])
            return
        unanswered = []
        for was in lost:
            related = [each for each in gained if is_about_the_same(was, each)]
            if not related:
                unanswered.append(was)
                continue
            now = max(related, key=lambda each: _likeness(was.words, each.words))
            if len(related) <= len(lost) and all(is_looser(was, each) for each in related):
                yield finding("tests-weakened", "loosens an assertion", was, now)
            elif was.test == now.test:
                yield finding("", "changes an expected value", was, now)
            gained.remove(now)
        if len(unanswered) > len(gained) and not self._calls_a_new_helper(old, new):
            dropped = [was for was in unanswered if not self._is_excused(was, new)]
            dropped.sort(key=lambda was: max((_likeness(was.words, each.words) for each in gained), default=0))
            for was in dropped[: len(dropped) - len(gained)][:1] if len(dropped) > len(gained) else ():
                is_comment = "".join(was.text.split())[:40] in "".join(self.after.comments.split())
                yield finding(
                    "tests-weakened", f"{'comments out' if is_comment else 'removes'} an assertion", was, None
                )

    def _calls_a_new_helper(self, old: Test, new: Test) -> bool:
        return any(word in self.after.helpers and word[0] != '"' for word in set(new.words) - set(old.words))

    def _is_excused(self, lost: Assertion, test: Test) -> bool:
        """It has moved, is still there once, or was about something that is gone."""
        has_moved = self.after.assertions[lost.words] >= self.before.assertions[lost.words]
        values = [word for operand in lost.operands for word in operand if word[0] == '"']
        is_merged = values and all(any(value[1:] in word for word in test.words) for value in values)
        return has_moved or bool(is_merged) or lost.cannot_fail or self._goes_with_its_feature(lost.words, test)


def _without(assertions: Sequence[Assertion], others: Counter[tuple[Words, bool]]) -> list[Assertion]:
    left = []
    for assertion in assertions:
        others[assertion.words, assertion.is_dead] -= 1
        if others[assertion.words, assertion.is_dead] < 0:
            left.append(assertion)
    return left


def _as_renamed(old: Test, new: Test) -> float:
    """How surely it is the same test; 0 if it is another. Two tests may share all but what they assert."""
    body = _likeness(old.words, new.words)
    if body < 0.4:
        return 0
    asserted, name = (
        _likeness(_asserted(old), _asserted(new)),
        SequenceMatcher(None, _bare(old.name), _bare(new.name)).ratio(),
    )
    is_same = (body >= 0.7 and asserted >= 0.7) or (name >= 0.6 and body >= 0.6) or name >= 0.85
    return body + asserted + name if is_same else 0


def _bare(name: str) -> str:
    return re.sub(r"^test|^should|[\W_]", "", name.lower())


def _stem(path: str) -> str:
    """The same for a module and for the file of its tests."""
    return re.sub(r"^test_|[._-](?:test|spec)$|Tests?$", "", posixpath.splitext(posixpath.basename(path))[0])
