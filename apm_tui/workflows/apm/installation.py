"""Where a run's files are, and what its metadata.json says about how to address its agents."""

from dataclasses import dataclass
from posixpath import basename

from apm_tui.documents.files import Files
from apm_tui.documents.tree import Node
from apm_tui.model import Action, Problem, Run, Words
from apm_tui.workflows.protocol import Options


@dataclass(frozen=True)
class Installation:
    folder: str
    generation: str
    variant: str  # "", "auto" or "semi"
    assistants: tuple[str, ...]
    sigil: str  # what starts a command
    problems: list[Problem]

    @classmethod
    def read(cls, files: Files, folder: str, options: Options) -> "Installation":
        document = files.document(files.child(folder, "metadata.json"))
        metadata, fault = document.json if document else (Node(), None)
        assistants = tuple(name.lower() for name in metadata.get("assistants", "assistant").texts)
        chosen = options.assistant if options.assistant in assistants else next(iter(assistants), options.assistant)
        repository = metadata.get("repository").text.lower()
        # The install time moves with a run into its archive. Without one, the archives tell runs apart.
        archives = files.folders(files.child(folder, "archives"))
        return cls(
            folder=folder,
            generation=metadata.get("installedat").text or f"{folder} after {len(archives)}",
            variant=next((name for name in ("auto", "semi") if repository.endswith(f"apm-{name}")), ""),
            assistants=assistants,
            sigil="$" if chosen == "codex" else "/",
            problems=document.problems(fault) if document else [],
        )

    @property
    def archived(self) -> bool:
        return self.folder != ".apm"

    @property
    def run_id(self) -> str:
        return f"archives/{basename(self.folder)}" if self.archived else "current"


def between_runs(files: Files) -> Run:
    """The current run of a project that has only archives."""
    start = Action(kind="start", agent="", chat="shell", text="apm-tui init", summary="start the next run")
    return Run(
        id="current",
        workflow="apm-1",
        title=files.root.name,
        key="apm:between runs",
        words=Words(framework="APM 1"),
        status="archived",
        actions=(start,),
        modified=files.modified(".apm"),
    )
