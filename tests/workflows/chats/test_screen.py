"""The dashboard and the demo, in a repository with no framework."""

from apm_tui.config.settings import Send, Settings
from apm_tui.demo.plain_repository import ChatsDemo
from tests.helpers import shop
from tests.helpers.screen import copied, story, using
from tests.helpers.transcripts import ClaudeChat
from tests.workflows.chats.helpers import Chat, Repository


@story
async def test_following_the_coach_accepts_one_change_and_has_the_other_mended():
    steps = [
        (["Y runs your own check", "Why are prices kept in cents?", "Charge for delivery"], "Y"),
        (["R sends it back", "Contradicted", "test_one_loaf"], "R"),
        (["sent back once", "Press a to accept"], "a"),
        (["1/2", "Press a to accept"], "a"),
    ]
    with ChatsDemo(Settings(send=Send(delay_ms=0)), thinking_seconds=0.3) as demo:
        async with using(demo.project, multiplexer=demo.chats, coach=demo.coach) as user:
            for texts, keys in steps:
                await user.sees(*texts)
                await user.settled()
                await user.press(*keys.split())
            await user.sees("that is all", "2/2")
            assert list(demo.chats.said.values()) == ["❯ [apm-tui]"]
    assert not demo.project.root.exists()


@story
async def test_from_an_empty_repository_to_a_change_that_is_sent_back_and_accepted(tmp_path):
    repository = Repository(tmp_path / "shop").start(shop.BASE)
    shop.accept(repository)
    async with using(repository.project()) as user:
        await user.sees("Waiting for a chat", "start an APM run")
        chat = repository.chat("Take ten off")
        await user.sees("Take ten off", "working")
        chat.write("orders.py", shop.BROKEN_ORDERS).answers("Done, ten are taken off.")
        await user.sees("Contradicted", "test_total")
        for key in "sc":
            await user.press(key)
            await user.sees("There is no message to carry")
        await user.press("R")
        await user.until(lambda: copied(user))
        assert "test_total" in copied(user)[0]
        await user.press("a")
        await user.sees("despite 1 flag")
        await user.press("y")
        await user.sees("Accepted “Take ten off”", "1/1")
        assert len(copied(user)) == 1


@story
async def test_code_that_has_changed_unseen_is_not_accepted(repository):
    repository.chat().write("cache.py").answers()
    async with using(repository.project()) as user:
        await user.sees("cache.py")
        user.follower.collector.stop()
        repository.write("unseen.py", "x = 1\n")
        await user.press("a")
        await user.sees("the code has changed since")
    assert len(repository.open_tasks()) == 1


@story
async def test_beside_a_workspace_the_other_chats_are_one_key_away(apm):
    shop.open_shop(apm, check="")
    ClaudeChat(apm.root).prompt("/apm-4-check-tasks api-agent").write("worker.py")
    Chat(apm.root).asked("Tidy the readme").write("README.md").answers()
    async with using(apm.project()) as user:
        assert not user.app.project.follows_chats
        await user.press("T")
        await user.sees("Tidy the readme", "README.md")
        assert "api-agent" not in user.screen and "worker.py" not in user.screen
        await user.press("T")
        await user.sees("api-agent")
        await user.until(lambda: not user.app.project.follows_chats)


@story
async def test_each_new_change_opens_its_review_and_a_note_goes_back_to_its_chat(repository):
    chat = repository.chat("Why is the price 1?").answers("It is a test.")
    async with using(repository.project(), (80, 24)) as user:
        await user.sees("No change waits for you")
        chat.asked("Add a cache for it").write("cache.py").answers()
        await user.sees(
            "accept  Add a cache for it", "You asked   Why is the price 1?", "And last    Add a cache for it"
        )
        await user.settled()
        await user.press("a")
        await user.sees("Accepted “Add a cache for it”")
        chat.asked("Now add an index").write("index.py").answers()
        await user.sees("You asked   Now add an index")
        await user.settled()
        await user.press("r", *"Sort it", "enter")
        await user.until(lambda: copied(user))
        assert copied(user)[0].endswith("Sort it")
