"""The panel that greets a user who comes back. The next key puts it away, and still does its own work."""

import time

from rich.text import Text

from apm_tui.model import RunView
from apm_tui.project.absence import LAST_SEEN, LastSeen, News, news_since
from apm_tui.project.project import Project
from apm_tui.support.plain import count, duration, listed, one_line
from apm_tui.ui.screens.dashboard import Dashboard
from apm_tui.ui.widgets.canvas import fitted, joined


class Away:
    def __init__(self, board: Dashboard, project: Project) -> None:
        self.board, self.journal, self.threshold = board, project.journal, project.settings.notify.away_s
        self._at_last_key: tuple[RunView, float] | None = None  # until it is saved; a key must cost nothing

    def key_pressed(self) -> None:
        if self.board.run and self.board.workspace.has_logs:
            self._at_last_key = (self.board.run, time.time())
        self.board.away.display = False

    def save(self) -> None:
        if self._at_last_key:
            run, at = self._at_last_key
            self.journal.put(LAST_SEEN, LastSeen.of(run, at), run.key)
        self._at_last_key = None

    def look(self) -> None:
        run, now = self.board.run, time.time()
        if run is None or not self.board.workspace.has_logs:
            return
        if self._at_last_key and now < self._at_last_key[1] + self.threshold:
            return
        self.save()
        if (seen := self.journal.get(LAST_SEEN, run.key)) is None:
            if not self.board.workspace.unexamined:
                self._at_last_key = (run, now)
            return
        news = news_since(seen, run, self.journal) if now >= seen.at + self.threshold else None
        self.board.away.display = news is not None
        if news:
            self._show(run, news, now - seen.at)

    def _show(self, run: RunView, news: News, seconds: float) -> None:
        panel, look = self.board.away, self.board.away.look
        done = [joined(task.id, look.standing(run.standing_of_task(task.key))) for task in news.done[:20]]
        flagged = [Text(f"{flag.task} {one_line(flag.message, 200)}".strip()) for flag in news.flagged[:5]]
        waiting = [Text(f"{action.chat}: {action.summary}") for action in news.waiting[:5]]
        rows = (
            ("Done", len(news.done), done, ""),
            ("Flagged", len(news.flagged), flagged, look.bad),
            ("Waiting", len(news.waiting), waiting, look.warn),
        )
        lines = [
            joined(
                Text(f"{name:<8}{number:>2}", f"bold {style}" if number else look.muted),
                joined(*parts, gap=", "),
                gap="  ",
            )
            for name, number, parts, style in rows
        ]
        relayed = f"{count(news.relayed, 'message')} relayed" if news.relayed else ""
        panel.set_titles(Text(listed(f"While you were away, {duration(seconds)}", relayed), "bold"))
        panel.show(*(fitted(line, self.board.size.width - 4) for line in lines))
