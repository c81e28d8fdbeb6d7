"""The lists beside the reader, for a framework's run and for plain chats."""

from tests.helpers.apm import Apm
from tests.helpers.screen import story, using
from tests.helpers.transcripts import ClaudeChat
from tests.workflows.chats.helpers import Repository


@story
async def test_a_list_that_hides_a_worker_says_how_many(tmp_path):
    apm = Apm(tmp_path / "project", {f"1.{n}": ("Part", f"agent-{n:02}", "") for n in range(1, 13)})
    async with using(apm.project(), (80, 18)) as user:
        await user.press("2")
        await user.sees("more ↓")
        names = [item.agent.name for item in user.app.board.buses.items]
        hidden = [name for name in names if f"{name}  " not in "\n".join(user.lines[5:])]
        assert hidden and f" {len(hidden)} more ↓" in user.screen
        await user.press("end")
        await user.sees(f" {len(hidden)} more ↑")


@story
async def test_buses_give_a_chats_command_without_its_change_of_folder(apm):
    ClaudeChat(apm.root).prompt().call("Bash", command=f"cd {apm.root}/a/very/long/way/down && make slow")
    async with using(apm.project(), (80, 24)) as user:
        await user.press("2")
        await user.sees("│   $ make slow")


@story
async def test_plain_chats_are_listed_in_place_of_buses_and_open_on_their_change(tmp_path):
    repository = Repository(tmp_path / "project").start({"a.py": "A = 1\n"})
    async with using(repository.project()) as user:
        await user.sees("Watching", "to start an APM run here")
        repository.chat("Add a cache").write("cache.py", "SIZE = 10\n").answers("Done: the cache is in.")
        await user.sees("1 Chats", "2 Changes", "▶ accept", "You asked   Add a cache", "1 + SIZE = 10", "a accept")
        assert "Buses" not in user.screen and "s send" not in user.screen and "open of open" not in user.screen
