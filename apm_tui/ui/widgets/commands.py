"""The Chat tab: the checks that an agent ran in its chat, with its other commands folded."""

from rich.text import Text

from apm_tui.assistants import ASSISTANTS
from apm_tui.model.commands import OUTCOME_SIGNS, Ran
from apm_tui.model.evidence import Absent, Answer, Failed, TranscriptReview
from apm_tui.support.plain import clock, count, listed, one_line, shown_command
from apm_tui.ui.widgets.entries import Entry
from apm_tui.ui.widgets.look import Look


class OtherCommands:
    """What Enter folds and unfolds."""


OTHER_COMMANDS = OtherCommands()


def result_of(ran: Ran) -> str:
    """A check's counts where its runner gave them, else the line of its output that says most."""
    failed, passed = sum(each.failed for each in ran.tallies), sum(each.passed for each in ran.tallies)
    if failed or (passed and ran.outcome == "passed"):
        return listed(f"{failed} failed" if failed else "", f"{passed} passed" if passed else "", gap=", ")
    return one_line(ran.result, 120)


def command_entries(title: str, found: Answer | None, is_unfolded: bool, look: Look) -> list[Entry]:
    if not isinstance(found, TranscriptReview):
        reason = "only a claim of success is set against its transcript" if found is None else ""
        reason = found.reason if isinstance(found, Absent | Failed) else reason
        return [Entry(Text(), Text(listed(title, reason or "looking for its transcript…"), look.muted))]
    attempt = found.attempt
    others = [ran for ran in attempt.commands if not ran.checks]
    name = ASSISTANTS[attempt.assistant].name if attempt.assistant in ASSISTANTS else attempt.assistant
    missing = "; ".join([*attempt.unrecorded, *attempt.skipped]) or "part of the work is not on record"
    partial = "" if attempt.is_whole else missing
    heading = listed(title, f"{count(len(attempt.checks), 'check')} in {name}", partial)
    entries = [Entry(Text(), Text(heading, look.muted), is_heading=bool(title))]
    entries += [_entry(ran, look) for ran in attempt.checks]
    if attempt.left_out_commands:
        said = f"{count(attempt.left_out_commands, 'other command')}, which apm-tui trace --task lists"
        entries.append(Entry(Text(), Text(said, look.muted), is_heading=True))
    if others:
        fold = Text(count(len(others), "other command"), look.muted)
        entries.append(Entry(Text("▾ " if is_unfolded else "▸ ", look.muted), fold, OTHER_COMMANDS, is_heading=True))
    return entries + [_entry(ran, look) for ran in others] if is_unfolded else entries


def _entry(ran: Ran, look: Look) -> Entry:
    style = look.outcome(ran.outcome)
    lead = Text.assemble((f"{OUTCOME_SIGNS[ran.outcome]} ", style), (f"{clock(ran.at)}  ", look.muted))
    text = Text(shown_command(ran.command))
    if not ran.checks:
        return Entry(lead, text, ran, most_rows=1)
    result = Text(listed(result_of(ran), "by a subagent" if ran.by_subagent else ""), style)
    return Entry(lead, text, ran, Text(ran.outcome, style), aside=result)
