"""No one program, but the folder of skills that many load."""

from apm_tui.assistants.protocol import Assistant, skills

ASSISTANT = Assistant(
    name="Any that loads .agents/skills",
    command_files=(skills(".agents"),),
)
