"""Claude Code."""

from apm_tui.assistants.claude.status import state_of
from apm_tui.assistants.protocol import MENTION, Assistant, CommandFiles, Headless, Signs, skills

ASSISTANT = Assistant(
    name="Claude Code",
    command_files=(CommandFiles(".claude/commands/{}.md", ("description", "argument-hint"), "$ARGUMENTS"),),
    also_loads=(skills(".claude").path, "~/.claude/commands/{}.md", skills("~/.claude").path),
    launch=("claude",),
    programs=("claude",),
    packages=("@anthropic-ai/claude-code", "/claude/versions/"),
    tested="2.1.358",
    signs=Signs(
        prompt=r"[❯!](?: |$)",
        placeholder=r"Press up to edit queued messages",
        shell_mode=r"^!",
        spinner=r"^[·*✢✳✶✻✽] [^·]*…",
        working_footer=r"esc to interrupt",
        popup_above=r"^  ❯ [/+]",
        dialog=r"trust this folder",
        trouble=r"^∷ (.*(?:\n  \S.*)*)(?:\n✻ .*)?(?:\n {3,}.*)?\Z",
        rejection=r"Unknown (?:command|skill): ",
    ),
    own_state=state_of,
    unsafe=(MENTION, (r"(?<![^\s`])!|!(?=`)", "！"), (r"\$(?=\{)", "＄")),
    folded_paste=r"(?s)^.{801}|\n.*\n.*\n",
    headless=Headless(
        (
            "-p",
            "--safe-mode",
            "--tools",
            "",
            "--strict-mcp-config",
            "--disable-slash-commands",
            "--no-session-persistence",
        ),
        variables=(("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1"), ("CLAUDE_CODE_MAX_RETRIES", "2")),
    ),
)
