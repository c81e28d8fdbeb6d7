"""OpenCode."""

from apm_tui.assistants.opencode.screen import find_input
from apm_tui.assistants.protocol import MENTION, Assistant, CommandFiles, Headless, Signs, skills

ASSISTANT = Assistant(
    name="OpenCode",
    command_files=(CommandFiles(".opencode/commands/{}.md", ("description",), "$ARGUMENTS"),),
    also_loads=(
        ".opencode/command/{}.md",
        "~/.config/opencode/commands/{}.md",
        skills(".agents").path,
        skills(".opencode").path,
    ),
    launch=("opencode",),
    programs=("opencode", ".opencode", "opencode2"),
    packages=("/opencode-ai/", "/@opencode/cli"),
    tested="1.19.5",
    also_tested=(("@opencode/cli", "2.2.5"),),
    signs=Signs(
        prompt=r" *┃",
        find_input=find_input,
        placeholder=r'Ask anything(?:\.\.\.|…)(?: "[^"]*"?)?',
        shell_mode=r"^ *┃  Shell\b",
        working_footer=r"[■⬝]{3}|esc (?:again to )?interrupt",
        popup_above=r"^ *┃ \S.*┃",
        dialog=r"permission required|\w {8,}esc\b",
        # Version 1 draws a box, and version 2 a line. The last row names the agent and the model.
        trouble=r"^ *(?:┃  |Error: )(.*(?:\n *(?:┃  |(?![ ┃▣])).+)*?)(?:\n *┃)?\n +(?:▣  )?\S+ · (?!.*interrupted).*\Z",
    ),
    # It runs !`...` found in a command's arguments, and takes $ there for the start of a pattern.
    unsafe=(MENTION, (r"!(?=`)", "！"), (r"\$(?=[$&'`<\d]|ARGUMENTS)", "＄")),
    headless=Headless(
        ("run", "--pure", "--agent", "apm-tui-opinion", "--title", "opinion"),
        variables=(
            ("OPENCODE_DB", ":memory:"),
            ("OPENCODE_DISABLE_PROJECT_CONFIG", "1"),
            ("OPENCODE_CONFIG_CONTENT", '{"agent":{"apm-tui-opinion":{"mode":"primary","permission":{"*":"deny"}}}}'),
        ),
    ),
)
