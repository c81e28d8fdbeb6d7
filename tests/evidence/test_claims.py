"""A claim's question is made again only when something that it is made from has changed."""

import pytest

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.questions import question_about


@pytest.fixture
def asked_again(apm):
    """After a change, the tasks whose questions are made again."""
    apm.log("1.2", age=60)
    project, made = apm.project(), []

    def make(log, task, given):
        made.append(log.task)
        return question_about(log, (log.page.content, task, given))

    earlier = Claims(project.read().runs[0])
    earlier.questions(make, "same")

    def ask(given="same"):
        run = project.read().runs[0]
        afresh = Claims(run).questions(make, given)
        made.clear()
        assert Claims(run, earlier).questions(make, given) == afresh
        return sorted(made)

    return ask


def test_none_while_nothing_changes(asked_again):
    assert asked_again() == []


def test_that_of_an_edited_log_though_the_order_changes(apm, asked_again):
    apm.edit(apm.log_path("1.1"), "12 passed", "13 passed")
    assert asked_again() == ["1.1"]


def test_that_of_a_changed_task(apm, asked_again):
    apm.edit(".apm/plan.md", "Add the cache", "Add a cache")
    assert asked_again() == ["1.2"]


def test_all_once_the_source_gives_something_else(asked_again):
    assert asked_again("other") == ["1.1", "1.2"]
