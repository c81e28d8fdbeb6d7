"""Copy by the best route there is. No route can confirm that the terminal took the text."""

import os
import shutil
import subprocess
from base64 import b64encode
from collections.abc import Callable

from apm_tui.support.plain import printable

OSC_52 = "OSC 52"

_NATIVE = (
    ("", ["pbcopy"]),
    ("WAYLAND_DISPLAY", ["wl-copy"]),
    ("DISPLAY", ["xclip", "-selection", "clipboard"]),
    ("DISPLAY", ["xsel", "--clipboard", "--input"]),
)


def routes() -> list[list[str]]:
    """The programs to try, in order. Over SSH a native one would fill the wrong machine's clipboard."""
    is_remote = any(os.environ.get(name) for name in ("SSH_CONNECTION", "SSH_TTY"))
    native = [] if is_remote else [command for variable, command in _NATIVE if not variable or os.environ.get(variable)]
    # tmux drops a program's own OSC 52 by default, but sends one for a buffer loaded with -w.
    in_tmux = [["tmux", "load-buffer", "-w", "-"]] if os.environ.get("TMUX") else []
    return [command for command in (*native, *in_tmux) if shutil.which(command[0])]


def copy(text: str, write_to_terminal: Callable[[str], object]) -> str:
    """Returns the route's name."""
    data = printable(text).encode()
    for command in routes():
        try:
            subprocess.run(
                command, input=data, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, timeout=3, check=True
            )
        except (OSError, subprocess.SubprocessError):
            continue
        return command[0]
    write_to_terminal(f"\x1b]52;c;{b64encode(data).decode()}\a")
    return OSC_52
