from apm_tui.config.settings import Send, Settings
from apm_tui.demo import Demo
from tests.helpers.screen import story, using


@story
async def test_following_the_coach_plays_the_whole_run_with_a_return_and_its_mending():
    steps = [
        (["Y accepts the check", "runs the agents' code as you"], "Y"),
        (["Press a to approve", "Backed"], "a"),
        (["wrote a prompt"], "s"),
        (["R sends it back", "Contradicted", "test_height"], "R"),
        (["it is mended", "Backed"], "a"),
        (["S sends both"], "S y"),
        (["has handed off"], ""),
        (["2.1 reports"], "2 j"),
        (["Press a to approve"], "a"),
        (["ran low on context"], "s"),
        (["This needs a new chat"], "o"),
        (["2.2 reports", "Press a to approve"], "a"),
    ]
    with Demo(Settings(send=Send(delay_ms=0)), thinking_seconds=0.3) as demo:
        async with using(demo.project, multiplexer=demo.chats, coach=demo.coach) as user:
            for texts, keys in steps:
                await user.sees(*texts)
                await user.settled()
                await user.press(*keys.split())
            await user.sees("that was a whole run", "4/4")
            await user.press("t")
            await user.sees("approved", "has handed off")
            assert sum(event.kind == "returned" for event in demo.project.journal.events()) == 1
    assert not demo.project.root.exists()
