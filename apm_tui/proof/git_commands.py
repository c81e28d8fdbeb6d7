"""Git for the repositories that we own. `support.git` only reads; this also writes, and takes standard input."""

import os
import subprocess
from collections.abc import Iterable, Mapping
from pathlib import Path

from apm_tui.support.plain import one_line

_SECONDS = 600
_NO_PROGRAMS = ("core.fsmonitor=", f"core.hooksPath={os.devnull}", "gc.auto=0", "maintenance.auto=false")
_OFFLINE_AND_LOCK_FREE = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
# Git sets these for its hooks. They would point our commands, or a check's, at the user's repository.
REPOSITORY_VARIABLES = (
    "GIT_DIR",
    "GIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_NAMESPACE",
    "GIT_PREFIX",
)


class SnapshotError(OSError):
    """Code could not be recorded or copied. The message gives the cause."""


def run_git(
    folder: Path,
    *arguments: str,
    stdin: bytes = b"",
    config: Iterable[str] = (),
    variables: Mapping[str, str] | None = None,
    allowed: tuple[int, ...] = (0,),
) -> bytes:
    """Git's output. Raises SnapshotError with git's reason if its exit status is not among `allowed`."""
    inherited = {name: value for name, value in os.environ.items() if name not in REPOSITORY_VARIABLES}
    options = [word for setting in (*config, *_NO_PROGRAMS) for word in ("-c", setting)]
    try:
        done = subprocess.run(
            ["git", *options, *arguments],
            cwd=folder,
            env=inherited | _OFFLINE_AND_LOCK_FREE | dict(variables or {}),
            input=stdin,
            capture_output=True,
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired as error:
        raise SnapshotError(f"git {arguments[0]} took more than {_SECONDS} s") from error
    except OSError as error:
        raise SnapshotError(f"git could not be started in {folder}: {error.strerror}") from error
    if done.returncode not in allowed:
        reason = done.stderr.decode(errors="replace").replace("fatal: ", "").replace("error: ", "")
        raise SnapshotError(f"git {arguments[0]} failed: {one_line(reason) or f'exit status {done.returncode}'}")
    return done.stdout


def as_text(output: bytes) -> str:
    return os.fsdecode(output).removesuffix("\n")


def split_at_nul(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def joined_by_nul(records: Iterable[str]) -> bytes:
    return os.fsencode("".join(f"{record}\0" for record in records))


def create_repository(git_folder: Path, object_format: str) -> None:
    """Lay out an empty repository in which no filter runs. `git init` would copy the user's template hooks."""
    for name in ("objects/info", "refs", "info"):
        (git_folder / name).mkdir(parents=True, exist_ok=True)
    (git_folder / "info/attributes").write_text("* -filter\n")
    extension = "" if object_format == "sha1" else f"[extensions]\nobjectformat = {object_format}\n"
    (git_folder / "config").write_text(f"[core]\nrepositoryformatversion = 1\nbare = false\n{extension}")
    # Written last: it marks the repository as whole.
    (git_folder / "HEAD").write_text("ref: refs/heads/main\n")
