import gc
import subprocess
import sys

import pytest
from rich.cells import cell_len

from apm_tui.ui.screens.dialogs import Pager
from apm_tui.ui.screens.picker import Picker
from tests.helpers.screen import copied, story, using

REPORT = "/apm-5-check-reports api-agent"
HOSTILE = "[/api/users] app/[id]/p.tsx list[str] [@click=app.quit]"


@story
async def test_it_opens_on_the_report_with_its_evidence_and_copies_the_command(apm):
    apm.finish("1.2", "38 of 41 tests pass")
    async with using(apm.project()) as user:
        await user.sees("Kitebox · APM 1 · Stage 1 of 2", "1/4", "⚑ 1", REPORT, "“38 of 41 tests pass”", "line 12")
        await user.sees("Plan asks   The suite passes.", "Agent says  38 of 41")
        await user.press("c")
        await user.sees("Copied for manager via OSC 52", "copied")
        await user.press("[", "[", "C")
        await user.until(lambda: copied(user) == [REPORT, apm.read(".apm/bus/api-agent/report.md")])
        await user.press("y")
        await user.sees("Select with the mouse")


@story
async def test_a_clean_log_says_what_was_checked_and_one_without_status_says_so(apm):
    apm.finish("1.2")
    async with using(apm.project()) as user:
        await user.sees("Unproven  no check is accepted yet", "no transcript of this work was found", "no git here")
        apm.write(apm.log_path("1.2"), "# Task 1.2 - Add the cache\nSome notes.")
        await user.sees("makes no claim")


@pytest.mark.parametrize("size", [(40, 12), (60, 20), (80, 24), (200, 50)])
@story
async def test_the_next_action_is_whole_at_any_size_and_after_a_resize(apm, size):
    apm.finish("1.2")
    apm.dispatch("1.3")
    async with using(apm.project(), size) as user:
        await user.sees("▶ manager", REPORT, "? help")
        await user.pilot.resize_terminal(41, 13)
        await user.sees("▶ manager", REPORT, "1 of 2")


@story
async def test_a_narrow_window_shows_one_pane_and_gives_its_spare_rows_to_the_reader(apm):
    apm.finish("1.2")
    async with using(apm.project(), (60, 24)) as user:
        await user.sees("2.1 Ship it", "Unproven")
        await user.press("enter")
        await user.sees("[Review]", "Agent says")
        assert "2.1 Ship it" not in user.screen
        await user.press("escape", "2")
        await user.sees("handoff", "web-agent")
        await user.press("3")
        await user.sees("1.1 Success Create the schema")


@story
async def test_file_text_is_shown_verbatim_and_never_reaches_the_terminal_as_a_sequence(apm):
    apm.tasks["1.2"] = (HOSTILE, "api-agent", "1.1")
    apm.plan()
    apm.finish("1.2", f"{HOSTILE} tests were not run\n\n<slug> __init__.py \x1b]2;owned\a")
    apm.edit(".apm/tracker.md", "title: Kitebox", 'title: "[/] \\e[31m"')
    async with using(apm.project(), (220, 50)) as user:
        await user.turns_to("Log")
        await user.sees("<slug> __init__.py", "[/] \ufffd[31m")
        assert user.screen.count(HOSTILE) >= 4 and "\x1b" not in user.screen
        for key in "rg/a":
            await user.press(key)
            await user.sees(HOSTILE)
            await user.press("escape")


@story
async def test_chinese_and_emoji_titles_keep_the_columns_aligned(apm):
    apm.tasks["1.2"] = ("缓存层 🪁 " * 9, "api-agent", "1.1")
    apm.plan()
    async with using(apm.project(), (60, 19)) as user:
        rows = [line for line in user.lines if "-agent │" in line]
        assert len(rows) == 3 and {cell_len(row) for row in rows} == {60}


@story
async def test_cursor_highlight_and_scroll_stay_when_another_task_ends(apm):
    apm.log("1.1", "\n".join(f"- line {number}" for number in range(200)))
    apm.dispatch("1.3")
    async with using(apm.project()) as user:
        await user.press("k", "k", "enter")
        await user.turns_to("Log")
        await user.press("pagedown", "pagedown")
        before = [line[50:] for line in user.lines[8:30]]
        apm.finish("1.2")
        await user.sees(REPORT, "▶ web-agent")
        assert [line[50:] for line in user.lines[9:31]] == before
        await user.sees("▏   ✓ 1.1")


@story
async def test_a_1_mb_log_is_drawn_only_where_it_is_read(apm):
    apm.finish(
        "1.2", more="".join(f"- entry {number} of a very long log, with `code` in it\n" for number in range(22_000))
    )
    async with using(apm.project()) as user:
        await user.press("enter")
        await user.turns_to("Log")
        await user.press(*"j" * 30, "end")
        await user.sees("entry 21999")
        assert len(user.app.board.reader._cache) < 300


@story
async def test_flags_are_visited_dismissed_and_restored(apm):
    apm.finish("1.2", more="- filler\n" * 80 + "\nStill blocked on the key.")
    apm.track({"1.3": "Done"})
    async with using(apm.project()) as user:
        await user.press("f")
        await user.sees("▌Still blocked on the key.", "something still blocks it")
        await user.press("x")
        await user.no_longer_sees("⚑ 1")
        await user.press("x")
        await user.sees("Restored open-blocker", "⚑ 1")


@story
async def test_a_flag_in_the_tracker_opens_the_tracker_at_its_line(apm):
    apm.log("1.2")
    async with using(apm.project()) as user:
        await user.press("f")
        await user.sees(".apm/tracker.md", "▌1.2  │ Ready")


@story
async def test_delivery_is_marked_and_the_bell_rings_when_the_turn_comes_back(apm):
    apm.dispatch("1.2")
    async with using(apm.project()) as user:
        await user.press("d")
        await user.sees("with api-agent for <1m")
        assert "\a" not in user.terminal
        apm.finish("1.2")
        await user.sees("▶ manager")
        assert "\a" in user.terminal
        written = "".join(user.terminal)
        assert "]9;apm-tui: project: manager" in written and "]2;▶ manager" in written
        await user.settled()
        await user.press("t")
        await user.sees(
            "Waiting on you", "delivered      api-agent: 1.2 is on the bus  waited", "arrived        manager"
        )


@story
async def test_settings_silence_rebind_and_simplify(apm):
    quiet = {"bell": False, "title": False, "desktop": False}
    async with using(apm.project(notify=quiet, ascii=True, keys={"mark_delivered": "z"})) as user:
        apm.finish("1.2", "3 of 4 tests pass.")
        await user.sees("> manager", "! 1")
        assert user.screen.isascii() and user.terminal == []
        await user.press("d", "z")
        await user.sees("with manager")


@story
async def test_without_colour_every_state_still_has_a_sign(apm, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    apm.finish("1.2", "3 of 4 tests pass.")
    async with using(apm.project()) as user:
        await user.sees("✓ 1.1", "▌   ◆ 1.2", "○ 1.3", "· 2.1", "[Review]", "contradicted ⚑ 1", "▶ manager")
        styles = [segment.style for strip in user.app.screen._compositor.render_strips() for segment in strip]
        assert all(not style or not style.color or style.color.is_default for style in styles)


@story
async def test_one_attempt_is_compared_with_the_last(apm):
    apm.finish("1.2", "3 of 4 tests pass.")
    async with using(apm.project()) as user:
        await user.press("=")
        await user.sees("No earlier version")
        apm.log("1.2", "All 4 tests of the cache pass.")
        await user.sees("All 4 tests")
        await user.press("=")
        await user.sees("-3 of 4 tests pass.", "+All 4 tests")


@story
async def test_the_diff_tab_shows_the_branch(apm):
    apm.start_branch()
    apm.commit({"cache.py": "SIZE = 10\n"})
    apm.finish("1.2")
    async with using(apm.project()) as user:
        await user.press("]")
        await user.sees("[Diff]", "1 + SIZE = 10")


@story
async def test_search_narrows_filters_and_opens_the_line(apm):
    apm.finish("1.2", "3 of 4 tests pass.", more="- filler\n" * 80 + "\nA walrus appeared.")
    async with using(apm.project()) as user:
        for query, count in (("agent:web", 2), ("state:done", 1), ("flag:", 1), ("agent:web walrus", 0)):
            await user.press("/", *query)
            assert len(user.app.screen.choices) == count
            await user.press("escape")
        await user.press("/", *"WALRUS", "enter")
        await user.sees("▌A walrus appeared.")


@story
async def test_documents_problems_raw_text_help_and_the_palette(apm):
    apm.track({"1.3": "Purple"})
    async with using(apm.project(), (120, 50)) as user:
        await user.press("p", "enter")
        await user.sees("1 problem", ".apm/tracker.md:12 task 1.3 has a status")
        await user.press("p", *"spec", "enter", "m")
        await user.sees("4 # APM Spec")
        await user.press("?")
        await user.sees("Request changes, with a note")
        await user.press("escape", ":", *"recover web", "enter")
        await user.until(lambda: copied(user) == ["/apm-9-recover web-agent"])


@story
async def test_the_mouse_selects_rows_and_tabs(apm):
    apm.finish("1.2")
    async with using(apm.project()) as user:
        await user.pilot.click("#tracker", offset=(8, 2))
        await user.sees("─ 1.1 Create the schema")
        row = next(number for number, line in enumerate(user.lines) if "[Review]" in line)
        await user.pilot.click(offset=(user.lines[row].index(" Log ") + 1, row))
        await user.sees("[Log]")


@pytest.mark.parametrize(
    ("key", "reason"),
    [
        ("a", "nothing to approve"),
        ("f", "No flags"),
        ("x", "No flag is shown"),
        ("b", "Not inside tmux"),
        ("o", "Not inside tmux"),
        ("S", "Not inside tmux"),
        ("i", "already under way"),
    ],
)
@story
async def test_a_key_that_cannot_act_says_why(apm, key, reason):
    async with using(apm.project()) as user:
        await user.press(key)
        await user.sees(reason)


@story
async def test_the_empty_screen_offers_init_and_planning_is_shown_and_answered(folder):
    async with using(folder.project()) as user:
        await user.sees("No workspace in", "Gem Team")
        await user.press(*"csarfgtwpve/=dC")
        await user.sees("no workspace here yet")
        await user.press("i")
        assert isinstance(user.app.screen, Picker)
        await user.press("enter")
        await user.sees("/apm-1-initiate-planner", "0 of 3 written")
        folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites.")
        await user.sees("1 of 3 written", "read the Spec")
        await user.settled()
        await user.press("a")
        await user.sees("A shop for kites.")
        await user.until(lambda: copied(user) == ["I approve the Spec. Please go on."])


@story
async def test_the_dashboard_follows_an_archive_and_the_next_run(apm):
    def cli(*arguments):
        subprocess.run([sys.executable, "-m", "apm_tui", *arguments], check=True, capture_output=True)

    async with using(apm.project()) as user:
        cli("archive", apm.root, "--name", "spring", "--yes")
        await user.sees("archived", "Archived unfinished: 1 of 4 tasks done", "Workers: api-agent, web-agent")
        cli("init", apm.root, "--assistant", "claude")
        await user.sees("/apm-1-initiate-planner")
        await user.press("w", *"spring", "enter")
        await user.sees("This run is over")


@story
async def test_a_double_click_opens_a_row_of_a_picker_once(apm):
    async with using(apm.project()) as user:
        await user.press("p")
        await user.pilot.triple_click("#choices", offset=(3, 0))
        await user.sees("A shop for kites.")
        assert user.app.screen is user.app.board


@story
async def test_the_query_of_a_picker_can_be_edited(apm):
    async with using(apm.project()) as user:
        await user.press("p", *"rackr", "left", "e", "home", "t", "end", *" oops", "ctrl+w", "enter")
        await user.sees(".apm/tracker.md", "Task Tracking")


@story
async def test_closed_dialogs_are_freed_though_collections_are_rare(apm):
    gc.disable()
    try:
        async with using(apm.project()) as user:
            await user.press(*["?", "escape"] * 24)
            assert sum(isinstance(each, Pager) for each in gc.get_objects()) <= 10
            assert sum(type(each).__name__ == "StylesCache" for each in gc.get_objects()) <= 60
    finally:
        gc.enable()
