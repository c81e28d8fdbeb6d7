"""Cursor."""

from apm_tui.assistants.protocol import Assistant, CommandFiles

ASSISTANT = Assistant(
    name="Cursor",
    launch=("cursor-agent",),
    programs=("cursor-agent", "agent"),
    packages=("/cursor-agent/",),
    command_files=CommandFiles(".cursor/commands", "{}.md", ("name", "description")),
)
