"""An APEX project folder: its fixed steps, and the state of each."""

from dataclasses import dataclass
from functools import cached_property
from posixpath import basename, dirname, join
from typing import NamedTuple

from apm_tui.documents.document import Document
from apm_tui.documents.files import Files
from apm_tui.documents.status_words import state_of
from apm_tui.documents.tree import Node
from apm_tui.model import SETTLED, Place, Problem, State
from apm_tui.support.plain import one_line


class ApexStep(NamedTuple):
    key: str
    name: str
    agent: str
    key_file: str = ""
    gate: str = ""
    review: str = ""  # the word in its challenger review's file name, where it needs one


STEPS = (
    ApexStep("1", "Requirements", "02-Requirements", "01-requirements.md", "1", "requirements"),
    ApexStep("2", "Architecture", "03-Architect", "02-architecture-assessment.md", "2", "architecture"),
    ApexStep("3", "Design (optional)", "04-Design"),
    ApexStep("3_5", "Governance", "04g-Governance", "04-governance-constraints.md", "2.5", "governance"),
    ApexStep("4", "IaC Plan", "05-IaC Planner", "04-implementation-plan.md", "3", "plan"),
    ApexStep("5", "IaC Code", "06{letter}-{track} CodeGen", gate="4"),
    ApexStep("6", "Deploy", "07{letter}-{track} Deploy", "06-deployment-summary.md", "5"),
    ApexStep("7", "As-Built", "08-As-Built", "07-documentation-index.md"),
)
DESIGN = "3"
_SUBFOLDERS = (("_meta",), ("reviews",), ("contracts",), ("assets",), (), ("_meta", "scratch"))


@dataclass(frozen=True)
class StepProgress:
    step: ApexStep
    state: State
    record: Node  # empty in a project without a state file
    place: Place


class ApexProject:
    def __init__(self, files: Files, folder: str) -> None:
        self.files, self.folder, self.name = files, folder, basename(folder)
        self.base = dirname(dirname(folder))
        self.problems: list[Problem] = []
        self.state_file, self.state = self._read_state()
        self.inferred = not self.state.get("steps").fields
        self.track = self._track()
        self.steps = self._with_readiness(self._infer() if self.inferred else self._recorded())

    def open(self, name: str) -> Document | None:
        paths = (self.files.child(folder, name) for folder in self.folders) if name else ()
        return self.files.document(next(filter(None, paths), None))

    @cached_property
    def folders(self) -> list[str]:
        """Where a file is looked for. Layout 2 has subfolders, and a migration may leave files in either place."""
        return [path for names in _SUBFOLDERS if (path := self.files.child(self.folder, *names))]

    @property
    def is_assessment(self) -> bool:
        return self.state.get("decisions").get("workflow_mode").text.lower() == "assessment"

    def data(self, document: Document | None) -> Node:
        self.problems += document.problems(document.json[1]) if document else []
        return document.json[0] if document else Node()

    def agent(self, step: ApexStep) -> str:
        track = self.track or "Bicep"
        return step.agent.format(letter=track[0].lower(), track=track)

    def code_folder(self, track: str) -> str | None:
        return self.files.child(self.base, "infra", track.lower(), self.name)

    def _read_state(self) -> tuple[Document | None, Node]:
        document = self.open("00-session-state.json")
        if not (state := self.data(document)) and (backup := self.open("00-session-state.json.bak")):
            self.problems.append(Problem(path=backup.path, message="the state file is unreadable; showing this backup"))
            return backup, self.data(backup)
        return document, state

    def _track(self) -> str:
        stated = (self.state.get("decisions").get("iac_tool") or self.state.get("iac_tool")).text.lower()
        tracks = ("Bicep", "Terraform")
        found = [track for track in tracks if track.lower() in stated] or list(filter(self.code_folder, tracks))
        return found[0] if found else ""

    def _recorded(self) -> list[StepProgress]:
        assert self.state_file
        records = {key.replace(".", "_"): (key, record) for key, record in self.state.get("steps").fields.items()}
        found = []
        for step in (step for step in STEPS if step.key in records):
            key, record = records[step.key]
            status, place = record.get("status").text, self.state_file.locate('"steps"', f'"{key}":', '"status"')
            # A stale step has to be done again, though its files remain.
            state = "waiting" if status.lower() == "stale" else state_of(status)
            if state is None:
                message = f"step {step.key} has a status that is not understood: {one_line(status, 40)!r}"
                self.problems.append(Problem(path=place.path, line=place.line, message=message))
            found.append(StepProgress(step, state or "unknown", record, place))
        return found

    def _infer(self) -> list[StepProgress]:
        names = [basename(path).lower() for path in self.files.files(self.folder)]
        signs = {DESIGN: ("03-des-diagram", "03-des-adr"), "5": ("05-",)}
        has = [any(name.startswith(signs.get(step.key, step.key_file)) for name in names) for step in STEPS]
        has[5] |= bool(self.track and self.code_folder(self.track))
        last = max((index for index, found in enumerate(has) if found), default=-1)
        steps = []
        for index, (step, found) in enumerate(zip(STEPS, has, strict=True)):
            without_files: State = "unknown" if index < last else "waiting"
            place = Place(path=join(self.folder, step.key_file))
            steps.append(StepProgress(step, "done" if found else without_files, Node(), place))
        return steps

    def _with_readiness(self, steps: list[StepProgress]) -> list[StepProgress]:
        """The design step counts only while nothing after it has begun."""
        is_past_design = any(each.step.key > DESIGN and each.state in ("active", "done") for each in steps)
        is_declined = is_past_design or self.state.get("decisions").get("skip_design").true
        marked, can_start = [], True
        for each in steps:
            state = each.state
            if (
                each.step.key == DESIGN
                and is_declined
                and state not in SETTLED
                and (is_past_design or state != "active")
            ):
                state = "skipped"
            elif state == "waiting" and can_start:
                state = "ready"
            can_start &= state in (*SETTLED, "unknown") or (each.step.key == DESIGN and state != "active")
            marked.append(StepProgress(each.step, state, each.record, each.place))
        return marked
