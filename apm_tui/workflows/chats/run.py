"""Makes a `Run` of a repository's chats and of what each checkout holds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from apm_tui.model import Agent, Page, Problem, Run, Stage
from apm_tui.model.chats import ChatProgress, ChatRow
from apm_tui.support.plain import one_line
from apm_tui.workflows.chats.authors import OLD_AFTER_SECONDS
from apm_tui.workflows.chats.changes import CheckoutReading
from apm_tui.workflows.chats.chat import PlainChat
from apm_tui.workflows.chats.empty_run import empty_run
from apm_tui.workflows.chats.tasks import accepted_task, open_task, requests_of

DAYS_READ = 30


def run_of(
    root: Path,
    chats: Sequence[PlainChat],
    tops: Mapping[PlainChat, Path],
    checkouts: Sequence[CheckoutReading],
    problems: Sequence[Problem],
    now: float,
) -> Run:
    """`tops` has the checkout of each chat whose checkout still exists."""
    by_top = {checkout.top: checkout for checkout in checkouts}
    rows = [_row(chat, by_top[tops[chat]] if chat in tops else None, now) for chat in chats]
    rows.sort(key=lambda row: (row.is_folded, _urgency(row), -row.active_at))
    open_ones = [open_task(checkout, checkout.change) for checkout in checkouts if checkout.change]
    open_ones.sort(key=lambda each: -each.task.asked_at)
    done = [(change, checkout.top) for checkout in checkouts for change in checkout.accepted]
    accepted = [accepted_task(change, top) for change, top in sorted(done, key=lambda each: -each[0].at)]
    stages = (
        Stage(id="open", title="Still open", tasks=tuple(each.task for each in open_ones)),
        Stage(id="accepted", title="Already accepted", tasks=tuple(each.task for each in accepted)),
    )
    ids = {chat.name: chat.id for chat in chats}
    all_problems = (*problems, *_problems(root, checkouts))
    return replace(
        empty_run(root, "" if chats or accepted else _waiting_for(root, all_problems)),
        stages=tuple(stage for stage in stages if stage.tasks),
        logs=tuple(each.log for each in (*open_ones, *accepted) if each.log),
        actions=tuple(each.action for each in open_ones if each.action),
        agents=tuple(Agent(name=row.name, notes=row.title, chat_id=ids[row.name]) for row in rows),
        chat_rows=tuple(rows),
        assistants=tuple(sorted({chat.assistant for chat in chats})),
        problems=all_problems,
        modified=max((chat.ended_at for chat in chats), default=0),
    )


def _waiting_for(root: Path, problems: Sequence[Problem]) -> str:
    found = "Some chats may not have been read" if problems else f"There was none in the last {DAYS_READ} days"
    return (
        f"Waiting for a chat in {one_line(str(root))} or its worktrees. {found}. "
        "Start Claude Code, Codex, Gemini CLI, Copilot CLI or OpenCode there, and ask for a change."
    )


def _problems(root: Path, checkouts: Sequence[CheckoutReading]) -> Iterator[Problem]:
    for checkout in checkouts:
        path = "." if checkout.top == root else one_line(str(checkout.top))
        if checkout.fault:
            yield Problem(path=path, message=one_line(f"what changed here is not known: {checkout.fault}"), unread=True)
        if operation := checkout.unfinished_operation:
            yield Problem(path=path, message=f"a {operation} is in progress; nothing here is judged until it ends")


def _row(chat: PlainChat, checkout: CheckoutReading | None, now: float) -> ChatRow:
    change = checkout.change if checkout else None
    is_author = change is not None and any(work.chat is chat for work in change.authors)
    accepted = [each for each in checkout.accepted if chat.id in each.chat_ids] if checkout else []
    task_key = change.id if change and is_author else next((each.id for each in reversed(accepted)), "")
    is_over = checkout is None or now > chat.active_at + OLD_AFTER_SECONDS or _is_behind_us(chat, checkout)
    pages = (Page(label="Prompt", content=requests_of(chat.prompts)), Page(label="Answer", content=chat.answer))
    return ChatRow(
        name=chat.name,
        title=chat.title,
        assistant=chat.assistant,
        branch=checkout.branch if checkout and (is_author or not is_over) else chat.branch,
        state=_progress(chat, is_over and not is_author),
        task_key=task_key,
        active_at=chat.active_at,
        is_folded=is_over and not is_author,
        pages=tuple(page for page in pages if page.text),
    )


def _is_behind_us(chat: PlainChat, checkout: CheckoutReading) -> bool:
    """For a chat with no part in an open change: whether it once had one, and was asked nothing since."""
    if chat.is_in_turn or checkout.fault:
        return False
    accepted_at = [each.at for each in checkout.accepted if chat.id in each.chat_ids]
    edited_at = [edit.at for edit in chat.edits if edit.path.startswith(f"{checkout.top}/")]
    return max([0, *accepted_at, *edited_at]) > max([0, *chat.turn_starts])


def _progress(chat: PlainChat, is_folded: bool) -> ChatProgress:
    if chat.turn == "ended":
        return "waiting" if not is_folded and chat.answer_kind == "asks" else "done"
    if chat.turn in ("working", "new"):
        return "working"
    return "waiting" if chat.turn == "waiting" and not is_folded else "stopped"


def _urgency(row: ChatRow) -> int:
    if row.state == "waiting":
        return 0
    if row.state == "working":
        return 2
    return 1 if row.task_key or row.state == "stopped" else 3
