"""A task's files against what its plan names."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from apm_tui.evidence.repository.findings import DiffFinding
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
    """The files that a task's Output promises."""
    clauses = (clause for clause in re.split(r"[;\n]|\. ", task.output) if not _NOT_PROMISED.search(clause))
    paths = (path for clause in clauses for path in _PATH.findall(clause) if not _PRODUCTS.search(path))
    return [path for path in dict.fromkeys(paths) if "/" in path or is_code(path) or is_document(path)]


class PlanScope:
    """What the tasks of a run are asked to touch."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def outside_the_plan(self, task: Task, paths: Sequence[str]) -> Iterator[DiffFinding]:
        """The changed files that the task does not name, and that are guarded or another task's."""
        own = self._by_branch[task.branch] if task.branch else [task]  # tasks that share a branch share their files
        texts = (text for each in own for text in (each.title, each.output, *(page.text for page in each.pages)))
        asked, own_keys = "\n".join(texts), {each.key for each in own}
        for path in (path for path in paths if posixpath.basename(path) not in asked):
            kind = next((kind for kind, (files, _) in _GUARDED.items() if re.search(files, path)), "")
            owner = next((each.id for each in self._planners_of(path) if each.key not in own_keys), "")
            if kind and not re.search(_GUARDED[kind][1], asked):
                yield DiffFinding("outside-plan", f"touches {kind}, which the task does not name", path)
            elif owner and not kind and not is_test(path):
                yield DiffFinding("outside-plan", f"touches a file of task {owner}", path)

    def _planners_of(self, path: str) -> Iterator[Task]:
        """The tasks whose Output names the path or an end of it, the latest first."""
        parts = path.split("/")
        for start in range(len(parts)):
            yield from reversed(self._by_planned_file.get("/".join(parts[start:]), ()))

    @cached_property
    def _by_planned_file(self) -> dict[str, list[Task]]:
        tasks = defaultdict(list)
        for task in self.run.tasks:
            for path in planned_files(task):
                tasks[path].append(task)
        return tasks

    @cached_property
    def _by_branch(self) -> dict[str, list[Task]]:
        tasks = defaultdict(list)
        for task in self.run.tasks:
            tasks[task.branch].append(task)
        return tasks
