"""What the dashboard says while it has no work to show."""

from rich.text import Text

from apm_tui.model import RunView, WorkspaceView
from apm_tui.project.locating import LOOKED_FOR
from apm_tui.ui.widgets.look import Look


def welcome_lines(workspace: WorkspaceView, run: RunView | None, init_key: str, look: Look) -> list[Text]:
    """`run` is one that still waits for its first work, such as the chats of a repository that has none."""
    if run and not workspace.has_logs:
        return [Text("Reading the chats…", look.muted)]
    offer = Text.assemble(
        "Press ",
        (init_key, f"bold {look.accent}"),
        " to start an APM run here, or quit and try ",
        ("apm-tui demo", look.code),
        ".",
    )
    if run:
        problems = [Text(f"! {problem.path} {problem.message}", look.warn) for problem in run.problems]
        return [Text(f"Watching {workspace.root}", "bold"), Text(run.waiting_for), *problems, Text(), offer]
    return [
        Text(f"No workspace in {workspace.root}", "bold"),
        offer,
        Text("\nLooked for, and still watching for:", look.muted),
        *(Text(f"• {sign}", look.muted) for sign in LOOKED_FOR),
    ]
