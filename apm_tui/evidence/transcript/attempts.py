"""Gathers the commands and edits of some periods into an attempt, and says what is missing from it."""

from collections.abc import Iterator, Sequence
from itertools import islice

from apm_tui.assistants.transcripts.transcript import Gap
from apm_tui.evidence.transcript.chat_index import ChatIndex
from apm_tui.evidence.transcript.covering import unanswered
from apm_tui.evidence.transcript.parsed_chat import ParsedCommand
from apm_tui.evidence.transcript.periods import Period, PeriodFinder
from apm_tui.model.commands import Attempt
from apm_tui.support import limits
from apm_tui.support.plain import one_line

_MOST_COMMANDS = 2_000


def attempt_of(periods: Sequence[Period], finder: PeriodFinder, unsearched: str = "") -> Attempt:
    """`unsearched` is why some of the project's chats of that time were not looked at, if any were not."""
    index = finder.index
    members = [period._replace(chat=chat) for period in periods for chat in index.family_of(period.chat)]
    calls = {
        (member.chat, call.id): call
        for member in members
        for call in member.chat.transcript.commands.values()
        if member.holds(call.at)
    }
    in_order = sorted(calls.items(), key=lambda each: each[1].at)
    commands = [chat.parsed(call) for (chat, _), call in in_order[-_MOST_COMMANDS:]]
    edits = sorted((edit for period in periods for edit in finder.edits_in(period)), key=lambda edit: edit.at)
    last_of_each = {edit.path: edit for edit in edits}
    gaps = [gap for member in members for gap in _gaps_in_record(member, index, unsearched)]
    gaps += _gaps_in_commands(commands)
    if len(calls) > _MOST_COMMANDS:
        gaps.append(Gap(0, f"only the last {_MOST_COMMANDS:,} of its {len(calls):,} commands were looked at"))
    return Attempt(
        assistant=periods[-1].chat.transcript.assistant,
        commands=tuple(each.ran for each in commands),
        edits=tuple(sorted({*edits[:1], *last_of_each.values()}, key=lambda edit: edit.at)),
        is_whole=not gaps,
        unrecorded=tuple(dict.fromkeys(gap.reason for gap in gaps if not gap.is_skipped)),
        skipped=tuple(dict.fromkeys(gap.reason for gap in gaps if gap.is_skipped)),
        may_hide_checks=any(each.may_hide_checks for each in commands),
    )


def _gaps_in_record(period: Period, index: ChatIndex, unsearched: str) -> Iterator[Gap]:
    chat = period.chat.transcript
    yield from (gap for gap in chat.gaps if period.holds(gap.at))
    if chat.fault and chat.modified >= period.start and chat.latest <= period.end:
        yield Gap(chat.latest, chat.fault)
    if not (chat.prompts or chat.returns or chat.parent):
        yield Gap(chat.began, "the start of the chat is not on record", is_skipped=False)
    is_one_lost = len(index.subagents_of(period.chat)) < len(chat.delegations)
    if is_one_lost and any(map(period.holds, chat.delegations.values())):
        yield Gap(chat.latest, unsearched or "the transcript of a subagent was not found", is_skipped=bool(unsearched))


def _gaps_in_commands(commands: Sequence[ParsedCommand]) -> Iterator[Gap]:
    for ran in (each.ran for each in commands if not each.is_parsed_whole):
        yield Gap(ran.at, f"a command is nested too deeply to be read whole: {one_line(ran.command, 60)}")
    forgotten = {each.ran.id for each in commands if each.is_output_forgotten}
    checks = [each.ran for each in commands if each.ran.checks]
    for ran in islice(unanswered(checks, lambda ran: ran.id in forgotten), 1):
        limit = limits.TRANSCRIPT_TEXT_BYTES // limits.MEGABYTE
        yield Gap(ran.at, f"the output of {one_line(ran.command, 60)} was let go, past the limit of {limit} MB a chat")
