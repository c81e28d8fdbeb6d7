"""Read-only git that runs none of a repository's own programs and takes none of its locks."""

import os
import re
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

from apm_tui.support.plain import one_line, printable

_SECONDS = 30
_SAFE_CONFIG = {
    "core.fsmonitor": "false",
    "diff.autoRefreshIndex": "false",
    "log.showSignature": "false",
    "core.quotePath": "false",
    "color.ui": "false",
    "color.diff": "false",
    "diff.noprefix": "false",
    "diff.relative": "false",
}
SAFE_DIFF = ("--no-ext-diff", "--no-textconv", "--ignore-submodules=all", "-M")


class GitError(Exception):
    """Git did not answer, for its own reason."""


class Git:
    """One working folder. Use it from one thread."""

    def __init__(self, folder: Path) -> None:
        os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")
        import git

        self.folder = folder
        self.refusal = ""  # git's own reason for the last question that it did not answer
        self._git: Any = git.Git(folder)
        self._errors = (git.GitError, OSError, ValueError)
        self._config = _SAFE_CONFIG

    def ask(self, *arguments: str) -> str | None:
        """The output, or None where git fails or is absent."""
        output = self.ask_for_bytes(*arguments)
        return None if output is None else os.fsdecode(output).removesuffix("\n")

    def ask_for_bytes(self, *arguments: str) -> bytes | None:
        try:
            status, output, error = self._git.execute(
                ["git", *arguments],
                env=self._environment(),
                kill_after_timeout=_SECONDS,
                with_extended_output=True,
                with_exceptions=False,
                stdout_as_string=False,
                strip_newline_in_stdout=False,
            )
        except self._errors:
            self.refusal = "git is not installed, or cannot be started"
            return None
        self.refusal = one_line(error.removeprefix("fatal: "), 200) if status else ""
        return None if status else bytes(output)

    def _environment(self) -> dict[str, str]:
        # Lazy fetching would use the network in a partial clone.
        environment = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
        stated = os.environ.get("GIT_CONFIG_COUNT", "")
        users_own = int(stated) if stated.isdecimal() else 0
        environment["GIT_CONFIG_COUNT"] = str(users_own + len(self._config))
        for index, (key, value) in enumerate(self._config.items(), users_own):
            environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        return environment

    def lines(self, *arguments: str) -> list[str]:
        return [line for line in re.split("\0" if "-z" in arguments else "\n", self.ask(*arguments) or "") if line]

    @cached_property
    def top(self) -> Path | None:
        return Path(found) if (found := self.ask("rev-parse", "--show-toplevel")) else None

    @cached_property
    def common_folder(self) -> Path | None:
        return self.folder / found if (found := self.ask("rev-parse", "--git-common-dir")) else None

    @property
    def is_shallow(self) -> bool:
        return self.ask("rev-parse", "--is-shallow-repository") == "true"

    def refs(self) -> dict[str, str]:
        pairs = (line.split(" ", 1) for line in self.lines("show-ref", "--head"))
        return {name: commit for commit, name in pairs}

    def has_commit(self, name: str) -> bool:
        return self.ask("cat-file", "-e", "--end-of-options", name) is not None

    def worktrees(self) -> dict[Path, str]:
        """With the branch of each, which is empty where its HEAD is detached."""
        found: dict[Path, str] = {}
        for line in self.lines("worktree", "list", "--porcelain"):
            if line.startswith("worktree "):
                folder = Path(line.removeprefix("worktree "))
                found[folder] = ""
            elif line.startswith("branch refs/heads/"):
                found[folder] = line.removeprefix("branch refs/heads/")
        return found

    def worktree_of(self, branch: str) -> Path | None:
        """Our own folder within it, where that is not the top of the repository."""
        folder = next((folder for folder, name in self.worktrees().items() if branch and name == branch), None)
        return folder / self.folder.relative_to(self.top) if folder and self.top else None

    def uncommitted(self, left_out: Sequence[str]) -> list[str]:
        """Changed, deleted and new files, relative to our folder."""
        self.disable_filters()
        changed = self.lines(
            "diff", *SAFE_DIFF, "--no-renames", "--relative", "--numstat", "-z", "HEAD", *all_but(left_out)
        )
        new = self.lines("ls-files", "-z", "--others", "--exclude-standard", *all_but(left_out))
        return [*(line.split("\t", 2)[2] for line in changed), *new]

    def uncommitted_diff(self, left_out: Sequence[str]) -> str:
        self.disable_filters()
        return printable(self.ask("diff", *SAFE_DIFF, "HEAD", *all_but(left_out)) or "")

    def disable_filters(self) -> None:
        """Comparing the work tree runs clean filters, and no single option turns them off."""
        if self._config is _SAFE_CONFIG:
            keys = self.lines("config", "--name-only", "--get-regexp", r"^filter\.")
            self._config = _SAFE_CONFIG | {key: "false" if key.endswith(".required") else "" for key in keys}


def all_but(paths: Sequence[str]) -> list[str]:
    return ["--", ".", *(f":(exclude,literal){path}" for path in paths)]
