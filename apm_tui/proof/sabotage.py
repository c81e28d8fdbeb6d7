"""Showing that the copy is what gets tested, by breaking its sources on purpose."""

import json
import posixpath
import re
import sys
from functools import cache

from apm_tui.proof.changed_files import ChangedFiles, is_plain_file
from apm_tui.proof.failure_kinds import is_static_only
from apm_tui.proof.request import NoTestsError, NoVerdictError
from apm_tui.proof.running import CheckLauncher
from apm_tui.proof.trials import Trial
from apm_tui.support.file_kinds import is_code

# No `except` can swallow this exit, and the last line is for linters.
_BROKEN_PYTHON = b"import os\nos._exit(97)\nbroken_on_purpose\n"
_BROKEN_FILE = b")( broken on purpose\n"
_SCRIPT = re.compile(r"\.[cm]?[jt]sx?$")
_PYTHON_IMPORT = re.compile(rb"(?m)^[ \t]*(?:from|import) +(\w[\w.]*)")
_SCRIPT_IMPORT = re.compile(rb"""(?m)^(?!\s*import type ).*?(?:from|require|import)[ (]+['"]((?:@[\w.-]+/)?[\w.-]+)""")
_MOST_TEST_FILES = 60
_STEP = "making sure that the copy is what gets tested"


def confirm_that_the_copy_is_tested(launcher: CheckLauncher, files: ChangedFiles, task: Trial) -> None:
    """Raises NoVerdictError if breaking the sources that the tests ought to load makes no difference."""
    sources = [path for path, blob in files.after.items() if is_plain_file(blob) and not files.is_test_side(path)]
    code = [path for path in sources if is_code(path)]
    if task.results.runners:
        broken = _imported_by_name(code, files)
        error = NoVerdictError("the tests load this project's code from outside the copy", task.output)
    elif task.failed or is_static_only(launcher.request.check.command):
        return
    else:
        broken = [*(code or sources), *set(sources).intersection(files.product)]
        error = NoTestsError("the command ran no test: it passes even with every source file broken", task.output)
    if not broken:
        return
    edits = {path: _BROKEN_PYTHON if path.endswith(".py") else _BROKEN_FILE for path in broken}
    trial = launcher.run_on(launcher.request.tree, _STEP, edits)
    is_alike = (trial.passed ^ task.passed) <= set(task.flaky) and trial.results.load_errors == task.results.load_errors
    if is_alike and trial.results.tests.keys() == task.results.tests.keys() and not trial.fault:
        raise error


def _imported_by_name(code: list[str], files: ChangedFiles) -> list[str]:
    """The files of the packages that tests import by name, which an install elsewhere could stand in for.

    An import by a relative path, and any in Go or Rust, can only reach the copy. Changed packages take precedence.
    """
    imported: set[str] = set()
    changed = set(files.paths)
    for path in sorted(files.test_files, key=lambda path: (path not in changed, path))[:_MOST_TEST_FILES]:
        if path.endswith(".py"):
            modules = [module.decode().split(".") for module in _PYTHON_IMPORT.findall(files.new(path))]
            own = [parts for parts in modules if parts[0] not in sys.stdlib_module_names]
            imported.update(".".join(parts[: end + 1]) for parts in own for end in range(len(parts)))
        else:
            imported.update(name.decode() for name in _SCRIPT_IMPORT.findall(files.new(path)))

    @cache
    def npm_package(folder: str) -> str:
        if (manifest := posixpath.join(folder, "package.json")) in files.after:
            return _name_in(files.new(manifest))
        return npm_package(posixpath.dirname(folder)) if folder else ""

    packages = {path: _python_package(path, files, imported) for path in code if path.endswith(".py")}
    packages |= {path: npm_package(posixpath.dirname(path)) for path in code if _SCRIPT.search(path)}
    chosen = imported.intersection(packages.get(path) for path in changed) or imported
    return [path for path, package in packages.items() if package in chosen]


def _python_package(path: str, files: ChangedFiles, imported: set[str]) -> str:
    """The name under which the tests import the outermost package that holds a module, or the module itself."""
    while (folder := posixpath.dirname(path)) and f"{folder}/__init__.py" in files.after:
        path = folder
    parts = path.removesuffix(".py").split("/")
    return next((name for start in range(len(parts)) if (name := ".".join(parts[start:])) in imported), "")


def _name_in(manifest: bytes) -> str:
    try:
        return str(json.loads(manifest)["name"])
    except (ValueError, KeyError, TypeError):
        return ""
