"""Which part of which chats is the work behind a log: as a rule, from its chat's prompt to the log."""

import re
from collections.abc import Iterator
from math import inf
from typing import NamedTuple

from apm_tui.assistants.transcripts.transcript import cleaned
from apm_tui.evidence.transcript.chat_index import ChatIndex, FileWrite
from apm_tui.evidence.transcript.parsed_chat import ParsedChat
from apm_tui.model import Agent, Log, Run
from apm_tui.model.commands import Edited
from apm_tui.support.file_kinds import is_cache, is_code, is_document, is_under

SAVED_WITHIN = 120  # seconds from a call to its file's time, unless the text shows that it is the same write


class Period(NamedTuple):
    """A chat from one moment to another, with what its subagents did meanwhile."""

    chat: ParsedChat
    start: float
    end: float

    def holds(self, moment: float) -> bool:
        return self.start <= moment <= self.end


def shares_its_file(log: Log) -> bool:
    return log.page.line > 1


class PeriodFinder:
    def __init__(self, run: Run, index: ChatIndex) -> None:
        self.run, self.index = run, index
        self._tasks = {task.key: task for task in run.tasks}
        self._log_paths = {log.page.path for log in run.logs if log.page.path}
        self._writers: dict[str, set[ParsedChat]] = {}  # by the path of a file that records the tasks' states
        self._log_writes: dict[ParsedChat, list[FileWrite]] = {}

    def behind(self, log: Log) -> list[Period]:
        """In order. Empty if no chat is known to have written the log."""
        if log.chat_ids:
            chats = (self.index.by_id.get(chat_id) for chat_id in log.chat_ids)
            return [Period(chat, log.since, log.modified) for chat in chats if chat]
        if (write := self._write_of(log)) is None:
            return []
        agent = self._agent_of(log)
        start = self._start(write, log)
        periods = [Period(write.chat, start or -inf, self._end(write, agent))]
        while not start and (handoff := self._handoff_before(periods[0].chat, agent)):
            start = self._start(handoff, log)
            periods.insert(0, Period(handoff.chat, start or -inf, handoff.at))
        return [*periods, *self._mending(write, periods[-1].end)]

    def edits_in(self, period: Period) -> Iterator[Edited]:
        """Documents and the framework's own files are left out."""
        for chat in self.index.family_of(period.chat):
            for write in self.index.writes_by(chat):
                path = write.path
                if period.holds(write.at) and not (is_under(path, self.run.bookkeeping) or is_document(path)):
                    if not is_cache(path):
                        yield Edited(path, write.at, is_code(path))

    def _agent_of(self, log: Log) -> Agent:
        task = self._tasks.get(log.task_key)
        names = {log.agent.lower(), task.agent.lower() if task else ""}
        return next((agent for agent in self.run.agents if agent.name.lower() in names), Agent(name=""))

    def _write_of(self, log: Log) -> FileWrite | None:
        if not (writes := self.index.writes_to(log.page.path)):
            return None
        if shares_its_file(log):
            text = _comparable(log.page.text)
            return next((write for write in writes if _records(str(write.edit.text), log, text)), None)
        # Git gives a file a new time when it checks it out, so the text counts too.
        is_recent = abs(log.modified - writes[-1].at) < SAVED_WITHIN
        if not is_recent and _comparable(str(writes[-1].edit.text)) != _comparable(log.page.text):
            return None
        managers = self._managers_of(log)  # one may touch up a log
        return ([write for write in writes if write.chat not in managers] or writes)[-1]

    def _managers_of(self, log: Log) -> set[ParsedChat]:
        """The chats that wrote the file which records the state of the log's task."""
        task = self._tasks.get(log.task_key)
        path = task.place.path if task and task.place else ""
        if path not in self._writers:
            self._writers[path] = {write.chat for write in self.index.writes_to(path)}
        return self._writers[path]

    def _logs_written_by(self, chat: ParsedChat) -> list[FileWrite]:
        if chat not in self._log_writes:
            writes = (write for member in self.index.family_of(chat) for write in self.index.writes_by(member))
            logs = (write for write in writes if write.path in self._log_paths)
            self._log_writes[chat] = sorted(logs, key=lambda write: write.at)
        return self._log_writes[chat]

    def _start(self, write: FileWrite, log: Log) -> float | None:
        """When the work began: after the last log that closed other work. None if it is the chat's first."""
        turn_starts = write.chat.turn_starts
        for earlier in reversed([each for each in self._logs_written_by(write.chat) if each.at < write.at]):
            prompt = next((at for at in turn_starts if earlier.at < at <= write.at), None)
            has_edits = any(self.edits_in(Period(write.chat, earlier.at, write.at)))
            is_own = earlier.path == log.page.path and not shares_its_file(log)
            # A log that is only reworded is still about the work before; so are a batch's logs, written together.
            if (prompt and has_edits) if is_own else (prompt or has_edits):
                return prompt or earlier.at
        return None

    def _end(self, write: FileWrite, agent: Agent) -> float:
        """When the work ended. A Worker may run its checks once more between its log and its report."""
        later = [each.at for each in self._logs_written_by(write.chat) if each.at > write.at]
        later += [at for at in write.chat.turn_starts if at > write.at]
        limit = min(later, default=inf)
        reports = (each.at for each in self.index.writes_by(write.chat) if each.path == agent.report_path)
        return next((at for at in reports if write.at < at < limit), write.at)

    def _mending(self, write: FileWrite, ended: float) -> Iterator[Period]:
        """What was done after each return, up to the user's next prompt. The log need not be written again."""
        chat = self.index.by_id.get(write.chat.transcript.parent, write.chat)
        turn_starts = chat.turn_starts
        # A batch's logs come before its return. A log after the next prompt is of other work, as are its returns.
        next_prompt = next((at for at in turn_starts if at > write.at), inf)
        other_work = next((each.at for each in self._logs_written_by(chat) if each.at > next_prompt), inf)
        for returned in chat.transcript.returns:
            if write.at < returned < other_work:
                end = min(other_work, next((at for at in turn_starts if at > returned), inf))
                if end > ended:
                    yield Period(chat, max(returned, ended), end)
                    ended = end

    def _handoff_before(self, successor: ParsedChat, agent: Agent) -> FileWrite | None:
        began = next(iter(successor.turn_starts), successor.transcript.latest)
        written = reversed(self.index.writes_to(agent.handoff_path))
        last = next((write for write in written if write.chat is not successor and write.at < began), None)
        # A successor empties the file, so an earlier one's write of it is no handoff.
        return last if last and str(last.edit.text).strip() else None


def _comparable(text: str) -> str:
    """A transcript holds what was written with its secrets masked."""
    return "".join(cleaned(text).split())


def _records(written: str, log: Log, log_text: str) -> bool:
    """Whether a write put the log's part into a file that it shares: all of it, or its status beside its task."""
    part = "".join(written.split())
    if log_text in part:
        return True
    names_it = re.search(rf"(?<!\w){re.escape(log.task)}(?!\w)", written) or len(part) > 60
    return bool(names_it) and part in log_text and log.status.lower() in written.lower()
