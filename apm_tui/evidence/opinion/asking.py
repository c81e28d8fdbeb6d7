"""One call to the user's model: headless, with no tools, in an empty folder."""

import shlex
import tempfile
import threading
from pathlib import Path
from typing import NamedTuple

from pydantic import ValidationError

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import Headless
from apm_tui.config.settings import OpinionTable
from apm_tui.evidence.jobs import Job
from apm_tui.evidence.opinion.facts import OPINION, Case, ModelAnswer, Opinion
from apm_tui.evidence.opinion.prompt import prompt_for
from apm_tui.evidence.protocol import SourceContext
from apm_tui.journal import Journal
from apm_tui.support import limits
from apm_tui.support.children import Child
from apm_tui.support.plain import one_line, uncoloured

AT_ONCE = 4
_ANSWER_BYTES = 100_000
_KEPT_FINDINGS = 10

_turns = threading.Semaphore(AT_ONCE)


class NoOpinionError(Exception):
    """For the reason given."""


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


def ask(journal: Journal, settings: OpinionTable, case: Case, cancelled: threading.Event) -> Opinion:
    """Blocks. An answer that is kept is not asked for again; a fault is."""
    if (known := journal.get(OPINION, item=case.key)) and not known.fault:
        return known
    try:
        if len(case.log.words) > limits.OPINION_CHARACTERS:
            raise NoOpinionError(f"the log has more than {limits.OPINION_CHARACTERS:,} characters")
        with _turns:
            opinion = _parsed(_output_of(call_for(settings), prompt_for(case), settings.timeout_s, cancelled))
    except NoOpinionError as error:
        opinion = Opinion(fault=str(error))
    journal.put(OPINION, opinion, item=case.key)
    return opinion


def ask_in_background(context: SourceContext, case: Case) -> None:
    def work(job: Job) -> None:
        ask(context.journal, context.settings.opinion, case, job.cancelled)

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
        raise NoOpinionError(f"{program} failed with exit status {status}: {one_line(said, 200)}".removesuffix(": "))
    return output


def _parsed(output: str) -> Opinion:
    """Models like to put a code fence or a sentence around their JSON."""
    try:
        answer = ModelAnswer.model_validate_json(output[output.find("{") : output.rfind("}") + 1])
    except ValidationError as error:
        raise NoOpinionError(f"the answer is malformed: “{one_line(output, 120)}”") from error
    return Opinion(findings=answer.findings[:_KEPT_FINDINGS])
