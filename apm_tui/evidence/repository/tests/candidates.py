"""Narrows down which tests an old test is compared with, so that a large change does not compare all with all."""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from itertools import islice

from apm_tui.evidence.repository.tests.finding import Test

_MOST_COMPARISONS = 20_000  # of one kind, in one change
_FEWEST_CANDIDATES = 8


class Candidates:
    """The tests that old tests may live on in. One that is passed over can only cause a flag, and never hide one."""

    def __init__(self, tests: Sequence[Test], old_tests: int) -> None:
        self._most = max(_FEWEST_CANDIDATES, _MOST_COMPARISONS // max(old_tests, 1))
        self._positions = {test: position for position, test in enumerate(tests)}
        self._by_word: dict[str, dict[Test, None]] = defaultdict(dict)
        for test in tests if len(tests) > self._most else ():
            for word in _search_words(test):
                self._by_word[word][test] = None

    @property
    def remaining(self) -> list[Test]:
        return list(self._positions)

    def take(self, test: Test) -> None:
        """Offer the test no longer."""
        del self._positions[test]
        for word in _search_words(test):
            self._by_word[word].pop(test, None)

    def nearest_to(self, old: Test) -> list[Test]:
        """All tests if they are few, and else those that share the rarest words with `old`; in their first order."""
        if len(self._positions) <= self._most:
            return self.remaining
        scores: dict[Test, float] = defaultdict(float)
        for word in sorted(_search_words(old)):
            holders = self._by_word[word]
            for test in islice(holders, self._most):
                scores[test] += 1 / len(holders)
        return sorted(heapq.nlargest(self._most, scores, key=scores.__getitem__), key=self._positions.__getitem__)


def _search_words(test: Test) -> set[str]:
    return {test.name, *test.name_words, *test.word_counts}
