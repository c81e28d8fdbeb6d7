"""Installs each tested assistant from npm, at its tested version or the one given. Run: make assistants"""

import os
import subprocess
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

from apm_tui.assistants import ASSISTANTS


def install(folder: Path, packages: list[str]) -> None:
    """An install script may start its assistant, which must not see the developer's own settings or login."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    for setting in ("userconfig", "cache"):  # npm itself still needs these from the real home folder
        value = subprocess.check_output(["npm", "config", "get", setting], text=True)
        environment[f"npm_config_{setting}"] = value.strip()
    with TemporaryDirectory() as home:
        command = ["npm", "install", "--silent", "--prefix", str(folder), *packages]
        subprocess.run(command, env=environment | {"HOME": home}, check=True)


def main() -> None:
    parser = ArgumentParser(prog="python -m scripts.assistant_packages")
    parser.add_argument("folder", type=Path)
    parser.add_argument("version", nargs="?", help="such as latest")
    options = parser.parse_args()
    tested = [assistant for assistant in ASSISTANTS.values() if assistant.tested]
    install(options.folder, [f"{each.packages[0].strip('/')}@{options.version or each.tested}" for each in tested])
    # Another line of an assistant has a program of the same name, so it gets a folder of its own: opencode2.
    for assistant_id, assistant in ASSISTANTS.items():
        for package, version in assistant.also_tested:
            folder = options.folder / f"{assistant_id}{version.partition('.')[0]}"
            install(folder, [f"{package}@{options.version or version}"])


if __name__ == "__main__":
    main()
