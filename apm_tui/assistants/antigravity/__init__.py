"""Antigravity. It was not tried."""

from apm_tui.assistants.protocol import Assistant, skills

ASSISTANT = Assistant(
    name="Antigravity",
    command_files=(skills(".agents"),),
    also_loads=(".agents/workflows/{}.md",),
    launch=("agy",),
    programs=("agy", "antigravity"),
)
