"""Codex."""

from apm_tui.assistants.protocol import MENTION, Assistant, Signs, skills

ASSISTANT = Assistant(
    name="Codex",
    command_files=(skills(".agents"),),
    also_loads=(skills(".codex").path, skills("~/.agents").path, skills("~/.codex").path),
    launch=("codex",),
    programs=("codex",),
    packages=("@openai/codex",),
    tested="0.177.3",
    command_prefix="$",
    signs=Signs(
        prompt=r"[›!](?: |$)",
        placeholder=r"Ask Codex to do anything",
        decoration=r"[⠀-⣿]",  # stars, in a terminal that tells its colours
        shell_mode=r"^!",
        spinner=r"^[•◦] (?:.*\(\d[\dhms ]* • esc to int|Messages to be submitted)",
        working_title=r"^[⠀-⣿] ",
        popup_above=r"enter insert|^› /\S+  +\S",
        dialog=r"would you like to (?:run|make)|trust this folder|enter select",
        trouble=r"^■ (?!Conversation interrupted)(.*(?:\n(?![›•▸■]).*)*)\Z",
    ),
    unsafe=(MENTION, (r"\$(?=[A-Za-z])", "＄")),  # $name loads a skill, anywhere in a message
    queues_commands=False,  # a queued message reaches the model without its skill
    headless="with every switch for its tools turned off, it still offers some to the model",
)
