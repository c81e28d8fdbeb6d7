"""Which commits were made in a checkout. Its reflog tells them from those that a pull or another branch brought."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from apm_tui.proof.git_commands import as_text, run_git, split_at_nul
from apm_tui.proof.store import SUBMODULE_MODE, Blob
from apm_tui.support.file_kinds import is_cache
from apm_tui.workflows.chats.git_folders import GitFolders, branch_of

_USUAL_BASES = ("main", "master", "develop", "trunk")
_MAKES_A_COMMIT = re.compile(r"(?:commit(?! \(merge)|cherry-pick|revert|am)\b|[^:]*\((?:squash|fixup|reword)\)")
_PLAIN_LOG = ("log", "--no-show-signature", "--no-notes", "--no-color", "-z")
_NO_FILE = "000000"

# A rebase gives a commit a new id, and keeps its author's time and its subject.
CommitIdentity = tuple[str, str]


class CommittedFile(NamedTuple):
    before: Blob | None
    after: Blob | None


class LocalCommit(NamedTuple):
    identity: CommitIdentity
    made_at: int
    paths: frozenset[str]
    current_id: str  # empty if it is not in the history of what is checked out
    is_merged: bool  # a base branch has it


class _Logged(NamedTuple):
    id: str
    parents: list[str]
    files: dict[str, CommittedFile]


class CommitHistory:
    """The history of one checkout, up to `tip`. Faults of git raise OSError."""

    def __init__(self, folders: GitFolders, tip: str, since: float) -> None:
        self.folders, self.tip = folders, tip
        self.is_on_base = True
        self.local: list[LocalCommit] = self._local_commits(int(since)) if tip else []  # the oldest first
        self.touching: dict[str, list[LocalCommit]] = {}  # the same commits, by the paths of their files
        for commit in self.local:
            for path in commit.paths:
                self.touching.setdefault(path, []).append(commit)

    def versions_before(self, commits: Sequence[LocalCommit]) -> dict[str, Blob | None]:
        """For each file that these commits touch, how it would be without them. None where it would not exist."""
        own = {commit.current_id for commit in commits}
        if not own:
            return {}
        oldest = self._git("merge-base", "--octopus", *own, allowed=(0, 1)) or commits[0].current_id
        versions: dict[str, Blob | None] = {}
        pulled: dict[str, Blob | None] = {}
        built_on_own: set[str] = set()
        for commit in self._logged("--topo-order", "--reverse", self.tip, "--not", f"{oldest}^@"):
            if commit.id in own:
                versions = {path: change.before for path, change in commit.files.items()} | versions
            if commit.id in own or built_on_own.intersection(commit.parents):
                built_on_own.add(commit.id)
            else:
                pulled |= {path: change.after for path, change in commit.files.items()}
        return {path: pulled.get(path, version) for path, version in versions.items()}

    def _local_commits(self, since: int) -> list[LocalCommit]:
        made = [each for each in self._made_here(since) if each[2] >= since]
        if not made:
            return []
        ids = "".join(f"{commit_id}\n" for commit_id, _, _ in made).encode()
        files = {each.id: each.files for each in self._logged("--no-walk", "--stdin", stdin=ids)}
        in_history = {(at, subject): each for each, at, subject in self._fields("%H %at %s", since, self.tip)}
        unmerged = self._unmerged(since)
        return [
            LocalCommit(identity, at, frozenset(files[commit_id]), current_id, current_id not in unmerged)
            for commit_id, identity, at in made
            for current_id in [in_history.get(identity, "")]
        ]

    def _made_here(self, since: int) -> list[tuple[str, CommitIdentity, int]]:
        """Each commit's id and identity, and when it was made; the oldest first."""
        reflog = self._git(*_PLAIN_LOG, "-g", "--date=unix", "--format=%H%n%at%n%gd%n%gs%n%s", "HEAD", "--")
        entries = [entry.split("\n", 4) for entry in reflog.split("\0") if entry]
        if not entries:  # the reflog is turned off, so only the commits' own times can tell
            dated = self._fields("%H %ct %at %s", since, "--no-merges", self.tip)
            return [(commit_id, (at, subject), int(made_at)) for commit_id, made_at, at, subject in reversed(dated)]
        return [
            (commit_id, (at, subject), int(selector.partition("{")[2].rstrip("}")))
            for commit_id, at, selector, action, subject in reversed(entries)
            if _MAKES_A_COMMIT.match(action)
        ]

    def _unmerged(self, since: int) -> set[str]:
        names = [f"refs/{place}/{name}" for place in ("heads", "remotes/origin") for name in (*_USUAL_BASES, "HEAD")]
        listed = self._git("for-each-ref", "--format=%(if)%(symref)%(then)%(symref)%(else)%(refname)%(end)", *names)
        bases = listed.split()
        branch = branch_of(self.folders)
        self.is_on_base = not bases or not {f"refs/heads/{branch}", f"refs/remotes/origin/{branch}"}.isdisjoint(bases)
        if self.is_on_base:
            return set()
        return {commit_id for (commit_id,) in self._fields("%H", since, self.tip, "--not", *bases)}

    def _fields(self, placeholders: str, since: int, *revisions: str) -> list[list[str]]:
        listed = self._git(*_PLAIN_LOG, f"--format={placeholders}", f"--since=@{since} +0000", *revisions, "--")
        return [entry.split(" ", placeholders.count(" ")) for entry in listed.split("\0") if entry]

    def _logged(self, *revisions: str, stdin: bytes = b"") -> list[_Logged]:
        """With the files of each commit that is no merge."""
        raw = ("--format=%H %P", "--raw", "--root", "--no-abbrev", "--no-renames", "--no-relative")
        records = iter(split_at_nul(run_git(self.folders.top, *_PLAIN_LOG, *raw, *revisions, "--", stdin=stdin)))
        commits: list[_Logged] = []
        for record in records:
            if not record.lstrip().startswith(":"):
                commit_id, *parents = record.split()
                commits.append(_Logged(commit_id, parents, {}))
                continue
            old_mode, new_mode, old_id, new_id, _ = record.lstrip().removeprefix(":").split()
            path = next(records)
            if SUBMODULE_MODE not in (old_mode, new_mode) and not is_cache(path):
                commits[-1].files[path] = CommittedFile(_blob(old_mode, old_id), _blob(new_mode, new_id))
        return commits

    def _git(self, *arguments: str, allowed: tuple[int, ...] = (0,)) -> str:
        return as_text(run_git(self.folders.top, *arguments, allowed=allowed))


def _blob(mode: str, blob_id: str) -> Blob | None:
    return None if mode == _NO_FILE else Blob(mode, blob_id)
