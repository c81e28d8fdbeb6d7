"""What could not be read in an APM v1 run."""

from apm_tui.model import Problem
from apm_tui.support.plain import is_word
from apm_tui.workflows.apm.v1.reading import Reading

STRAY = "no agent reads this file: a bus is one task.md, report.md and handoff.md"


def problems_of(reading: Reading) -> list[Problem]:
    """Call it last, since it takes over the files that were refused."""
    plan, tracker = reading.plan, reading.tracker
    problems = [*reading.installation.problems, *plan.problems, *tracker.problems]
    for document in (reading.spec, reading.index, *(each.file.document for each in reading.bus_messages)):
        problems += document.problems(document.front_matter.fault) if document else []
    problems += [problem for log, _ in reading.logs for problem in log.problems]
    for name in (bus.agent for bus in reading.buses.values() if not is_word(bus.agent)):
        message = "this folder's name cannot be an agent id, so its messages are not offered"
        problems.append(Problem(path=f"{reading.installation.folder}/bus/{name}", message=message))
    if reading.plan_file and not plan.entries and tracker.started:
        message = "no task headings such as `### Task 1.1: Title - Worker` were found"
        problems.append(Problem(path=reading.plan_file.path, message=message))
    if reading.tracker_file and reading.has_lost_its_rows():
        message = "no table of tasks was found, so no message can be told from a stale one"
        problems.append(Problem(path=reading.tracker_file.path, message=message))
    for stage in reading.passed:
        message = f"stage {stage.id} has no rows, nor a line such as `**Stage {stage.id}:** Complete`"
        first = next(iter(tracker.rows.values())).place
        problems.append(Problem(path=first.path, line=first.line, message=message))
    for document in (document for bus in reading.buses.values() for document in bus.strays):
        problems.append(Problem(path=document.path, message=STRAY))
    problems += reading.files.take_problems()
    named = {(problem.path, problem.line) for problem in problems}
    for each in reading.bus_messages:
        if each.doubt and (each.doubt.place.path, each.doubt.place.line) not in named:
            message = f"{each.file.document.path} needs a look: {each.doubt.cause}"
            problems.append(Problem(path=each.doubt.place.path, line=each.doubt.place.line, message=message))
    return problems
