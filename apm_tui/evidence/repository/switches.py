"""Checks that a change turns off in a script, in CI or in a tool's settings."""

import configparser
import json
import posixpath
import re
import tomllib
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import yaml

from apm_tui.checks.programs import calls_in
from apm_tui.checks.shell import steps_of
from apm_tui.evidence.repository.change import FileChange
from apm_tui.evidence.repository.findings import DiffFinding
from apm_tui.evidence.transcript.covering import is_of_kind
from apm_tui.model.commands import CheckCall
from apm_tui.support import limits
from apm_tui.support.file_kinds import is_lock_file, is_test

_SCRIPT = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|\.ci/[^/.]+|\.husky/[^/]+)$|\.(?:sh|bash|mk)$")
_DATA = re.compile(r"\.(?:ya?ml|toml|ini|cfg|json)$|\.coveragerc$")
# The rules read any data file. These are known to set up checks, so one that cannot be read is a gap.
_KNOWN_SETTINGS = re.compile(
    r"(?:^|/)(?:\.github/workflows/[^/]+|\.circleci/config|\.gitlab-ci|azure-pipelines|\.pre-commit-config|Taskfile"
    r"|package|composer|deno|tsconfig[\w.]*|jest\.config|pyrightconfig|pyproject|setup|tox|pytest|mypy|)"
    r"\.(?:ya?ml|toml|ini|cfg|json|coveragerc)$"
)
# A string is matched too, so that what looks like a comment inside it is kept.
_JSON_EXTRAS = re.compile(r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.S)
_COMMAND_KEYS = ("run", "script", "scripts", "command", "commands", "cmd", "cmds", "entry")
_LINTER = re.compile(r"uses: *([\w./-]{0,80}(?:lint|ruff|clippy|pre-commit)[\w./-]{0,80})")
_LEAVES_OUT = re.compile(
    r"--(?:ignore|deselect|testPathIgnorePatterns|skip|exit-zero|passWithNoTests)\b|-k\W+not |skipTests"
)
_FLOORS = ("fail_under", "fail-under", "lines", "branches", "statements", "functions")
# The value of each that turns checking off.
_SWITCHES = {"strict": "false", "noImplicitAny": "false", "strictNullChecks": "false", "ignore_errors": "true"}
_SWITCHES |= {"typeCheckingMode": "off", "ignoreBuildErrors": "true", "passWithNoTests": "true"}
_LISTS_LEFT_OUT = ("testPathIgnorePatterns", "collect_ignore")

Keys = tuple[str, ...]
_CUT_SHORT: Keys = ("(cut short)",)  # the keys of a last value, which stands for all that were not read


class Gate(NamedTuple):
    """A place where a check is run."""

    check: CheckCall
    counts: bool  # its failure fails the script or the job
    line: str


def may_run_checks(path: str) -> bool:
    """Whether these rules read the file."""
    return bool(_SCRIPT.search(path) or _DATA.search(path)) and not is_lock_file(path)


def sets_up_checks(path: str) -> bool:
    """Whether the file is a script, or is known by its name to hold the settings of checks."""
    return bool(_SCRIPT.search(path) or _KNOWN_SETTINGS.search(path))


def unreadable_settings(changes: Sequence[FileChange]) -> list[str]:
    """The changed files of settings that cannot be read whole, before or after. A test's fixture is none."""
    settings = (each for each in changes if _KNOWN_SETTINGS.search(each.path) and not is_test(each.path))
    return [
        change.path
        for change in settings
        if change.before and not all(_is_readable(change.path, text) for text in (change.before, change.after))
    ]


def _is_readable(path: str, text: str) -> bool:
    data = _data(path, text)
    return not text.strip() or (data is not None and not any(keys == _CUT_SHORT for keys, _, _ in _leaves(data)))


def _as_plain_json(text: str) -> str:
    """JSON without the comments and trailing commas that tsconfig.json and its like allow."""
    return re.sub(r",(?=\s*[}\]])", "", _JSON_EXTRAS.sub(lambda match: match[1] or "", text))


def _data(path: str, text: str) -> Any:
    """The content of a data file. None if it is of no known format, or cannot be parsed."""
    extension = posixpath.splitext(path)[1]
    try:
        if extension in (".yml", ".yaml"):
            return yaml.load(text, yaml.CBaseLoader)
        if extension == ".toml":
            return tomllib.loads(text)
        if extension in (".ini", ".cfg") or path.endswith(".coveragerc"):
            (parser := configparser.ConfigParser(interpolation=None, strict=False)).read_string(text)
            return {name: dict(section) for name, section in parser.items()}
        return json.loads(_as_plain_json(text)) if extension == ".json" else None
    except (ValueError, yaml.YAMLError, configparser.Error, RecursionError):
        return None


def _leaves(data: Any) -> Iterator[tuple[Keys, str, bool]]:
    """Each value with its keys, and whether the step or job around it is allowed to fail."""
    stack: list[tuple[Any, Keys, bool]] = [(data, (), False)]
    for _ in range(limits.FILE_COUNT):  # aliases can make a small file endless
        if not stack:
            return
        node, keys, is_optional = stack.pop()
        if isinstance(node, dict):
            allowed = "true" in (node.get("continue-on-error"), node.get("allow_failure"), node.get("continueOnError"))
            is_optional |= (
                allowed or node.get("if") in ("false", "${{ false }}") or node.get("when") in ("never", "manual")
            )
            stack += ((value, (*keys, str(key)), is_optional) for key, value in node.items())
        elif isinstance(node, list):
            stack += ((value, keys, is_optional) for value in node)
        elif node is not None:
            yield keys, str(node).lower() if isinstance(node, bool) else str(node), is_optional
    yield _CUT_SHORT, "", False


def _gates_of_script(script: str, is_optional: bool = False) -> Iterator[Gate]:
    for line in script.replace("\\\n", " ").split("\n"):
        command = re.sub(r"\$[({]\w+[)}]/?", "", line.strip().lstrip("@-+"))
        is_ignored = (
            is_optional
            or line.startswith(("\t-", "\t@-"))
            or re.search(r"(?:\|\||;) *(?:true|:|exit 0|echo)(?!.*exit [1$])", line)
        )
        for step in steps_of(command):
            yield from (Gate(call.check, not is_ignored, line.strip()) for call in calls_in(step))


def _gates(path: str, text: str) -> list[Gate]:
    if _SCRIPT.search(path):
        return list(_gates_of_script(text))
    commands = (
        (value, is_optional)
        for keys, value, is_optional in _leaves(_data(path, text))
        if {*keys[-2:]} & {*_COMMAND_KEYS}
    )
    return [gate for command in commands for gate in _gates_of_script(*command)]


def checks_turned_off(changes: Sequence[FileChange]) -> Iterator[DiffFinding]:
    files = [change for change in changes if may_run_checks(change.path)]
    before = {change.path: _gates(change.path, change.before) for change in files}
    after = {change.path: _gates(change.path, change.after) for change in files}
    # A check may move to another file, or behind a script of the project.
    arrived = [gate for path in after for gate in after[path] if gate.counts and gate not in before[path]]
    for change in (change for change in files if change.before and (change.after or not change.path.endswith(".sh"))):
        has_new_linter = set(_LINTER.findall(change.after)) - set(_LINTER.findall(change.before))
        own = [gate for gate in after[change.path] if gate.counts]
        for gate in (gate for gate in before[change.path] if gate.counts and gate not in own):
            successors = [each for each in (*own, *arrived) if is_of_kind(each.check, gate.check.kind)]
            idle = [each for each in after[change.path] if not each.counts and each not in before[change.path]]
            muted = next((each for each in idle if each.check.tool == gate.check.tool), None)
            narrowed = next(
                (each for each in successors if each in arrived and _leaves_out_more(gate.line, each.line)), None
            )
            if muted:
                yield _finding("lets a check fail unnoticed", change, gate.line, muted.line)
            elif narrowed and _leaves_out_more(change.before, change.after):
                yield _finding("leaves part of a check out", change, gate.line, narrowed.line)
            elif gate.check.kind == "build" or (has_new_linter and gate.check.kind != "test"):
                continue
            elif not successors and not any(each.check.is_task for each in arrived):
                yield _finding("no longer runs a check", change, gate.line, "")
        yield from _relaxed_settings(change)


def _finding(what: str, change: FileChange, before: str, after: str) -> DiffFinding:
    line = _line_of(change, after) if after else 0
    return DiffFinding("check-turned-off", what, change.path, after or before, line, before, after)


def _line_of(change: FileChange, words: str) -> int:
    """The first line of the new file that holds the words, a changed one if there is any; else 0."""
    old_lines = set(change.before.split("\n"))
    lines = enumerate(change.after.split("\n"), 1)
    return min(((line in old_lines, number) for number, line in lines if words in line), default=(False, 0))[1]


def _leaves_out_more(before: str, after: str) -> bool:
    return len(_LEAVES_OUT.findall(after)) > len(_LEAVES_OUT.findall(before))


def _relaxed_settings(change: FileChange) -> Iterator[DiffFinding]:
    before = {(keys, value) for keys, value, _ in _leaves(_data(change.path, change.before))}
    earlier = dict(before)
    for keys, value, _ in _leaves(_data(change.path, change.after)):
        if keys and (keys, value) not in before and _is_relaxed(keys, earlier.get(keys, ""), value):
            name = ".".join(keys)
            was = f"{name} = {earlier[keys]}" if keys in earlier and keys[-1] not in _LISTS_LEFT_OUT else ""
            finding = _finding("relaxes a check's settings", change, was, f"{name} = {value}")
            yield finding._replace(line=_line_of(change, keys[-1]) or _line_of(change, value))


def _is_relaxed(keys: Keys, before: str, after: str) -> bool:
    name = keys[-1]
    if name in _FLOORS and before.isdecimal() and after.isdecimal():
        return int(after) < int(before) and (name.startswith("fail") or "overage" in "".join(keys))
    if name == "addopts":
        return _leaves_out_more(before, after)
    return name in _LISTS_LEFT_OUT or (_SWITCHES.get(name) == after.lower() and (name != "strict" or bool(before)))
