from apm_tui.config.settings import Settings
from apm_tui.demo import Demo
from apm_tui.project.view import view_of
from tests.helpers.screen import story, using


@story
async def test_following_the_coach_plays_the_whole_run():
    steps = [
        ("Press a to approve", "a"),
        ("wrote a prompt", "s"),
        ("but is it?", "f r enter"),
        ("wrote a follow-up", "s"),
        ("Press a to approve", "a"),
        ("S sends both", "S y"),
        ("has handed off", ""),
        ("2.1 reports", "2 j"),
        ("Press a to approve", "a"),
        ("ran low on context", "s"),
        ("This needs a new chat", "o"),
        ("2.2 reports", "a"),
    ]
    with Demo(Settings(send={"delay_ms": 0}), thinking_seconds=0.3) as demo:
        async with using(demo.project, multiplexer=demo.chats, coach=demo.coach) as user:
            for hint, keys in steps:
                await user.sees(hint)
                await user.settled()
                await user.press(*keys.split())
            await user.sees("that was a whole run", "4/4")
            await user.press("t")
            await user.sees("approved", "changes asked", "has handed off")
            assert view_of(demo.project, demo.project.read()).runs[0].follow_ups == 1
    assert not demo.project.root.exists()
