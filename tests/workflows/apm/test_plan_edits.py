"""A plan is read again only from the stage of an edit on, and must say what a reading from the top says."""

from dataclasses import astuple
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apm_tui.documents.document import Document
from apm_tui.support import plain
from apm_tui.workflows.apm import plan
from apm_tui.workflows.apm.plan import read_plan

ONE, TWO = "## Stage 1: a\n### Task 1.1: b - Ann\n", "## Stage 2: c\n### Task 2.1: d - Bo\n"
WORKERS = "## Workers\n| Worker |\n|---|\n| Bo |\n"
LINES = [
    *(ONE + TWO + WORKERS).splitlines(), ONE, TWO, WORKERS, "", "---", "title: x", "```", "Words.",
    "# Plan", "# Task 1.2: e", "## Task 3.1: f", "### Task 1x", "### Phase 4: g", "## Phase 1 Dependencies",
    "#### Steps", "* **Dependencies:** Stage 1",
]  # fmt: skip


def said(read):
    return read.stages, [astuple(entry) for entry in read.entries], read.workers, read.problems, read.ids


def read_in_turn(*versions):
    """Checks each against a reading of its own."""
    document = None
    with patch.object(plain, "_BLOCK", 1):
        for text in versions:
            document = Document("plan.md", text, earlier=document)
            assert said(document.once(read_plan)) == said(read_plan(Document("plan.md", text)))


EDITS = {
    "a new task": (ONE + TWO, ONE + TWO + "### Task 2.2: e\n"),
    "an id from above": (ONE + TWO, ONE + TWO + "### Task 1.1: e\n"),
    "a stage that is no longer one": (ONE + TWO, ONE + TWO.replace("## Stage 2", "Stage 2")),
    "Workers that come below": (ONE + TWO, ONE + TWO + WORKERS),
    "Workers that go from below": (ONE + TWO + WORKERS, ONE + TWO),
    "a task that holds stages": ("# Task 1.2: e\n" + ONE + TWO, "# Task 1.2: e\n" + ONE + TWO + "Words.\n"),
    "front matter that closes": ("---\na: b\n" + ONE + "text\n" + TWO, "---\na: b\n" + ONE + "text\n" + TWO + "---\n"),
    "problems on both sides": ("### Task 1x\n" + TWO + "### Task 2x!\n", "### Task 1x\n" + TWO + "### Task x3\n"),
}


@pytest.mark.parametrize("versions", EDITS.values(), ids=EDITS)
def test_an_edit_and_its_undoing(versions):
    read_in_turn(*versions, versions[0])


SOME_LINES = st.lists(st.sampled_from(LINES), max_size=20)


@given(SOME_LINES, st.lists(st.tuples(st.integers(0, 20), st.integers(0, 2), SOME_LINES), max_size=4))
def test_any_edits(lines, edits):
    versions = ["\n".join(lines)]
    for start, removed, added in edits:
        lines[start : start + removed] = added[:3]
        versions.append("\n".join(lines))
    read_in_turn(*versions)


@pytest.fixture
def long_plan():
    stages = (f"## Stage {n}: Part\n### Task {n}.1: Do it\n{'Words. ' * 100}\n" for n in range(1, 6))
    document = Document("plan.md", "".join(stages))
    document.once(read_plan)
    return document


def edited(document, old, new):
    later = Document(document.path, document.text.replace(old, new, 1), earlier=document)
    later.once(read_plan)
    return later


def test_the_stages_above_an_edit_are_not_gone_through(long_plan):
    with patch.object(plan, "_entry", wraps=plan._entry) as entry:
        edited(long_plan, "5.1: Do it", "5.1: Do that")
    assert [call.args[3] for call in entry.call_args_list] == ["4.1", "5.1"]


def test_a_later_edit_at_the_top_still_finds_their_entries(long_plan):
    once = edited(long_plan, "5.1: Do it", "5.1: Do that")
    with patch.object(plan, "read_entry", wraps=plan.read_entry) as read_entry:
        edited(once, "1.1: Do it", "1.1: Do that")
    assert [call.args[0] for call in read_entry.call_args_list] == ["1.1"]
