"""Which programs are checks, of what kind, and how much of the project a call of one looks at."""

import posixpath
import re
from dataclasses import replace
from typing import NamedTuple

from apm_tui.checks.shell import ShellStep
from apm_tui.checks.wrappers import Unwrapped, past_options, unwrapped
from apm_tui.model.commands import CheckCall, Kind

# By family, then kind. A program may be followed by its subcommand.
_PROGRAMS: dict[str, dict[Kind, str]] = {
    "python": {
        "test": "pytest, py.test, unittest, nose2, doctest, behave, manage.py test, django-admin test, hatch test",
        "lint": "ruff check, flake8, pylint, pyflakes, pycodestyle, bandit, lint-imports, manage.py check",
        "types": "mypy, pyright, basedpyright, ty check, pyrefly check, pyre check",
        "build": "py_compile, compileall, uv build, poetry build, mkdocs build, sphinx-build",
    },
    "js": {
        "test": "jest, vitest, mocha, ava, tap, jasmine, playwright test, cypress run, karma start, bun test, "
        "deno test, ng test, node --test, tsx --test, react-scripts test, cucumber-js",
        "lint": "eslint, biome check, biome lint, biome ci, oxlint, stylelint, next lint, deno lint, ng lint, "
        "markdownlint, markdownlint-cli2, knip",
        "types": "tsc, tsgo, vue-tsc, svelte-check, astro check, deno check, flow check, node --check",
        "build": "vite build, next build, nest build, nuxt build, astro build, ng build, bun build, webpack, tsup, "
        "rollup, react-scripts build",
    },
    "go": {
        "test": "go test, gotestsum, ginkgo",
        "lint": "go vet, golangci-lint run, staticcheck, revive",
        "build": "go build",
    },
    "rust": {
        "test": "cargo test, cargo nextest, cargo t, cargo llvm-cov, wasm-pack test",
        "lint": "cargo clippy",
        "build": "cargo build, cargo check, rustc, wasm-pack build",
    },
    "java": {"build": "javac, kotlinc", "lint": "ktlint, checkstyle"},
    "dotnet": {"test": "dotnet test, dotnet vstest", "build": "dotnet build, dotnet publish, msbuild"},
    "ruby": {"test": "rspec, rails test, cucumber, minitest", "lint": "rubocop, standardrb", "types": "srb tc"},
    "php": {
        "test": "phpunit, pest, paratest, artisan test, behat, codecept run",
        "lint": "phpcs, php -l",
        "types": "phpstan, psalm",
    },
    "other": {
        "test": "ctest, bats, mix test, swift test, flutter test, dart test, bazel test, zig test, Invoke-Pester",
        "lint": "shellcheck, actionlint, yamllint, hadolint, tflint, terraform validate, flutter analyze, "
        "dart analyze, swiftlint, bicep lint",
        "build": "cmake --build, ninja, swift build, mix compile, bazel build, zig build, bicep build, xcodebuild",
    },
    "": {"all": "tox, nox, pre-commit run, prek run"},
}
_KNOWN = {
    name: (family, kind)
    for family, kinds in _PROGRAMS.items()
    for kind, names in kinds.items()
    for name in names.split(", ")
}
# These print nothing when all is well.
_SILENT = frozenset(
    [
        "go build",
        "go vet",
        "tsc",
        "tsgo",
        "vue-tsc",
        "eslint",
        "flake8",
        "pyflakes",
        "pycodestyle",
        "py_compile",
        "javac",
        "staticcheck",
        "golangci-lint run",
        "shellcheck",
        "actionlint",
        "stylelint",
        "node --check",
        "nest build",
        "markdownlint",
        "phpcs",
    ]
)
# Formatters are checks only where they change nothing.
_FORMATTERS = {"black": "python", "isort": "python", "ruff format": "python", "prettier": "js", "cargo fmt": "rust"}
_FORMATTERS |= {"dotnet format": "dotnet", "pint": "php"}

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_TASK_RUNNERS = {
    "make": "", "gmake": "", "just": "", "task": "", "mise": "", "poe": "python", "hatch": "python", "turbo": "js",
    "nx": "js", "lerna": "js", "deno": "js", "mvn": "java", "mvnw": "java", "gradle": "java", "gradlew": "java",
    "sbt": "java", "ant": "java", "rake": "ruby", "composer": "php",
}  # fmt: skip
_RUNNER_OPTIONS = "--filter -F --workspace --prefix --dir --cwd -C --directory -f -pl -P -p"
_TASK_KINDS: dict[Kind, re.Pattern[str]] = {
    "types": re.compile(r"\b(?:type ?checks?|check types|tsc|mypy|pyright|phpstan|analy[sz]e)\b|^types$"),
    "lint": re.compile(r"\b(?:lint|eslint|clippy|vet|rubocop|checkstyle)\b|\b(?:fmt|format|spotless) check\b"),
    "test": re.compile(r"\b(?:tests?|specs?|e2e|pytest|vitest|jest|coverage|cov|rspec|phpunit)\b|^t$"),
    "build": re.compile(r"\b(?:build|compile|assemble)\b"),
    "all": re.compile(r"^(?:run )?(?:check|checks|ci|verify|validate|qa|precommit|pre commit)\b|^all$"),
}
_NO_CHECK_TASK = re.compile(
    r"\b(?:watch|dev|serve|install|setup|clean|generate|gen|seed|create|report|docker|image|up|down|start)\b"
)
_ASKS_FOR_NO_RUN = {"--version", "--help", "-h", "--collect-only", "--co", "--list", "--listTests", "-list", "--init"}
_ASKS_FOR_NO_RUN |= {"--showConfig", "--print-config", "--dry-run", "--watch", "--listFilesOnly"}
_SELECTS = "-k -m -t -g -run --run --grep --filter --testNamePattern --test-name-pattern --testPathPattern -Dtest"
_SELECTS += " --testPathPatterns --tests --test --example --name --package --project --deselect --ignore -skip --skip"
_TAKES_VALUE = "-n -c -o -j -W -f -p -timeout --timeout -count -tags --config --reporter --maxfail --tb --features"
_TAKES_VALUE += " --max-warnings --format --workers --target --configuration -parallel --manifest-path --ext --cov"


class CheckStep(NamedTuple):
    """A step of a command line that runs a check."""

    check: CheckCall
    is_silent: bool  # it prints nothing when it passes
    step: ShellStep


def calls_in(step: ShellStep) -> list[CheckStep]:
    call = unwrapped(Unwrapped(step.words, step.folder))
    if not call.words or _ASKS_FOR_NO_RUN & set(call.words):
        return []
    checks = [check for check in _checks(call) if not _is_asked_only_to_tell(check, call)]
    return [
        CheckStep(check, check.tool in _SILENT or (check.is_task and check.kind != "test"), step) for check in checks
    ]


def _is_asked_only_to_tell(check: CheckCall, call: Unwrapped) -> bool:
    """Options that mean other things to other programs: Maven shows its version with -V, and goes on."""
    if posixpath.basename(call.words[0]) in ("make", "gmake", "just"):
        return bool({"-n", "--just-print", "--recon"} & set(call.words))
    return "-V" in call.words and check.family in ("python", "js", "rust")


def is_script(step: ShellStep) -> bool:
    """Whether it runs a file or a task of the project's own, which may hold any check."""
    words = unwrapped(Unwrapped(step.words, step.folder)).words
    if not words:
        return False
    runs_task = posixpath.basename(words[0]) in _TASK_RUNNERS or "run" in words[1:4]
    return runs_task or words[0].startswith("./") or words[0].endswith((".sh", ".py")) or words[0] in ("node", "tsx")


def _checks(call: Unwrapped) -> list[CheckCall]:
    program = posixpath.basename(call.words[0]).partition("@")[0].removesuffix(".phar")
    after_options = past_options(call, 1, "-C")
    for name, rest in (
        (" ".join([program, *call.words[1:2]]), call._replace(words=call.words[2:])),
        (" ".join([program, *after_options.words[:1]]), after_options._replace(words=after_options.words[1:])),
        (program, call._replace(words=call.words[1:])),
    ):
        if name in _KNOWN:
            family, kind = _KNOWN[name]
            only_compiles = "--no-run" in rest.words or (name == "go test" and "-c" in rest.words)
            return [_narrowed(CheckCall(kind="build" if only_compiles else kind, family=family, tool=name), rest)]
        if name in _FORMATTERS and {"--check", "--check-only", "--verify-no-changes", "--test"} & set(rest.words):
            return [_narrowed(CheckCall(kind="lint", family=_FORMATTERS[name], tool=name), rest)]
    if program in _PACKAGE_MANAGERS:
        return _package_script(program, call)
    if program in _TASK_RUNNERS:
        return _tasks(program, past_options(call, 1, _RUNNER_OPTIONS))
    return _own_script(program, call)


def _package_script(manager: str, call: Unwrapped) -> list[CheckCall]:
    rest = past_options(call, 1, _RUNNER_OPTIONS + (" -w" if manager == "npm" else ""))
    if rest.words[:1] == ("workspace",):
        rest = Unwrapped(rest.words[2:], rest.folder, rest.words[1:2])
    verb = next(iter(rest.words), "")
    if verb in ("run", "run-script", "exec", "dlx"):
        rest = past_options(rest, 1, _RUNNER_OPTIONS)
    if not rest.words or verb == "ci":
        return []
    is_name = re.fullmatch(r"[\w:-]+", rest.words[0])
    if verb not in ("exec", "dlx") and is_name and (kind := _kind_of_task(rest.words[0])):
        check = CheckCall(kind=kind, family="js", tool=rest.words[0], is_task=True)
        return [_narrowed(check, rest._replace(words=rest.words[1:]))]
    inner = unwrapped(rest)
    return _checks(inner) if inner.words and inner.words[0] not in _PACKAGE_MANAGERS else []


def _tasks(runner: str, rest: Unwrapped) -> list[CheckCall]:
    family = _TASK_RUNNERS[runner]
    own = rest.words[: rest.words.index("--")] if "--" in rest.words else rest.words
    names = [word for word in own if not word.startswith("-") and "=" not in word and "." not in word]
    if runner in ("make", "gmake", "rake") and not names:
        names = ["all"]
    if names[:1] in (["require"], ["add"], ["tasks"], ["use"], ["show"], ["which"], ["remove"]):
        return []
    checks = []
    for name in names:
        kind = _kind_of_task(name)
        if family == "java" and name in ("package", "install", "verify", "build", "check"):
            skips_tests = any("skip" in word.lower() or word == "-x" for word in rest.words)
            kind = "build" if skips_tests else "all"
        if kind and not (name == "test" and "-x" in own):
            arguments = tuple(word for word in rest.words if word not in names)
            check = CheckCall(kind=kind, family=family, tool=name, is_task=True)
            checks.append(_narrowed(check, rest._replace(words=arguments)))
    return checks


def _own_script(program: str, call: Unwrapped) -> list[CheckCall]:
    """Such as ./run_tests.sh, or a test file that is run by itself."""
    path = call.words[0]
    if program in ("ruby", "node"):
        path = next((word for word in call.words[1:] if re.search(r"[._](?:test|spec)\.\w+$", word)), "")
    name, extension = posixpath.splitext(posixpath.basename(path))
    if re.search(r"^test_|[._](?:test|spec)$", name) and extension in (".py", ".rb", ".js", ".mjs"):
        return [_narrowed(CheckCall(kind="test", tool=program), call._replace(words=(path,)))]
    is_named_so = re.fullmatch(r"(?:run[-_]?)?(?:all[-_])?(?:tests?|lint|build|checks?|ci|verify|typecheck)", name)
    if is_named_so and ("/" in path or extension) and (kind := _kind_of_task(name.replace("runtest", "test"))):
        return [_narrowed(CheckCall(kind=kind, tool=name, is_task=True), call._replace(words=call.words[1:]))]
    return []


def _kind_of_task(name: str) -> Kind | None:
    words = " ".join(re.findall(r"e2e|[A-Z]?[a-z]+", name)).lower()
    if _NO_CHECK_TASK.search(words):
        return None
    found = [(match.start(), kind) for kind, pattern in _TASK_KINDS.items() if (match := pattern.search(words))]
    specific = [each for each in found if each[1] != "all"]
    return min(specific or found)[1] if found else None


def _narrowed(check: CheckCall, rest: Unwrapped) -> CheckCall:
    paths, selectors, words = [], list(rest.packages), list(rest.words)
    selects = _SELECTS.split() + (["-p"] if check.family == "rust" else [])
    while words:
        word = words.pop(0)
        option, has_value, value = word.partition("=")
        if option in selects and not (option == "--run" and check.family == "js"):
            selectors.append(value if has_value or not words else words.pop(0))
        elif word in _TAKES_VALUE.split():
            del words[:1]
        elif word in ("--lf", "--last-failed", "--lib", "--onlyChanged", "--changed"):
            selectors.append(word)
        elif not word.startswith("-") and not has_value and word not in ("run", "analyse", "analyze", "discover"):
            paths.append(word.removesuffix("...").removesuffix("/") or ".")
    places = tuple(posixpath.normpath(posixpath.join(rest.folder, path)) for path in paths or ["."])
    return replace(check, folder=rest.folder, places=places[:20], selectors=tuple(selectors)[:20])
