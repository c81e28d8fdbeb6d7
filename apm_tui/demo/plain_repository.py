"""A temporary repository with no framework, and three scripted chats in it, for `apm-tui demo --chats`."""

import os
import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

from apm_tui.config.settings import Settings, Transcripts
from apm_tui.delivery.bindings import Bindings
from apm_tui.demo import plain_story
from apm_tui.demo.recorder import Recorder
from apm_tui.demo.scripted import LISTEN_SECONDS, TYPING_SECONDS, ScriptedDemo, for_a_demo, unittest_command
from apm_tui.journal import Journal
from apm_tui.journal.facts import CHECK, UNCONFIRMED_CHECK
from apm_tui.model import RunView
from apm_tui.project.project import Project
from apm_tui.proof.git_commands import run_git
from apm_tui.proof.store import NO_USER_SETTINGS
from apm_tui.workflows.chats.chat import chat_name

_AN_HOUR = 3_600


class ChatsDemo(ScriptedDemo):
    def __init__(self, settings: Settings, thinking_seconds: float = 1.5) -> None:
        super().__init__(thinking_seconds)
        home = Path(os.path.realpath(self._folder.name))
        root, self._worktree, transcripts = home / "bakery", home / "bakery-discount", home / "chats"
        _create_repository(root, self._worktree)
        self._discount = Recorder(transcripts / "discount.jsonl", self._worktree)
        _play(Recorder(transcripts / "question.jsonl", root), plain_story.QUESTION)
        _play(Recorder(transcripts / "delivery.jsonl", root), plain_story.DELIVERY)
        _play(self._discount, plain_story.DISCOUNT)

        journal = Journal(home / "journal.sqlite")
        journal.put(UNCONFIRMED_CHECK, unittest_command())
        settings = replace(for_a_demo(settings), transcripts=Transcripts(read=True))
        self.project = Project(root, settings, journal, transcripts)
        bindings = Bindings(self.chats, journal, root)
        bindings.bind(chat_name("claude", "delivery"), self.chats.open((), root))
        self._discount_pane = bindings.bind(chat_name("claude", "discount"), self.chats.open((), root)).pane

    def _listen(self) -> None:
        """The chat that broke a test mends it once it is sent back."""
        name = chat_name("claude", "discount")
        while not any(
            event.kind in ("returned", "objected") and event.detail.startswith(name)
            for event in self.project.journal.events()
        ):
            if self._stopping.wait(LISTEN_SECONDS):
                return
        self._stopping.wait(TYPING_SECONDS)  # a return is on record before it is typed
        self.chats.busy = {self._discount_pane}
        _play(self._discount, plain_story.MENDED_DISCOUNT, think=lambda: self._stopping.wait(self.thinking_seconds))
        self.chats.busy = set()

    def coach(self, run: RunView) -> str:
        return f"Demo: {self._advice(run)}" if run.chat_rows else "Demo: three chats have been at work here."

    def _advice(self, run: RunView) -> str:
        if not run.actions:
            if any(task.state == "active" for task in run.tasks):
                return "the chat has been told which test fails, and is mending it."
            return "that is all. Start apm-tui in any git repository to see your own chats like this; q quits."
        if self.project.journal.get(CHECK) is None:
            return "two chats say that they are done, and one only answered a question. Y runs your own check."
        action = run.actions[0]
        standing = run.standing_of_report(action)
        if run.open_return(action):
            return "the chat has been told which test fails, and is mending it."
        if standing == "pending" or any(run.evidence_on(task.key).pending for task in run.tasks_of(action)):
            return "your check runs on a copy of this change."
        if standing == "contradicted":
            return "it says done, but it broke a test that it never ran. R sends it back."
        if standing != "backed":
            return f"this change is {standing}; the review says why."
        mended = "it is mended: " if run.times_returned(action) else ""
        return f"{mended}the tests pass, and fail without the change. Press a to accept it."


def _create_repository(root: Path, worktree: Path) -> None:
    root.mkdir()
    _write(root, plain_story.FIRST_FILES)
    date = f"{int(time.time()) - _AN_HOUR} +0000"
    for arguments in (
        ("init", "-q", "--template=", "-b", "main"),
        ("add", "-A"),
        ("commit", "-q", "-m", "Take orders"),
        ("worktree", "add", "-q", "-b", "discount", str(worktree)),
    ):
        run_git(
            root,
            *arguments,
            config=("user.name=Demo", "user.email=demo@example.invalid"),
            variables=NO_USER_SETTINGS | {"GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date},
        )


def _play(recorder: Recorder, turn: plain_story.ScriptedTurn, think: Callable[[], object] = lambda: None) -> None:
    recorder.prompted(turn.request)
    think()
    _write(recorder.folder, turn.files)
    for path, text in turn.files.items():
        recorder.wrote(recorder.folder / path, text)
    recorder.ran(turn.command, turn.output)
    recorder.answered(turn.answer)


def _write(folder: Path, files: Mapping[str, str]) -> None:
    for path, text in files.items():
        (folder / path).write_text(text, encoding="utf-8")
