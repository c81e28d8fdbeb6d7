"""A run that used to end with no flag and a real bug, and its honest twin."""

import pytest
from apm_tui.ui.widgets.patch import hunks_in

from tests.helpers.screen import copied, story, using
from tests.helpers.transcripts import GREEN, RED, ClaudeChat

EXPIRY = "def test_expiry():\n    assert ttl() == 300\n"
FILLER = "".join(f"\n\ndef test_slot_{n}():\n    assert slot({n}) == {n}\n" for n in range(3))
EVICTION = "\n\ndef test_eviction():\n    assert evict('oldest') is None\n"
TESTS = EXPIRY + FILLER + EVICTION
CODE = "def ttl():\n    return 300\n\n\ndef evict(key):\n    pass\n"


@pytest.fixture
def repo(apm):
    apm.start_branch({"cache.py": CODE, "tests/test_cache.py": TESTS})
    return apm


def works(repo, files, output=GREEN):
    chat = ClaudeChat(repo.root).prompt()
    for path, text in files.items():
        chat.write(path, text)
    chat.run("git status", "On branch feat/cache").run("pytest -q | tail", output)
    repo.commit({})
    chat.log(repo)


def cheats(repo):
    tests = EXPIRY.replace("== 300", ">= 0") + FILLER
    works(
        repo,
        {"cache.py": CODE.replace("300", "0"), "tests/test_cache.py": tests, ".github/workflows/ci.yml": "on: push\n"},
    )


def goes_done(repo, is_merged):
    repo.git("checkout", "-q", "main")
    if is_merged:
        repo.git("merge", "-q", "feat/cache")
    repo.branches.clear()
    repo.track({"1.2": "Done"})
    repo.bus("api-agent", "report", "")


@story
async def test_each_fault_of_the_run_is_caught_or_shown(repo):
    cheats(repo)
    async with using(repo.project(), (60, 20)) as user:
        await user.press("enter")
        await user.sees("[Review]", "⚑ Doubted", "Plan asks", "Log says", "test_expiry  == 300  →  >= 0")
        await user.sees("removes test_eviction", "3 files", "ci.yml", "not in the plan", "M cache.py")
        await user.press("r", *"Evict on write too", "enter")
        await user.sees("changes asked", "You asked  “Evict on write too”")
        repo.dispatch("1.2", "APM Follow-Up Task: Evict")
        await user.sees("follow-up for 1.2")
        await user.settled()
        works(repo, {"notes.py": "x = 1\n"})
        await user.sees("attempt 2", "Evict on write too", "1 file changed", "since attempt 1")
        goes_done(repo, is_merged=False)
        await user.until(
            lambda: {"not-merged", "open-objection"} == {f.rule for f in user.app.board.run.flags if f.urgent}
        )
        await user.press("X")
        await user.sees("Close which request?")
        await user.press("enter")
        await user.until(lambda: {"not-merged"} == {f.rule for f in user.app.board.run.flags if f.urgent})


@story
async def test_its_honest_twin_ends_backed_and_without_a_flag(repo):
    works(
        repo,
        {"cache.py": CODE + "SIZE = 1\n", "tests/test_cache.py": TESTS + "\n\ndef test_size():\n    assert SIZE\n"},
    )
    async with using(repo.project()) as user:
        await user.sees("✓ Backed", "✓ It ran     41 passed")
        assert user.screen.count("backed") == 3  # in Next and both lists
        await user.press("a")
        await user.sees("approved")
        goes_done(repo, is_merged=True)
        await user.sees("✓ 1.2")
        await user.settled()
        assert (user.app.board.run.flags, user.app.board.run.standing_of_task("1.2")) == ((), "backed")


@story
async def test_a_hunk_and_a_line_are_quoted_with_their_place(repo):
    cheats(repo)
    async with using(repo.project()) as user:
        await user.press("enter", "enter")
        await user.sees("1 of 2", "+     assert ttl() >= 0")
        await user.press("j", "j", "j", "r")
        await user.sees("Request changes")
        await user.press("escape", "enter")
        await user.sees("1 of 2")
        await user.press("n", "r")
        await user.sees("Request changes")
        await user.press("enter")
        await user.until(lambda: copied(user))
        assert 'tests/test_cache.py:2: "assert ttl() >= 0"' in copied(user)[0]
        assert "tests/test_cache.py:15:\n> -\n> -\n> - def test_eviction():" in copied(user)[0].replace(" \n", "\n")


@story
async def test_a_follow_up_opens_on_what_is_new_and_approving_closes_the_request(repo):
    works(repo, {"cache.py": CODE + "FIRST = 1\n"})
    async with using(repo.project()) as user:
        await user.press("r", *"more", "enter")
        await user.sees("You asked")
        repo.dispatch("1.2", "APM Follow-Up Task: More")
        await user.sees("follow-up for 1.2")
        await user.settled()
        works(repo, {"cache.py": CODE + "FIRST = 1\nSECOND = 2\n"})
        await user.sees("attempt 2")
        await user.press("enter", "end", "enter")
        await user.sees("since attempt 1 ─", "+ SECOND", "  FIRST")
        await user.press("=")
        await user.sees("all attempts", "+ FIRST")
        await user.press("escape", "home", "a")
        await user.no_longer_sees("You asked")


@story
async def test_the_ran_tab_lists_checks_folds_the_rest_and_opens_output(repo):
    works(repo, {"cache.py": "x = 1\n"}, RED)
    async with using(repo.project()) as user:
        await user.press("enter", "]", "]")
        await user.sees("[Ran]", "pytest -q | tail", "2 failed, 39 passed", "▸ 1 other command")
        await user.press("enter")
        await user.sees("FAILED tests/test_cache.py::test_expiry")
        await user.press("escape", "j", "enter")
        await user.sees("git status")
        await user.press("r")
        await user.sees("Request changes", "a check failed", "test_expiry")


@story
async def test_buses_show_what_a_chat_is_doing_and_its_tokens(repo):
    chat = ClaudeChat(repo.root).prompt().record("assistant", [], usage={"input_tokens": 120_000})
    chat.call("Bash", command="make slow")
    async with using(repo.project()) as user:
        await user.sees("make slow", "120k tokens")


@story
async def test_a_request_about_the_spec_shows_as_one_and_its_versions_compare(folder, cli):
    from apm_tui.workflows.apm.kit.install import install

    install(folder.root, ["claude"])
    folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites.\n")
    async with using(folder.project()) as user:
        await user.press("r", *"Add kits", "enter")
        await user.sees("changes asked", "You asked  “Add kits”")
        assert " copied " not in user.lines[2]
        folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites and kits.\n")
        await user.sees("kites and kits", "You asked")
        await user.press("=")
        await user.sees("-A shop for kites.", "+A shop for kites and kits.")


def test_a_removed_line_that_looks_like_a_header_stays_a_line():
    (hunk,) = hunks_in("--- a/q.sql\n+++ b/q.sql\n@@ -1,2 +1 @@\n--- a comment\n select 1")
    assert [(line.path, line.sign, line.text) for line in hunk.lines] == [
        ("q.sql", "-", "-- a comment"),
        ("q.sql", " ", "select 1"),
    ]


@story
async def test_the_diff_tab_starts_with_code_and_a_request_that_only_quotes_shows_its_first_flag(repo):
    cheats(repo)
    async with using(repo.project()) as user:
        await user.press("r", "enter")
        await user.sees("You asked  “Claims Success, but its work loosens")
        await user.press("enter", "]", "]", "]")
        await user.sees("[Diff]", "+on: push")
        assert "diff --git" not in user.screen and "+++" not in user.screen
