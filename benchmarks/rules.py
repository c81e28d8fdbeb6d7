"""The text rules: their cost for a log, and how it grows on lines made to be slow."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from apm_tui.documents.document import Document
from apm_tui.documents.files import read_text
from apm_tui.evidence.text.judge import check_text
from apm_tui.workflows.apm.logs import read_log
from benchmarks import workspaces

HOSTILE = (
    *("not ", "tests fail ", "1/", "1 of ", "**", "a", " ", '"', "not run. ", "未测试", "target 1 "),
    *("- [ ] x\n", "Tests should pass.\n", "2 tests failed.\n", "Old failure, unrelated.\n"),
)


def _milliseconds(texts: Sequence[str]) -> float:
    """Mean CPU time for a log that claims success, in the best of three passes: the first compiles the patterns."""
    logs = [log for text in texts if (log := read_log(Document("log.md", text)).log).claim == "success"]
    passes = []
    for _ in range(3):
        since = time.process_time()
        for log in logs:
            check_text(log)
        passes.append(time.process_time() - since)
    return min(passes) * 1000 / len(logs)


def rules(own_logs: Path | None) -> Iterator[tuple[str, str]]:
    yield "Text rules, a generated 4 KB log", f"{_milliseconds([workspaces.log(n, 1) for n in range(200)]):.2f} ms"
    if own_logs:
        texts = [read_text(path) for path in own_logs.rglob("*.md")]
        yield f"Text rules, a log of {own_logs.name}/", f"{_milliseconds(texts):.2f} ms"

    def cost(unit: str, size: int) -> float:
        return _milliseconds([f"---\nstatus: Success\n---\n## Issues\nfailed {unit * (size // len(unit))}"])

    costs = [(cost(unit, 20_000), cost(unit, 200_000)) for unit in HOSTILE]
    growth, slowest = max(long / short for short, long in costs), max(long for _, long in costs)
    yield "Text rules, hostile lines of 20 KB, then 200 KB", f"at most {growth:.1f}x the time, and {slowest:.0f} ms"
