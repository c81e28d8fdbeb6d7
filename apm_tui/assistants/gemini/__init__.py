"""Gemini CLI."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, Signs

ASSISTANT = Assistant(
    name="Gemini CLI",
    launch=("gemini",),
    programs=("gemini",),
    packages=("@google/gemini-cli",),
    command_files=CommandFiles(".gemini/commands", "{}.toml", ("description",), "{{args}}"),
    signs=Signs(working=(r"\(esc to cancel,",), placeholders=(r"type your message or @path/to/file$",)),
)
