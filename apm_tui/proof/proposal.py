"""The check that we offer the user, from the project's own files and the test commands that its agents ran.

Agents can write both, so the command is put together from fixed texts. The one word that may come from outside is
the name of a folder that exists.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from apm_tui.checks.programs import calls_in
from apm_tui.checks.shell import steps_of
from apm_tui.documents.files import RefusedError, read_text

_MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
# Targets that stand for all of a project's tests: the files, what one must hold, and the command.
_TASKS = (
    (_MAKEFILES, r"(?m)^test\s*:(?!=)", "make test"),
    (_MAKEFILES, r"(?m)^tests\s*:(?!=)", "make tests"),
    (_MAKEFILES, r"(?m)^check\s*:(?!=)", "make check"),
    (("justfile", "Justfile", ".justfile"), r"(?m)^@?test(?: [^:\n]*)?:(?!=)", "just test"),
)
_SUITES = (
    (("package.json",), r'"test"\s*:\s*"(?!echo [^&]*&& exit 1"|echo [^&]*"|exit 1")', "npm test"),
    (("pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"), "pytest", "pytest"),
    (("pytest.ini", "pytest.toml", "conftest.py", "tests/conftest.py"), "", "pytest"),
    (("manage.py",), "django", "python manage.py test"),
    (("Cargo.toml",), r"(?m)^\[workspace\]", "cargo test --workspace"),
    (("Cargo.toml",), "", "cargo test"),
    (("go.mod",), "", "go test ./..."),
    (("mvnw",), "", "./mvnw test"),
    (("pom.xml",), "", "mvn test"),
    (("gradlew",), "", "./gradlew test"),
    (("Gemfile",), "rspec", "bundle exec rspec"),
    (("composer.json",), "phpunit", "vendor/bin/phpunit"),
    (("mix.exs",), "", "mix test"),
)
# By the name that `checks` gives a runner, its call for the whole suite, however the agent narrowed it.
_WHOLE_SUITE = {
    "pytest": "pytest", "py.test": "pytest", "unittest": "python -m unittest discover",
    "manage.py test": "python manage.py test", "jest": "npx --no jest", "vitest": "npx --no vitest run",
    "mocha": "npx --no mocha", "node --test": "node --test", "bun test": "bun test", "deno test": "deno test",
    "go test": "go test ./...", "cargo test": "cargo test", "dotnet test": "dotnet test", "mix test": "mix test",
    "rspec": "bundle exec rspec", "phpunit": "vendor/bin/phpunit", "swift test": "swift test", "tox": "tox",
}  # fmt: skip
_LANGUAGE_OF = {"npm": "js", "npx": "js", "node": "js", "bun": "js", "deno": "js", "pytest": "python"}
_LANGUAGE_OF |= {"tox": "python", "./mvnw": "java", "mvn": "java", "./gradlew": "java"}
_NPM_BY_LOCK_FILE = {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"}
_PYTHON_BY_LOCK_FILE = {"uv.lock": "uv run", "poetry.lock": "poetry run", "pdm.lock": "pdm run"}
_PYTHON_BY_LOCK_FILE |= {"Pipfile.lock": "pipenv run"}
_PLAIN_FOLDER = re.compile(r"[A-Za-z][\w-]{0,30}", re.ASCII)
_NO_PART = {"node_modules", "vendor", "venv", "examples", "example", "docs", "doc", "build", "dist", "target"}
_DEEPER_TESTS = ("test*/*/test_*.py", "test*/*_test.py", "src/*/tests/test_*.py")
_RECENT_COMMANDS = 200
_MOST_PARTS = 4


def proposed_check(root: Path, commands_run: Sequence[str] = ()) -> str:
    """A command that runs all the project's tests, or nothing if none is likely. `commands_run` is oldest first."""
    if task := next(_matching(root, _TASKS), ""):
        return task
    by_agents = _runners_used(commands_run)
    if suites := _suites(root, by_agents):
        return " && ".join(suites)
    # Many projects keep their parts in folders, such as backend/ and frontend/.
    parts = [
        f"(cd {folder.name} && {' && '.join(suites)})"
        for folder in sorted(root.glob("*/"))
        if _PLAIN_FOLDER.fullmatch(folder.name) and folder.name not in _NO_PART and not folder.is_symlink()
        if "test" not in folder.name and (suites := _suites(folder, ()))
    ]
    if 0 < len(parts) <= _MOST_PARTS:
        return " && ".join(parts)
    return _for_this_project(by_agents[0], root) if by_agents else ""


def _suites(folder: Path, by_agents: Sequence[str]) -> list[str]:
    """One command for each language that the folder has tests in."""
    by_language: dict[str, str] = {}
    for command in _matching(folder, _SUITES):
        by_language.setdefault(_language(command), command)
    if "python" not in by_language and (command := _bare_python_suite(folder, by_agents)):
        by_language["python"] = command
    if "js" not in by_language and (folder / "package.json").exists():
        by_language["js"] = next((command for command in by_agents if _language(command) == "js"), "")
    if any(folder.glob("*.sln")) or any(folder.glob("*.csproj")):
        by_language["dotnet"] = "dotnet test"
    return [_for_this_project(command, folder) for command in by_language.values() if command]


def _bare_python_suite(folder: Path, by_agents: Sequence[str]) -> str:
    """For test files with no configuration: pytest, unless the tests need only unittest and pytest is not at hand."""
    tests = [path for place in ("", "tests/", "test/") for path in sorted(folder.glob(f"{place}test*.py"))]
    if not tests:
        is_deeper = any(any(folder.glob(pattern)) for pattern in _DEEPER_TESTS)
        in_packages = (package.parent for package in folder.glob("*/__init__.py"))
        return "pytest" if is_deeper or any(any(package.rglob("test_*.py")) for package in in_packages) else ""
    texts = [_text(path) for path in tests[:20]]
    needs_pytest = any(re.search(r"(?m)^(?:async )?def test|\bpytest\b", text) for text in texts)
    if needs_pytest or "pytest" in by_agents or any(folder.glob("*venv/bin/pytest")):
        return "pytest"
    place = tests[-1].parent
    is_found_from_top = place == folder or (place / "__init__.py").exists()
    return "python -m unittest discover" + ("" if is_found_from_top else f" -s {place.name}")


def _runners_used(commands_run: Sequence[str]) -> list[str]:
    """The whole suite of each runner that the agents called, the most used first."""
    steps = (step for line in commands_run[-_RECENT_COMMANDS:] for step in steps_of(line))
    used = Counter(_WHOLE_SUITE.get(call.check.tool) for step in steps for call in calls_in(step))
    return [command for command, _ in used.most_common() if command]


def _for_this_project(command: str, folder: Path) -> str:
    """The command through the project's own package manager or virtual environment."""
    if command == "npm test":
        return next((other for lock, other in _NPM_BY_LOCK_FILE.items() if (folder / lock).exists()), command)
    if command != "pytest" and not command.startswith("python "):
        return command
    arguments = "-m pytest" if command == "pytest" else command.removeprefix("python ")
    manager = next((runner for lock, runner in _PYTHON_BY_LOCK_FILE.items() if (folder / lock).exists()), "")
    for name in (".venv", "venv"):
        has_runner = (folder / name / "bin" / command.split()[0]).exists()
        if has_runner or (not manager and (folder / name / "bin/python").exists()):
            return f"{name}/bin/python {arguments}"
    # `python -m` puts the project on the import path, which bare pytest does not.
    return f"{manager} {command}" if manager else f"python3 {arguments}"


def _language(command: str) -> str:
    program = command.split()[0]
    return _LANGUAGE_OF.get(program, program)


def _matching(folder: Path, signs: Sequence[tuple[tuple[str, ...], str, str]]) -> Iterator[str]:
    for names, sign, command in signs:
        if any((folder / name).is_file() and re.search(sign, _text(folder / name)) for name in names):
            yield command


def _text(path: Path) -> str:
    """A file that can't be read suggests nothing, and the user is asked for the command instead."""
    try:
        return read_text(path)
    except RefusedError:
        return ""
