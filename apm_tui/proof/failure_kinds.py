"""Which failures show that a test looks at what the code does, and which would come with any test at all."""

import posixpath
import re
from collections.abc import Collection

from apm_tui.checks.programs import calls_in
from apm_tui.checks.shell import steps_of
from apm_tui.checks.summaries import summary_of
from apm_tui.proof.trials import Trial

# A test that merely names or calls new code fails in one of these ways on the old code.
_MISSING_NAME = re.compile(
    r"ImportError|ModuleNotFoundError|NameError|NotImplementedError|SyntaxError|IndentationError|ReferenceError"
    r"|AttributeError(?!: 'NoneType')|does not have the attribute|Cannot read propert.* undefined"
    r"|unexpected keyword argument|positional arguments? but|missing \d+ required|takes no arguments"
    r"|is not a (?:function|constructor)|is not defined|Cannot find (?:module|package)|MODULE_NOT_FOUND"
    r"|does not provide an export|Failed to (?:load|resolve)|LoadError|NoMethodError|uninitialized constant"
    r"|[Uu]ndefined (?:method|reference|function|symbol)|cannot find symbol|implicit declaration|undeclared"
    r"|not (?:yet )?implemented|can't open file|[Cc]annot open|: (?:command )?not found|No rule to make target"
    r"|fixture '\w+' not found|Can't locate|Class \S+ not found"
)
_MISSING_CODE_FILE = re.compile(r"No such file or directory|ENOENT")
_COMPILER_ERROR = re.compile(r"(?i)\berror(?:\[\w+\]| [A-Z]+\d+)?: |compilation (?:error|failed)")
# Some plugins run a linter on each file, as a test.
_LINT_AS_A_TEST = re.compile(r"(?i)::(?:flake-?8|mypy(?:-status)?|ruff(?:::\w+)?|black|pylint|isort|pycodestyle)$")
_STACK_FRAME = re.compile(r'\s*(?:File "|at |from )')
_DO_NOTHING = ("cd", "echo", "printf", "export", "set", "source", ".", "true", "exit", "tail", "head", "tee")


def is_static_only(command: str) -> bool:
    """Whether every program of a command is a linter, a type check or a build."""
    steps = [step for step in steps_of(command) if step.words and step.program not in _DO_NOTHING]
    kinds = [[call.check.kind for call in calls_in(step)] for step in steps]
    return bool(kinds) and all(each and set(each) <= {"lint", "types", "build"} for each in kinds)


def is_lint(test_name: str) -> bool:
    return bool(_LINT_AS_A_TEST.search(test_name))


def is_missing_name(why: str) -> bool:
    """Whether a failure only says that some code does not exist."""
    return bool(_MISSING_NAME.search(why))


def command_saw_behaviour(failing: Trial, passing: Trial, altered: Collection[str]) -> bool:
    """For a runner that we don't know: whether the output is that of a failed test, not of a linter or compiler.

    Those tools name the file at fault. A test names its own file, and the altered one only in a stack trace.
    """
    fresh = [line for line in failing.output if line not in passing.output]
    text = "\n".join(fresh)
    if is_missing_name(text) or _MISSING_CODE_FILE.search(text) or summary_of(text).findings:
        return False
    if any(_COMPILER_ERROR.search(line) and re.search(r"\.\w+[:(]\d+", line) for line in fresh):
        return False
    names = "|".join(re.escape(posixpath.basename(path)) for path in altered)
    return not any(re.search(rf"(?<![\w.-])(?:{names})\b", line) and not _STACK_FRAME.match(line) for line in fresh)
