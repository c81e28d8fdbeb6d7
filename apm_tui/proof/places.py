"""The places of a change that can be taken away one by one: functions to empty, and files to put back."""

from collections.abc import Sequence
from dataclasses import dataclass

from apm_tui.model.proof import Unnoticed
from apm_tui.proof.changed_files import ChangedFiles, is_prose
from apm_tui.proof.emptying import Function, can_empty, changed_functions, changed_outside_functions, emptied

MOST_FILES = 300


@dataclass(frozen=True)
class ChangedPlace:
    path: str
    function: Function | None = None  # None for the file as a whole

    @property
    def as_unnoticed(self) -> Unnoticed:
        if self.function is None:
            return Unnoticed(path=self.path)
        return Unnoticed(path=self.path, line=self.function.line, function=self.function.name)

    @property
    def action(self) -> str:
        return f"{self.as_unnoticed.label} {'emptied' if self.function else 'put back'}"


def changed_places(files: ChangedFiles) -> list[ChangedPlace]:
    """Functions first, the largest change first; then files. Only the first MOST_FILES files are read."""
    functions, whole_files = [], []
    for path in changed_sources(files)[:MOST_FILES]:
        if not can_empty(path) or not files.new(path):
            whole_files.append(ChangedPlace(path))
            continue
        old, new = files.old(path), files.new(path)
        found = changed_functions(path, old, new)
        functions += [ChangedPlace(path, function) for function in found]
        # Putting back a new module only keeps its tests from loading.
        if (path in files.before or not found) and changed_outside_functions(path, old, new):
            whole_files.append(ChangedPlace(path))
    return sorted(functions, key=lambda place: -place.function.size if place.function else 0) + whole_files


def changed_sources(files: ChangedFiles) -> list[str]:
    """The changed files of the product that are not prose, those whose functions we can empty first."""
    return sorted((path for path in files.product if not is_prose(path)), key=lambda path: not can_empty(path))


def with_functions_emptied(places: Sequence[ChangedPlace], files: ChangedFiles) -> dict[str, bytes]:
    """The new content of each file that holds one of the places."""
    edits: dict[str, bytes] = {}
    functions = [(place.path, place.function) for place in places if place.function]
    # From the end of each file, so that an edit moves no function that is still to come.
    for path, function in sorted(functions, key=lambda pair: -pair[1].start_byte):
        edits[path] = emptied(path, edits.get(path) or files.new(path), function)
    return edits
