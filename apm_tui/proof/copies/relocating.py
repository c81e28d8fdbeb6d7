"""Pointing at the copy whatever names the project by its path: links, scripts, editable installs and variables."""

import json
import os
import re
import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

_SITE_PACKAGES = "lib/*/site-packages"
# The files of a virtual environment in which installers write paths.
_FILES_WITH_PATHS = (
    "bin/*",
    *(f"{_SITE_PACKAGES}/{name}" for name in ("*.pth", "*.egg-link", "_*.py", "*.dist-info/direct_url.json")),
)
_LARGEST_SCRIPT_BYTES = 256 * 1024
_LONGEST_SHEBANG = 127
_REDIRECTING_FOLDER = Path(__file__).with_name("redirecting")
_REDIRECTS_VARIABLE = "APM_TUI_REDIRECTS"


class Relocation:
    """Maps each original folder to the one that stands for it in a copy."""

    def __init__(self, places: Mapping[Path, Path]) -> None:
        self._places = {str(original): str(copy) for original, copy in places.items()}
        longest_first = "|".join(map(re.escape, sorted(self._places, key=len, reverse=True)))
        # None of /app-old, /old/app, ${HOME}/app and redis://app names the folder /app, but file:///app does.
        start = r"(?:(?<![\w./~*})-])|(?<=://)|(?<=:///))"
        self._pattern = re.compile(rf"{start}(?:{longest_first})(?![\w.@+-])")

    def names_an_original(self, text: str) -> bool:
        return bool(self._pattern.search(text))

    def in_text(self, text: str) -> str:
        return self._pattern.sub(lambda match: self._places[match[0]], text)

    def link_target(self, target: str, original_link: Path, original_top: Path) -> str:
        """What a copied link should point at, to mean in the copy what it meant in the folder `original_top`."""
        reached = os.path.normpath(original_link.parent / target)
        if not os.path.isabs(target) and Path(reached).is_relative_to(original_top):
            return target
        return self.in_text(reached)

    def variables(self, environment: Mapping[str, str]) -> dict[str, str]:
        """The variables to change, such as PATH and VIRTUAL_ENV. A path that the copy lacks stays as it is."""
        changed = {}
        for name, value in environment.items():
            if name != "HOME" and self.names_an_original(value):
                changed[name] = os.pathsep.join(map(self._if_copied, value.split(os.pathsep)))
        python_path = changed.get("PYTHONPATH", environment.get("PYTHONPATH"))
        changed["PYTHONPATH"] = os.pathsep.join(filter(None, [str(_REDIRECTING_FOLDER), python_path]))
        return changed | {_REDIRECTS_VARIABLE: json.dumps(self._places)}

    def rewrite_environment(self, environment: Path) -> None:
        """Make a copied virtual environment run itself and import from the copy."""
        self._rewrite(files_with_paths(environment))

    def rewrite_scripts(self, folder: Path) -> None:
        """Do the same for a folder of launchers, such as those that pnpm writes."""
        self._rewrite(files_with_paths(folder.parent, [f"{folder.name}/*"]))

    def _rewrite(self, texts: Mapping[Path, str]) -> None:
        for path, text in texts.items():
            if (rewritten := self.in_text(text)) != text:
                mode = path.stat().st_mode
                path.unlink()  # it may be read-only
                path.write_bytes(os.fsencode(_with_usable_shebang(rewritten)))
                path.chmod(mode)

    def _if_copied(self, path: str) -> str:
        relocated = self.in_text(path)
        return relocated if os.path.exists(relocated) else path


def files_with_paths(environment: Path, patterns: Sequence[str] = _FILES_WITH_PATHS) -> dict[Path, str]:
    """The text of each file of a virtual environment that may name a folder."""
    texts, real_top = {}, environment.resolve()
    for path in (path for pattern in patterns for path in environment.glob(pattern)):
        is_inside = path.resolve().is_relative_to(real_top) and not path.is_symlink()
        if is_inside and path.is_file() and path.stat().st_size <= _LARGEST_SCRIPT_BYTES:
            if b"\0" not in (content := path.read_bytes()):
                texts[path] = os.fsdecode(content)
    return texts


def _with_usable_shebang(script: str) -> str:
    """The system can't start an interpreter whose path is long or holds a space, so the shell has to."""
    shebang = re.match(r"#!(/.*/bin/(?:python|pypy)[\d.]*)\n", script)
    if not shebang or (" " not in shebang[1] and len(shebang[0]) <= _LONGEST_SHEBANG):
        return script
    return f"#!/bin/sh\n'''exec' {shlex.quote(shebang[1])} \"$0\" \"$@\"\n' '''\n{script[shebang.end() :]}"
