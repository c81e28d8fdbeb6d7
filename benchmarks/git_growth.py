"""How the git review grows with the tests of a change, the size of a file, and the Done tasks of a run.

Times are CPU time, git's included.
"""

import os
import subprocess
import tempfile
import tracemalloc
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from apm_tui.config.settings import Settings
from apm_tui.evidence.claims import Claims
from apm_tui.evidence.jobs import BackgroundJobs
from apm_tui.evidence.protocol import SourceContext
from apm_tui.evidence.repository.change import FileChange
from apm_tui.evidence.repository.facts import SPAN, TaskSpan
from apm_tui.evidence.repository.patches import file_patch
from apm_tui.evidence.repository.rules import findings_in
from apm_tui.evidence.repository.source import RepositorySource
from apm_tui.journal import Journal
from apm_tui.model import Log, Page, Run, Stage, Task
from apm_tui.model.evidence import GitReview
from apm_tui.model.runs import Words
from apm_tui.support.limits import MEGABYTE

Row = tuple[str, str]

_OLD_TEST = (
    "def test_total_{0}():\n    cart = make_cart({0})\n    cart.add('item {0}')\n    assert cart.total() == {0}\n"
)
_NEW_TEST = (
    "def test_price_of_order_{0}():\n    order = place('item {0}', quantity={0})\n    assert order.price > {0}.5\n"
)


def git_growth() -> Iterator[Row]:
    _rewritten_tests(30)  # loads the grammar
    usual, large = _rewritten_tests(300), _rewritten_tests(3_000)
    yield "300 and 3,000 rewritten tests", f"{usual:.2f} and {large:.2f} CPU-s ({large / usual:.1f}x)"
    _large_file(1)  # makes the imports
    usual, large = _large_file(10), _large_file(100)
    yield "A changed file of 10 and of 100 MB, peak of Python's memory", f"{usual:.2f} and {large:.2f} MB"
    yield from _done_tasks(100)
    yield from _done_tasks(1_000)


def _cpu_seconds() -> float:
    return sum(os.times()[:4])


def _rewritten_tests(number: int) -> float:
    before, after = ("\n".join(map(test.format, range(number))) for test in (_OLD_TEST, _NEW_TEST))
    began = _cpu_seconds()
    findings_in([FileChange("tests/test_cart.py", "M", 3 * number, 4 * number, before, after)])
    return _cpu_seconds() - began


def _large_file(megabytes: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        context = _project(Path(folder), commits=1)
        _git(context.root, "checkout", "-q", "-b", "work", "main")
        with (context.root / "data.json").open("w") as file:
            file.writelines(f"{number:>1023}\n" for number in range(megabytes * 1024 + 1))
        run = _run([Task(key="1", id="1", title="Add data", state="review", branch="work")])
        tracemalloc.start()
        changes = _reviews(context, run)[0].changes
        assert changes and "too large" in file_patch(changes, "data.json").omitted
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        context.journal.close()
    return peak / MEGABYTE


def _done_tasks(number: int) -> Iterator[Row]:
    """Each task added a module and changed a test, on a branch that was merged and deleted."""
    with tempfile.TemporaryDirectory() as folder:
        context = _project(Path(folder), commits=number + 1)
        commits = _git(context.root, "rev-list", "--reverse", "main").split()
        run = _run([Task(key=str(index), id=str(index), title="Work", state="done") for index in range(number)])
        for index in range(number):
            span = TaskSpan(branch=f"work-{index}", base=commits[index], tip=commits[index + 1])
            context.journal.put(SPAN, span, run.key, str(index))
        context.journal.catch_up()
        for start in ("first", "second"):
            began = _cpu_seconds()
            trace = Path(folder, f"{start}.trace")
            with mock.patch.dict(os.environ, GIT_TRACE=str(trace)):
                assert all(review.changes for review in _reviews(context, run)[:number])
            result = f"{_cpu_seconds() - began:.2f} CPU-s, {trace.read_text().count('built-in:'):,} git calls"
            yield f"{number:,} Done tasks, {start} start", result
        tracemalloc.start()
        reviews = _reviews(context, run)
        kept = tracemalloc.get_traced_memory()[0]
        tracemalloc.stop()
        yield f"{len(reviews) - 1:,} Done tasks, memory kept", f"{kept / MEGABYTE:.1f} MB"
        context.journal.close()


def _reviews(context: SourceContext, run: Run) -> list[GitReview]:
    source = RepositorySource(context)
    return [
        answer
        for answer in source.answers(run, list(source.questions(run, Claims(run))))
        if isinstance(answer, GitReview)
    ]


def _run(tasks: list[Task]) -> Run:
    logs = (
        Log(page=Page(label="Log", content="It works.", path=f"{task.key}.md"), task_key=task.key, claim="success")
        for task in tasks
    )
    stage = Stage(id="1", title="All", tasks=tuple(tasks))
    words = Words(framework="none")
    return Run(id="run", workflow="none", title="Run", words=words, key="run", stages=(stage,), logs=tuple(logs))


def _project(folder: Path, commits: int) -> SourceContext:
    root = folder.resolve() / "project"
    root.mkdir()
    _git(root, "init", "-q", "-b", "main")
    history = []
    for index in range(commits):
        history.append(f"commit refs/heads/main\ncommitter A <a@example.invalid> {index + 1} +0000\ndata 0\n")
        for path, text in ((f"part_{index % 50}.py", f"SIZE = {index}\n"), ("test_cart.py", _OLD_TEST.format(index))):
            history.append(f"M 100644 inline {path}\ndata {len(text)}\n{text}\n")
    _git(root, "fast-import", "--quiet", text="".join(history))
    _git(root, "reset", "-q", "--hard")
    return SourceContext(root, Settings(), Journal(folder / "journal.sqlite"), BackgroundJobs())


def _git(root: Path, *arguments: str, text: str = "") -> str:
    return subprocess.run(["git", *arguments], cwd=root, input=text, text=True, check=True, capture_output=True).stdout
