"""The JSON that scripts depend on. Add keys freely; rename none."""

import json
from typing import Any

from apm_tui.model import WHOLE_RUN, ActionView, FlagView, RunView, fields_of
from apm_tui.model.chats import CHATS
from apm_tui.model.evidence import Absent, Failed, GitReview

SCHEMA = 1

Json = dict[str, Any]

_FLAG_KEYS = (
    "rule", "basis", "severity", "message", "path", "line", "quote", "claim", "task", "previous", "file", "file_line",
    "tests", "quiet",
)  # fmt: skip
_ACTION_KEYS = (
    "kind", "agent", "chat", "text", "summary", "tasks", "new_chat", "inferred", "caution", "doubt", "progress",
    "approval",
)  # fmt: skip


def print_json(body: Json) -> None:
    print(json.dumps({"schema": SCHEMA, **body}, indent=2))


def flag_json(flag: FlagView) -> Json:
    return fields_of(flag, *_FLAG_KEYS) | {"tasks": [task for task in flag.tasks if task]}


def _action_json(action: ActionView) -> Json:
    return fields_of(action, *_ACTION_KEYS)


def unchecked(run: RunView) -> str:
    """What could not be set against git, and why."""
    answer = run.evidence_on(WHOLE_RUN).get("repository")
    if isinstance(answer, GitReview):
        return "; ".join(filter(None, [answer.remark, *answer.skipped]))
    return answer.reason if isinstance(answer, Absent | Failed) else ""


def base_json(run: RunView) -> Json | None:
    """Our last run on the base branch, if there is one."""
    return fields_of(run.base_run, "branch", "commit", "failing", "is_outdated") if run.base_run else None


def _chats_json(run: RunView) -> Json:
    ids = {agent.name: agent.chat_id for agent in run.agents}
    chats = [
        fields_of(row, "name", "title", "assistant", "branch", "state", "active_at", "is_folded")
        | {"id": ids[row.name], "task": row.task_key, "standing": run.standing_of_task(row.task_key) or ""}
        for row in run.chat_rows
    ]
    return {"chats": chats, "waiting_for": run.waiting_for}


def run_json(run: RunView) -> Json:
    task_keys = ("id", "title", "state", "agent", "depends_on", "status", "branch", "inferred", "next_action")
    return {
        **fields_of(run, "id", "workflow", "title", "status", "finished", "archived", "inferred"),
        "unchecked": unchecked(run),
        "base": base_json(run),
        "stages": [
            {
                "id": stage.id,
                "title": stage.title,
                "tasks": [fields_of(task, *task_keys) for task in stage.tasks],
            }
            for stage in run.stages
            if stage.id  # planning is shown as a stage, but holds no tasks
        ],
        "actions": [_action_json(action) for action in run.actions if action.pending and not action.doubt],
        "in_doubt": [_action_json(action) for action in run.actions if action.pending and action.doubt],
        "delivered": [_action_json(action) for action in run.actions if not action.pending],
        "flags": [flag_json(flag) for flag in run.flags if not flag.dismissed],
        "dismissed": [flag_json(flag) for flag in run.flags if flag.dismissed],
        "logs": [
            {
                "path": log.page.path,
                **fields_of(log, "task", "status", "claim", "previous", "attempt"),
                "standing": run.standing_of(log) or "",
                "because": run.judgements[log.owner].because
                if log.owner in run.judgements and not log.superseded
                else "",
                "skipped": run.evidence_on(log.owner).gaps,
            }
            for log in run.logs
        ],
        "objections": [fields_of(request, "at", "note", "tasks") for request in run.change_requests],
        "problems": [fields_of(problem) for problem in run.problems],
        **(_chats_json(run) if run.workflow == CHATS else {}),
    }
