"""Released packages, fetched with each registry's own client, and laid out as a task: old commit, new files."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
import tomllib
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

_BUILD_TOOLS = ("pip", "setuptools<80", "setuptools-scm", "hatchling", "hatch-vcs", "flit-core<4")
_NEVER_COMMITTED = ".venv node_modules target Cargo.lock __pycache__ *.egg-info .coverage coverage"


@dataclass(frozen=True)
class Upgrade:
    registry: str
    name: str
    old: str
    new: str
    needs: tuple[str, ...]
    check: str

    @property
    def label(self) -> str:
        return f"{self.name} {self.old} to {self.new}"


def upgrades() -> list[Upgrade]:
    listed = tomllib.loads(Path(__file__).with_name("packages.toml").read_text())
    return [
        Upgrade(registry, package["name"], old, new, tuple(package.get("needs", ())), package.get("check", ""))
        for registry, packages in listed.items()
        for package in packages
        for old, new in pairwise(package["versions"])
    ]


def run(folder: Path, *command: object) -> str:
    done = subprocess.run(list(map(str, command)), cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr[-600:]}")
    return done.stdout


def checkout_of(upgrade: Upgrade, folder: Path) -> Path:
    """A repository whose one commit is the old release, with the new one uncommitted and its dependencies installed."""
    checkout = folder / "checkouts" / upgrade.label.replace("/", "-").replace(" ", "-")
    if (checkout / ".git/ready").exists():
        return checkout
    old, new = (_release(upgrade, version, folder) for version in (upgrade.old, upgrade.new))
    shutil.rmtree(checkout, ignore_errors=True)
    shutil.copytree(old, checkout, symlinks=True)
    run(checkout, "git", "init", "-q", "-b", "main")
    (checkout / ".git/info/exclude").write_text(_NEVER_COMMITTED.replace(" ", "\n"))
    run(checkout, "git", "add", "-A")
    run(checkout, "git", "-c", "user.name=Benchmark", "-c", "user.email=none@example.test", "commit", "-qm", "Old")
    run(checkout, "git", "rm", "-rq", ".")
    run(checkout, "git", "reset", "-q")
    shutil.copytree(new, checkout, symlinks=True, dirs_exist_ok=True)
    if upgrade.registry == "pypi":
        _install_python(upgrade, checkout)
    elif upgrade.registry == "npm":
        _install_node(upgrade, checkout)
    (checkout / ".git/ready").touch()
    return checkout


def _install_python(upgrade: Upgrade, checkout: Path) -> None:
    run(checkout, "uv", "venv", "-q", "--no-project", "--python", sys.executable)
    version = f"SETUPTOOLS_SCM_PRETEND_VERSION={upgrade.new}"
    install = ["uv", "pip", "install", "-q", "--python", ".venv/bin/python", "--link-mode=copy"]
    run(checkout, "env", version, *install, "--editable", ".", "pytest<9", *upgrade.needs)


def _install_node(upgrade: Upgrade, checkout: Path) -> None:
    """Only what the tests need: most of the other development dependencies are linters."""
    manifest = json.loads((checkout / "package.json").read_text())
    needed = {name: manifest.get("devDependencies", {}).get(name, "*") for name in upgrade.needs}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "package.json").write_text(json.dumps({"dependencies": manifest.get("dependencies", {}) | needed}))
        run(folder, "npm", "install", "--silent", "--ignore-scripts")
        if (folder / "node_modules").exists():
            shutil.move(folder / "node_modules", checkout)


def _release(upgrade: Upgrade, version: str, folder: Path) -> Path:
    unpacked = folder / "releases" / f"{upgrade.name.replace('/', '-')}-{version}"
    if not unpacked.exists():
        unpacked.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder) as name:
            fetch = {"pypi": _from_pypi, "npm": _from_npm, "debian": _from_debian}[upgrade.registry]
            shutil.move(fetch(upgrade.name, version, Path(name)), unpacked)
    return unpacked


def _from_pypi(name: str, version: str, into: Path) -> Path:
    # pip reads a source release through its build tools, which it would otherwise install anew for each.
    python = into.parent / "build-tools/bin/python"
    if not python.exists():
        run(into, "uv", "venv", "-q", "--no-project", "--python", sys.executable, python.parents[1])
        run(into, "uv", "pip", "install", "-q", "--compile-bytecode", "--python", python, *_BUILD_TOOLS)
    options = ["-q", "--no-deps", "--no-build-isolation", "--no-binary", name]
    run(into, python, "-m", "pip", "download", *options, f"{name}=={version}")
    return _unpacked(into)


def _from_npm(name: str, version: str, into: Path) -> Path:
    run(into, "npm", "pack", "--silent", f"{name}@{version}")
    return _unpacked(into)


def _unpacked(folder: Path) -> Path:
    with tarfile.open(next(folder.glob("*gz"))) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    return next((folder / "unpacked").iterdir())


def _from_debian(name: str, suite: str, into: Path) -> Path:
    """Through lists of our own, which leave the system's as they are."""
    state = into.parent / f"apt-{suite}"
    options = [f"-oDir::Etc::sourcelist={state}/sources.list", "-oDir::Etc::sourceparts=-"]
    options += [f"-oDir::State::lists={state}/lists", f"-oDir::Cache={state}"]
    if not state.exists():
        mirror = run(into, "apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian").split()[0]
        (state / "lists/partial").mkdir(parents=True)
        (state / "sources.list").write_text(f"deb {mirror} {suite} main\n")
        run(into, "apt-get", *options, "update")
    run(into, "apt-get", *options, "download", f"{name}/{suite}")
    run(into, "dpkg-deb", "--extract", next(into.glob("*.deb")), "unpacked")
    sources = [*into.glob("unpacked/**/Cargo.toml"), *into.glob("unpacked/**/*.go")]
    top = min(sources, key=lambda path: len(path.parts)).parent
    if name.startswith("golang") and not (top / "go.mod").exists():
        (top / "go.mod").write_text(f"module {top.relative_to(into / 'unpacked/usr/share/gocode/src')}\n")
    return top
