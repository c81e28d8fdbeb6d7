"""The output of a check that runs behind the screen, as it comes."""

from textual import events

from apm_tui.evidence.jobs import Job
from apm_tui.model import Page
from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.widgets.rows import movement

_REDRAW_SECONDS = 0.1
_KEYS_PASSED_ON = ("approve", "send_back", "request_changes")


class JobOutput(Pager):
    """Closing it leaves the job running. Its answer is the name of an action that the dashboard is to perform."""

    def __init__(self, title: str, job: Job) -> None:
        super().__init__(title)
        self.job = job
        self._follows = True

    def on_mount(self) -> None:
        self._timer = self.set_interval(_REDRAW_SECONDS, self._show)

    def _show(self) -> None:
        job = self.job
        if job.is_over:
            self._timer.stop()
        step = job.step[:1].upper() + job.step[1:]
        text = "\n".join([*list(job.lines), "", f"{step}." if job.is_over else f"{step}… esc leaves it running."])
        self.view.set_page(Page(label="", content=text.lstrip("\n"), syntax="text"))
        self.view.move(movement("bottom", 1) if self._follows else 0)

    async def press(self, event: events.Key, action: str) -> None:
        if action in _KEYS_PASSED_ON:
            self.finish(action)
        else:
            self._follows = action == "bottom"
            await super().press(event, action)
