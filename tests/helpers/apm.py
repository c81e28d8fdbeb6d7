"""A small APM v1 project of our own, written as its agents would write it."""

import os
import subprocess
import time

from apm_tui.config.settings_file import settings_from
from apm_tui.engine.engine import Engine
from apm_tui.project.project import Project

TASKS = {
    "1.1": ("Create the schema", "api-agent", ""),
    "1.2": ("Add the cache", "api-agent", "1.1"),
    "1.3": ("List the kites", "web-agent", "1.1"),
    "2.1": ("Ship it", "web-agent", "1.2, Task 1.3"),
}


_JOURNALS = []


def save_journals(forget=False):
    for journal in _JOURNALS:
        if journal.has_unsaved:
            journal.catch_up()
    if forget:
        _JOURNALS.clear()


class Folder:
    def __init__(self, root):
        self.root = root
        root.mkdir(parents=True, exist_ok=True)

    def write(self, path, text, age=0):
        target = self.root / path
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text if isinstance(text, bytes) else text.encode())
        if age:
            os.utime(target, (time.time() - age,) * 2)
        return target

    def read(self, path):
        return (self.root / path).read_text()

    def edit(self, path, old, new):
        assert old in self.read(path)
        self.write(path, self.read(path).replace(old, new))

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        done = subprocess.run(["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True, text=True)
        return done.stdout.strip()

    def commit(self, files, message="Work"):
        for path, text in files.items():
            self.write(path, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", message)

    def project(self, **settings):
        """As another running copy would see it, once the earlier ones have saved their marks."""
        save_journals()
        project = Project(self.root, settings_from(settings))
        _JOURNALS.append(project.journal)
        return project

    def runs(self, git=False, now=None):
        engine = Engine(self.project())
        engine.examine(is_hurried=not git)
        return engine.follower.view(now or time.time() + 10).runs

    def run(self, git=False):
        return self.runs(git)[0]

    def texts(self):
        return [action.text for action in self.run().actions if action.pending and not action.doubt]

    def states(self):
        return {task.id: task.state for task in self.run().tasks}

    def rules(self, git=False):
        return sorted({(flag.rule, flag.severity) for flag in self.run(git).flags})


class Apm(Folder):
    """1.1 is Done; 1.2 and 1.3 are Ready."""

    def __init__(self, root, tasks=TASKS):
        super().__init__(root)
        self.tasks, self.branches = dict(tasks), {}
        self.status = {"1.1": "Done", "1.2": "Ready", "1.3": "Ready", "2.1": "Waiting: 1.2, 1.3"}
        self.write(".apm/metadata.json", '{"assistants": ["claude"], "installedAt": "2026-01-01T00:00:00Z"}')
        self.write(".apm/spec.md", "---\ntitle: Kitebox\n---\n# APM Spec\n## Overview\nA shop for kites.\n")
        self.write(".apm/bus/manager/handoff.md", "")
        for agent in ("api-agent", "web-agent"):
            for kind in ("task", "report", "handoff"):
                self.bus(agent, kind, "")
        self.plan()
        self.track()
        self.log("1.1", age=600)

    def plan(self):
        text, stage = "---\ntitle: Kitebox\n---\n# APM Plan\n", ""
        for task, (title, agent, needs) in self.tasks.items():
            if task[0] != stage:
                stage = task[0]
                text += f"\n## Stage {stage}: {'Storage' if stage == '1' else 'Launch'}\n"
            text += f"\n### Task {task}: {title} - {agent.replace('-', ' ').title()}\n"
            text += f"* **Validation:** The suite passes.\n* **Dependencies:** {'Task ' + needs if needs else 'None'}\n"
        self.write(".apm/plan.md", text)

    def track(self, changes=None, front=""):
        self.status |= changes or {}
        rows = [
            f"| {task} | {self.status.get(task, 'Ready')} | {agent} | {self.branches.get(task, '')} |"
            for task, (_, agent, _) in self.tasks.items()
        ]
        table = "\n".join(["| Task | Status | Agent | Branch |", "|---|---|---|---|", *rows])
        self.write(
            ".apm/tracker.md", f"---\ntitle: Kitebox\n{front}---\n# APM Tracker\n\n## Task Tracking\n\n{table}\n"
        )

    def start_branch(self, files=None):
        """A new repository with these files on main, and task 1.2's branch checked out."""
        self.git("init", "-q", "-b", "main")
        self.commit({".gitignore": ".apm/\n"} | (files or {}))
        self.git("checkout", "-q", "-b", "feat/cache")
        self.branches["1.2"] = "feat/cache"

    def log_path(self, task):
        return f".apm/memory/stage-0{task[0]}/task-0{task[0]}-{int(task[2:]):02}.log.md"

    def front(self, task, more=""):
        return f"---\nstage: {task[0]}\ntask: {task[2:]}\nagent: {self.tasks[task][1]}\n{more}---\n"

    def bus(self, agent, kind, text, age=0):
        self.write(f".apm/bus/{agent}/{kind}.md", text, age)

    def log(self, task, validation="12 passed", status="Success", more="", age=0):
        front = self.front(task, f"title: {self.tasks[task][0]}\nstatus: {status}\n")
        body = f"## Summary\nThe work is in.\n\n## Validation\n{validation}\n\n## Issues\nNone.\n{more}"
        self.write(self.log_path(task), front + body, age)

    def dispatch(self, task, title="Do it", age=0):
        agent = self.tasks[task][1]
        self.track({task: "Active"})
        self.bus(agent, "report", "")
        self.bus(
            agent,
            "task",
            self.front(task, f"log_path: {self.log_path(task)}\n") + f"# {title}\n## Objective\nGo.\n",
            age,
        )

    def report(self, task, status="Success"):
        self.bus(self.tasks[task][1], "report", self.front(task, f"status: {status}\n") + "It is finished.\n")

    def finish(self, task, validation="12 passed", status="Success", more=""):
        self.track({task: "Active"})
        self.log(task, validation, status, more)
        self.bus(self.tasks[task][1], "task", "")
        self.report(task, status)
