"""The diff in the reader: moving, folding, marks that need no colour, and loading only what is in view."""

import subprocess
import sys

import pytest

from apm_tui.support.git import GitError
from apm_tui.ui.actions import diffs
from apm_tui.ui.widgets.diff import patch as patch_module
from apm_tui.ui.widgets.diff.colouring import colours_of
from apm_tui.ui.widgets.diff.parsing import parse_patch
from tests.helpers import cache_task, shop
from tests.helpers.screen import copied, story, using

LONG = "".join(f"VALUE_{number} = {number}\n" for number in range(60))
TWO_HUNKS = LONG.replace("= 10\n", "= 1000\n").replace("= 50\n", "= 5000\n")


@pytest.fixture
def changes(apm):
    def commit(before, after):
        shop.open_shop(apm, shop.BASE | before, check="")
        shop.worktree(apm, "1.2").commit(after)
        apm.finish("1.2")

    return commit


def cursor_row(user):
    return next(line for line in user.lines if "│▌" in line)


def coloured(patch_text, role, path="a.py"):
    patch = parse_patch(path, f"--- a/{path}\n+++ b/{path}\n{patch_text}")
    rows = zip(patch.rows, colours_of(patch.block_around(0)), strict=True)
    return [[row.text[start:end] for start, end, kind in colours if kind == role] for row, colours in rows]


def test_a_removed_line_that_looks_like_a_header_stays_a_line():
    patch = parse_patch("q.sql", "--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1 @@\n--- a comment\n select 1\n")
    assert [(row.sign, row.number, row.text) for row in patch.rows] == [("-", 1, "-- a comment"), (" ", 1, "select 1")]


def test_a_patch_that_cannot_be_parsed_says_so():
    assert "could not be read" in parse_patch("a.py", "--- a/a.py\n+++ b/a.py\n@@ -1,5 +1,5 @@\n x\n").omitted


def test_changed_words_are_found_in_the_line_most_alike_and_not_in_unrelated_ones():
    hunk = "@@ -1,2 +1,3 @@\n-total = price * 2\n-import os\n+# a new remark\n+total = cost * 3\n+while True: pass\n"
    assert coloured(hunk, "changed") == [["price", "2"], [], [], ["cost", "3"], []]


def test_the_old_and_the_new_code_are_lexed_apart():
    assert coloured("@@ -1 +1 @@\n-x = '''opened\n+return x\n", "keyword") == [[], ["return"]]


@story
async def test_keys_move_by_hunk_and_by_file_and_enter_folds(apm, changes):
    changes({"a.py": LONG, "b.py": LONG}, {"a.py": TWO_HUNKS, "b.py": LONG + "LAST = 1\n"})
    async with using(apm.project(), (80, 24)) as user:
        await user.press("enter", "}")
        await user.sees("11 + VALUE_10 = 1000")
        assert "▾ a.py" in cursor_row(user)
        await user.press("n")
        await user.sees("51 + VALUE_50 = 5000")
        assert "⋯" in cursor_row(user)
        await user.press(">")
        await user.sees("61 + LAST = 1")
        await user.press(">")
        await user.sees("That is the last file")
        await user.press("<", "enter")
        await user.sees("▸ a.py", "61 + LAST = 1")
        await user.press("k", "enter")
        await user.sees("▸ a.py", "▸ b.py", "enter unfold all")


@story
async def test_lock_and_generated_files_fold_and_what_cannot_be_shown_is_named(apm, changes):
    files = {"package-lock.json": '{"locked": 1}\n', "app.min.js": "var a=1\n", "logo.png": b"\x89PNG\0\0"}
    changes({}, files | {"dump.sql": "x\n" * 3_000_000})
    async with using(apm.project(), (120, 40)) as user:
        await user.sees("▸ package-lock.json   new · lock file", "▸ app.min.js   new · generated")
        await user.sees("logo.png   new · binary", "dump.sql   new · too large to show")
        assert "locked" not in user.screen
        await user.press(">", "enter")
        await user.sees('+ {"locked": 1}')


@story
async def test_a_patch_that_git_cannot_give_says_why(apm, changes, monkeypatch):
    def refuse(*_):
        raise GitError("bad object")

    monkeypatch.setattr(diffs, "file_patch", refuse)
    changes({}, {"a.py": "x = 1\n"})
    async with using(apm.project()) as user:
        await user.sees("git could not show it: bad object")


@story
async def test_a_flag_stands_at_its_line_and_enter_on_its_row_goes_there(apm, changes):
    test = LONG + "\n\ndef test_ttl():\n    assert ttl() == 300\n"
    changes({"test_ttl.py": test}, {"test_ttl.py": test.replace(LONG, TWO_HUNKS).replace("== 300", ">= 0")})
    async with using(apm.project(), (80, 24)) as user:
        await user.press("enter")
        await user.sees("== 300 → >= 0")
        await user.press("enter")
        await user.sees("64 +     assert ttl() >= 0")
        assert "▌    ⚑ loosens an assertion in test_ttl" in user.line_after("+     assert ttl() >= 0")
        await user.press("x")
        await user.sees("⚐ loosens an assertion in test_ttl", "Dismissed tests-weakened")


@story
async def test_r_quotes_a_line_and_a_hunk_with_their_place(apm, changes):
    changes({"a.py": LONG}, {"a.py": TWO_HUNKS})
    async with using(apm.project(), (120, 50)) as user:
        await user.sees("+ VALUE_50")
        await user.press("}", *"j" * 6, "r")
        await user.sees("Request changes")
        await user.press("escape", "n", "r")
        await user.sees("Request changes")
        await user.press("enter")
        await user.until(lambda: copied(user))
        assert 'a.py:11: "VALUE_10 = 1000"' in copied(user)[0]
        assert "a.py:51:\n> - VALUE_50 = 50\n> + VALUE_50 = 5000" in copied(user)[0]


@story
async def test_without_colour_or_unicode_changed_words_and_lines_are_still_marked(apm, monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    cache_task.start(apm, check="")
    cache_task.works(apm)
    async with using(apm.project(ascii=True), (120, 70)) as user:

        def marked():
            segments = (segment for strip in user.app.screen._compositor.render_strips() for segment in strip)
            return {each.text for each in segments if each.style and each.style.underline and each.style.bold}

        await user.sees("3 - from prices import price_of", "3 + from cache import cached_price")
        await user.until(lambda: {"prices", "cache", "price_of", "cached_price"} <= marked())
        await user.press("}", "#", *"why", "enter")
        await user.sees("# why")
        assert user.screen.isascii()


@story
async def test_a_large_change_is_read_and_coloured_only_near_the_view(apm, changes, monkeypatch):
    monkeypatch.setattr(patch_module, "_CACHED_ROWS", 2_500)
    read, real = [], diffs.file_patch
    monkeypatch.setattr(diffs, "file_patch", lambda *given: read.append(given[1]) or real(*given))
    changes({}, {f"part_{n}.py": "".join(f"ITEM_{n}_{line} = 1\n" for line in range(1_000)) for n in range(6)})
    async with using(apm.project()) as user:
        cache = user.app.board.reader.diffs.cache
        await user.sees("ITEM_0_0 =")
        await user.settled()
        assert read == ["part_0.py"] and len(cache._colours) == 1
        await user.press("enter", "end")
        await user.sees("▌1000 + ITEM_5_999")
        for number in (4, 3, 2):
            await user.press(*"<" * (2 if number == 4 else 1))
            await user.sees(f"ITEM_{number}_0 =")
            await user.settled()
            assert f"part_{number}.py" in cursor_row(user)
        assert len(cache._patches) <= 3 < len(set(read))


@story
async def test_the_diff_follows_an_edit_and_keeps_the_cursor(apm, changes):
    changes({}, {"a.py": "FIRST = 1\n", "b.py": "SECOND = 2\n"})
    async with using(apm.project()) as user:
        await user.sees("+ SECOND")
        await user.press(">", ">", "j")
        shop.worktree(apm, "1.2").write("a.py", "FIRST = 11\nMORE = 3\n")
        await user.sees("+ FIRST = 11", "+ MORE")
        assert "SECOND" in cursor_row(user)


@story
async def test_work_that_falls_short_or_is_under_way_has_its_diff_too(apm, changes):
    changes({}, {"a.py": "HALF = 1\n"})
    apm.finish("1.2", status="Partial")
    async with using(apm.project()) as user:
        await user.sees("Falls short", "+ HALF = 1")
        (apm.root / apm.log_path("1.2")).unlink()
        apm.dispatch("1.2")
        await user.no_longer_sees("[Review]")
        await user.press("[")
        await user.sees("[Diff]", "+ HALF = 1")


def test_the_first_frame_imports_no_parser_no_validator_and_no_git():
    late = "{'pygments', 'unidiff', 'git', 'markdown_it', 'pydantic'}"
    code = f"import sys, apm_tui.cli.dashboard; print(sorted({late} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "[]\n"
