"""A task's whole diff as one page."""

from typing import NamedTuple

from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.task_changes import changes_of_task
from apm_tui.model import Page, Run, Task
from apm_tui.model.changes import Changes


class Checkouts(NamedTuple):
    context: SourceContext
    run: Run

    def diff(self, task: Task) -> Page:
        changes = changes_of_task(self.context, self.run, task)
        if not isinstance(changes, Changes):
            return Page(label="Diff", text=f"There is no diff: {changes.reason}.", syntax="diff")
        text = "".join("".join(file_patch(changes, file.path)) for file in changes.files)
        return Page(label="Diff", text=text, syntax="diff")
