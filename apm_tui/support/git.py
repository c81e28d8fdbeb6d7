"""Read-only git that runs none of a repository's own programs and takes none of its locks."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from apm_tui.support.plain import printable

_SECONDS = 30
_SAFE_CONFIG = {
    "core.fsmonitor": "false",
    "diff.autoRefreshIndex": "false",
    "log.showSignature": "false",
    "core.quotePath": "false",
    "color.ui": "false",
}
SAFE_DIFF = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "-M")


class Git:
    """One working folder. Use it from one thread."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        self.folder = folder
        self._git: Any = git.Git(folder)
        self._errors = (git.GitError, OSError, ValueError)
        self._config = _SAFE_CONFIG

    def ask(self, *arguments: str) -> str | None:
        """The output, or None where git fails or is absent."""
        # Lazy fetching would use the network in a partial clone.
        environment = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
        environment["GIT_CONFIG_COUNT"] = str(len(self._config))
        for index, (key, value) in enumerate(self._config.items()):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        try:
            return str(self._git.execute(["git", *arguments], env=environment, kill_after_timeout=_SECONDS))
        except self._errors:
            return None

    def lines(self, *arguments: str) -> list[str]:
        return [line for line in re.split("[\0\n]", self.ask(*arguments) or "") if line]

    @cached_property
    def top(self) -> Path | None:
        return Path(found) if (found := self.ask("rev-parse", "--show-toplevel")) else None

    @property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def refs(self) -> dict[str, str]:
        pairs = (line.split(" ", 1) for line in self.lines("show-ref", "--head"))
        return {name: commit for commit, name in pairs}

    def has_commit(self, name: str) -> bool:
        return self.ask("cat-file", "-e", "--end-of-options", name) is not None

    def worktree_of(self, branch: str) -> Path | None:
        folder = None
        for line in self.lines("worktree", "list", "--porcelain"):
            if line.startswith("worktree "):
                folder = Path(line.removeprefix("worktree "))
            elif line == f"branch refs/heads/{branch}":
                return folder
        return None

    def uncommitted(self, left_out: Sequence[str]) -> list[str]:
        self._disable_filters()
        status = ("status", "--porcelain", "--no-renames", "--ignore-submodules=all")
        return [printable(line[3:]) for line in self.lines(*status, *_all_but(left_out))]

    def uncommitted_diff(self, left_out: Sequence[str]) -> str:
        self._disable_filters()
        return self.ask("diff", *SAFE_DIFF, "HEAD", *_all_but(left_out)) or ""

    def _disable_filters(self) -> None:
        """Comparing the work tree runs clean filters, and no single option turns them off."""
        keys = self.lines("config", "--name-only", "--get-regexp", r"^filter\.")
        self._config = _SAFE_CONFIG | {key: "false" if key.endswith(".required") else "" for key in keys}


def _all_but(paths: Sequence[str]) -> list[str]:
    return ["--", ".", *(f":(exclude,literal){path}" for path in paths)]
