"""The project's own scripts whose exit status is the check's. They judge the product, and are no part of it."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator

from apm_tui.checks.shell import steps_of
from apm_tui.checks.wrappers import Unwrapped, past_options, unwrapped

_INTERPRETERS = ("node", "tsx", "ts-node", "ruby", "perl", "lua", "source", ".")
_ONLY_SHOW = (("tee",), ("tail",), ("head",), ("cat",))
_RECIPE = re.compile(r"(?m)^([\w.-]+)[^:=\n]*:(?!=).*\n((?:[\t ].*\n?)+)")
_CHECKING_TASK = re.compile(r"test|check|verify|^ci$")


def scripts_run_by(command: str, read: Callable[[str], bytes]) -> frozenset[str]:
    """File names, from the command and from its tasks in a Makefile, justfile or package.json, which `read` gives."""
    words = set(re.findall(r"[\w:.-]+", command))
    lines = [command, *(line for name, line in _tasks(read) if name in words or _CHECKING_TASK.search(name))]
    names = set()
    for step in (step for line in lines for step in steps_of(line)):
        call = unwrapped(Unwrapped(step.words, step.folder))
        if call.words and call.words[0] in _INTERPRETERS:
            call = past_options(call, 1, "-r --require --import -I")
        # A program whose output is examined is the thing under test.
        is_examined = step.context.is_captured or any(each[:1] not in _ONLY_SHOW for each in step.context.filters)
        if call.words and not is_examined:
            names.add(posixpath.basename(call.words[0]))
    return frozenset(names)


def _tasks(read: Callable[[str], bytes]) -> Iterator[tuple[str, str]]:
    """Each line of each task, with the task's name."""
    for file in ("Makefile", "justfile"):
        for name, recipe in _RECIPE.findall(read(file).decode("utf-8-sig", "replace")):
            yield from ((name, line.strip().lstrip("@-+").replace("$$", "$")) for line in recipe.splitlines())
    try:
        scripts = dict(json.loads(read("package.json"))["scripts"])
    except (ValueError, KeyError, TypeError):
        return  # npm can run no script of this file either
    yield from ((str(name), str(line)) for name, line in scripts.items())
