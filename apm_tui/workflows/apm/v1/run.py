"""One APM v1 run, put together from a reading of its files."""

from dataclasses import replace
from posixpath import basename, dirname

from apm_tui.documents.files import Files
from apm_tui.model import Agent, Message, Page, Run, Words
from apm_tui.workflows.apm.installation import Installation
from apm_tui.workflows.apm.task_ids import slug
from apm_tui.workflows.apm.v1 import checks, planning, spec
from apm_tui.workflows.apm.v1.attempts import logs_as_attempts
from apm_tui.workflows.apm.v1.bus import KINDS
from apm_tui.workflows.apm.v1.next_actions import next_actions
from apm_tui.workflows.apm.v1.problems import STRAY, problems_of
from apm_tui.workflows.apm.v1.reading import Reading
from apm_tui.workflows.apm.v1.tracker import filled_title
from apm_tui.workflows.apm.v1.turns import Turns, describe, page_of
from apm_tui.workflows.protocol import Options


def read_run(files: Files, installation: Installation, options: Options) -> Run:
    reading, turns = Reading(files, installation, options.logs), Turns(installation)
    tracker, modified, agents = reading.tracker, _modified(reading), _agents(reading)
    workers = [agent.name for agent in agents[1:]]
    is_planning = reading.is_planning() and not installation.archived
    return Run(
        id=installation.run_id,
        workflow="apm-1",
        key=f"apm:{installation.generation}",
        title=tracker.title or filled_title(reading.plan_file) or filled_title(reading.spec) or files.root.name,
        words=Words(framework=f"APM 1 {installation.variant}".strip(), bus_columns=KINDS),
        stages=tuple(reading.stages or ([planning.progress(reading.written())] if is_planning else [])),
        logs=tuple(logs_as_attempts(reading)),
        messages=tuple(_messages(reading)),
        agents=tuple(agents),
        actions=tuple(next_actions(reading, turns, modified)),
        commands=() if installation.archived else tuple(turns.palette(workers, tracker.started)),
        documents=tuple(_documents(reading)),
        flags=tuple(checks.check_records(reading)),
        repositories=tuple(tracker.repositories or (reading.spec.once(spec.repositories) if reading.spec else ())),
        assistants=installation.assistants,
        weights=checks.WEIGHTS,
        status=f"planning, {len(reading.written())} of 3 written" if is_planning else "",
        modified=modified,
        chat_signs=turns.chat_signs(workers),
        install_command=installation.install_command,
        bookkeeping=(".apm", *installation.files),
        reviewed=True,
        bars_a_new_one=not installation.archived,
        finished=reading.finished,
        archived=installation.archived,
        problems=tuple(problems_of(reading)),
    )


def _modified(reading: Reading) -> float:
    messages = (each.file.document for each in reading.bus_messages)
    sources = (reading.spec, reading.plan_file, reading.tracker_file, *messages)
    return max((document.modified for document in sources if document), default=0)


def _agents(reading: Reading) -> list[Agent]:
    """The Manager is the first."""

    def with_bus(agent: Agent) -> Agent:
        bus = f"{reading.installation.folder}/bus/{agent.name}"
        return replace(agent, report_path=f"{bus}/report.md", handoff_path=f"{bus}/handoff.md")

    names = {slug(name): name for name in reading.workers if name not in ("", "user", "manager")}
    names = {} if reading.installation.variant == "auto" else names
    names |= {name: bus.agent for name, bus in reading.buses.items() if name != "manager"}
    tracked = reading.tracker.workers
    workers = [replace(tracked.get(key, Agent(name=name)), name=name) for key, name in names.items()]
    return [with_bus(agent) for agent in (Agent(name="manager"), *workers)]


def _documents(reading: Reading) -> list[Page]:
    named = {
        "Spec": reading.spec,
        "Plan": reading.plan_file,
        "Tracker": reading.tracker_file,
        "Index": reading.index,
        "Session summary": reading.summary,
    }
    pages = [file.page(label) for label, file in named.items() if file]
    if reading.with_logs:
        for summary in reading.files.documents(reading.memory.summary_paths):
            pages.append(summary.page(f"Summary: {summary.title or basename(summary.path)}"))
        for handoff in reading.files.documents(reading.memory.handoff_paths):
            pages.append(handoff.page(f"Handoff: {basename(dirname(handoff.path))}, {basename(handoff.path)}"))
    return [*pages, reading.rules] if reading.rules else pages


def _messages(reading: Reading) -> list[Message]:
    messages = [
        Message(
            kind=each.file.kind,
            agent=each.agent,
            page=page_of(each),
            tasks=each.file.ids,
            summary=describe(each),
            stale_reason=each.stale_reason,
            doubt=each.doubt.cause if each.doubt else "",
            modified=each.file.document.modified,
        )
        for each in reading.bus_messages
    ]
    for bus in reading.buses.values():
        for stray in bus.strays:
            name = basename(stray.path)
            messages.append(Message(kind=name, agent=bus.agent, page=stray.page(name), stale_reason=STRAY))
    return messages
