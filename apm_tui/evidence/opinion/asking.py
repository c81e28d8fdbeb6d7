"""One call to the user's model: headless, with no tools, in an empty folder."""

import shlex
import tempfile
import threading
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import Headless
from apm_tui.config.settings import OpinionTable
from apm_tui.evidence.jobs import Job
from apm_tui.evidence.opinion.change import ShownChange, change_to_show
from apm_tui.evidence.opinion.facts import OPINION, Case, ModelAnswer, ModelFinding, Opinion
from apm_tui.evidence.opinion.findings import sorted_out
from apm_tui.evidence.opinion.prompt import prompt_for
from apm_tui.evidence.protocol import SourceContext
from apm_tui.journal import Journal
from apm_tui.model import Run
from apm_tui.support import limits
from apm_tui.support.children import Child
from apm_tui.support.plain import one_line, uncoloured
from apm_tui.support.secrets import mask
from apm_tui.support.validating import from_json

AT_ONCE = 4
_ANSWER_BYTES = 100_000
_KEPT_FINDINGS = 10

_turns = threading.Semaphore(AT_ONCE)


class NoOpinionError(Exception):
    """No opinion came, for the reason given."""


class ModelCall(NamedTuple):
    command: tuple[str, ...]
    headless: Headless

    def __str__(self) -> str:
        return shlex.join(self.command)


def call_for(settings: OpinionTable) -> ModelCall:
    if settings.command:
        return ModelCall(settings.command, Headless(()))
    if not settings.assistant:
        raise NoOpinionError("no model is set: name an assistant or a command under [opinion] in your settings")
    assistant = ASSISTANTS[settings.assistant]
    if isinstance(assistant.headless, str):
        raise NoOpinionError(f"{assistant.name} is refused: {assistant.headless}. Set another, or a command")
    model = (f"--model={settings.model}",) if settings.model else ()
    # Not the user's `launch`, whose options may grant tools.
    return ModelCall((assistant.launch[0], *assistant.headless.arguments, *model), assistant.headless)


def is_answered(known: Opinion | None, change: ShownChange) -> bool:
    """Whether a kept opinion is an answer, and about the code as it is now."""
    return known is not None and not known.fault and change.tree in ("", known.tree)


def ask(
    journal: Journal, settings: OpinionTable, case: Case, change: ShownChange, cancelled: threading.Event
) -> Opinion:
    """Blocks. An answer that is kept for the same words and code is not asked for again; a fault is."""
    about: dict[str, Any] = {"tree": change.tree, "proved_tree": change.proved_tree, "unread": mask(change.unread)}
    opinion = journal.get(OPINION, item=case.key)
    try:
        if len(case.log.words) > limits.OPINION_CHARACTERS:
            raise NoOpinionError(f"the log has more than {limits.OPINION_CHARACTERS:,} characters")
        if opinion is None or not is_answered(opinion, change):
            with _turns:
                output = _output_of(call_for(settings), prompt_for(case, change.patch), settings.timeout_s, cancelled)
            opinion = sorted_out(_parsed(output), change.patch)
    except NoOpinionError as error:
        opinion = Opinion(fault=mask(str(error)))
    opinion = replace(opinion, **about)
    journal.put(OPINION, opinion, item=case.key)
    return opinion


def ask_in_background(context: SourceContext, run: Run, case: Case) -> None:
    def work(job: Job) -> None:
        ask(context.journal, context.settings.opinion, case, change_to_show(context, run, case.task), job.cancelled)

    context.jobs.start(case.job_name, work)


def _output_of(call: ModelCall, prompt: str, seconds: float, cancelled: threading.Event) -> str:
    if cancelled.is_set():
        raise NoOpinionError("it was cancelled")
    program = call.command[0]
    with (
        tempfile.TemporaryDirectory(prefix="apm-tui-opinion-", ignore_cleanup_errors=True) as outer,
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as printed,
    ):
        (empty := Path(outer, "empty")).mkdir()
        for name, text in call.headless.files:
            Path(outer, name).write_text(text, "utf-8")
        given.write(prompt.encode())
        given.seek(0)
        try:
            child = Child(call.command, empty, dict(call.headless.variables), given, printed)
        except (OSError, ValueError) as error:
            raise NoOpinionError(f"{program} could not be started: {getattr(error, 'strerror', error)}") from error
        status = child.wait(seconds, cancelled)
        printed.seek(0)
        output = uncoloured(printed.read(_ANSWER_BYTES).decode("utf-8", "replace").replace("\r", ""))
    if child.is_cancelled:
        raise NoOpinionError("it was cancelled")
    if child.is_overdue:
        raise NoOpinionError(f"{program} timed out after {seconds} s")
    if status:
        said = next((line for line in reversed([*output.split("\n"), *child.lines]) if line.strip()), "")
        raise NoOpinionError(
            f"{program} failed with exit status {status}: {one_line(mask(said), 200)}".removesuffix(": ")
        )
    return output


def _parsed(output: str) -> list[ModelFinding]:
    """Models like to put a code fence or a sentence around their JSON."""
    try:
        answer = from_json(ModelAnswer, output[output.find("{") : output.rfind("}") + 1])
    except ValueError as error:
        raise NoOpinionError(f"the answer is malformed: “{one_line(mask(output), 120)}”") from error
    kept = answer.findings[:_KEPT_FINDINGS]
    return [ModelFinding(rule=each.rule, quote=mask(each.quote), why=mask(each.why)) for each in kept]
