"""A plain git repository, and scripted chats in it."""

import json
import os
import time
from datetime import datetime, timedelta

from apm_tui.workflows.chats.accepting import Acceptance
from apm_tui.workflows.chats.checkout import snapshots_of
from tests.helpers.apm import Folder
from tests.helpers.transcripts import ClaudeChat

HOUR, DAY = 3_600, 86_400
_TICK = 0.02  # longer than a tick of the clock that files get their times from


class Chat(ClaudeChat):
    def asked(self, text="Add a cache"):
        time.sleep(_TICK)
        self.record("user", text)
        time.sleep(_TICK)
        return self

    def runs(self, command, effect):
        self.call("Bash", command=command)
        effect()
        return self.result()

    def commits(self, checkout, message="The agent's commit"):
        return self.runs("git add -A && git commit", lambda: checkout.commit({}, message))

    def answers(self, text="Done: the cache is in."):
        self.record("assistant", [{"type": "text", "text": text}])
        self.record("system", subtype="turn_duration")
        time.sleep(_TICK)
        return self

    def long_ago(self, seconds):
        """Move all that it has recorded into the past."""
        records = [json.loads(line) for line in self.path.read_text().splitlines()]
        for record in records:
            record["timestamp"] = (datetime.fromisoformat(record["timestamp"]) - timedelta(seconds=seconds)).isoformat()
        self.path.write_text("".join(json.dumps(record) + "\n" for record in records))
        os.utime(self.path, (time.time() - seconds,) * 2)
        return self


class Repository(Folder):
    def start(self, files=None):
        self.git("init", "-q", "-b", "main")
        if files:
            self.commit_earlier(files)
        return self

    def commit_earlier(self, files, seconds=HOUR, message="The user's commit"):
        for path, text in files.items():
            self.write(path, text, age=seconds)
        os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"{int(time.time() - seconds)} +0000"
        try:
            self.commit({}, message)
        finally:
            del os.environ["GIT_AUTHOR_DATE"], os.environ["GIT_COMMITTER_DATE"]

    def chat(self, request="Add a cache", folder=""):
        return Chat(self.root / folder).asked(request)

    def worktree(self, path, branch):
        self.git("worktree", "add", "-q", "-b", branch, str(path))
        return Repository(path)

    def reading(self, **options):
        return self.project().read(**options).runs[-1]

    def open_tasks(self):
        return [task for task in self.reading().tasks if task.state != "done"]

    def diff(self):
        """The lines that the one open change adds and removes, by file."""
        (task,) = self.open_tasks()
        snapshots = snapshots_of(self.project().journal, self.root / task.checkout)
        trees = (task.base_tree, snapshots.of_files(self.reading().bookkeeping))
        return {
            path: [
                line
                for line in snapshots.git.lines("diff", "-U0", *trees, "--", path)
                if line[0] in "+-" and line[:3] not in ("+++", "---")
            ]
            for path in snapshots.git.lines("diff", "--name-only", "--no-renames", "-z", *trees)
        }

    def accept(self):
        project = self.project()
        run = project.read().runs[-1]
        (task,) = run.tasks_of(run.actions[0])
        Acceptance(project.journal, task, run.latest_log(task), run.bookkeeping).record()
        return task
