"""Making the files of a copy exactly those of a snapshot, by writing only what differs."""

import glob
import os
import posixpath
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from shutil import copyfile

from apm_tui.proof.copies.disk import parents_of, remove
from apm_tui.proof.copies.relocating import Relocation
from apm_tui.proof.git_commands import as_text, create_repository, joined_by_nul, run_git, split_at_nul
from apm_tui.proof.snapshots import Snapshots
from apm_tui.proof.store import LINK_MODE, NO_USER_SETTINGS, SUBMODULE_MODE, Blob

# Tools that keep these notice a changed source by themselves, and are slow without them.
_REUSED_FOLDERS = ("__pycache__", ".tox", ".mypy_cache")


class CopiedFiles:
    def __init__(self, top: Path, snapshots: Snapshots, relocation: Relocation, stamps: Mapping[str, str]) -> None:
        self.top, self._snapshots, self._relocation = top, snapshots, relocation
        self.stamps = dict(stamps)  # by path: what we last wrote there, and how the file then stood

    def check_out(self, tree: str, blobs: Mapping[str, Blob], spared: Collection[str]) -> None:
        """Whatever an earlier run wrote, changed or deleted is undone, but for the paths that are `spared`."""
        self._remove_strangers(blobs, spared)
        self._make_repository(tree)
        stale = [path for path, blob in blobs.items() if self.stamps.get(path) != self._stamp(path, blob)]
        for path in stale:
            self._forget(path)
        self._git("checkout-index", "--force", "-z", "--stdin", stdin=joined_by_nul(stale))
        for path in stale:
            self._make_faithful(path, blobs[path])
        fresh = {path: self._stamp(path, blobs[path]) for path in stale}
        self.stamps = {path: fresh.get(path) or self.stamps[path] for path in blobs}

    def overwrite(self, path: str, content: bytes) -> None:
        """Change one file until the next `check_out`."""
        mode = (self.top / path).stat().st_mode
        self._forget(path)
        (self.top / path).write_bytes(content)
        (self.top / path).chmod(mode)

    def _stamp(self, path: str, blob: Blob) -> str:
        try:
            status = os.lstat(self.top / path)
        except OSError:
            return "absent"
        return f"{blob.mode} {blob.id} {status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"

    def _forget(self, path: str) -> None:
        """Python would trust its compiled form of a file that was rewritten within a second, at the same size."""
        self.stamps.pop(path, None)
        file = self.top / path
        remove(file)
        if file.suffix == ".py":
            for compiled in file.parent.glob(f"__pycache__/{glob.escape(file.stem)}.*"):
                remove(compiled)

    def _remove_strangers(self, blobs: Mapping[str, Blob], spared: Collection[str]) -> None:
        folders = parents_of([*blobs, *spared])
        self.top.mkdir(parents=True, exist_ok=True)
        pending = [""]
        while pending:
            folder = pending.pop()
            (self.top / folder).chmod(0o755)
            for entry in list(os.scandir(self.top / folder)):
                path, is_folder = posixpath.join(folder, entry.name), entry.is_dir(follow_symlinks=False)
                if path in blobs or path in spared:
                    continue
                if is_folder and path in folders:
                    pending.append(path)
                elif not (is_folder and (entry.name in _REUSED_FOLDERS or _is_cargos_target(path, blobs))):
                    remove(self.top / path)

    def _make_repository(self, tree: str) -> None:
        """Tests and builds may ask git for the top or a version. With no remote, a push goes nowhere."""
        git_folder, repository = self.top / ".git", self._snapshots.repository
        create_repository(git_folder, repository.object_format)
        (git_folder / "objects/info/alternates").write_bytes(os.fsencode(self._snapshots.store.objects_folder))
        for name, content in self._history.items():
            (git_folder / name).write_bytes(content)
        self._git("read-tree", tree)

    @cached_property
    def _history(self) -> dict[str, bytes]:
        """The files that give a repository the checkout's HEAD, branches and tags."""
        repository = self._snapshots.repository
        if not repository.common_folder or not (head := repository.resolve("HEAD")):
            return {}
        branch = as_text(run_git(repository.top, "symbolic-ref", "-q", "HEAD", allowed=(0, 1)))
        refs = run_git(repository.top, "for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/tags")
        files = {"HEAD": os.fsencode(f"ref: {branch}\n" if branch else f"{head}\n"), "packed-refs": refs}
        shallow = repository.common_folder / "shallow"
        return files | ({"shallow": shallow.read_bytes()} if shallow.exists() else {})

    def _make_faithful(self, path: str, blob: Blob) -> None:
        file, original_top = self.top / path, self._snapshots.repository.top
        if blob.mode == LINK_MODE and file.is_symlink():
            target = self._relocation.link_target(os.readlink(file), original_top / path, original_top)
            file.unlink()
            file.symlink_to(target)
        elif blob.mode != SUBMODULE_MODE and self._filtered.get(path) == blob.id and (original_top / path).is_file():
            copyfile(original_top / path, file)

    @cached_property
    def _filtered(self) -> dict[str, str]:
        """Files such as Git LFS's, with their ids. We run no filter, so only the checkout has their real content."""
        repository = self._snapshots.repository
        if not repository.git_folder:
            return {}
        listing = run_git(repository.top, "ls-files", "-z", "--stage", "--", ".", ":(exclude,attr:!filter)")
        records = (record.split("\t", 1) for record in split_at_nul(listing))
        return {path: details.split()[1] for details, path in records}

    def _git(self, *arguments: str, stdin: bytes = b"") -> None:
        settings = self._snapshots.repository.settings
        run_git(self.top, *arguments, stdin=stdin, config=settings, variables=NO_USER_SETTINGS)


def _is_cargos_target(path: str, blobs: Mapping[str, Blob]) -> bool:
    """Cargo goes by the times of sources, and each file that we write gets a new one."""
    folder, name = posixpath.split(path)
    return name == "target" and posixpath.join(folder, "Cargo.toml") in blobs
