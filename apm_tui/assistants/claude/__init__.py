"""Claude Code."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, Signs

ASSISTANT = Assistant(
    name="Claude Code",
    launch=("claude",),
    programs=("claude",),
    packages=("@anthropic-ai/claude-code", "/claude/versions/"),
    command_files=CommandFiles(".claude/commands", "{}.md", ("description", "argument-hint"), "$ARGUMENTS"),
    signs=Signs(
        dialog=(
            r"trust this folder",
            r"enter to (?:select|confirm)",
            r"^\W*esc to cancel",
        )
    ),
)
