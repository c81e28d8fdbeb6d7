"""Cursor. Its CLI was not tried."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, skills

ASSISTANT = Assistant(
    name="Cursor",
    command_files=(CommandFiles(".cursor/commands/{}.md", ("name", "description")),),
    also_loads=(skills(".agents").path, skills(".cursor").path),
    launch=("cursor-agent",),
    programs=("cursor-agent", "agent"),
    packages=("/cursor-agent/",),
)
