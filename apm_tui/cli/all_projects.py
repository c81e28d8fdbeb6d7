"""`apm-tui status --all`."""

from argparse import Namespace
from collections.abc import Iterator

from apm_tui.cli.as_json import Json, print_json, run_json
from apm_tui.cli.common import settings
from apm_tui.cli.known_projects import chosen_roots
from apm_tui.cli.output import say
from apm_tui.engine.projects.survey import survey
from apm_tui.engine.projects.tracker import Sighting
from apm_tui.project.summary import NONE_KNOWN, ProjectSummary
from apm_tui.support.plain import count, listed, one_line


def status_of_all(options: Namespace) -> int:
    chosen = settings()
    sightings = survey(chosen_roots(options), chosen, with_all_runs=options.json)
    summaries = [sighting.summary for sighting in sightings]
    if options.json:
        print_json({"projects": list(map(_as_json, sightings))})
    elif options.short:
        say(_short(summaries), chosen.ascii)
    else:
        say("\n\n".join("\n".join(_described(summary)) for summary in summaries) or NONE_KNOWN, chosen.ascii)
    return 0


def _as_json(sighting: Sighting) -> Json:
    summary = sighting.summary
    return {
        "root": summary.root,
        "problem": summary.problem,
        "needs": summary.needs,
        "relay": summary.relay,
        "runs": list(map(run_json, sighting.runs)),
    }


def _short(summaries: list[ProjectSummary]) -> str:
    needing = ", ".join(summary.name for summary in summaries if summary.needs)
    unreadable = sum(bool(summary.problem) for summary in summaries)
    parts = (count(len(summaries), "project"), needing and f"▶ {needing}", f"! {unreadable}" if unreadable else "")
    return one_line(listed(*parts, gap=" ")).replace("#", "")  # tmux reads # as the start of a style


def _described(summary: ProjectSummary) -> Iterator[str]:
    yield f"{one_line(summary.name)}  {one_line(summary.root, 1_000)}"
    if summary.problem:
        yield f"  ! {summary.problem}"
        return
    standings = ", ".join(f"{number} {standing}" for standing, number in summary.standings.items())
    turn = f"▶ {summary.turn}" if summary.needs else summary.turn
    progress = f"{summary.done}/{summary.total} done" if summary.total else ""
    yield f"  {listed(turn, progress, standings, count(summary.flags, 'flag') if summary.flags else '')}"
    yield f"  {summary.about}"
    yield from (f"    {need}" for need in summary.needs)
