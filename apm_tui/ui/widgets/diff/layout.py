"""A task's whole change as sections of the reader, folded as the user left it."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import RunView, Task
from apm_tui.model.changes import ChangedFile, Changes
from apm_tui.model.evidence import GitReview
from apm_tui.support.plain import count
from apm_tui.ui.widgets.canvas import joined
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.diff.file_section import FileSection, size_of
from apm_tui.ui.widgets.diff.notes import Annotation, annotation_entry, annotations_of
from apm_tui.ui.widgets.diff.patch import PatchCache, PatchRequest
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look
from apm_tui.ui.widgets.sections import EntrySection, Section


class DiffSummary(NamedTuple):
    """What the cursor is on in the row that counts the files."""

    task_key: str


def reviewed_changes(run: RunView, task: Task) -> Changes | None:
    review = run.evidence_on(task.key).of_type(GitReview)
    return review.changes if review else None


class DiffLayout:
    def __init__(self, compare_key: str) -> None:
        self.compare_key, self.cache = compare_key, PatchCache()
        self.comments_on: Callable[[RunView, Task], Sequence[LineComment]] = lambda run, task: ()
        self.folded: dict[object, bool] = {}  # by the key of a file's section, where the user has chosen
        self.drafts: dict[LineComment, str] = {}  # what was typed for a comment, and not saved
        self._shows_only_new: dict[tuple[str, int], bool] = {}  # by task key and attempt, where the user has chosen

    def shows_only_new(self, run: RunView, task: Task, changes: Changes) -> bool:
        """A follow-up opens on what is new, unless the attempt before went back before the user saw it."""
        was_seen = all(each.by == "user" for each in run.returns.get(task.key, ())[-1:])
        is_chosen = self._shows_only_new.get((task.key, changes.earlier_attempts), was_seen)
        return bool(changes.earlier_attempts) and is_chosen

    def switch_attempts(self, run: RunView, task: Task, changes: Changes) -> None:
        self._shows_only_new[task.key, changes.earlier_attempts] = not self.shows_only_new(run, task, changes)

    def sections(self, run: RunView, task: Task, changes: Changes, look: Look) -> list[Section]:
        only_new = self.shows_only_new(run, task, changes)
        annotations: dict[str, list[Annotation]] = defaultdict(list)
        for path, annotation in annotations_of(run, task, self.comments_on(run, task)):
            annotations[path].append(annotation)

        def is_skippable(file: ChangedFile) -> bool:
            return file.is_generated or file.is_binary or file.is_too_large or (only_new and not file.is_new)

        def remark_on(file: ChangedFile) -> str:
            if file in undone:
                return "put back as it was"
            return f"as in attempt {changes.earlier_attempts}" if only_new and not file.is_new else ""

        undone = [ChangedFile(path, "M", 0, 0, version=changes.tree) for path in changes.undone if only_new]
        files = [
            FileSection(
                task.key,
                PatchRequest(changes, file, only_new and file.is_new and bool(changes.earlier_tree)),
                self.cache,
                annotations.pop(file.path, ()),
                look,
                is_folded=self.folded.get((task.key, file.path), is_skippable(file)),
                remark=remark_on(file),
            )
            for file in sorted([*changes.files, *undone], key=is_skippable)
        ]
        # A comment on a file that has left the diff is still sent, so it must still be seen.
        strays = [each for group in annotations.values() for each in group if isinstance(each, LineComment)]
        top = [self._summary(task, changes, only_new, look)]
        top += [annotation_entry(each, 2, False, look)._replace(aside=Text(each.place, look.muted)) for each in strays]
        return [EntrySection((task.key, "summary", ""), top), *files]

    def _summary(self, task: Task, changes: Changes, only_new: bool, look: Look) -> Entry:
        files, earlier = changes.files, changes.earlier_attempts
        size = size_of(sum(file.added for file in files), sum(file.removed for file in files), look)
        total = joined(Text(count(len(files), "file") if files else "No file has changed", "bold"), size, gap="  ")
        if only_new:
            new = sum(file.is_new for file in files) + len(changes.undone)
            total = Text(f"{count(new, 'file') if new else 'No file'} changed since attempt {earlier}", "bold")
        other = "all attempts" if only_new else f"since attempt {earlier}"
        switch = Text.assemble((self.compare_key, f"bold {look.accent}"), (f" {other}", look.muted))
        cut = Text("more files have changed than are listed here" if changes.is_cut else "", look.warn)
        return Entry(Text(), total, DiffSummary(task.key), switch if earlier else None, aside=cut, is_heading=True)
