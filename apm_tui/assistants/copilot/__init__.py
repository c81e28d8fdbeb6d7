"""Copilot."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, Signs

ASSISTANT = Assistant(
    name="Copilot",
    launch=("copilot",),
    programs=("copilot",),
    packages=("@github/copilot",),
    command_files=CommandFiles(".github/prompts", "{}.prompt.md", ("name", "description", "argument-hint")),
    signs=Signs(
        working=(r"\(esc to cancel",),
        dialog=(
            r"confirm folder trust",
            r"enter to select",
        ),
        placeholders=(r"(?:describe a plan\. )?type @ to mention files.* for shortcuts$",),
    ),
)
