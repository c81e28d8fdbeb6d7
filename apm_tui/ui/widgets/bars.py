"""The header, and the footer with its one line of feedback."""

from collections.abc import Iterator, Mapping

from rich.text import Text
from textual.timer import Timer

from apm_tui.config.keymap import first_key
from apm_tui.model import RunView, WorkspaceView
from apm_tui.support.plain import count
from apm_tui.ui.widgets.base_branch import base_broken_flag, base_trouble
from apm_tui.ui.widgets.canvas import Canvas, fitted, joined, spread, wrapped

FEEDBACK_SECONDS = 8
_ROOMY = 80
_BAR_SIZES = ((100, 14), (56, 8), (0, 0))  # from this width, so many cells


class Header(Canvas):
    run: RunView | None = None
    workspace = WorkspaceView(root="")
    mode = ""
    relay = Text()  # its state, once it has been turned on

    def draw(self, width: int, height: int) -> list[Text]:
        if (run := self.run) is None:
            self.set_height(1)
            return [Text(" apm-tui", "bold")]
        parts = (
            self.relay,
            self._progress(run, width),
            self.look.badge(run.flags),
            self._problems(run, width),
            self._state(width),
        )
        right = joined(*parts, gap="  ")
        details = Text("".join(f" · {detail}" for detail in _details(run, width)), self.look.muted)
        title = Text(f" {run.title}", "bold")
        title.truncate(max(14, width - right.cell_len - details.cell_len - 2), overflow="ellipsis")
        rows = [spread(Text.assemble(title, details), right, width - 1), *self._base_branch(run, width)]
        self.set_height(len(rows))
        return rows

    def _base_branch(self, run: RunView, width: int) -> list[Text]:
        """A bar across the window while tests fail on the base branch: red if a merge is to blame."""
        flag, trouble = base_broken_flag(run), base_trouble(run)
        if not trouble:
            return []
        if flag is None and run.base_run:
            trouble += f": {', '.join(run.base_run.failing[:5])}"
        style = f"bold reverse {self.look.bad if flag else self.look.warn}"
        rows = wrapped(Text(flag.message if flag else trouble), width - 1, Text(" ⚑ " if flag else " ! "))
        return [Text.assemble(fitted(row, width), style=style) for row in rows[: 3 if flag else 1]]

    def _progress(self, run: RunView, width: int) -> Text:
        done, total = run.progress
        if not total:
            return Text()
        return self.look.progress(done, total, next(size for least, size in _BAR_SIZES if width >= least))

    def _problems(self, run: RunView, width: int) -> Text:
        if not run.problems:
            return Text()
        return Text(count(len(run.problems), "problem") if width >= _ROOMY else f"!{len(run.problems)}", self.look.warn)

    def _state(self, width: int) -> Text:
        look, left = self.look, self.workspace.unexamined
        if not self.workspace.has_logs:
            return Text("reading… ", look.warn)
        if left:
            return Text(f"checking, {left} left… " if width >= _ROOMY else "checking… ", look.warn)
        if self.mode != "live":
            return Text(f"{self.mode[:50]} ", look.warn)
        return Text.assemble(("● ", look.accent), ("live" if width >= 56 else "", look.muted))


def _details(run: RunView, width: int) -> Iterator[str]:
    state = run.status
    if run.archived:
        state = "archived"
    elif run.finished and not state:
        state = "finished on a red base" if base_trouble(run) else "finished"
    if width >= _ROOMY:
        yield run.words.framework
    stage = run.current_stage
    if stage and stage.id and not run.finished and not run.chat_rows and len(state) < width // 4:
        where = f"{run.words.stage} {stage.id}"
        yield f"{where} of {run.stages[-1].id}" if width >= _ROOMY else where
    if state:
        yield state
    if run.inferred:
        yield "inferred"


class Footer(Canvas):
    def __init__(self, keys: Mapping[str, str]) -> None:
        super().__init__("footer")
        self.keys = keys
        self.feedback = Text()
        self.hints: Mapping[str, str] = {}  # labels by action, the most fitting first
        self.lasting_hints: Mapping[str, str] = {}  # shown whatever the moment
        self._timer: Timer | None = None

    def say(self, message: str, is_trouble: bool = False, seconds: float = FEEDBACK_SECONDS) -> None:
        if not message and not self.feedback:
            return
        self.feedback = Text(message, self.look.warn if is_trouble else self.look.code)
        if self._timer:
            self._timer.stop()
        self._timer = self.set_timer(seconds, lambda: self.say("")) if message else None
        self.redraw()

    def hint(self, hints: Mapping[str, str]) -> None:
        if list(hints.items()) != list(self.hints.items()):
            self.hints = hints
            self.redraw()

    def draw(self, width: int, height: int) -> list[Text]:
        rows = wrapped(self.feedback, width, Text(" "))[:3] if self.feedback else [self._hints(width)]
        self.set_height(len(rows))
        return rows

    def _hints(self, width: int) -> Text:
        hints = [
            Text.assemble((first_key(self.keys[action]), f"bold {self.look.accent}"), (f" {label}", self.look.muted))
            for action, label in {**self.hints, **self.lasting_hints}.items()
            if self.keys[action]
        ]
        while len(hints) > 1 and sum(hint.cell_len + 2 for hint in hints) - 2 >= width:
            del hints[max(0, len(hints) - 3 - len(self.lasting_hints))]  # the palette and help go last
        return Text(" ") + joined(*hints, gap="  ")
