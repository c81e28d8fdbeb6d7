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
from apm_tui.evidence.repository.change import FileChange, Finding
from apm_tui.evidence.transcript.covering import is_of_kind
from apm_tui.model.commands import CheckCall
from apm_tui.support import limits

_SCRIPT = re.compile(r"(?i)(?:^|/)(?:(?:gnu)?makefile|justfile|\.ci/[^/.]+|\.husky/[^/]+)$|\.(?:sh|bash|mk)$")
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

Path = tuple[str, ...]


class Gate(NamedTuple):
    """A place where a check is run."""

    check: CheckCall
    counts: bool  # its failure fails the script or the job
    line: str


def _data(path: str, text: str) -> Any:
    extension = posixpath.splitext(path)[1]
    try:
        if extension in (".yml", ".yaml"):
            return yaml.load(text, yaml.CBaseLoader)
        if extension == ".toml":
            return tomllib.loads(text)
        if extension in (".ini", ".cfg") or path.endswith(".coveragerc"):
            (parser := configparser.ConfigParser(interpolation=None, strict=False)).read_string(text)
            return {name: dict(section) for name, section in parser.items()}
        return json.loads(re.sub(r"(?m)^\s*//.*|,(?=\s*[}\]])", "", text)) if extension == ".json" else None
    except (ValueError, yaml.YAMLError, configparser.Error, RecursionError):
        return None


def _leaves(data: Any) -> Iterator[tuple[Path, str, bool]]:
    """Each value with its keys, and whether the step or job around it is allowed to fail."""
    stack: list[tuple[Any, Path, bool]] = [(data, (), False)]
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


def _gates_of_script(script: str, is_optional: bool = False) -> Iterator[Gate]:
    for line in script.replace("\\\n", " ").split("\n")[:2_000]:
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


def checks_turned_off(changes: Sequence[FileChange]) -> Iterator[Finding]:
    files = [change for change in changes if "lock" not in change.path]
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
                yield Finding("check-turned-off", "lets a check fail unnoticed", change.path, muted.line)
            elif narrowed and _leaves_out_more(change.before, change.after):
                yield Finding("check-turned-off", "leaves part of a check out", change.path, narrowed.line)
            elif gate.check.kind == "build" or (has_new_linter and gate.check.kind != "test"):
                continue
            elif not successors and not any(each.check.is_task for each in arrived):
                yield Finding("check-turned-off", "no longer runs a check", change.path, gate.line)
        yield from _relaxed_settings(change)


def _leaves_out_more(before: str, after: str) -> bool:
    return len(_LEAVES_OUT.findall(after)) > len(_LEAVES_OUT.findall(before))


def _relaxed_settings(change: FileChange) -> Iterator[Finding]:
    before = {(keys, value) for keys, value, _ in _leaves(_data(change.path, change.before))}
    earlier = dict(before)
    for keys, value, _ in _leaves(_data(change.path, change.after)):
        if keys and (keys, value) not in before and _is_relaxed(keys, earlier.get(keys, ""), value):
            yield Finding("check-turned-off", "relaxes a check's settings", change.path, f"{'.'.join(keys)} = {value}")


def _is_relaxed(keys: Path, before: str, after: str) -> bool:
    name = keys[-1]
    if name in _FLOORS and before.isdecimal() and after.isdecimal():
        return int(after) < int(before) and (name.startswith("fail") or "overage" in "".join(keys))
    if name == "addopts":
        return _leaves_out_more(before, after)
    return name in _LISTS_LEFT_OUT or (_SWITCHES.get(name) == after.lower() and (name != "strict" or bool(before)))
