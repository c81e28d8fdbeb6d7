"""Seeded and quick by default. FUZZ=long runs them at length."""

import itertools
import os
import tempfile
from dataclasses import replace
from pathlib import Path

from hypothesis import example, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from apm_tui.documents.document import Document
from apm_tui.documents.yaml_tree import read_yaml, scan
from apm_tui.evidence.repository.claims import claims_in
from apm_tui.evidence.text.judge import check_text
from apm_tui.support.plain import printable
from apm_tui.ui.widgets.inline import styled_inline
from apm_tui.ui.widgets.look import LOOKS
from apm_tui.ui.widgets.markdown import PageLines
from apm_tui.workflows.apm.logs import read_log
from apm_tui.workflows.apm.plan import read_plan
from apm_tui.workflows.apm.v1.bus import read_message
from apm_tui.workflows.apm.v1.tracker import read_tracker
from apm_tui.workflows.gem_team import plan as gem
from apm_tui.workflows.knowzcode import records
from apm_tui.workflows.knowzcode.workgroup import read_workgroup
from tests.helpers.apm import Apm
from tests.helpers.others import apex_state, gem_plan, knowzcode

PIECES = [
    "\n", "\n", "\n", "---\n", "```", "| ", "|---|", " - ", "  ", "\t", ": ", "[", "]", "{", "}", '"', "'",
    "*a", "&a ", "**", "`", "#", "²",
    "## Stage 1: x", "### Task 1.1: y - A Agent", "* **Dependencies:** ", "Task 1.1-1.3",
    "status: Success\n", "tasks:\n", "- id: ",
    "wave: ", "| Task | Status |\n", "| 1.2 | Done |\n", "**Stage 1:** ", "1/0", "99999999999999999999",
    "not run", "tests", "未", "\\e", "İ",
    "| Node ID | Status |\n", "**Type:** ", "batch_size: ", "## Output\n",
]  # fmt: skip
TEXTS = st.lists(st.one_of(st.sampled_from(PIECES), st.text(max_size=4)), max_size=50).map("".join)


@given(TEXTS)
@example("---\n#")
def test_no_reader_raises_and_every_line_number_is_in_the_file(text):
    document = Document("bus/a/report.md", printable(text))
    log = read_log(document)
    for read in (read_message, read_workgroup, records.read_entries):
        read(document)
    claims_in(log.log.page)
    places = [
        *read_plan(document).problems,
        *read_tracker(document, frozenset({"1.1"})).problems,
        *gem.read_plan(document).problems,
        *log.problems,
    ]
    places += [*records.read_tracker(document)[1], *check_text(replace(log.log, claim="success"))]
    assert all(1 <= place.line <= len(document.lines) for place in places)


@given(TEXTS, st.integers(8, 60))
def test_any_text_is_drawn_within_the_width(text, width):
    lines = PageLines(Document("a.md", printable(text)).page("A"), inline=styled_inline)
    rows = [row for index in range(len(lines.texts)) for row in lines.draw(index, width + 16, LOOKS["dark"])]
    assert all(cell_len(row.plain.rstrip()) <= width + 16 and "\x1b" not in row.plain for row in rows)


@given(
    st.dictionaries(
        st.from_regex(r"[a-z]{1,6}", fullmatch=True), st.from_regex(r"[a-m1-9][a-z0-9.]{0,8}", fullmatch=True)
    )
)
def test_recovery_agrees_with_the_parser_on_valid_yaml(fields):
    lines = [f"{name}: {value}" for name, value in fields.items()]
    parsed, fault = read_yaml(lines)
    assert fault is None
    assert (
        {name: node.text for name, node in parsed.fields.items()}
        == {name: node.text for name, node in scan(lines).fields.items()}
        == fields
    )


@settings(max_examples=min(settings().max_examples, 1_500))  # each example writes four projects
@given(st.lists(st.tuples(st.integers(0, 99), st.floats(0, 1), st.none() | TEXTS), min_size=1, max_size=4))
def test_incremental_and_fresh_reads_agree(edits):
    with tempfile.TemporaryDirectory() as temporary:
        apm = Apm(Path(temporary))
        apm.finish("1.2", "3 of 4 tests pass.")
        gem_plan(apm)
        apex_state(apm, ("1",))
        knowzcode(apm)
        files = {path: path.read_text() for path in sorted(apm.root.rglob("*.*")) if path.is_file()}
        project, ages = apm.project(), itertools.count(1)
        for index, share, inserted in edits:
            project.read()
            path, text = list(files.items())[index % len(files)]
            cut = int(len(text) * share)
            path.unlink(missing_ok=True) if inserted is None else path.write_text(
                text[:cut] + inserted + text[cut + 9 :], errors="replace"
            )
            if path.exists():  # a clock's tick is longer than this loop
                os.utime(path, (path.stat().st_mtime - next(ages),) * 2)
            assert project.read() == apm.project().read()
