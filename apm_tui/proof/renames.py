"""Telling a test that was renamed or moved from one that is gone, by its body."""

import re
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import cache
from itertools import islice, takewhile

from apm_tui.proof.changed_files import ChangedFiles
from apm_tui.proof.runners import RecordedTest

_ALIKE = 0.8  # the share of words and signs that two bodies have in common
_MOST_COMPARISONS = 20_000
_LONGEST_BODY_LINES = 300
_CASE = re.compile(r"\[.*\]$| #\w+$| \(.*\)$")


def renamed_tests(
    missing: Mapping[str, RecordedTest], added: Mapping[str, RecordedTest], files: ChangedFiles
) -> dict[str, str]:
    """The new name of each missing test that has one.

    A test that failed must keep its body exactly, or swapping it for an easier one would pass for a rename.
    """
    if not missing or not added:
        return {}
    old_body, new_body = _body_finder(files.old, files.paths), _body_finder(files.new, files.paths)
    renamed: dict[str, str] = {}
    unclaimed = dict(added)

    def pair_by(old_key: Callable[[str], object], new_key: Callable[[str], object]) -> None:
        by_key: dict[object, list[str]] = {}
        for name in reversed(unclaimed):
            by_key.setdefault(new_key(name), []).append(name)
        for name in missing:
            if name not in renamed and (key := old_key(name)) and by_key.get(key):
                renamed[name] = by_key[key].pop()
                del unclaimed[renamed[name]]

    def before(name: str) -> tuple[str, ...]:
        return old_body(missing[name].file, _title(name))

    def after(name: str) -> tuple[str, ...]:
        return new_body(added[name].file, _title(name))

    def has_failed(name: str) -> bool:
        return missing[name].outcome == "failed"

    pair_by(lambda name: before(name) and (before(name), _case(name)), lambda name: (after(name), _case(name)))
    # Cases of one test whose names hold values, and tests that moved under their own title.
    pair_by(lambda name: not has_failed(name) and _without_case(name), _without_case)
    pair_by(lambda name: not has_failed(name) and not before(name) and _title(name), _title)
    pairs = ((old, new) for old in missing if not has_failed(old) and old not in renamed for new in list(unclaimed))
    for old, new in islice(pairs, _MOST_COMPARISONS):
        if old not in renamed and new in unclaimed and _are_alike(before(old), after(new)):
            renamed[old] = new
            del unclaimed[new]
    return renamed


def _without_case(name: str) -> str:
    """The name without a parameter's id, or the subtest that follows a slash in Go."""
    file, colons, rest = _CASE.sub("", name).rpartition("::")
    return file + colons + (rest.partition("/")[0] if colons else rest)


def _case(name: str) -> str:
    return name.removeprefix(_without_case(name))


def _title(name: str) -> str:
    """The part of a test's name that stands in its source."""
    title = re.split("::| > ", _without_case(name))[-1]
    return title if " > " in name or " " in title else title.rpartition(".")[2]


def _body_finder(content: Callable[[str], bytes], changed: Iterable[str]) -> Callable[[str, str], tuple[str, ...]]:
    # Cargo tells only a test's crate, not its file.
    rust_files = [path for path in changed if path.endswith(".rs")]

    @cache
    def text_of(path: str) -> str:
        return content(path).decode(errors="replace")

    @cache
    def body(file: str, title: str) -> tuple[str, ...]:
        paths = [file, *rust_files] if not file or file.endswith(".rs") else [file]
        return next(filter(None, (_body_in(text_of(path), title) for path in paths)), ())

    return body


def _body_in(text: str, title: str) -> tuple[str, ...]:
    """The words and signs after the title, down to the next line that is indented no deeper."""
    if not title or title not in text:
        return ()
    name = re.escape(title)
    found = re.search(rf"\b(?:def|fn|func|fun|void) +{name}\b", text) or re.search(rf"""(['"`]){name}\1""", text)
    if not found:
        return ()
    depth = _indentation(text[text.rfind("\n", 0, found.start()) + 1 : found.end()])
    first, *rest = text[found.end() :].split("\n", _LONGEST_BODY_LINES)[:_LONGEST_BODY_LINES]
    inside = takewhile(lambda line: _indentation(line) > depth or line.strip()[:1] in ("", ")"), rest)
    return tuple(re.findall(r"""\w+|[^\w\s'",;]""", "\n".join([first, *inside])))


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _are_alike(old: tuple[str, ...], new: tuple[str, ...]) -> bool:
    matcher = SequenceMatcher(None, old, new, autojunk=False)
    return bool(old and new) and matcher.quick_ratio() >= _ALIKE and matcher.ratio() >= _ALIKE
