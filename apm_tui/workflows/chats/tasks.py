"""A change as a task, with the last answer as its log and the action that accepts it."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Prompt
from apm_tui.model import Action, Log, Page, Task
from apm_tui.support.plain import count, digest
from apm_tui.workflows.chats.answers import gist_of
from apm_tui.workflows.chats.changes import CheckoutReading, OpenChange
from apm_tui.workflows.chats.claims import ChatClaim, claim_of
from apm_tui.workflows.chats.facts import AcceptedChange

_MOST_REQUESTS = 20


class TaskParts(NamedTuple):
    task: Task
    log: Log | None = None
    action: Action | None = None


def requests_of(prompts: Sequence[Prompt]) -> str:
    """The user's messages as one text: the first, which says what the chat is for, and the latest."""
    texts = [prompt.text for prompt in prompts]
    if len(texts) > _MOST_REQUESTS:
        left_out = f"({count(len(texts) - _MOST_REQUESTS, 'more message')} here)"
        texts = [texts[0], left_out, *texts[1 - _MOST_REQUESTS :]]
    return "\n\n".join(texts)


def open_task(checkout: CheckoutReading, change: OpenChange) -> TaskParts:
    """There is nothing to judge or to accept while an author is at work, or git is in the middle of something."""
    first = change.authors[0]
    authors = sorted(change.authors, key=lambda work: (work.chat.is_in_turn, work.chat.ended_at))
    last = authors[-1].chat
    asked = (each for work in change.authors for each in work.chat.prompts if each.at > work.accepted_at)
    prompts = sorted(asked, key=lambda prompt: prompt.at) or first.chat.prompts[-1:]
    claim = claim_of(last, authors[-1].began, authors[-1].edits)
    status = claim.status
    if checkout.unfinished_operation and not last.is_in_turn:
        status = f"A {checkout.unfinished_operation} is in progress"
    objective = requests_of(prompts)
    task = Task(
        key=change.id,
        id=change.id,
        title=first.chat.title_of_work(first.accepted_at, min((edit.at for edit in first.edits), default=first.began)),
        state="active" if last.is_in_turn else "blocked" if checkout.unfinished_operation else "review",
        agent=last.name,
        status=status,
        branch=checkout.branch,
        objective=objective,
        last_request=prompts[-1].text if prompts[1:] else "",
        pages=(Page(label="Prompt", content=objective),),
        checkout=str(checkout.top),
        base_tree=change.base_tree,
        asked_at=prompts[-1].at if prompts else 0,
    )
    if task.state != "review":
        return TaskParts(task)
    log = _log(task, claim, last.ended_at, tuple(work.chat.id for work in authors), first.began)
    action = Action(
        kind="accept",
        agent=last.name,
        chat=last.name,
        text="",
        summary=task.title,
        tasks=(task.id,),
        content=digest(task.key, str(len(last.turn_starts)), last.answer),
        since=last.ended_at,
        material=(log.page,),
    )
    return TaskParts(task, log, action)


def accepted_task(change: AcceptedChange, top: Path) -> TaskParts:
    task = Task(
        key=change.id,
        id=change.id,
        title=change.title,
        state="done",
        agent=change.agent,
        status=change.status,
        branch=change.branch,
        objective=change.objective,
        pages=(Page(label="Prompt", content=change.objective),),
        checkout=str(top),
        base_tree=change.base_tree,
        final_tree=change.final_tree,
    )
    claim = ChatClaim(change.claim, change.status, change.answer, change.report)
    return TaskParts(task, _log(task, claim, change.answered_at, change.chat_ids, change.since))


def _log(task: Task, claim: ChatClaim, at: float, chat_ids: tuple[str, ...], since: float) -> Log:
    """It has no path, since no file holds it. Evidence is filed under its task's key."""
    return Log(
        page=Page(label="Answer", content=claim.text),
        prose=claim.report or None,
        task=task.id,
        task_key=task.key,
        title=task.title,
        agent=task.agent,
        status=task.status,
        claim=claim.claim,
        validation=gist_of(claim.report or claim.text),
        modified=at,
        chat_ids=chat_ids,
        since=since,
    )
