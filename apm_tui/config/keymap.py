"""Every action of the dashboard and its keys. Help, the palette, settings and docs/keys.md all come from here."""

from typing import NamedTuple


class Key(NamedTuple):
    name: str
    keys: str  # Textual's names, split by commas
    does: str
    group: str
    hint: str = ""  # in the footer


KEYS = (
    Key("copy", "c", "Copy the command", "Carry", "copy"),
    Key("copy_all", "C", "Copy the whole prompt or document", "Carry"),
    Key("send", "s", "Send the command to the agent's pane", "Carry", "send"),
    Key("send_all", "S", "Send every pending delivery, after one confirmation", "Carry"),
    Key("approve", "a", "Approve the text on screen and pass it on", "Carry", "approve"),
    Key("request_changes", "r", "Request changes, with a note", "Carry", "changes"),
    Key("mark_delivered", "d", "Mark as delivered, or not", "Carry"),
    Key("show_text", "y", "Show the copied text, to select by hand", "Carry"),
    Key("bind", "b", "Bind an agent to a terminal pane", "Carry"),
    Key("jump", "o", "Jump to the agent's pane", "Carry"),
    Key("next_flag", "f", "Go to the next flag", "Judge", "flag"),
    Key("dismiss", "x", "Dismiss the flag, or restore it", "Judge"),
    Key("rerun", "v", "Run the project's checks", "Judge"),
    Key("set_check", "V", "Change the check command", "Judge"),
    Key("compare", "equals_sign", "Compare with the attempt before", "Judge"),
    Key("down", "j,down", "Down", "Move"),
    Key("up", "k,up", "Up", "Move"),
    Key("page_down", "pagedown,ctrl+d", "A page down", "Move"),
    Key("page_up", "pageup,ctrl+u", "A page up", "Move"),
    Key("top", "home", "To the top", "Move"),
    Key("bottom", "end,G", "To the bottom", "Move"),
    Key("scroll_reader_down", "J", "Scroll the reader down", "Move"),
    Key("scroll_reader_up", "K", "Scroll the reader up", "Move"),
    Key("next_action", "n", "Highlight the next row of Next", "Move"),
    Key("tracker", "1", "Tracker", "Move"),
    Key("buses", "2", "Buses", "Move"),
    Key("logs", "3", "Memory Logs", "Move"),
    Key("next_pane", "tab", "Next pane", "Move"),
    Key("previous_pane", "shift+tab", "Previous pane", "Move"),
    Key("open", "enter,l,right", "Open in the reader, or unfold a stage", "Move"),
    Key("back", "escape,h,left", "Go back, or fold a stage", "Move"),
    Key("next_tab", "right_square_bracket", "Next reader tab", "Move"),
    Key("previous_tab", "left_square_bracket", "Previous reader tab", "Move"),
    Key("search", "slash", "Search", "Look", "search"),
    Key("graph", "g", "Dependency graph", "Look"),
    Key("timeline", "t", "Timeline", "Look"),
    Key("switch_run", "w", "Switch run", "Look"),
    Key("documents", "p", "Spec, Plan, other documents and problems", "Look"),
    Key("raw", "m", "Raw or rendered text", "Look"),
    Key("edit", "e", "Open in $EDITOR", "Look"),
    Key("palette", "colon,ctrl+p", "Command palette", "App"),
    Key("init", "i", "Start an APM run in this folder", "App"),
    Key("help", "question_mark", "Help", "App", "help"),
    Key("suspend", "ctrl+z", "Suspend", "App"),
    Key("quit", "q,ctrl+c", "Quit", "App"),
)

_SIGNS = {
    "=": "equals_sign", "]": "right_square_bracket", "[": "left_square_bracket", "/": "slash", ":": "colon",
    "?": "question_mark", ".": "full_stop", ";": "semicolon", "-": "minus", "+": "plus", "!": "exclamation_mark",
    "*": "asterisk", "#": "number_sign", "@": "at", "<": "less_than_sign", ">": "greater_than_sign", "_": "underscore",
}  # fmt: skip
_SHOWN = {name: sign for sign, name in _SIGNS.items()} | {"escape": "esc"}
_NAMED = {"enter", "escape", "tab", "space", "backspace", "delete", "insert", "home", "end", "pageup", "pagedown"}
_NAMED |= {"up", "down", "left", "right", "comma", *_SIGNS.values(), *(f"f{number}" for number in range(1, 25))}


def key_name(written: str) -> str:
    """Textual's name for a key as a person writes it."""
    written = written.strip()
    *modifiers, base = [written] if len(written) == 1 else written.lower().split("+")
    base = _SIGNS.get(base, "escape" if base == "esc" else base)
    if not {"ctrl", "shift", "alt"}.issuperset(modifiers) or not (
        base in _NAMED or (len(base) == 1 and base.isalnum())
    ):
        raise ValueError(f"{written!r} is not a key; write it like 'y', 'ctrl+y' or 'f2'")
    return "+".join([*modifiers, base])


def shown(keys: str) -> list[str]:
    return [_SHOWN.get(name, name) for name in keys.split(",") if name]


def with_overrides(overrides: dict[str, str]) -> dict[str, str]:
    """Each action's keys. A key that the user gave to one action leaves its former one."""
    taken = {name for keys in overrides.values() for name in keys.split(",")}
    return {key.name: ",".join(name for name in key.keys.split(",") if name not in taken) for key in KEYS} | overrides
