"""Accepting a change: its code is kept as it stands, and the next change starts there."""

import time
from pathlib import Path

from apm_tui.journal import Journal
from apm_tui.model import Log, Task
from apm_tui.model.chats import CHATS
from apm_tui.workflows.chats.checkout import CheckoutFiles, item_of, snapshots_of
from apm_tui.workflows.chats.facts import ACCEPTED, AcceptedChange

_MOST_KEPT = 20  # for each checkout
_LONGEST_TEXT = 20_000


class Acceptance:
    """Takes a snapshot of a task's checkout at once. Faults of git raise OSError."""

    def __init__(self, journal: Journal, task: Task, log: Log, left_out: tuple[str, ...]) -> None:
        self.journal, self.task, self.log = journal, task, log
        self.at = time.time()
        self.files = CheckoutFiles(snapshots_of(journal, Path(task.checkout)), left_out)

    def record(self) -> None:
        journal, files, task, log = self.journal, self.files, self.task, self.log
        files.snapshots.keep(f"before {task.key}", task.base_tree)
        files.snapshots.keep(f"accepted {task.key}", files.tree)
        files.remember_earlier_edits(journal, {path: files.uncommitted_file(path) for path in files.uncommitted})
        new = AcceptedChange(
            id=task.key,
            at=self.at,
            title=task.title,
            branch=task.branch,
            base_tree=task.base_tree,
            final_tree=files.tree,
            objective=task.objective[:_LONGEST_TEXT],
            agent=task.agent,
            chat_ids=log.chat_ids,
            since=log.since,
            answer=log.page.text[:_LONGEST_TEXT],
            report=(log.prose or "")[:_LONGEST_TEXT],
            answered_at=log.modified,
            status=log.status,
            claim=log.claim,
        )

        def with_new(known: list[AcceptedChange] | None) -> list[AcceptedChange]:
            return [*(each for each in known or () if each.id != new.id), new][-_MOST_KEPT:]

        before = journal.get(ACCEPTED, CHATS, item_of(files.top)) or []
        journal.update(ACCEPTED, with_new, CHATS, item_of(files.top))
        for dropped in {each.id for each in before} - {each.id for each in with_new(before)}:
            files.snapshots.release(f"before {dropped}")
            files.snapshots.release(f"accepted {dropped}")
