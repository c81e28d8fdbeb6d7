"""The list of agents: what waits on each one's buses, and what its chat is doing."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple

from rich.text import Text

from apm_tui.model import Agent, Message, Page, RunView
from apm_tui.model.commands import Activity
from apm_tui.support.plain import listed, one_line
from apm_tui.ui.widgets.canvas import fitted, joined, spread
from apm_tui.ui.widgets.lists import RunRows
from apm_tui.ui.widgets.subject import Subject


def _bus_label(message: Message | None) -> str:
    if message is None:
        return "·"
    label = message.tasks[0] if message.tasks else "●"
    if len(message.tasks) > 1:
        label += "+"
    if message.doubt:
        return f"{label}?"
    return f"({label})" if message.stale_reason else label


class BusRow(NamedTuple):
    agent: Agent
    messages: list[Message]


class BusList(RunRows[BusRow]):
    empty = "Nothing is being handed over"

    def __init__(self) -> None:
        super().__init__("buses")
        self.chats: Mapping[str, str] = {}
        self.activities: Mapping[str, Activity] = {}

    def key_of(self, item: BusRow) -> Hashable:
        return item.agent.name, *(message.summary for message in item.messages if not self.run.words.bus_columns)

    def drawn_from(self, run: RunView) -> object:
        return run.agents, run.messages, run.activities

    def listed(self) -> list[BusRow]:
        run = self.run
        self.activities = run.activities
        if run.words.bus_columns:
            return [
                BusRow(agent, [m for m in run.messages if m.agent.lower() == agent.name.lower()])
                for agent in run.agents
            ]
        rows = [BusRow(Agent(name=message.agent), [message]) for message in run.messages]
        rows.sort(key=lambda row: bool(row.messages[0].stale_reason))
        return rows + [BusRow(agent, []) for agent in run.agents if all(m.agent != agent.name for m in run.messages)]

    @property
    def wanted_rows(self) -> int:
        active = sum(item.agent.name in self.activities for item in self.items)
        return max(1, len(self.items) + active) + bool(self.run.words.bus_columns)

    def below(self, item: BusRow, width: int) -> Text | None:
        if (activity := self.activities.get(item.agent.name)) is None:
            return None
        look = self.look
        doing = Text(f"  {one_line(activity.doing) or 'waits for a message'}", look.muted)
        if activity.trouble:
            doing = Text(f"  {one_line(activity.trouble)}", look.bad)
        context = f"{activity.share:.0%} full" if activity.share else f"{activity.tokens / 1000:.0f}k tokens"
        context = context if activity.tokens >= 1000 else ""
        if activity.is_compacted:
            context = listed(context, "compacted", gap=", ")
        style = look.warn if activity.needs_handoff else look.muted
        return spread(doing, Text(context, style), width)

    def _column(self, width: int) -> int:
        return max(7, min(8, (width - 20) // 3))

    def heading(self, width: int) -> list[Text]:
        column, kinds = self._column(width - 2), self.run.words.bus_columns if self.items else ()
        names = Text("".join(f"{name:<{column}}" for name in kinds), self.look.muted)
        return [spread(Text(), names, width - 1)] if kinds else []

    def line(self, item: BusRow, width: int) -> Text:
        look, agent = self.look, item.agent
        state = self.chats.get(agent.name, "")
        styles = {"needs you": f"bold {look.bad}", "stuck": f"bold {look.bad}", "working": look.accent}
        chat = Text(state, styles.get(state, look.muted))
        instance = Text(f"#{agent.instance}" if agent.instance not in ("", "0", "1") else "", look.muted)
        if not self.run.words.bus_columns:
            said = [Text(message.summary, look.muted if message.stale_reason else "") for message in item.messages]
            return spread(
                joined(Text(agent.name, look.accent), *said or [Text("nothing waits", look.muted)]), chat, width
            )
        column, cells = self._column(width), Text()
        for kind in self.run.words.bus_columns:
            message = next((message for message in item.messages if message.kind == kind), None)
            is_live = message and not message.stale_reason
            cells += fitted(Text(_bus_label(message), f"bold {look.warn}" if is_live else look.muted), column)
        return spread(spread(joined(agent.name, instance), chat, width - cells.cell_len - 2), cells, width)

    def subject(self) -> Subject | None:
        if self.current is None:
            return None
        agent, messages = (
            self.current.agent,
            sorted(self.current.messages, key=lambda message: bool(message.stale_reason)),
        )
        facts = [f"Instance {agent.instance}" if agent.instance else "", agent.notes]
        facts += [f"The {m.kind} is not offered: {m.stale_reason}." for m in messages if m.stale_reason]
        facts += [f"The {m.kind} needs a look: {m.doubt}." for m in messages if m.doubt]
        about = Page(label="Agent", content="\n\n".join(filter(None, facts)) or "Nothing is on this bus.")
        paths = {message.page.path for message in messages if message.page.path}
        stale_reason = f" ({messages[0].stale_reason})" if messages and messages[0].stale_reason else ""
        flags = tuple(flag for flag in self.run.flags if flag.path in paths)
        return Subject(
            self.key_of(self.current), agent.name + stale_reason, (*(m.page for m in messages), about), flags=flags
        )
