"""Where a run's files are, and what its metadata.json says about how to address its agents."""

import re
from dataclasses import dataclass
from posixpath import basename

from apm_tui.assistants import ASSISTANTS
from apm_tui.documents.files import Files
from apm_tui.documents.tree import Node
from apm_tui.model import Problem
from apm_tui.workflows.apm.layout import OWN_KIT, V04_FOLDER
from apm_tui.workflows.protocol import Options

_SINGLE_SKILL = "-single-skill"


def _installed(listed: Node) -> list[str]:
    """Each is given to git as a path in the project."""
    paths = (path for group in listed.fields.values() for path in group.texts)
    return [path for path in paths if re.fullmatch(r"\.\w[\w./-]*", path) and ".." not in path][:500]


@dataclass(frozen=True)
class Installation:
    folder: str
    generation: str
    variant: str  # "", "auto" or "semi"
    assistants: tuple[str, ...]
    command_prefix: str  # what starts a command
    is_single_skill: bool  # one command, `apm`, takes every request in plain words
    install_command: str
    files: tuple[str, ...]  # that the installer wrote outside its own folder
    problems: list[Problem]

    @classmethod
    def read(cls, files: Files, folder: str, options: Options) -> "Installation":
        document = files.document(files.child(folder, "metadata.json"))
        metadata, fault = document.json if document else (Node(), None)
        assistants = tuple(name.lower() for name in metadata.get("assistants", "assistant").texts)
        is_single_skill = bool(assistants) and all(name.endswith(_SINGLE_SKILL) for name in assistants)
        assistants = tuple(dict.fromkeys(name.removesuffix(_SINGLE_SKILL) for name in assistants))
        # The target `agents` does not say which assistant runs, so there the user's choice always holds.
        is_installed = options.assistant in assistants or (options.assistant and "agents" in assistants)
        chosen = options.assistant if is_installed else next(iter(assistants), options.assistant)
        repository = metadata.get("repository").text.lower()
        # The install time moves with a run into its archive. Without one, the archives tell runs apart.
        archives = files.folders(files.child(folder, "archives"))
        return cls(
            folder=folder,
            generation=metadata.get("installedat").text or f"{folder} after {len(archives)}",
            variant=next((name for name in ("auto", "semi") if repository.endswith(f"apm-{name}")), ""),
            assistants=assistants,
            command_prefix=ASSISTANTS[chosen].command_prefix if chosen in ASSISTANTS else "/",
            is_single_skill=is_single_skill,
            install_command="`apm-tui init --assistant {}`" if repository == OWN_KIT else "`apm add`",
            files=tuple(path for path in _installed(metadata.get("installedfiles")) if not path.startswith(".apm/")),
            problems=document.problems(fault) if document else [],
        )

    @property
    def archived(self) -> bool:
        return self.folder not in (".apm", V04_FOLDER)

    @property
    def run_id(self) -> str:
        return f"archives/{basename(self.folder)}" if self.archived else "current"
