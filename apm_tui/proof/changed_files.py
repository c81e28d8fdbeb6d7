"""The files that a task changed, divided into the product and what tests it."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from apm_tui.model.proof import ChangeKind
from apm_tui.proof.check_scripts import scripts_run_by
from apm_tui.proof.snapshots import Snapshots
from apm_tui.proof.store import LINK_MODE, SUBMODULE_MODE, Blob
from apm_tui.proof.trials import Trial
from apm_tui.support.file_kinds import is_document, is_test
from apm_tui.support.limits import FILE_BYTES

_TEST_SUPPORT = re.compile(
    r"(?i)(?:^|/)(?:test_?data|test[-_]?(?:utils?|helpers?|support|suite|cases)|testing/conftest|_*fixtures?_*"
    r"|__snapshots__|__mocks__|goldens?|benches)(?:/|\.\w+$)"
    r"|(?:^|/)(?:conftest\.py|setup-?tests?\.\w+|(?:run[-_]?)?(?:all[-_])?(?:tests?|checks?)(?:\.sh)?|run_?tests?\.\w+)$"
    r"|(?:^|/)(?:test-|expected)[^/]*$|[._-]tests\.\w+$|\.(?:snap|ambr|golden|bats|feature|t)$"
)
# These decide what the check runs, and how strictly. Loosening one can turn a test green with no fix.
_CONFIGURATION = re.compile(
    r"(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|rakefile|gemfile|taskfile\.ya?ml|\.?pytest\.(?:ini|toml)|tox\.(?:ini|toml)"
    r"|noxfile\.py|setup\.(?:cfg|py)|pyproject\.toml|sitecustomize\.py|requirements[^/]*\.txt|package(?:-lock)?\.json"
    r"|pnpm-[^/]*\.yaml|[tj]sconfig[^/]*\.json|(?:jest|vitest|vite|babel|playwright|karma|ava|eslint)\.(?:conf|config"
    r"|setup|workspace)[^/]*|go\.(?:mod|sum|work)|cargo\.toml|rust-toolchain[^/]*|pom\.xml|[^/]*\.gradle(?:\.kts)?"
    r"|cmakelists\.txt|composer\.json|phpunit\.xml[^/]*|[^/]*\.(?:lock|mk|csproj)|\.[^/]+)$"
    r"|(?:^|/)\.(?:github|cargo|config|circleci)/"
)
_PLAIN_TEXT = re.compile(r"\.(?:txt|log|out)$")
_NAMED_LIKE_PROSE = re.compile(r"(?i)(?:^|/)(?:docs?/|readme|change|news|history|notes|todo|licen[sc]e|authors|notice)")
_INLINE_TESTS = re.compile(rb">>> |import\.meta\.vitest|#\[test\]")


class ChangedFiles:
    """The product is what is taken away to see whether the tests notice. The tests and their settings stay new."""

    def __init__(self, snapshots: Snapshots, tree: str, base_tree: str, command: str, task: Trial) -> None:
        store = snapshots.store
        self._store, self._prefix, self._command, self._task = store, snapshots.prefix, command, task
        self.has_base = bool(base_tree)
        self.after = store.blobs_in(tree)
        self.before = store.blobs_in(base_tree) if base_tree else self.after
        self.paths = sorted({path for path, _ in self.before.items() ^ self.after.items()})
        self._contents: dict[Blob, bytes] = {}

    @property
    def kind(self) -> ChangeKind:
        if not self.paths:
            return "nothing" if self.has_base else "unknown"
        return "prose" if all(is_prose(path) and not self.is_test_side(path) for path in self.paths) else "code"

    @cached_property
    def product(self) -> list[str]:
        """The changed files that are neither tests nor the check's settings."""
        return [path for path in self.paths if not self.is_test_side(path)]

    @cached_property
    def test_files(self) -> frozenset[str]:
        """The files in which the runners found tests."""
        return frozenset(test.file for test in self._task.results.tests.values() if test.file in self.after)

    def is_test_side(self, path: str) -> bool:
        if is_test(path) or _TEST_SUPPORT.search(path) or is_configuration(path):
            return True
        if path in self.test_files:
            return not path.endswith(".rs") and not (has_inline_tests(self.new(path)) and not is_prose(path))
        # A script that the command runs is the test itself, or starts the runner with its options.
        return posixpath.basename(path) in self._check_scripts

    def old(self, path: str) -> bytes:
        """A file's content on the base. Empty if it is absent, a link, or too large to be source."""
        return self._content(self.before.get(path))

    def new(self, path: str) -> bytes:
        return self._content(self.after.get(path))

    def tree_with_old(self, paths: Iterable[str]) -> str:
        """The task's snapshot with these files as the base has them."""
        put_back = set(paths)
        blobs = {path: blob for path, blob in self.after.items() if path not in put_back}
        return self._store.write_tree(blobs | {path: self.before[path] for path in put_back if path in self.before})

    @cached_property
    def _check_scripts(self) -> frozenset[str]:
        return scripts_run_by(self._command, lambda name: self.new(posixpath.normpath(f"{self._prefix}/{name}")))

    @cached_property
    def _too_large(self) -> frozenset[str]:
        blobs = (side[path] for side in (self.before, self.after) for path in self.paths if path in side)
        sizes = self._store.sizes_of(blob.id for blob in blobs)
        return frozenset(blob_id for blob_id, size in sizes.items() if size > FILE_BYTES)

    def _content(self, blob: Blob | None) -> bytes:
        if blob is None or not is_plain_file(blob) or blob.id in self._too_large:
            return b""
        if blob not in self._contents:
            self._contents[blob] = self._store.content(blob)
        return self._contents[blob]


def has_inline_tests(source: bytes) -> bool:
    """Whether a source file holds tests of its own, such as doctests."""
    return bool(_INLINE_TESTS.search(source))


def is_plain_file(blob: Blob) -> bool:
    return blob.mode not in (LINK_MODE, SUBMODULE_MODE)


def is_configuration(path: str) -> bool:
    return bool(_CONFIGURATION.search(path))


def is_prose(path: str) -> bool:
    """A script under docs/ is not, and nor is a text file that is named like data, such as words.txt."""
    name = posixpath.basename(path)
    return is_document(name) and (not _PLAIN_TEXT.search(name) or bool(_NAMED_LIKE_PROSE.search(path)))
