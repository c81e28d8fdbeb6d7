"""Which commands are the work behind a log: those of the chat that wrote it, from its prompt to the log."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from math import inf
from pathlib import Path
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import Edit
from apm_tui.evidence.transcript.work import Work
from apm_tui.model import Agent, Log, Run
from apm_tui.model.commands import Attempt, Edited
from apm_tui.support.file_kinds import is_cache, is_code, is_document, is_under

_SAVED_WITHIN = 120  # seconds from a call to its file's time, unless the text shows that it is the same write
_MOST_COMMANDS = 2_000


class Write(NamedTuple):
    work: Work
    edit: Edit

    @property
    def at(self) -> float:
        return self.edit.at


class Span(NamedTuple):
    work: Work
    start: float
    end: float


def _squeezed(text: str) -> str:
    return "".join(text.split())


class Attempts:
    """One run against some chats, as they stand at one moment."""

    def __init__(self, run: Run, folders: list[str], works: list[Work]) -> None:
        self.run, self.works = run, works
        self.folders = sorted(folders, key=len, reverse=True)  # a worktree may lie inside the project
        self.log_paths = {log.page.path for log in run.logs if log.page.path}
        self.writes: dict[str, list[Write]] = defaultdict(list)  # by path in the project, in order
        self._inside: dict[str, str] = {}
        for write in sorted((Write(work, edit) for work in works for edit in work.writes), key=lambda w: w.at):
            self.writes[self.inside(write.edit.path)].append(write)

    def inside(self, path: str) -> str:
        """Within the project or its worktree; empty for any other file."""
        if path not in self._inside:
            real = path if is_under(path, self.folders) else os.path.realpath(path.replace("\0", ""))
            folder = next((folder for folder in self.folders if real.startswith(f"{folder}/")), None)
            self._inside[path] = str(Path(real).relative_to(folder)) if folder else ""
        return self._inside[path]

    def behind(self, log: Log) -> Attempt | None:
        if not log.page.path or (write := self._write_of(log)) is None:
            return None
        agent = self._agent_of(log)
        start = self._start(write, log)
        spans = [Span(write.work, start or -inf, self._end(write, agent))]
        while not start and (handoff := self._handoff_before(spans[0].work, agent)):
            start = self._start(handoff, log)
            spans.insert(0, Span(handoff.work, start or -inf, handoff.at))
        attempt = self.of_spans(spans)
        # A file that several tasks share does not show where each one's work began.
        return attempt.model_copy(update={"is_whole": False}) if self._is_shared(log) else attempt

    def of_spans(self, spans: list[Span]) -> Attempt:
        members = [member for span in spans for member in self._with_subagents(span)]
        commands = [(s.work, c) for s in members for c in s.work.chat.commands.values() if s.start <= c.at <= s.end]
        commands.sort(key=lambda each: each[1].at)
        judged = [work.judged(command) for work, command in commands[-_MOST_COMMANDS:]]
        edits = sorted((edit for span in members for edit in self._edits(span)), key=lambda edit: edit.at)
        last_of_each = {edit.path: edit for edit in edits}
        return Attempt(
            assistant=spans[-1].work.chat.assistant,
            commands=tuple(each.ran for each in judged),
            edits=tuple(sorted({*edits[:1], *last_of_each.values()}, key=lambda edit: edit.at)),
            is_whole=len(commands) <= _MOST_COMMANDS and all(map(self._is_on_record, members)),
            may_hide_checks=any(each.may_hide_checks for each in judged),
        )

    def _agent_of(self, log: Log) -> Agent:
        task = self.run.task(log.task_key)
        names = {log.agent.lower(), task.agent.lower() if task else ""}
        return next((agent for agent in self.run.agents if agent.name.lower() in names), Agent(name=""))

    def _is_shared(self, log: Log) -> bool:
        return log.page.line > 1

    def _write_of(self, log: Log) -> Write | None:
        writes = self.writes.get(log.page.path, [])
        if self._is_shared(log):
            return next((write for write in writes if _records(str(write.edit.text), log)), None)
        if not writes:
            return None
        is_this_version = abs(log.modified - writes[-1].at) < _SAVED_WITHIN or self._is_in(writes[-1], log)
        task = self.run.task(log.task_key)
        keepers = {write.work for write in self.writes.get(task.place.path, [])} if task and task.place else set()
        by_workers = [write for write in writes if write.work not in keepers]  # a Manager may touch up a log
        return (by_workers or writes)[-1] if is_this_version else None

    def _is_in(self, write: Write, log: Log) -> bool:
        """Git gives a file a new time when it checks it out."""
        return _squeezed(str(write.edit.text)) == _squeezed(log.page.text)

    def _log_writes(self, work: Work) -> list[Write]:
        family = {span.work for span in self._with_subagents(Span(work, -inf, inf))}
        writes = (write for path in self.log_paths for write in self.writes.get(path, ()) if write.work in family)
        return sorted(writes, key=lambda write: write.at)

    def _start(self, write: Write, log: Log) -> float | None:
        """After the last log that closed other work. None if it is the chat's first."""
        prompts = [prompt.at for prompt in write.work.chat.prompts if not prompt.is_queued]
        for earlier in reversed([each for each in self._log_writes(write.work) if each.at < write.at]):
            prompt = next((at for at in prompts if earlier.at < at <= write.at), None)
            since = self._with_subagents(Span(write.work, earlier.at, write.at))
            has_edits = any(any(self._edits(span)) for span in since)
            is_own = self.inside(earlier.edit.path) == log.page.path and not self._is_shared(log)
            # A log that is only reworded is still about the work before; so are a batch's logs, written together.
            if (prompt and has_edits) if is_own else (prompt or has_edits):
                return prompt or earlier.at
        return None

    def _end(self, write: Write, agent: Agent) -> float:
        """A Worker may run its checks once more between its log and its report."""
        later = [each.at for each in self._log_writes(write.work) if each.at > write.at]
        later += [prompt.at for prompt in write.work.chat.prompts if prompt.at > write.at and not prompt.is_queued]
        reports = (each.at for each in self.writes.get(agent.report_path or "?", ()) if each.work is write.work)
        return next((at for at in reports if write.at < at < min(later, default=inf)), write.at)

    def _handoff_before(self, successor: Work, agent: Agent) -> Write | None:
        written = self.writes.get(agent.handoff_path or "?", ())
        earlier = [write for write in written if write.work is not successor and write.at < successor.began]
        # A successor empties the file, so an earlier one's write of it is no handoff.
        return earlier[-1] if earlier and str(earlier[-1].edit.text).strip() else None

    def _with_subagents(self, span: Span) -> Iterator[Span]:
        yield span
        for work in self.works:
            if work.chat.parent == span.work.chat.id and work is not span.work:
                yield from self._with_subagents(span._replace(work=work))

    def _edits(self, span: Span) -> Iterator[Edited]:
        for edit in span.work.writes:
            if span.start <= edit.at <= span.end and (path := self.inside(edit.path)):
                if not (is_under(path, self.run.bookkeeping) or is_document(path) or is_cache(path)):
                    yield Edited(path, edit.at, is_code(path))

    def _is_on_record(self, span: Span) -> bool:
        chat = span.work.chat
        subagents = sum(work.chat.parent == chat.id for work in self.works)
        has_lost_one = subagents < len(chat.delegations)
        unseen = [*(gap.at for gap in chat.gaps), *(chat.delegations.values() if has_lost_one else ())]
        return bool(chat.prompts or chat.parent) and not any(span.start <= at <= span.end for at in unseen)


def _records(written: str, log: Log) -> bool:
    """Whether this write put the log's part into a file that it shares: all of it, or its status beside its task."""
    part, whole = _squeezed(written), _squeezed(log.page.text)
    if whole in part:
        return True
    names_it = re.search(rf"(?<!\w){re.escape(log.task)}(?!\w)", written) or len(part) > 60
    return bool(names_it) and part in whole and log.status.lower() in written.lower()
