"""Which chats have a part in what a checkout holds now. The work of the others is accepted, merged or gone."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from apm_tui.workflows.chats.chat import FileEdit, PlainChat
from apm_tui.workflows.chats.checkout import CLOCK_TICK_SECONDS, CheckoutFiles
from apm_tui.workflows.chats.commits import CommitHistory, LocalCommit
from apm_tui.workflows.chats.facts import ShellEdit

OLD_AFTER_SECONDS = 86_400
# A file that is saved or committed this long after a chat edited it is taken to hold someone else's work by then.
_EDIT_LASTS_SECONDS = 3 * 86_400
_COMMITS = re.compile(r"\b(?:commit|cherry-pick|revert|git am)\b")


class ChatWork(NamedTuple):
    """What a chat has done in a checkout since the user last accepted its work."""

    chat: PlainChat
    accepted_at: float
    began: float  # the start of its first turn with an edit or a command
    edits: list[FileEdit]  # by their paths from the checkout's top


def work_of(chat: PlainChat, top: str, accepted_at: float, shell_edits: Sequence[ShellEdit]) -> ChatWork | None:
    """None for a chat that has only talked since then."""
    if (first := chat.first_work_after(accepted_at)) is None:
        return None
    inside = (edit for edit in chat.edits if edit.path.startswith(f"{top}/"))
    edits = [FileEdit(edit.path.removeprefix(f"{top}/"), edit.at) for edit in inside]
    edits += [FileEdit(edit.path, edit.at) for edit in shell_edits if edit.chat_id == chat.id]
    began = max(chat.start_of_turn(first), accepted_at)
    return ChatWork(chat, accepted_at, began, [edit for edit in edits if edit.at > accepted_at])


def new_shell_edits(work: ChatWork, files: CheckoutFiles) -> Iterator[ShellEdit]:
    """The uncommitted files that one of the chat's commands seems to have written, moved or deleted."""
    for path in files.uncommitted:
        at = files.written_at(path) if path in files.on_disk else 0
        is_written = at > work.began and work.chat.commands_at(at, at + CLOCK_TICK_SECONDS)
        if not is_written:
            at = files.moved_at(path)
            running = work.chat.commands_at(at, at + CLOCK_TICK_SECONDS) if at > work.accepted_at else []
            is_written = [command for command in running if command.may_move(path)]
        if is_written and not any(edit.path == path and edit.at >= work.chat.start_of_turn(at) for edit in work.edits):
            yield ShellEdit(work.chat.id, path, at)


def authors_among(
    works: Sequence[ChatWork], files: CheckoutFiles, history: CommitHistory, now: float
) -> list[ChatWork]:
    """The chats whose work is still there to be judged, the earliest first."""
    commits = {work.chat: _commits_of(work, files, history) for work in works}
    open_ones = [
        work
        for work in works
        if _has_uncommitted_work(work, files, history) or any(not commit.is_merged for commit in commits[work.chat])
    ]
    # On the base branch a commit is merged at once. It waits for a day, or until the user turns to another chat.
    on_base = [work for work in works if commits[work.chat] and history.is_on_base and work not in open_ones]
    latest_start = max((work.began for work in (*open_ones, *on_base)), default=0)
    recent = [work for work in on_base if work.chat.active_at >= max(latest_start, now - OLD_AFTER_SECONDS)]
    return sorted([*open_ones, *recent], key=lambda work: work.began)


def commits_since(
    start: float, authors: Sequence[ChatWork], files: CheckoutFiles, history: CommitHistory
) -> list[LocalCommit]:
    """Git's times are whole seconds, so a commit in the very second of the start has to be an author's own."""
    own = {commit for work in authors for commit in _commits_of(work, files, history)}
    return [commit for commit in history.local if commit.current_id and (commit.made_at > start or commit in own)]


def _has_uncommitted_work(work: ChatWork, files: CheckoutFiles, history: CommitHistory) -> bool:
    return any(
        edit.path in files.uncommitted
        and files.written_at(edit.path) < edit.at + _EDIT_LASTS_SECONDS
        and not _commit_with(edit, files, history)
        for edit in work.edits
    )


def _commits_of(work: ChatWork, files: CheckoutFiles, history: CommitHistory) -> list[LocalCommit]:
    """Those in the checkout's history that the chat made, or that hold one of its edits."""
    with_edits = {_commit_with(edit, files, history) for edit in work.edits}

    def is_made_by_it(commit: LocalCommit) -> bool:
        running = (
            each for each in work.chat.commands_at(commit.made_at, commit.made_at + 1) if each.start >= work.began
        )
        committing = sum(bool(_COMMITS.search(command.text)) for command in running)
        if not committing or commit.made_at > work.began:
            return bool(committing)
        return commit in [each for each in history.local if each.made_at == commit.made_at][-committing:]

    return [commit for commit in history.local if commit.current_id and (commit in with_edits or is_made_by_it(commit))]


def _commit_with(edit: FileEdit, files: CheckoutFiles, history: CommitHistory) -> LocalCommit | None:
    """The commit that took in an edit. One of the same second came after it only if the file is clean."""
    touching = history.touching.get(edit.path, ())
    same_second = [commit for commit in touching if commit.made_at == int(edit.at)]
    if same_second and edit.path not in files.uncommitted:
        return same_second[-1]
    return next((commit for commit in touching if edit.at < commit.made_at < edit.at + _EDIT_LASTS_SECONDS), None)
