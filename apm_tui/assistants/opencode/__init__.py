"""OpenCode."""

from apm_tui.assistants.protocol import Assistant, CommandFiles, Signs

ASSISTANT = Assistant(
    name="OpenCode",
    launch=("opencode",),
    programs=("opencode", ".opencode"),
    packages=("/opencode-ai/",),
    command_files=CommandFiles(".opencode/commands", "{}.md", ("description",), "$ARGUMENTS"),
    signs=Signs(dialog=(r"permission required",), placeholders=(r'ask anything(?:\.\.\.|…)(?: "[^"]*")?$',)),
)
