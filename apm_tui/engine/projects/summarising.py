"""What a run needs of the user when no pane is looked at, and the run in one row."""

from collections import Counter
from collections.abc import Iterator, Sequence

from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.needs import Need, need_of_action, needs_in
from apm_tui.delivery.relay_switch import RelayStatus
from apm_tui.evidence.own_run.flags import named
from apm_tui.model import RunView
from apm_tui.model.standing import WORST_FIRST
from apm_tui.project.summary import ProjectSummary
from apm_tui.support.plain import one_line
from apm_tui.support.secrets import mask


def needs_without_panes(run: RunView, relay: RelayStatus, is_checked_elsewhere: bool) -> list[Need]:
    """`is_checked_elsewhere` says that a verdict on each pending report will come without the user."""
    if run.archived:
        return []
    chats = _chats_by_transcript(run)
    holds = relay.state.holds if relay.mode == "on" and relay.state else None
    needs = needs_in(run, chats, holds, stalled={})
    if holds is None and not is_checked_elsewhere:
        needs += _unchecked_reports(run)
    if relay.mode == "interrupted" and relay.state:
        message = "Automatic relay has stopped: the process that ran it was killed"
        needs.append(Need(f"relay ended {relay.state.started_at}", "relay-ended", "", message))
    if (base := run.base_run) and base.failing and not any(flag.rule == "base-broken" for flag in run.flags):
        message = f"Your check fails on {base.branch}: {named(base.failing)}"
        needs.append(Need(f"base fails {' '.join(base.failing)}", "flag", "", message))
    return sorted(needs, key=lambda need: not any(flag.rule == "base-broken" for flag in need.flags))


def summary_of(root: str, run: RunView, needs: Sequence[Need], relay: RelayStatus, other_runs: int) -> ProjectSummary:
    done, total = run.progress
    standings = Counter(judgement.standing for judgement in run.judgements.values())
    is_base_broken = any(flag.rule == "base-broken" and flag.open for flag in run.flags)
    at_work = _chats_at_work(run)
    return ProjectSummary(
        root=root,
        is_current=True,
        title=_shown(run.title),
        framework=run.words.framework,
        turn=_shown(_turn(run, needs, at_work)),
        needs=tuple(_shown(need.message) for need in needs),
        is_base_red=not run.archived and (is_base_broken or bool(run.base_run and run.base_run.failing)),
        is_under_way=bool(at_work),
        done=done,
        total=total,
        standings={standing: standings[standing] for standing in WORST_FIRST if standings[standing]},
        flags=sum(flag.urgent for flag in run.flags),
        unread=len(run.problems),
        relay=relay.mode,
        other_runs=other_runs,
        modified=run.modified,
    )


def _chats_by_transcript(run: RunView) -> dict[str, ChatStatus]:
    chats = {name: ChatStatus("working") for name, activity in run.activities.items() if activity.doing}
    for row in (row for row in run.chat_rows if not row.is_folded):
        if row.state in ("working", "waiting"):
            chats[row.name] = ChatStatus("working" if row.state == "working" else "needs you")
    return chats


def _unchecked_reports(run: RunView) -> Iterator[Need]:
    """The reports that stay pending until the user opens the project."""
    for action in run.actions:
        if action.pending and run.standing_of_report(action) == "pending" and not run.open_return(action):
            # While the turn goes on, the stop hook may yet run the check.
            if not (action.agent in run.activities and run.activities[action.agent].doing):
                yield need_of_action(run, action, "turn", "")


def _chats_at_work(run: RunView) -> list[str]:
    if run.archived or run.finished:
        return []
    if run.chat_rows:
        return list(
            dict.fromkeys(row.assistant for row in run.chat_rows if row.state == "working" and not row.is_folded)
        )
    returned_to = (action.agent for action in run.actions if run.open_return(action))
    delivered_to = (action.chat for action in run.actions if not action.pending)
    assigned = (task.agent for task in run.tasks if task.state == "active" and task.agent)
    return list(dict.fromkeys([*returned_to, *delivered_to, *assigned]))


def _turn(run: RunView, needs: Sequence[Need], at_work: Sequence[str]) -> str:
    if needs:
        chats = dict.fromkeys(need.chat for need in needs if need.chat and not run.chat_rows)
        return ", ".join(chats) or "you"
    if run.archived or run.finished:
        return "archived" if run.archived else "finished"
    if any(action.pending and run.standing_of_report(action) == "pending" for action in run.actions):
        return "being checked"
    return f"with {', '.join(at_work)}" if at_work else run.status or "idle"


def _shown(text: str) -> str:
    return one_line(mask(text))
