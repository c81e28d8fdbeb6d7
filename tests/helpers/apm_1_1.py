"""A project of our own in the shapes of templates 1.1."""

import json

from tests.helpers.apm import Folder

TRACKER = """# APM Tracker

## Notes

## Tasks

{tasks}

## Workers

| Agent | Conversation | Not Read Since Handoff | Context |
|---|---|---|---|
{workers}"""
HEADER = "| Task | Agent | Status | Branch | Worktree | Next Action |\n|---|---|---|---|---|---|\n"
SPEC = (
    "# APM Spec\n\n## Overview\nA seed library.\n\n## Workspace\nOne repository. Base branch: `develop`.\n\n## Notes\n"
)
PLAN = """# APM Plan

## Workers
| Agent | Domain | Description |
|---|---|---|
| api-agent | API | Stores seeds |

## Stage 1: Storage
### Task 1.1: Seeds - and bulbs
- **Agent:** api-agent
- **Dependencies:** None
- **Validation:** The suite passes.

## Stage 2: Lending
### Task 2.1: Lend a packet
- **Agent:** api-agent
- **Dependencies:** Task 1.1 (Same-Worker)
- **Validation:** The suite passes.
"""


def complete(stage):
    return f"**Stage {stage}:** Complete — [Summary](memory/stage-0{stage}/stage-0{stage}.summary.md)\n\n"


def table(stage, row):
    return f"**Stage {stage}:**\n\n{HEADER}{row}\n"


class Apm11(Folder):
    """Just installed."""

    def __init__(self, root, targets=("claude",)):
        super().__init__(root)
        metadata = {
            "releaseVersion": "v1.1.0",
            "assistants": targets,
            "installedAt": "2026-11-01",
            "installedFiles": {},
        }
        self.write(".apm/metadata.json", json.dumps(metadata))
        self.write(".apm/spec.md", "# APM Spec\n\n## Overview\n\n## Workspace\n\n## Notes\n")
        self.write(".apm/plan.md", "# APM Plan\n\n## Workers\n\n## Stages\n\n## Notes\n")
        self.write(".apm/memory/index.md", "# Index\n\n## Notes\n\n## Stage Summaries\n")
        self.track(table(1, ""), workers="")

    def plan_all(self):
        self.write(".apm/spec.md", SPEC)
        self.write(".apm/plan.md", PLAN)
        for path in ("manager/handoff", "api-agent/task", "api-agent/report", "api-agent/handoff"):
            self.write(f".apm/bus/{path}.md", "")

    def track(self, tasks, workers="| api-agent | 1 | 1.1 | |\n"):
        self.write(".apm/tracker.md", TRACKER.format(tasks=tasks, workers=workers))

    def log_path(self, stage, follow_up=0):
        suffix = f".followup-0{follow_up}" if follow_up else ""
        return f".apm/memory/stage-0{stage}/task-0{stage}-01{suffix}.log.md"

    def front(self, stage, more):
        return f"---\nagent: api-agent\nconversation: 1\nstage: {stage}\ntask: 1\n{more}\n---\n"

    def prompt(self, stage, follow_up=0):
        self.write(".apm/bus/api-agent/report.md", "")
        front = self.front(stage, f"log_path: {self.log_path(stage, follow_up)}")
        self.write(".apm/bus/api-agent/task.md", f"{front}# Task {stage}.1 - Work\n## Objective\nGo.\n")

    def report(self, stage, validation, follow_up=0):
        title = "Seeds - and bulbs" if stage == 1 else "Lend a packet"
        body = f"# Task {stage}.1 - {title}\n## Summary\nIn.\n## Output\n## Validation\n{validation}\n"
        self.write(
            self.log_path(stage, follow_up), self.front(stage, "status: Success\nimportant_findings: false") + body
        )
        self.write(".apm/bus/api-agent/task.md", "")
        front = self.front(stage, f"status: Success\nlog_path: {self.log_path(stage, follow_up)}")
        self.write(".apm/bus/api-agent/report.md", f"{front}It is in.\n")
