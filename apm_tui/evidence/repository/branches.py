"""The work on a task's branch, and what it does to the tests."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from apm_tui.support.git import SAFE_DIFF, Git
from apm_tui.support.plain import printable

_MOST_COMMITS = 200
_TEST_FILE = re.compile(r"(?:^|/)(?:tests?|__tests__|specs?)/|(?:^|/)test_[^/]+$|[._](?:test|spec)\.\w+$|Tests?\.\w+$")
_TEST = re.compile(
    r"\s*(?:(?:async )?def test|func Test|#\[(?:\w+::)?test\b|@Test\b|\[(?:Fact|Test)\b|(?:it|test)(?:\.\w+)?\()"
)
_SKIP = re.compile(
    r"mark\.(?:skip\b|xfail)|@(?:unittest\.)?skip\(|\b(?:it|test|describe)\.(?:skip|todo)\(\s*['\"`]|\bx(?:it|describe|test)\("
    r"|@(?:Disabled|Ignore)\b|#\[ignore|\bt\.Skip(?:Now)?\(|\bSkip ?= ?\""
)


@dataclass(frozen=True)
class Work:
    """The commits of a task, oldest first, in the repository that has them."""

    git: Git
    commits: tuple[str, ...]
    branch_exists: bool

    def diff(self) -> str:
        if not self.commits:
            return ""
        # Commit by commit, so that merges from the base do not count as this task's work.
        shown = ("show", *SAFE_DIFF, "--format=commit %h %s", "--end-of-options", *self.commits)
        return printable(self.git.ask(*shown) or "")


def work_on(git: Git, refs: dict[str, str], branch: str, base: str, remembered: tuple[str, ...]) -> Work:
    tip = refs.get(f"refs/heads/{branch}")
    if tip is None:
        return Work(git, remembered if remembered and git.has_commit(remembered[-1]) else (), False)
    bases = [refs[ref] for name in (base, "main", "master", "develop") if (ref := f"refs/heads/{name}") in refs]
    others = [commit for ref, commit in refs.items() if ref.startswith("refs/heads/") and ref != f"refs/heads/{branch}"]
    limit = f"--max-count={_MOST_COMMITS}"
    ahead = git.lines("rev-list", "--no-merges", "--reverse", limit, tip, "--not", *(bases[:1] or others))
    if not ahead and not remembered:  # merged already, but not yet deleted
        entries = git.lines("log", "-g", limit, "--format=%H %gs", f"refs/heads/{branch}", "--")
        ahead = [
            entry[: entry.index(" ")] for entry in reversed(entries) if entry.partition(" ")[2].startswith("commit")
        ]
    return Work(git, tuple(ahead) or remembered, True)


def weakened_tests(diff: str) -> Iterator[tuple[str, str, str]]:
    """The rule, the file and the line, for tests that the work as a whole removes or turns off."""
    path, balance = "", 0
    removed: list[tuple[str, str]] = []
    skips: dict[tuple[str, str], int] = {}
    for line in diff.split("\n"):
        if line.startswith("diff --git "):
            path = line.rpartition(" b/")[2]
        elif line[:1] in ("+", "-") and (_TEST_FILE.search(path) or path.endswith(".rs")):
            sign, code = 1 if line[0] == "+" else -1, line[1:400]
            if _SKIP.search(code):
                skips[path, code.strip()] = skips.get((path, code.strip()), 0) + sign
            if _TEST.match(code):
                balance += sign
                if sign < 0:
                    removed.append((path, code.strip()))
    if balance < 0:
        yield "tests-removed", *removed[0]
    yield from (("tests-skipped", *where) for where, added in list(skips.items())[:50] if added > 0)
