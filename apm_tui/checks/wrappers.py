"""Programs that only start another, such as `uv run` and `timeout 60`."""

import posixpath
import re
from typing import NamedTuple

# The words that start one, and its options that take a value.
_WRAPPERS = {
    "time": "", "nohup": "", "command": "", "exec": "", "xvfb-run": "", "cross-env": "", "caffeinate": "",
    "env": "-u -C", "nice": "-n", "sudo": "-u", "stdbuf": "", "dotenv": "-e", "rtk": "",
    "timeout": "-s -k --signal --kill-after", "gtimeout": "-s -k", "xargs": "-n -I -P -L -d",
    "uv run": "--with --extra --group --python -p --directory --project --package --env-file",
    "uvx": "--from --with --python", "uv tool run": "--from --with", "pipx run": "--spec",
    "poetry run": "", "pipenv run": "", "pdm run": "", "rye run": "", "conda run": "-n --name", "coverage run": "",
    "npx": "-p --package", "bunx": "-p --package", "pnpx": "", "bun x": "", "c8": "", "nyc": "",
    "bundle exec": "", "composer exec": "", "mise exec": "", "mise x": "", "go tool": "", "dotnet tool run": "",
}  # fmt: skip
_INTERPRETER = re.compile(r"python[\d.]*|pypy3?|py|php|sh|bash|zsh")
_CONTAINER = re.compile(r"(?:docker|podman)(?:[ -]compose)?(?: -f \S+)* (?:exec|run)\b")
_CONTAINER_OPTIONS = "-e -w -u -v -f -p --env --workdir --user --volume --name --network --entrypoint"
_FOLDER_OPTIONS = ("--directory", "--project", "--dir", "--prefix", "--cwd", "-C")
_PACKAGE_OPTIONS = ("--filter", "-F", "--workspace", "--package")


class Unwrapped(NamedTuple):
    words: tuple[str, ...]
    folder: str
    packages: tuple[str, ...] = ()  # of a monorepo, which it is narrowed to


def past_options(call: Unwrapped, skipped: int, with_values: str) -> Unwrapped:
    """Without its first words and the options after them, but with the folder and the packages that these name."""
    words, folder, packages = list(call.words[skipped:]), call.folder, call.packages
    while words and (words[0].startswith(("-", "+")) or re.match(r"\w+=", words[0])):
        option, has_value, value = words.pop(0).partition("=")
        if not has_value and option in with_values.split() and words:
            value = words.pop(0)
        if value and option in _FOLDER_OPTIONS:
            folder = posixpath.normpath(posixpath.join(folder, value))
        elif value and option in _PACKAGE_OPTIONS:
            packages = (*packages, value)
    return Unwrapped(tuple(words), folder, packages)


def unwrapped(call: Unwrapped) -> Unwrapped:
    while call.words and (inner := _inside(call)):
        call = inner
    return call


def _inside(call: Unwrapped) -> Unwrapped | None:
    words = (posixpath.basename(call.words[0]), *call.words[1:])
    if words[:2] == ("command", "-v"):
        return None
    for length in (3, 2, 1):
        if (name := " ".join(words[:length])) in _WRAPPERS:
            inner = past_options(call, length, _WRAPPERS[name])
            takes_operand = name.endswith("timeout") or (name.startswith("mise") and "--" in inner.words[:2])
            return past_options(inner, 1, "") if takes_operand else inner
    if _INTERPRETER.fullmatch(words[0]) and not {"-c", "-", "-n", "-l", "-r"} & set(words[1:2]):
        return past_options(call, 1, "-W -X -d")
    if container := _CONTAINER.match(" ".join(words)):
        return past_options(past_options(call, len(container[0].split()), _CONTAINER_OPTIONS), 1, "")
    return None
