"""Codex."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, Signs

ASSISTANT = Assistant(
    name="Codex",
    launch=("codex",),
    programs=("codex",),
    packages=("@openai/codex",),
    command_files=CommandFiles(".agents/skills", "{}/SKILL.md", ("name", "description")),
    signs=Signs(dialog=(r"would you like to (?:run|make)",), placeholders=(r"ask codex to do anything$",)),
    sigil="$",
)
