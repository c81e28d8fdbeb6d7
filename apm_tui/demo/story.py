"""Tidepool, the demo's invented project, and the files that its agents write."""

from typing import NamedTuple


class DemoTask(NamedTuple):
    id: str
    title: str
    agent: str
    module: str
    needs: str
    criteria: str
    summary: str
    code: str
    tests: tuple[tuple[str, str], ...]  # a name, and its assertion

    @property
    def branch(self) -> str:
        return f"feat/{self.module}"

    @property
    def log_path(self) -> str:
        return f".apm/memory/stage-0{self.id[0]}/task-0{self.id[0]}-0{self.id[2]}.log.md"


STAGES = {"1": "Tide data", "2": "For the beach"}
WORKERS = ("data-agent", "web-agent")
BREAKS_A_TEST, HANDED_OFF = "1.2", "2.2"

JOBS = (
    DemoTask("1.1", "Parse the tide tables", "data-agent", "tables", "", "All parser tests pass.",
        "Harbour tide tables are parsed into times and heights.",
        'def parse(line):\n    time, height = line.split(",")\n    return time, float(height)\n',
        (("time", 'assertEqual(parse("06:10,0.4")[0], "06:10")'),
         ("height", 'assertEqual(parse("06:10,0.4")[1], 0.4)'))),
    DemoTask("1.2", "Cache the forecasts", "data-agent", "cache", "1.1", "All cache tests pass, expiry included.",
        "Forecasts are cached for six hours, so the app works on a beach with no signal.",
        "SIX_HOURS = 6 * 3600\n\n\ndef is_fresh(age):\n    return age < SIX_HOURS\n",
        (("fresh", "assertTrue(is_fresh(60))"), ("expiry", "assertFalse(is_fresh(7 * 3600))"))),
    DemoTask("2.1", "Find the low tides", "data-agent", "lows", "1.2", "The lowest tide of a day is found.",
        "Each day's lowest tide is found, for planning a visit.",
        "def lowest(tides):\n    return min(tides, key=lambda tide: tide[1])\n",
        (("lowest", 'assertEqual(lowest([("06:10", 0.4), ("12:20", 3.1)])[1], 0.4)'),)),
    DemoTask("2.2", "Draw the tide chart", "web-agent", "chart", "1.2", "The chart shows a bar for each reading.",
        "The day's tides are drawn as a bar chart.",
        'def draw(tides):\n    return [f"{time} " + "#" * int(height * 4) for time, height in tides]\n',
        (("bars", 'assertEqual(draw([("06:10", 0.5)]), ["06:10 ##"])'),)),
)  # fmt: skip

# A shortcut that suits the cache, and breaks a test of the task before it.
CARELESS_TABLES = JOBS[0].code.replace("float(height)", "round(float(height))")

SPEC = """---
title: Tidepool
---

# APM Spec

## Overview
Tidepool tells rock-poolers when the tide is lowest. It must work offline.
"""

HANDOFF = """# Handoff to web-agent, instance 2

You take over from instance 1, whose context ran low.

## Next step
Task 2.2 is still in `task.md`. The axes are decided; draw the bars.
"""


def plan() -> str:
    text = "---\ntitle: Tidepool\n---\n\n# APM Plan\n"
    for stage, name in STAGES.items():
        text += f"\n## Stage {stage}: {name}\n"
        for job in (job for job in JOBS if job.id[0] == stage):
            text += (
                f"\n### Task {job.id}: {job.title} - {job.agent.replace('-', ' ').title()}\n"
                f"* **Objective:** {job.summary}\n"
                f"* **Output:** `tidepool/{job.module}.py`\n* **Validation:** {job.criteria}\n"
                f"* **Dependencies:** {f'Task {job.needs}' if job.needs else 'None'}\n"
            )
    return text


def tracker(states: dict[str, str], web_instance: int, completed_at: str) -> str:
    completion = f"completed_at: {completed_at}\n" if completed_at else ""
    text = f"---\ntitle: Tidepool\n{completion}---\n\n## Task Tracking\n"
    for stage in STAGES:
        text += f"\n**Stage {stage}:**\n\n| Task | Status | Agent | Branch |\n|---|---|---|---|\n"
        for job in (job for job in JOBS if job.id[0] == stage):
            status = states.get(job.id, f"Waiting: {job.needs}")
            text += f"| {job.id} | {status} | {job.agent} | {job.branch if status == 'Active' else ''} |\n"
    workers = f"| Agent | Instance |\n|---|---|\n| data-agent | 1 |\n| web-agent | {web_instance} |\n"
    return f"{text}\n## Worker Tracking\n\n{workers}"


def _front(job: DemoTask, more: str = "") -> str:
    return f"---\nstage: {job.id[0]}\ntask: {job.id[2]}\nagent: {job.agent}\n{more}---\n\n"


def prompt(job: DemoTask, is_follow_up: bool) -> str:
    title = (
        f"# APM Follow-Up Task: {job.title}\n\n## What went wrong\nThe user asked for changes."
        if is_follow_up
        else f"# {job.title}"
    )
    return (
        _front(job, f"log_path: {job.log_path}\n")
        + f"{title}\n\n## Objective\nWrite `tidepool/{job.module}.py` on `{job.branch}`.\n\n"
        + f"## Validation Criteria\n{job.criteria}\n"
    )


def tests(job: DemoTask) -> str:
    name = job.code.partition("def ")[2].partition("(")[0]
    cases = "".join(f"\n    def test_{case}(self):\n        self.{check}\n" for case, check in job.tests)
    imports = f"from unittest import TestCase\n\nfrom tidepool.{job.module} import {name}\n"
    return f"{imports}\n\nclass {job.module.title()}(TestCase):{cases}"


def log(job: DemoTask, passes: int) -> str:
    return (
        _front(job, f"title: {job.title}\nstatus: Success\n")
        + f"## Summary\n{job.summary}\n\n## Output\n- `tidepool/{job.module}.py`\n\n"
        + f"## Validation\nAll {passes} tests pass.\n\n## Issues\nNone.\n"
    )


def report(job: DemoTask) -> str:
    return _front(job, f"status: Success\nlog_path: {job.log_path}\n") + f"{job.summary}\n"
