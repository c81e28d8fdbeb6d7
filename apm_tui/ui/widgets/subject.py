"""What the reader is about: a task, a message or a document, with its pages and flags."""

from collections.abc import Hashable
from dataclasses import dataclass

from apm_tui.model import SETTLED, ActionView, FlagView, Log, Page, RunView, Stage, Task
from apm_tui.support.plain import count
from apm_tui.ui.widgets.base_branch import base_trouble
from apm_tui.ui.widgets.diff.layout import reviewed_changes

# Tabs that the reader fills in by itself.
REVIEW, DIFF, CHAT = (Page(label=label, content="") for label in ("Review", "Diff", "Chat"))


@dataclass(frozen=True)
class Subject:
    key: Hashable
    title: str
    pages: tuple[Page, ...]
    task: Task | None = None
    logs: tuple[Log, ...] = ()
    flags: tuple[FlagView, ...] = ()
    first: Page | None = None  # the tab to open on
    reviewed: tuple[Task, ...] = ()  # those that its Review tab is about

    def log_of(self, task: Task) -> Log:
        return next(log for log in self.logs if log.task_key == task.key)


def holds(page: Page, path: str, line: int) -> bool:
    return bool(path) and page.path == path and page.line <= line <= page.line + page.text.count("\n")


def of_task(run: RunView, task: Task, first: Page | None = None) -> Subject:
    logs = sorted((log for log in run.logs if log.task_key == task.key), key=lambda log: (-log.attempt, -log.modified))
    is_latest = [other for other in run.tasks if other.id == task.id][-1].key == task.key
    messages = [message for message in run.messages if is_latest and task.id in message.tasks]
    gates = [page for action in run.actions if is_latest and task.id in action.tasks for page in action.material]
    has_review = bool(logs) and logs[0].claim != "none"
    pages = [*(log.page for log in logs)]
    if task.branch or task.base_tree or (logs and run.reviewed) or reviewed_changes(run, task):
        pages.insert(0, DIFF)
    if has_review:
        pages = [REVIEW, *pages, CHAT]
    pages += [
        *(message.page for message in sorted(messages, key=lambda m: m.kind != "task")),
        *task.pages,
    ]
    pages += [
        page
        for page in gates
        if all((page.path, page.text) != (other.path, other.text) for other in pages) and page.label != "Log"
    ]
    has_news = logs and (task.state in ("review", *SETTLED) or not logs[0].previous)
    waiting = next((message.page for message in messages if not message.stale_reason), None)
    flags = tuple(flag for flag in run.flags if flag.task_key == task.key)
    if first is None and has_news:
        is_data = logs[0].page.syntax != "markdown" and task.pages
        first = task.pages[0] if is_data else next(page for page in pages if page is not DIFF)
    first = first or waiting or next((page for page in pages if page is not DIFF), None)
    title, reviewed = f"{task.id} {task.title}", (task,) if has_review else ()
    return Subject(task.key, title, tuple(dict.fromkeys(pages)), task, tuple(logs), flags, first, reviewed)


def of_page(run: RunView, page: Page, title: str = "") -> Subject:
    logs = tuple(log for log in run.logs if log.page == page)
    flags = tuple(flag for flag in run.flags if holds(page, flag.path, flag.line))
    return Subject((page.path or page.label, page.line), title or page.path or page.label, (page,), None, logs, flags)


def of_action(run: RunView, action: ActionView) -> Subject:
    if len(action.tasks) == 1 and (tasks := run.tasks_of(action)):
        opens_on_review = action.kind in ("deliver-report", "accept")
        return of_task(run, tasks[0], None if opens_on_review else next(iter(action.material), None))
    what = Page(label="Next", content=f"{action.summary}\n\nFor **{action.chat}**:\n\n```\n{action.text}\n```")
    logs = tuple(log for log in run.logs if log.page in action.material)
    claiming = {log.task_key for log in logs if log.claim != "none"}
    reviewed = tuple(task for task in run.tasks_of(action) if task.key in claiming)
    pages = (REVIEW, *action.material, CHAT) if reviewed else action.material or (what,)
    return Subject(action.message_id, action.summary, pages, None, logs, tuple(run.flags_on(action)), None, reviewed)


def of_problems(run: RunView) -> Subject:
    lines = [f"- `{problem.path}:{problem.line}` {problem.message}" for problem in run.problems]
    page = Page(label="Problems", content="\n".join(lines) or "Every file was read without a problem.")
    return Subject("problems", "Problems", (page,))


def _state_of(run: RunView) -> str:
    if run.finished:
        return f"**Finished, but {trouble}**" if (trouble := base_trouble(run)) else "Finished"
    return "Archived unfinished" if run.archived else "Under way"


def _stage_line(run: RunView, stage: Stage) -> str:
    line = f"- {run.words.stage} {stage.id} {stage.title}"
    done = sum(task.state == "done" for task in stage.tasks)
    return f"{line}: {done}/{len(stage.tasks)}" if stage.tasks else line


def _of_chats(run: RunView) -> Subject:
    accepted, total = run.progress
    lines = [
        f"# {run.title}",
        f"{count(total - accepted, 'change')} still open, and {accepted} accepted.",
        "",
        "Ask a chat for a change. Its review opens here when the turn ends.",
    ]
    return Subject("summary", "Summary", (Page(label="Summary", content="\n".join(lines)),))


def of_run(run: RunView) -> Subject:
    if run.chat_rows:
        return _of_chats(run)
    done, total = run.progress
    open_flags = [flag for flag in run.flags if flag.open]
    urgent = sum(flag.urgent for flag in open_flags)
    workers = {task.agent for task in run.tasks if task.agent}
    findings = [log for log in run.logs if log.findings]
    lines = [
        f"# {run.title}",
        f"{_state_of(run)}: {done} of {count(total, 'task')} done.",
        "",
        *(_stage_line(run, stage) for stage in run.stages),
        "",
        f"**Workers:** {', '.join(sorted(workers)) or 'none'}",
        f"**Follow-ups seen:** {run.follow_ups}",
        f"**Logs with findings:** {', '.join(log.task for log in findings) or 'none'}",
        f"**Flags:** {urgent} to look at, {len(open_flags) - urgent} on accepted or earlier work",
        *(f"- {'' if flag.task in flag.message else flag.task} {flag.message}" for flag in open_flags[:50]),
    ]
    summaries = (page for page in run.documents if page.label in ("Session summary", "Overview"))
    return Subject("summary", "Summary", (Page(label="Summary", content="\n".join(lines)), *summaries))
