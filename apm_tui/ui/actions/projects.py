"""Going from a project's dashboard to the list of all projects."""

from apm_tui.ui.actions.context import ActionContext, CannotError
from apm_tui.ui.projects import BACK_TO_LIST
from apm_tui.ui.widgets.text_view import paragraphs


async def go_to_list(context: ActionContext) -> None:
    if context.board.coach:
        raise CannotError("The demo is not among your projects; quit it, and run apm-tui --all")
    engine = context.engine
    if engine.relay_status.mode == "on" and engine.supervisor.switch.is_driving:
        body = paragraphs(
            "This dashboard runs automatic relay, and the list sends nothing.",
            "To keep it going, run `apm-tui relay` for this project in another pane.",
        )
        if not await context.confirm("Stop automatic relay here?", body, "stop it and leave"):
            return
    context.host.exit(return_code=BACK_TO_LIST)
