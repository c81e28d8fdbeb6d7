"""What stands at a line of a diff: flags, places that no test noticed, and the user's comments."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import FlagView, RunView, Task
from apm_tui.model.evidence import OwnRun
from apm_tui.model.proof import Unnoticed
from apm_tui.ui.widgets.diff.comments import LineComment
from apm_tui.ui.widgets.diff.patch import Patch
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look

Annotation = FlagView | Unnoticed | LineComment


class PlaceInDiff(NamedTuple):
    """Where Enter on a row of the review leads."""

    path: str
    line: int = 0  # in the new file; 0 for the file as a whole
    removed_code: str = ""  # where the line is gone, its text
    flag_key: str = ""  # of the flag that stands there

    def index_in(self, patch: Patch) -> int | None:
        if self.line:
            return patch.index_of_line(self.line)
        return patch.index_of_text(self.removed_code, "-", 0) if self.removed_code else None


def annotations_of(run: RunView, task: Task, comments: Sequence[LineComment]) -> Iterator[tuple[str, Annotation]]:
    """Each with the path of its file."""
    yield from ((flag.file, flag) for flag in run.flags if flag.task_key == task.key and flag.file)
    own_run = run.evidence_on(task.key).of_type(OwnRun)
    if own_run and not own_run.is_outdated:  # else its line numbers are of other code
        yield from ((place.path, place) for place in own_run.proof.unnoticed)
    yield from ((comment.path, comment) for comment in comments)


def place_of(about: FlagView | Unnoticed) -> PlaceInDiff:
    if isinstance(about, FlagView):
        return PlaceInDiff(about.file, about.file_line, about.before, about.key)
    return PlaceInDiff(about.path, about.line if about.function else 0)


def row_index_of(annotation: Annotation, patch: Patch) -> int | None:
    """The row that an annotation stands under. None puts it under the file's heading."""
    return (annotation if isinstance(annotation, LineComment) else place_of(annotation)).index_in(patch)


def what_no_test_noticed(place: Unnoticed) -> str:
    what = f"{place.function}() can be emptied" if place.function else "the change can be put back"
    return f"{what}, and no test fails"


def annotation_entry(annotation: Annotation, indent: int, is_at_its_line: bool, look: Look) -> Entry:
    def lead(sign: str, style: str) -> Text:
        return Text.assemble(" " * indent, (f"{sign} ", style))

    if isinstance(annotation, Unnoticed):
        return Entry(lead("?", look.code), Text(what_no_test_noticed(annotation), f"italic {look.code}"))
    if isinstance(annotation, LineComment):
        where = "" if is_at_its_line or not annotation.line else annotation.place
        text = Text(annotation.text, f"bold {look.accent}")
        return Entry(lead("✎", look.accent), text, annotation, aside=Text(where, look.muted), most_rows=8)
    style = look.flag(annotation)
    return Entry(
        lead("⚑" if annotation.open else "⚐", style),
        Text(annotation.gist or annotation.message, f"bold {style}" if annotation.open else style),
        annotation,
        Text("dismissed" if annotation.dismissed else "", look.muted),
        flag=annotation,
    )
