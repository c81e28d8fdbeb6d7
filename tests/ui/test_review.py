"""The review above the diff: what was asked, said and run, flags, and requests for changes."""

import time

import pytest

from apm_tui.journal.facts import RETURNS
from apm_tui.model.marks import Return
from apm_tui.support.plain import shown_command
from apm_tui.workflows.apm.kit.install import install
from tests.helpers import cache_task
from tests.helpers.screen import story, using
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
        await user.sees("[Review]", "⚑ Doubted", "Plan asks", "Agent says", "== 300 → >= 0")
        await user.pilot.resize_terminal(100, 60)
        await user.sees("removes test_eviction", "3 files", "ci.yml", "not in the plan", "▾ cache.py")
        await user.press("r", *"Evict on write too", "enter")
        await user.sees("changes asked", "You asked   “Evict on write too”")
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
async def test_a_second_attempt_that_the_user_has_not_seen_before_opens_on_the_whole_change(apm):
    cache_task.start(apm, check="")
    cache_task.works(apm)
    project = apm.project()
    async with using(project, (120, 50)) as user:
        await user.sees("4 files", "+ _known = {}")
        await user.settled()
        sent = Return(at=time.time(), by="relay", failing=("test_total",))
        project.journal.put(RETURNS, {"1.2": (sent,)}, user.app.board.run.key)
        await user.sees("back with api-agent for <1m: 1.2", "Sent back   once, at", "by automatic relay")
        apm.dispatch("1.2", "APM Follow-Up Task: More")
        await user.sees("follow-up for 1.2")
        await user.settled()
        cache_task.works(apm, more={"more.py": "MORE = 1\n"})
        await user.sees("attempt 2", "5 files", "= since attempt 1", "+ _known = {}")


@story
async def test_the_review_says_what_was_asked_and_goes_on_into_the_diff_with_no_key_and_no_log(apm):
    cache_task.start(apm, check="")
    cache_task.works(apm)
    async with using(apm.project(), (120, 70)) as user:
        await user.sees("Objective   Look each price up only once.", "Plan asks   The whole suite passes.")
        await user.sees("Agent says  Both cache tests pass.", "Agent ran   python3 -m unittest test_cache   2 passed")
        await user.sees("Your check  no check is accepted yet", "4 files  +30 −3", "  8 + def cached_price(name):")
        await user.sees("  3 - from prices import price_of", "▸ uv.lock   lock file", "waits for a message")
        assert "The work is in." not in user.screen and "version = 2" not in user.screen


@story
async def test_a_follow_up_opens_on_what_is_new_and_approving_closes_the_request(repo):
    works(repo, {"cache.py": CODE + "FIRST = 1\n", "notes.py": "UNTOUCHED = 1\n"})
    async with using(repo.project()) as user:
        await user.sees("+ FIRST")
        await user.press("r", *"more", "enter")
        await user.sees("You asked")
        repo.dispatch("1.2", "APM Follow-Up Task: More")
        await user.sees("follow-up for 1.2")
        await user.settled()
        works(repo, {"cache.py": CODE + "FIRST = 1\nSECOND = 2\n"})
        await user.sees("attempt 2", "1 file changed since attempt 1", "+ SECOND", "  FIRST", "as in attempt 1")
        assert "UNTOUCHED" not in user.screen
        await user.press("=")
        await user.sees("2 files", "+ FIRST", "+ UNTOUCHED")
        await user.settled()
        await user.press("a")
        await user.no_longer_sees("You asked")


@story
async def test_the_chat_tab_lists_checks_folds_the_rest_and_opens_output(repo):
    works(repo, {"cache.py": "x = 1\n"}, RED)
    async with using(repo.project()) as user:
        await user.press("enter")
        await user.turns_to("Chat")
        await user.sees("pytest -q | tail", "2 failed, 39 passed", "▸ 1 other command")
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
    install(folder.root, ["claude"])
    folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites.\n")
    async with using(folder.project()) as user:
        await user.press("r", *"Add kits", "enter")
        await user.sees("changes asked", "You asked   “Add kits”")
        assert " copied " not in user.lines[2]
        folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites and kits.\n")
        await user.sees("kites and kits", "You asked")
        await user.press("=")
        await user.sees("-A shop for kites.", "+A shop for kites and kits.")


@story
async def test_a_request_that_only_quotes_shows_its_first_flag(repo):
    cheats(repo)
    async with using(repo.project()) as user:
        await user.press("r", "enter")
        await user.sees("You asked   “Claims Success, but its work loosens")


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("cd /work/app && pytest -q", "pytest -q"),
        ("cd '/my app' && cd \"sub dir\"; make test", "make test"),
        ("cd my\\ app\nnpm test", "npm test"),
        ("cd /work/app", "cd /work/app"),
        ("cdk synth && make", "cdk synth && make"),
    ],
)
def test_a_change_of_folder_does_not_hide_the_command(command, shown):
    assert shown_command(command) == shown
