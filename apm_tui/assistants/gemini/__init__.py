"""Gemini CLI."""

from apm_tui.assistants.protocol import MENTION, Assistant, CommandFiles, Headless, Signs

ASSISTANT = Assistant(
    name="Gemini CLI",
    command_files=(CommandFiles(".gemini/commands/{}.toml", ("description",), "{{args}}"),),
    also_loads=("~/.gemini/commands/{}.toml",),
    launch=("gemini",),
    programs=("gemini",),
    packages=("@google/gemini-cli",),
    tested="0.72.0",
    signs=Signs(
        prompt=r" [>*!](?: |$)",
        placeholder=r"Type your message or @path/to/file",
        shell_mode=r"^ !",
        spinner=r"^ [⠀-⣿] ",
        working_title=r"^✦",
        popup_below=r"^ (?!workspace)[\w:.-]+  +[A-Z]",
        dialog=r"do you trust|allow execution|press esc to close",
        trouble=r"^✕ (.*(?:\n  .*)*)(?:\nℹ This request failed.*(?:\n  .*)*)?(?:\n (?!>).*)*\Z",
        trouble_dialog=r"(?m)^│ (Usage limit reached[^│]*)│(?:\n│.*)*\n│ . 1\. Keep trying",
    ),
    unsafe=(MENTION, (r"\s*\n\s*", " ¶ "), (r"  +", " ")),  # it runs a command's arguments together
    queues_commands=False,
    headless=Headless(
        ("--policy", "../deny.toml", "-e", "none", "--skip-trust", "-p", "Answer."),
        files=(("deny.toml", '[[rule]]\ntoolName = "*"\ndecision = "deny"\npriority = 999\n'),),
    ),
)
