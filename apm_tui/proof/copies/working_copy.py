"""One copy of a project, which is switched between the task's code, the base and each try without the change."""

import json
import os
import posixpath
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from apm_tui.proof.copies.carrying import Carried, copy_carried, state_of
from apm_tui.proof.copies.disk import bytes_on_disk, remove
from apm_tui.proof.copies.files import CopiedFiles
from apm_tui.proof.copies.pool import copy_folder
from apm_tui.proof.copies.relocating import Relocation
from apm_tui.proof.git_commands import REPOSITORY_VARIABLES
from apm_tui.proof.request import NoVerdictError
from apm_tui.proof.snapshots import Snapshots
from apm_tui.support.plain import digest


class WorkingCopy:
    def __init__(
        self, folder: Path, snapshots: Snapshots, carried: Sequence[Carried], cancelled: threading.Event
    ) -> None:
        self._snapshots, self._carried, self._cancelled = snapshots, carried, cancelled
        self._state_file = folder / ".state.json"
        # Some projects' tests and builds depend on their folder's name.
        self.top = folder / (snapshots.repository.main_top.name.lstrip(".") or "project")
        self.check_folder = self.top / snapshots.prefix
        places = dict.fromkeys([*snapshots.repository.all_tops(), *self._other_names_for_the_top()], self.top)
        for each in carried:
            places |= dict.fromkeys([each.source, each.source.resolve()], self._target(each))
        self.relocation = Relocation(places)
        state = {}
        with suppress(OSError, ValueError):  # with no state, every file is written anew
            state = json.loads(self._state_file.read_bytes())
        self._files = CopiedFiles(self.top, snapshots, self.relocation, state.get("files", {}))
        self._carried_stamps: dict[str, str] = state.get("carried", {})
        self._verified: set[str] = set()
        self._variables: dict[str, str | None] | None = None

    def switch_to(self, tree: str, edits: Mapping[str, bytes]) -> None:
        """Hold exactly a snapshot, with `edits` in place of some of its files, and nothing from an earlier run."""
        self._files.check_out(tree, self._snapshots.store.blobs_in(tree), {each.path for each in self._carried})
        for path, content in edits.items():
            self._files.overwrite(path, content)
        for each in self._carried:
            self._carry(each)
        self.check_folder.mkdir(parents=True, exist_ok=True)

    def variables(self) -> dict[str, str | None]:
        """What to change in our environment for a run in the copy. It is the same for every run."""
        if self._variables is None:
            changed = self.relocation.variables(os.environ)
            changed["PATH"] = path_with_environments(changed.get("PATH"), self._carried, self.top)
            if "CARGO_TARGET_DIR" in os.environ or (self.check_folder / "Cargo.toml").exists():
                changed["CARGO_TARGET_DIR"] = str(self.check_folder / "target")
            uv_environment = changed.get("UV_PROJECT_ENVIRONMENT", os.environ.get("UV_PROJECT_ENVIRONMENT", ""))
            if not (self.top / uv_environment).is_relative_to(self.top.parent):
                changed["UV_NO_SYNC"] = "1"  # uv would install the copy in the user's own environment
            self._variables = {**dict.fromkeys([*REPOSITORY_VARIABLES, "PYTHONPYCACHEPREFIX"]), **changed}
        return self._variables

    def save_state(self) -> None:
        self._state_file.write_text(json.dumps({"files": self._files.stamps, "carried": self._carried_stamps}))

    def _carry(self, carried: Carried) -> None:
        """Large environments are compared with their source once. What the user chose is, before every run."""
        target = self._target(carried)
        if not target.parent.resolve().is_relative_to(self.top.parent):
            raise NoVerdictError(f"{carried.path} can't be carried into a copy: a link leads out of the project")
        if carried.kind == "dependencies" and not target.is_symlink() and target.is_dir():
            remove(target / ".cache")
        if carried.path in self._verified and target.exists():
            return
        if self._carried_stamps.get(carried.path) != self._stamp(carried):
            self._carried_stamps.pop(carried.path, None)
            remove(target)
            copy_carried(carried, target, self.relocation, self._cancelled)
            self._carried_stamps[carried.path] = self._stamp(carried)
        if carried.kind != "other":
            self._verified.add(carried.path)

    def _stamp(self, carried: Carried) -> str:
        return f"{carried.state.fingerprint} {state_of(self._target(carried)).fingerprint}"

    def _target(self, carried: Carried) -> Path:
        return Path(os.path.normpath(self.top / carried.path))

    def _other_names_for_the_top(self) -> list[Path]:
        """The user may reach the project through a link, and installers write the path as it was typed."""
        top, prefix = self._snapshots.repository.top, self._snapshots.prefix
        typed = [self._snapshots.checkout.absolute() / posixpath.relpath(".", prefix), Path(os.environ.get("PWD", top))]
        return [path for path in map(Path, map(os.path.normpath, typed)) if path.resolve() == top]


def path_with_environments(path: str | None, carried: Sequence[Carried], top: Path | None = None) -> str:
    """PATH, then the programs of the project's virtual environments, in case the user has activated none."""
    environments = (top / each.path if top else each.source for each in carried if each.kind == "virtual environment")
    first = path or os.environ.get("PATH", os.defpath)
    return os.pathsep.join([first, *(os.path.normpath(each / "bin") for each in environments)])


@contextmanager
def working_copy(
    snapshots: Snapshots, tree: str, carried: Sequence[Carried], limit_mb: int, cancelled: threading.Event
) -> Iterator[WorkingCopy]:
    """Worktrees that borrow the same environments share one copy."""
    environments = (str(each.source) for each in carried if each.kind != "other")
    name = digest(str(snapshots.repository.main_top), *environments)
    sizes = snapshots.store.sizes_of(blob.id for blob in snapshots.store.blobs_in(tree).values())
    needed = sum(map(bytes_on_disk, sizes.values())) + sum(each.state.size for each in carried)
    with copy_folder(name, needed, limit_mb) as folder:
        copy = WorkingCopy(folder, snapshots, carried, cancelled)
        try:
            yield copy
        finally:
            copy.save_state()
