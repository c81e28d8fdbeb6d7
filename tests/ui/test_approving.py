import threading
from contextlib import contextmanager

import pytest

from apm_tui.evidence.repository.reviewing import GitReviewer
from tests.helpers.screen import copied, story, using

REPORT = "/apm-5-check-reports api-agent"


@contextmanager
def held_up(monkeypatch, task):
    """Git does not answer about this task until the block ends."""
    released, of_log = threading.Event(), GitReviewer.of_log

    def slow(inspection, log):
        if log.task == task:
            released.wait()
        return of_log(inspection, log)

    monkeypatch.setattr(GitReviewer, "of_log", slow)
    try:
        yield
    finally:
        released.set()


@pytest.mark.parametrize(("size", "keys"), [((60, 20), ""), ((120, 36), "k")])
@story
async def test_text_that_is_not_on_screen_is_opened_instead_of_approved(apm, size, keys):
    apm.finish("1.2")
    async with using(apm.project(), size) as user:
        await user.press(*keys, "a")
        await user.sees("press a again", "? Unproven")
        assert apm.run().actions[0].approval == ""
        await user.press("a")
        await user.until(lambda: apm.run().actions[0].approval == "approved")


@story
async def test_a_narrow_window_opens_the_report_that_answers_a_delivery(apm):
    apm.dispatch("1.2")
    async with using(apm.project(), (60, 20)) as user:
        await user.press("c")
        await user.sees("copied")
        apm.finish("1.2")
        await user.sees("? Unproven")
        await user.press("a")
        await user.until(lambda: apm.run().actions[0].approval == "approved")


@story
async def test_nothing_is_called_clean_or_approved_before_git_has_answered(apm, monkeypatch):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm/"})
    apm.dispatch("1.2")
    async with using(apm.project()) as user:
        with held_up(monkeypatch, "1.2"):
            apm.finish("1.2", more="\n## Output\n- `src/cache.py`\n")
            await user.sees("Pending", "not looked at yet", "check-reports")
            await user.press("a")
            await user.sees("Waiting for evidence:", "repository")
            assert apm.run().actions[0].approval == ""
        await user.sees("Approve despite 1 flag?")


@story
async def test_a_slow_source_delays_neither_another_source_nor_another_tasks_approval(apm, monkeypatch):
    apm.finish("1.2")
    async with using(apm.project()) as user:
        with held_up(monkeypatch, "1.1"):
            apm.log("1.1", "Two tests still fail.")
            await user.sees("⚐ 1", "checking, 1 left")
            await user.press("a")
            await user.until(lambda: copied(user) == [REPORT])


@story
async def test_approving_asks_about_flags_and_goes_stale_when_the_text_changes(apm):
    apm.finish("1.2", "No tests were run.")
    async with using(apm.project()) as user:
        await user.press("a", "enter")
        await user.sees("Approve despite 1 flag?", "No tests were run.")
        await user.press("y")
        await user.sees("approved", "Copied for manager")
        apm.log("1.2", "12 passed")
        await user.sees("approval stale")


@story
async def test_a_message_that_changes_behind_a_dialog_is_not_delivered(apm):
    apm.finish("1.2", "No tests were run.")
    async with using(apm.project()) as user:
        await user.press("a")
        apm.log("1.2", "Something else.")
        await user.press("y")
        await user.sees("changed or gone")
        assert copied(user) == []


@story
async def test_requested_changes_quote_the_evidence_inertly_and_apart_from_the_command(apm):
    apm.finish("1.2", "Tests were not run, see @secrets and !`id`.")
    async with using(apm.project()) as user:
        await user.press("r", *"redo", "enter")
        await user.sees("Deliver your note like this?", "！id")
        await user.press("y")
        await user.until(lambda: copied(user))
        command, _, note = copied(user)[0].partition("\n\n")
        assert command == REPORT and "Tests were not run" in note and note.endswith("redo")
        assert "@" not in note and "`" not in note


@story
async def test_a_bad_prompt_goes_back_to_the_manager_and_is_held(apm):
    apm.dispatch("1.2")
    before = apm.read(".apm/bus/api-agent/task.md")
    async with using(apm.project()) as user:
        await user.press("r", *"vague", "enter")
        await user.sees("held for <1m", "Copied for manager")
        assert apm.read(".apm/bus/api-agent/task.md") == before


@story
async def test_a_delivered_message_is_delivered_again_only_after_a_question(apm):
    apm.dispatch("1.2")
    async with using(apm.project()) as user:
        await user.press("d", "s")
        await user.sees("Deliver it all the same?", "already with api-agent")
        await user.press("escape")
        assert copied(user) == []
        await user.press("s", "y")
        await user.until(lambda: copied(user) == ["/apm-4-check-tasks api-agent"])


@story
async def test_a_message_in_doubt_needs_a_look_and_goes_only_after_a_question(apm):
    apm.dispatch("1.2")
    apm.track({"1.2": "Delivered to Worker"})
    async with using(apm.project()) as user:
        await user.sees("needs a look: 1.2 is on the bus, but task 1.2 has a status that is not understood", "1.2?")
        await user.press("s")
        await user.sees("This message may be stale")
        assert copied(user) == []
        await user.press("y")
        await user.until(lambda: copied(user) == ["/apm-4-check-tasks api-agent"])
