"""A scripted Manager and Workers. They write real files and make real commits."""

import os
import shutil
import subprocess
from datetime import UTC, datetime
from pathlib import Path

from apm_tui.demo import story
from apm_tui.demo.recorder import Recorder
from apm_tui.demo.story import JOBS, DemoTask


class Agents:
    def __init__(self, root: Path) -> None:
        self.root, self.chats = root, root.with_name("chats")
        self.states: dict[str, str] = {}
        self.jobs: dict[str, DemoTask] = {}  # each Worker's current one
        self.redone: set[str] = set()
        self.has_handed_off = False
        self._turns = 0

    def set_up(self) -> None:
        self._write("README.md", "# Tidepool\n")
        self._write(".gitignore", ".apm/\n__pycache__/\n")
        self._write("tidepool/__init__.py", "")
        self._write("tests/__init__.py", "")
        self._git("init", "-b", "main")
        self._commit(".", "Start Tidepool")
        self._write(".apm/metadata.json", '{"assistants": ["claude"], "installedAt": "demo"}')
        self._write(".apm/spec.md", story.SPEC)
        self._write(".apm/plan.md", story.plan())
        self._write(".apm/bus/manager/handoff.md", "")
        for worker in story.WORKERS:
            for kind in ("task", "report", "handoff"):
                self._post(worker, kind, "")
        self._dispatch_ready()
        self.work(JOBS[0].agent)

    def work(self, worker: str) -> None:
        job = self.jobs[worker]
        if job.id == story.HANDED_OFF and not self.has_handed_off:
            self.has_handed_off = True
            self._post(worker, "handoff", story.HANDOFF)
            return
        self._turns += 1
        chat = Recorder(self.chats / f"{worker}-{self._turns}.jsonl", self.root)
        chat.prompted(f"/apm-4-check-tasks {worker}")
        for path, text in self._files(job).items():
            self._write(f"{self._worktree(job)}/{path}", text, chat)
        passes = len(job.tests)  # a Worker runs only its own tests
        chat.ran(f"cd {self._worktree(job)}", "")
        chat.ran(f"python3 -m unittest tests.test_{job.module}", f"Ran {passes} tests in 0.001s\n\nOK")
        self._commit(self._worktree(job), "Keep the heights exact" if job.id in self.redone else job.title)
        chat.ran("git add -A && git commit -q -m Work", "")
        self._write(job.log_path, story.log(job, passes), chat)
        self._write(f".apm/bus/{worker}/report.md", story.report(job), chat)
        chat.answered("Reported.")
        self._post(worker, "task", "")
        self._post(worker, "handoff", "")

    def mend(self, worker: str) -> None:
        """The work has come back to its Worker."""
        self.redone.add(self.jobs[worker].id)
        self.work(worker)

    def _files(self, job: DemoTask) -> dict[str, str]:
        files = {f"tidepool/{job.module}.py": job.code, f"tests/test_{job.module}.py": story.tests(job)}
        if job.id == story.BREAKS_A_TEST:
            files["tidepool/tables.py"] = JOBS[0].code if job.id in self.redone else story.CARELESS_TABLES
        return files

    def review(self, worker: str, has_change_request: bool) -> None:
        job = self.jobs[worker]
        if has_change_request or (job.id == story.BREAKS_A_TEST and job.id not in self.redone):
            self.redone.add(job.id)
            self._dispatch(job)
            return
        self._git("merge", "--no-edit", job.branch)
        self.states[job.id] = "Done"
        self._dispatch_ready()
        self._git("worktree", "remove", "--force", self._worktree(job))
        self._git("branch", "-d", job.branch)

    def rewrite(self, worker: str) -> None:
        path = self.root / f".apm/bus/{worker}/task.md"
        self._post(worker, "task", path.read_text("utf-8") + "\nRevised after the user's note.\n")

    def _dispatch_ready(self) -> None:
        ready = [
            job for job in JOBS if job.id not in self.states and (not job.needs or self.states.get(job.needs) == "Done")
        ]
        self.states |= {job.id: "Active" for job in ready}
        for job in ready:
            self._git("worktree", "add", "-b", job.branch, self._worktree(job))
        is_complete = all(self.states.get(job.id) == "Done" for job in JOBS)
        completed_at = datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ") if is_complete else ""
        self._write(".apm/tracker.md", story.tracker(self.states, 1 + self.has_handed_off, completed_at))
        for job in ready:
            self._dispatch(job)

    def _dispatch(self, job: DemoTask) -> None:
        self.jobs[job.agent] = job
        self._post(job.agent, "report", "")
        self._post(job.agent, "task", story.prompt(job, job.id in self.redone))

    def _worktree(self, job: DemoTask) -> str:
        return f".apm/worktrees/feat-{job.module}"

    def _post(self, worker: str, kind: str, text: str) -> None:
        self._write(f".apm/bus/{worker}/{kind}.md", text)

    def _write(self, path: str, text: str, chat: Recorder | None = None) -> None:
        if chat:
            chat.wrote(self.root / path, text)
        (self.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.root / path).write_text(text, "utf-8")

    def _commit(self, folder: str, message: str) -> None:
        self._git("-C", folder, "add", "-A")
        self._git("-C", folder, "commit", "--allow-empty", "-m", message)

    def _git(self, *arguments: str) -> None:
        """Apart from the user's own configuration, with its hooks and signing."""
        environment = {"PATH": os.environ.get("PATH", ""), "GIT_CONFIG_NOSYSTEM": "1"}
        identity = ("-c", "user.name=Demo agent", "-c", "user.email=agent@demo.invalid")
        if shutil.which("git"):
            subprocess.run(
                ["git", *identity, *arguments], cwd=self.root, env=environment, capture_output=True, check=True
            )
