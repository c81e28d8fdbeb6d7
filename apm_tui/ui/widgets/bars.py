"""The header, and the footer with its one line of feedback."""

from collections.abc import Mapping

from rich.text import Text
from textual.timer import Timer

from apm_tui.config.keymap import KEYS, shown
from apm_tui.model import Run
from apm_tui.support.plain import count
from apm_tui.ui.widgets.canvas import Canvas, joined, spread, wrapped

_FEEDBACK_SECONDS = 8


class Header(Canvas):
    run: Run | None = None
    mode = ""
    pending = ""

    def draw(self, width: int, height: int) -> list[Text]:
        look, run = self.look, self.run
        if run is None:
            return [Text(" apm-tui", "bold")]
        done, total = run.progress
        size = 14 if width >= 100 else 8 if width >= 56 else 0
        filled = size * done // max(1, total)
        bar = Text.assemble(("█" * filled, look.good), ("░" * (size - filled), look.frame))
        quiet = sum(flag.open and not flag.urgent for flag in run.flags)
        badge = look.badge([flag for flag in run.flags if flag.urgent])
        problems = count(len(run.problems), "problem") if width >= 80 else f"!{len(run.problems)}"
        mode = (self.pending if width >= 80 else "reading") + "…" if self.pending else self.mode
        right = joined(
            joined(bar, f"{done}/{total}") if total else "",
            joined(badge, Text(f"⚐ {quiet}" * bool(quiet), look.muted)),
            Text(problems * bool(run.problems), look.warn),
            Text.assemble(("● ", look.good), ("live" * (width >= 56), look.muted))
            if mode == "live"
            else Text(mode[:50] + " ", look.warn),
            gap="  ",
        )
        stage = run.current_stage
        where = f"{run.words.stage} {stage.id}" if stage and stage.id else ""
        where += f" of {run.stages[-1].id}" if where and width >= 80 else ""
        state = "archived" if run.archived else "finished" if run.finished and not run.status else run.status
        details = [
            run.words.framework * (width >= 80),
            where * (not run.finished and len(state) < width // 4),
            state,
            "inferred" * run.inferred,
        ]
        said = Text("".join(f" · {detail}" for detail in details if detail), look.muted)
        title = Text(f" {run.title}", "bold")
        title.truncate(max(14, width - right.cell_len - said.cell_len - 2), overflow="ellipsis")
        return [spread(Text.assemble(title, said), right, width - 1)]


class Footer(Canvas):
    def __init__(self, keys: Mapping[str, str]) -> None:
        super().__init__("footer")
        self.keys = keys
        self.feedback = Text()
        self.only: tuple[str, ...] = ()  # the actions to hint at, if not the usual ones
        self._timer: Timer | None = None

    def say(self, message: str, is_trouble: bool = False) -> None:
        self.feedback = Text(message, self.look.warn if is_trouble else self.look.good)
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(_FEEDBACK_SECONDS, lambda: self.say("")) if message else None
        self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        rows = wrapped(self.feedback, width, Text(" "))[:3] if self.feedback else [self._hints(width)]
        self.set_height(len(rows))
        return rows

    def _hints(self, width: int) -> Text:
        hints = [
            Text.assemble(
                (shown(self.keys[key.name])[0], f"bold {self.look.accent}"),
                (f" {key.hint or key.name}", self.look.muted),
            )
            for key in KEYS
            if (key.name in self.only if self.only else key.hint) and self.keys[key.name]
        ]
        while len(hints) > 1 and joined(*hints, gap="  ").cell_len >= width:
            del hints[-2]  # help stays
        return Text(" ") + joined(*hints, gap="  ")
