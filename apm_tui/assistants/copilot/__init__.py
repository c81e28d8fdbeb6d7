"""GitHub Copilot: its CLI loads skills, and its editor loads prompts."""

from apm_tui.assistants.protocol import MENTION, Assistant, CommandFiles, Headless, Signs, skills

ASSISTANT = Assistant(
    name="Copilot",
    command_files=(
        skills(".github"),
        CommandFiles(".github/prompts/{}.prompt.md", ("name", "description", "argument-hint")),
    ),
    also_loads=(skills(".agents").path, skills(".claude").path, skills("~/.copilot").path),
    launch=("copilot",),
    programs=("copilot",),
    packages=("@github/copilot",),
    tested="1.0.102",
    signs=Signs(
        prompt=r"[❯!](?: |$)",
        shell_mode=r"^!",
        working_footer=r"^[●◉◎○] |esc (?:interrupt|edit prompt)",
        popup_above=r"^  ❯ [/@#]",
        dialog=r"confirm folder trust|do you trust",
        trouble=r"^ ✗ (.*(?:\n   .*)*)\n \S.*\Z",  # the last row names the folder
        rejection=r"Unknown command: ",
    ),
    unsafe=(MENTION, (r"(?<![\w./])/(?=[\w-]+(?![\w/-]))", "／"), (r"  +", " ")),  # /name loads a skill, anywhere
    # An empty list of tools would allow them all.
    headless=Headless(
        ("-s", "--available-tools=none", "--no-custom-instructions", "--disable-builtin-mcps", "--no-auto-update")
    ),
)
