"""Comments on lines of the diff, from the first letter to the Worker."""

import pytest

from tests.helpers import cache_task, shop
from tests.helpers.screen import copied, story, using

TO_THE_IMPORT = (">", *"jjj")  # line 3 of cache.py


@pytest.fixture
def task(apm):
    cache_task.start(apm, check="")
    cache_task.works(apm)
    return apm


async def comment(user, text, *moves):
    await user.sees("+ _known = {}")
    await user.settled()
    await user.press(*moves, "enter", *text, "enter")
    await user.sees(f"✎ {text}"[:6])


@story
async def test_comments_go_to_the_worker_in_one_message_with_file_and_line(task):
    async with using(task.project(), (120, 70)) as user:
        await comment(user, "Import lazily", *TO_THE_IMPORT)
        assert "✎ Import lazily" in user.line_after("3 + from prices import price_of")
        await comment(user, "Keep this", ">", *"jjj")
        await user.press("k")
        await user.sees("R send 2 comments")
        await user.press("R")
        await user.sees("Copied for api-agent")
        (message,) = copied(user)
        assert "In cache.py:3\n| from prices import price_of\nImport lazily" in message
        assert "In orders.py:3 (removed)\n| from prices import price_of\nKeep this" in message
        await user.no_longer_sees("✎")


@story
async def test_a_comment_is_changed_and_dropped_and_no_typing_is_lost_to_escape(task):
    async with using(task.project(), (120, 50)) as user:
        await comment(user, "First", *TO_THE_IMPORT)
        await user.press("enter", *" and second", "escape")
        await user.sees("✎ First  ")
        await user.press("j", "enter", "enter")
        await user.sees("✎ First and second")
        assert user.screen.count("✎") == 1
        await user.press("x")
        await user.no_longer_sees("✎")
        await user.press("R")
        await user.sees("What should change?")


@story
async def test_a_comment_outlasts_a_restart_follows_its_line_and_keeps_no_secret(task):
    async with using(task.project(), (120, 50)) as user:
        await comment(user, "Try API_TOKEN=hunter2hunter2", *TO_THE_IMPORT)
    checkout = shop.worktree(task, "1.2")
    checkout.write("cache.py", "import os\nimport sys\n" + cache_task.CACHE)
    async with using(task.project(), (120, 50)) as user:
        await user.sees("5 + from prices import price_of")
        assert "✎ Try API_TOKEN=REDACTED" in user.line_after("5 + from prices import price_of")
        (checkout.root / "cache.py").unlink()
        await user.sees("3 files", "✎ Try API_TOKEN=REDACTED   cache.py:3")


@story
async def test_approving_asks_before_it_leaves_comments_behind(task):
    async with using(task.project(), (120, 50)) as user:
        await comment(user, "Not yet", *TO_THE_IMPORT)
        await user.press("a")
        await user.sees("Go on without sending 1 comment?")
        await user.press("escape")
        await user.sees("✎ Not yet")
        assert copied(user) == []
        await user.press("a", "y")
        await user.until(lambda: copied(user) == ["/apm-5-check-reports api-agent"])


@story
async def test_contradicted_work_goes_back_with_its_evidence_and_the_comments(task):
    task.finish("1.2", "38 of 41 tests pass.")
    async with using(task.project(), (120, 50)) as user:
        await comment(user, "Look here", *TO_THE_IMPORT)
        await user.press("R")
        await user.until(lambda: copied(user))
        assert "38 of 41" in copied(user)[0] and "In cache.py:3" in copied(user)[0]
