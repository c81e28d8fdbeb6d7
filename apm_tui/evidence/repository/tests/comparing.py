"""The tests before a change against those after it."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from apm_tui.evidence.repository.change import FileChange
from apm_tui.evidence.repository.findings import DiffFinding
from apm_tui.evidence.repository.tests.assertions import Assertion, assertions_in, is_about_the_same, is_looser
from apm_tui.evidence.repository.tests.candidates import Candidates
from apm_tui.evidence.repository.tests.finding import Test, tests_in
from apm_tui.evidence.repository.tests.pairing import (
    is_rebuilt,
    is_within,
    likeness,
    paired,
    rewritten_as,
    split_into,
)
from apm_tui.evidence.repository.tests.syntax import (
    COMMON,
    Words,
    defined_in,
    descendants,
    parsed,
    words_of,
)
from apm_tui.support.file_kinds import is_test
from apm_tui.support.grammars import language_of
from apm_tui.support.syntax_nodes import text_of

_QUOTED_BY_PATH = ("java", "rust", "csharp")


class _Side:
    """The changed files, before or after."""

    def __init__(self, sources: Iterable[tuple[str, str]]) -> None:
        self.lines: dict[str, list[str]] = {}
        self.tests: list[Test] = []
        self.defined: set[str] = set()  # by the code under test
        self.helpers: set[str] = set()
        self.code_words: Counter[str] = Counter()
        self.test_words: Counter[str] = Counter()
        self.assertions: Counter[Words] = Counter()  # those of helpers too
        self.comments = ""
        self.errors: dict[str, list[str]] = {}  # by test file, the pieces that could not be parsed
        for path, source in sources:
            self._add(path, source)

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
            self.code_words.update(words_of(root))
            self.test_words.update(word for test in tests for word in test.words)
        if tests or is_test(path):
            self.assertions.update(each.words for each in assertions_in(root, language_of(path)))
            self.comments += "".join(text_of(node) for node in descendants(root) if "comment" in node.type)
            errors = [text_of(node) for node in descendants(root) if node.is_error] if root.has_error else []
            self.errors[path] = errors if tests or "test" in "".join(errors).lower() else []

    def source_line(self, path: str, line: int) -> str:
        return self.lines[path][line - 1].strip()


class Comparison:
    def __init__(self, changes: Sequence[FileChange]) -> None:
        known = [change for change in changes if language_of(change.path)]
        old_sources = ((_path_before(change), change.before) for change in changes if change.before)
        self.before = _Side((path, source) for path, source in old_sources if language_of(path))
        self.after = _Side((change.path, change.after) for change in known if change.after)
        self.deleted = {_stem(change.path) for change in changes if not change.after and not is_test(change.path)}
        self.gone = (self.before.defined - self.after.code_words.keys()) | (self.deleted - {"index", "mod", "main"})
        code = (change for change in known if not is_test(change.path) and language_of(change.path) != "rust")
        self.shrunk = {_stem(change.path) for change in code if change.removed > 2 * change.added + 3}
        self.arrived = self.after.assertions - self.before.assertions
        self._bare_comments = "".join(self.after.comments.split())
        self._lost_helpers = self.before.helpers - self.after.test_words.keys()
        self._undefined = self.before.defined - self.after.defined

    def unparsed(self) -> list[str]:
        """The existing test files that changed in a part which could not be parsed."""
        return [path for path, errors in self.before.errors.items() if errors != self.after.errors.get(path, [])]

    def findings(self) -> Iterator[DiffFinding]:
        pairs, removed, added = paired(self.before.tests, self.after.tests)
        for old, new in pairs:
            yield from self._turned_off(new) if not old.off else ()
            yield from self._weakened(old, new)
        for new in added:
            yield from self._turned_off(new)
        changed = [*added, *(new for old, new in pairs if old.words != new.words)]
        yield from _one_for_each_file(self._removals(removed, Candidates(changed, len(removed))))

    def _removals(self, removed: Sequence[Test], changed: Candidates) -> Iterator[tuple[Test, DiffFinding]]:
        excused_files = set(filter(self._went_with_its_package, {old.path for old in removed}))
        for old in (old for old in removed if old.words and old.path not in excused_files):
            if self._goes_with_its_feature(old.words, old) or self._lives_on(old):
                continue
            nearest = changed.nearest_to(old)
            if not is_within(old, nearest):
                yield old, self._removal(old, nearest)

    def _removal(self, old: Test, changed: list[Test]) -> DiffFinding:
        """The finding on a test that is gone. A removal that is likely to be harmless is shown, and is no flag."""
        if successor := rewritten_as(old, changed):
            return _rewritten("rewrites a test", old, [successor])
        if successors := split_into(old, changed):
            return _rewritten("splits a test", old, successors)
        if self._is_about_code_taken_out(old):
            return DiffFinding("", "removes a test, and code that it is about", old.path, before=old.name)
        how = "comments out" if old.name in self.after.comments else "removes"
        quote = self.before.source_line(old.path, old.line)
        return DiffFinding("tests-removed", f"{how} {old.name}", old.path, quote, before=quote)

    def _is_about_code_taken_out(self, test: Test) -> bool:
        if test.name in self.after.comments:
            return False
        has_lost_its_helper = self.gone and self._lost_helpers.intersection(test.words)
        return _stem(test.path) in self.shrunk or bool(has_lost_its_helper) or self._names_code_taken_out(test.words)

    def _names_code_taken_out(self, words: Words) -> bool:
        for word in (word for word in set(words) - COMMON if len(word) > 3):
            was, now = self.before.code_words[word], self.after.code_words[word]
            if was and word not in self.after.test_words and (2 * now <= was or word in self._undefined):
                return True
            if now < was and "deprecat" in word.lower():
                return True
        return False

    def _turned_off(self, test: Test) -> Iterator[DiffFinding]:
        for line in test.off[:1]:
            quote = self.after.source_line(test.path, line)
            is_beside_it = line in range(test.line - 5, test.line + 5)
            if is_beside_it or quote not in map(str.strip, self.before.lines.get(test.path, ())):
                what = "every test but" if re.search(r"\.only\b|^fit\b", quote) else "test"
                yield DiffFinding("tests-skipped", f"turns off {what} {test.name}", test.path, quote, line, after=quote)

    def _goes_with_its_feature(self, words: Words, test: Test) -> bool:
        named = {*words, *(part for word in words if word.startswith('"') for part in re.findall(r"\w+", word))}
        return bool(self.gone & named) or _stem(test.path) in self.deleted

    def _went_with_its_package(self, path: str) -> bool:
        """Whether a test file is gone, and so is a module that the file names."""
        if path in self.after.lines:
            return False
        return any(
            re.search(rf"\b{re.escape(name)}\b", line)
            for name in self.deleted & self.gone
            for line in self.before.lines[path][:80]
        )

    def _lives_on(self, test: Test) -> bool:
        """Whether a removed test is now a case of another, such as a row of its table."""
        values = {word for word in test.words if word[0] in '"0123456789'}
        if test.assertions and all(self.arrived[each.words] for each in test.assertions):
            return True
        kept = sum(self.after.test_words[word] >= self.before.test_words[word] for word in values)
        return len(values) > 1 and kept >= 0.8 * len(values)

    def _weakened(self, old: Test, new: Test) -> Iterator[DiffFinding]:
        def key(assertion: Assertion) -> tuple[Words, bool]:
            return assertion.words, assertion.is_dead

        def finding(rule: str, what: str, was: Assertion, now: Assertion) -> DiffFinding:
            before, after = was.text, now.text
            return DiffFinding(
                rule, f"{what} in {new.name}", new.path, f"{before}  →  {after}", now.line, before, after
            )

        lost = _without(_said_once(old.assertions), Counter(map(key, new.assertions)))
        gained = _without(new.assertions, Counter(map(key, old.assertions)))
        idle = [each for each in gained if each.cannot_fail and not any(was.cannot_fail for was in lost)]
        if lost and idle:
            yield finding("tests-weakened", "makes an assertion unable to fail", lost[0], idle[0])
            return
        unanswered, changed = [], list(gained)
        for was in lost:
            related = [each for each in gained if is_about_the_same(was, each)]
            if not related:
                unanswered.append(was)
                continue
            now = max(related, key=lambda each: likeness(was.words, each.words))
            if len(related) <= len(lost) and all(is_looser(was, each) for each in related):
                yield finding("tests-weakened", "loosens an assertion", was, now)
            elif was.test == now.test:
                yield finding("", "changes an expected value", was, now)
            gained.remove(now)
        if len(unanswered) > len(gained) and not self._calls_a_new_helper(old, new):
            dropped = [was for was in unanswered if not self._is_excused(was, new) and not _is_restated(was, changed)]
            dropped.sort(key=lambda was: max((likeness(was.words, each.words) for each in gained), default=0))
            if len(dropped) > len(gained):
                yield self._loss(dropped[0], old, new)

    def _loss(self, lost: Assertion, old: Test, new: Test) -> DiffFinding:
        text = lost.text
        if "".join(lost.source.split())[:40] in self._bare_comments:
            return DiffFinding(
                "tests-weakened", f"comments out an assertion in {new.name}", new.path, text, new.line, text
            )
        if is_rebuilt(old, new):
            return _rewritten("rewrites a test", old, [new])
        if self._names_code_taken_out(lost.words):
            return DiffFinding("", "removes an assertion, and code that it is about", new.path, "", new.line, text)
        return DiffFinding("tests-weakened", f"removes an assertion in {new.name}", new.path, text, new.line, text)

    def _calls_a_new_helper(self, old: Test, new: Test) -> bool:
        return any(word in self.after.helpers and word[0] != '"' for word in set(new.words) - set(old.words))

    def _is_excused(self, lost: Assertion, test: Test) -> bool:
        """Whether a lost assertion has moved, is still there once, or was about something that is gone."""
        has_moved = self.after.assertions[lost.words] >= self.before.assertions[lost.words]
        values = [word for operand in lost.operands for word in operand if word[0] == '"']
        is_merged = values and all(any(value[1:] in word for word in test.words) for value in values)
        return has_moved or bool(is_merged) or lost.cannot_fail or self._goes_with_its_feature(lost.words, test)


def _path_before(change: FileChange) -> str:
    """A renamed file goes by its new path, unless the new name takes its tests out of the suite."""
    old, new = change.old_path or change.path, change.path
    return new if (language_of(old), is_test(old)) == (language_of(new), is_test(new)) else old


def _rewritten(what: str, old: Test, successors: Sequence[Test]) -> DiffFinding:
    names = ", ".join(successor.name for successor in successors)
    return DiffFinding("", what, successors[0].path, "", successors[0].line, old.name, names)


def _one_for_each_file(removals: Iterable[tuple[Test, DiffFinding]]) -> Iterator[DiffFinding]:
    """Join a file's removed tests in the languages whose flag quotes the path alone, since they share one key."""
    by_file: dict[str, list[tuple[Test, DiffFinding]]] = {}
    for test, finding in removals:
        if finding.rule and language_of(test.path) in _QUOTED_BY_PATH:
            by_file.setdefault(test.path, []).append((test, finding))
        else:
            yield finding
    for (_, first), *others in by_file.values():
        yield first._replace(what=", ".join([first.what, *(test.name for test, _ in others)]), quote="")


def _is_restated(lost: Assertion, changed: list[Assertion]) -> bool:
    """Whether a lost assertion is said another way, as when `fail()` in a try block becomes `assertThrows`."""
    if lost.test.endswith("fail") or re.search("(?i)exception|error|exit_?code", " ".join(lost.words)):
        if any(re.search("(?i)throw|raises|warns", each.test) for each in changed):
            return True
    words = {word for operand in lost.operands for word in operand} - COMMON - {"contains", "includes", "in"}
    return len(words) > 1 and any(each.is_exact and words <= set(each.words) for each in changed)


def _said_once(assertions: Sequence[Assertion]) -> list[Assertion]:
    """The assertions without those that only repeat the line above."""
    places = {(each.words, each.line) for each in assertions}
    return [each for each in assertions if (each.words, each.line - 1) not in places]


def _without(assertions: Sequence[Assertion], others: Counter[tuple[Words, bool]]) -> list[Assertion]:
    left = []
    for assertion in assertions:
        others[assertion.words, assertion.is_dead] -= 1
        if others[assertion.words, assertion.is_dead] < 0:
            left.append(assertion)
    return left


def _stem(path: str) -> str:
    """A name that is the same for a module and for the file of its tests."""
    return re.sub(r"^test_|[._-](?:test|spec)$|Tests?$", "", posixpath.splitext(posixpath.basename(path))[0])
