"""What once was unreadable at real sizes."""

import re

from tests.helpers.apm import Apm
from tests.helpers.screen import story, using

WIDE_TABLE = (
    "\n| Endpoint | Purpose | Who may call it | What it returns | Limits |\n|---|---|---|---|---|\n"
    "| /kites | Lists every kite in stock | Any visitor at all | A page of twenty kites | Sixty calls a minute |\n"
)


@story
async def test_a_wide_table_keeps_every_word_and_front_matter_is_no_yaml(apm):
    apm.finish("1.2", WIDE_TABLE)
    async with using(apm.project(), (60, 30)) as user:
        await user.press("enter")
        await user.turns_to("Log")
        await user.sees("[Log]", "Limits", "Sixty", "minute", "twenty")
        assert "|" not in user.screen and "status: Success" not in user.screen
        await user.press("m")
        await user.sees("status: Success")


@story
async def test_a_pop_up_is_as_high_as_its_text(apm):
    apm.finish("1.2", "38 of 41 tests pass.")
    async with using(apm.project(), (120, 40)) as user:
        await user.press("a")
        await user.sees("Approve despite")
        assert user.app.screen.query_one("#box").size.height < 10


@story
async def test_a_narrow_window_gives_spare_rows_to_the_reader_and_offers_the_keys_that_fit(apm):
    apm.finish("1.2")
    async with using(apm.project(), (70, 25)) as user:
        await user.sees("2.1 Ship it", "Plan asks")
        assert all(hint in user.lines[-1] for hint in ("a approve", "v check", ": more", "? help"))


@story
async def test_the_graph_folds_finished_stages_and_opens_on_the_work_in_hand(tmp_path):
    tasks = {f"{stage}.{n}": (f"Part {stage}-{n}", "api-agent", "") for stage in (1, 2) for n in range(1, 10)}
    apm = Apm(tmp_path / "project", tasks)
    apm.track(dict.fromkeys(tasks, "Done") | {"2.9": "Active"})
    async with using(apm.project(), (60, 20)) as user:
        await user.press("g")
        await user.sees("dependencies", "Part 2-9", "2.9 waits for")
        picture = user.app.screen.picture
        assert picture.current.task.id == "2.9"
        assert "Part 1-1" not in "".join(row.plain for row in picture.draw(56, 30))


@story
async def test_the_tracker_keeps_rows_however_much_next_takes(apm):
    apm.finish("1.2")
    apm.dispatch("1.3")
    async with using(apm.project(), (100, 19)) as user:
        await user.sees("◆ 1.2", "● 1.3", "3 Memory Logs")
    async with using(apm.project(), (60, 20)) as user:
        await user.sees("1.1 Create", "2.1 Ship it")


@story
async def test_the_graphs_highlights_follow_the_selection(tmp_path):
    tasks = {"1.1": ("Dig", "api-agent", ""), "1.2": ("Pour", "api-agent", "1.1"), "1.3": ("Build", "api-agent", "1.2")}
    apm = Apm(tmp_path / "project", tasks)
    apm.track({"1.1": "Active", "1.2": "Waiting: 1.1", "1.3": "Waiting: 1.2"})
    async with using(apm.project(), (60, 20)) as user:

        def lit(word):
            return re.findall(rf"(\d\.\d) \w+ +{word}", user.screen)

        await user.press("g")
        await user.sees("1.1 waits for nothing")
        assert (lit("needed"), lit("waits on it")) == ([], ["1.2"])
        await user.press("j")
        await user.sees("1.2 waits for 1.1")
        assert (lit("needed"), lit("waits on it")) == (["1.1"], ["1.3"])
