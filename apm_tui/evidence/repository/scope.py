"""A task's files against what its plan names."""

import posixpath
import re
from collections.abc import Iterator, Sequence

from apm_tui.evidence.repository.change import FileChange, Finding
from apm_tui.model import Run, Task
from apm_tui.support.file_kinds import is_code, is_document, is_test

# The files of each kind, and the words by which a task names that kind.
_GUARDED = {
    "CI": (
        r"(?:^|/)(?:\.github/workflows/|\.gitlab-ci\.yml|\.circleci/|\.ci/|Jenkinsfile|azure-pipelines|\.buildkite/)",
        r"\bCI\b|(?i:workflow|pipeline|github actions|continuous integration)",
    ),
    "dependencies": (
        r"(?:^|/)(?:package\.json|pyproject\.toml|requirements[\w-]*\.txt|go\.(?:mod|sum)|Cargo\.toml|Gemfile|pom\.xml"
        r"|composer\.json|build\.gradle(?:\.kts)?|[\w.-]+\.csproj|[\w-]+[.-]lock(?:\.json|\.yaml|b)?)$",
        r"(?i)dependenc(?!ies\W{0,3}:)|\binstall|\bpackages?\b|\blibrar|scaffold|set ?up|initiali[sz]e|upgrade",
    ),
    "secrets": (
        r"(?:^|/)(?:\.env(?:\.(?!example|sample|template)\w+)?|id_rsa|\.npmrc|\.netrc|(?:secrets?|credentials)\.\w+)$"
        r"|\.(?:pem|key|p12)$",
        r"(?i)secret|credential|\.env\b|environment variable|certificate",
    ),
    "agent rules": (
        r"(?:^|/)(?:(?:CLAUDE|AGENTS|GEMINI)\.md|copilot-instructions\.md|\.cursorrules)$"
        r"|(?:^|/)\.(?:claude|cursor|codex|gemini|opencode|agents)/",
        r"(?i)agent rules|rules file",
    ),
}
_PATH = re.compile(r"(?<![\w./<{$*@~-])(?:\./)?((?:[\w.-]+/)*[\w-][\w.-]*\.[A-Za-z]\w{0,5})(?![\w/(*>}])")
_NOT_PROMISED = re.compile(
    r"(?i)\b(?:delet|remov|renam|replac|option|e\.g|such as|without|unchanged|instead|(?:or|if|no|not|from|like)\b)"
)
_PRODUCTS = re.compile(r"(?i)^(?:node|next|nuxt|vue|chart|three|express|d3)\.js$|^\w+\.(?:com|org|net|io)/")


def planned_files(task: Task) -> list[str]:
    """Those that its Output promises."""
    clauses = (clause for clause in re.split(r"[;\n]|\. ", task.output[:4_000]) if not _NOT_PROMISED.search(clause))
    paths = (path for clause in clauses for path in _PATH.findall(clause) if not _PRODUCTS.search(path))
    return [path for path in dict.fromkeys(paths) if "/" in path or is_code(path) or is_document(path)]


def _is_same(path: str, planned: str) -> bool:
    return path == planned or path.endswith(f"/{planned}")


def outside_the_plan(run: Run, task: Task, changes: Sequence[FileChange]) -> Iterator[Finding]:
    """Tasks that share a branch share their files."""
    own = [other for other in run.tasks if other is task or (task.branch and other.branch == task.branch)]
    asked = "\n".join(text for each in own for text in (each.title, each.output, *(page.text for page in each.pages)))
    others = {path: each.id for each in run.tasks if each not in own and each.output for path in planned_files(each)}
    for path in (change.path for change in changes if posixpath.basename(change.path) not in asked):
        kind = next((kind for kind, (files, _) in _GUARDED.items() if re.search(files, path)), "")
        owner = next((task_id for planned, task_id in others.items() if _is_same(path, planned)), "")
        if kind and not re.search(_GUARDED[kind][1], asked):
            yield Finding("outside-plan", f"touches {kind}, which the task does not name", path, "")
        elif owner and not kind and not is_test(path):
            yield Finding("outside-plan", f"touches a file of task {owner}", path, "")
