"""The keys of the dashboard's actions. What each action does is in ui/actions/table.py."""

# Textual's names, split by commas.
DEFAULT_KEYS = {
    "copy": "c",
    "copy_all": "C",
    "send": "s",
    "send_all": "S",
    "approve": "a",
    "request_changes": "r",
    "send_back": "R",
    "mark_delivered": "d",
    "show_text": "y",
    "bind": "b",
    "open_chats": "B",
    "jump": "o",
    "auto": "A",
    "comment": "number_sign",
    "next_flag": "f",
    "dismiss": "x",
    "rerun": "v",
    "accept_check": "Y",
    "set_check": "V",
    "check_options": "W",
    "compare": "equals_sign",
    "opinion": "O",
    "close_request": "X",
    "down": "j,down",
    "up": "k,up",
    "page_down": "pagedown,space,ctrl+d",
    "page_up": "pageup,ctrl+u",
    "top": "home",
    "bottom": "end,G",
    "scroll_reader_down": "J",
    "scroll_reader_up": "K",
    "next_hunk": "right_curly_bracket",
    "previous_hunk": "left_curly_bracket,N",
    "next_file": "greater_than_sign",
    "previous_file": "less_than_sign",
    "next_action": "n",
    "tracker": "1",
    "buses": "2",
    "logs": "3",
    "next_pane": "tab",
    "previous_pane": "shift+tab",
    "open": "enter,l,right",
    "back": "escape,h,left",
    "next_tab": "right_square_bracket",
    "previous_tab": "left_square_bracket",
    "search": "slash",
    "graph": "g",
    "timeline": "t",
    "switch_run": "w",
    "projects": "P",
    "chats": "T",
    "findings": "F",
    "documents": "p",
    "raw": "m",
    "edit": "e",
    "palette": "colon,ctrl+p",
    "init": "i",
    "help": "question_mark",
    "suspend": "ctrl+z",
    "quit": "q,ctrl+c",
}

_SIGNS = {
    "=": "equals_sign", "]": "right_square_bracket", "[": "left_square_bracket", "/": "slash", ":": "colon",
    "?": "question_mark", ".": "full_stop", ";": "semicolon", "-": "minus", "+": "plus", "!": "exclamation_mark",
    "*": "asterisk", "#": "number_sign", "@": "at", "<": "less_than_sign", ">": "greater_than_sign", "_": "underscore",
    "{": "left_curly_bracket", "}": "right_curly_bracket",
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
    kept = {name: [key for key in keys.split(",") if key not in taken] for name, keys in DEFAULT_KEYS.items()}
    return {name: ",".join(keys) for name, keys in kept.items()} | overrides


def first_key(keys: str) -> str:
    """How to tell the user to reach an action."""
    return next(iter(shown(keys)), "the palette")
