import json

import pytest

from apm_tui.evidence.verification.suggesting import suggested_check
from apm_tui.journal.facts import CHECK_COMMAND
from tests.helpers.apm import Folder
from tests.helpers.screen import story, using
from tests.helpers.terminal import eventually, is_running
from tests.helpers.transcripts import GREEN, ClaudeChat


@pytest.fixture
def repo(apm):
    apm.git("init", "-q", "-b", "main")
    apm.commit({"cache.py": "a = 1\n"})
    apm.finish("1.2")
    return apm


def standing(apm):
    return apm.run(git=True).standings["1.2"]


def test_a_pass_backs_the_claim_until_the_code_changes(repo, cli):
    assert standing(repo) == "unproven"
    repo.write("new.py", "b = 2\n")
    assert (
        cli("verify", repo.root, "--command", "mkdir -p __pycache__; date > __pycache__/a.pyc; date > out.xml")[0] == 0
    )
    logs = json.loads(cli("status", repo.root, "--json")[1])["runs"][0]["logs"]
    assert {log["task"]: log["standing"] for log in logs} == {"1.1": "unproven", "1.2": "backed"}
    repo.write("out.xml", "written by another run")
    repo.write(".apm/notes.md", "bookkeeping")
    repo.commit({})
    assert standing(repo) == "backed"
    repo.write("new.py", "b = 3\n")
    assert standing(repo) == "unproven"


def test_a_failure_contradicts_it(repo, cli):
    assert cli("verify", repo.root, "--command", "echo 2 failed; exit 1")[:2] == (1, "2 failed\n")
    assert (standing(repo), repo.rules(git=True)) == ("contradicted", [("rerun-failed", "error")])


@pytest.mark.parametrize(
    ("command", "reason"),
    [("echo x >> cache.py", "cache.py changed while it ran"), ("no-such-program", "could not start")],
)
def test_a_run_that_proves_nothing_records_no_verdict(repo, cli, command, reason):
    status, _, said = cli("verify", repo.root, "--command", command)
    assert (status, standing(repo)) == (2, "unproven") and reason in said


def test_a_checkout_with_another_tasks_work_gives_no_verdict(repo, cli):
    repo.dispatch("1.3")
    status, _, said = cli("verify", repo.root, "--command", "true")
    assert (status, standing(repo)) == (2, "unproven") and "the work of 1.3" in said


def test_the_time_limit_leaves_no_process(repo, cli, settings_file, tmp_path):
    settings_file("[verify]\ntimeout_s = 1")
    status, _, said = cli("verify", repo.root, "--command", f"sleep 600 & echo $! > {tmp_path}/pid; wait")
    assert status == 2 and "time limit" in said
    eventually(lambda: not is_running((tmp_path / "pid").read_text().strip()))


@pytest.mark.parametrize("rule", ["check-not-run", "edited-after-check"])
def test_a_pass_turns_two_warnings_into_notes(repo, cli, rule):
    chat = ClaudeChat(repo.root).prompt()
    if rule == "edited-after-check":
        chat.run("pytest", GREEN)
    chat.write("cache.py").log(repo)
    assert (standing(repo), repo.rules(git=True)) == ("doubted", [(rule, "warning")])
    cli("verify", repo.root, "--command", "true")
    assert (standing(repo), repo.rules(git=True)) == ("backed", [(rule, "note")])


def test_a_suggestion_is_never_run_unasked(repo, cli):
    repo.write("Makefile", "test:\n\ttouch ran\n")
    status, _, said = cli("verify", repo.root)
    assert status == 2 and "make test" in said and not (repo.root / "ran").exists()


def test_the_suggestion_follows_the_lock_file(folder):
    assert suggested_check(folder.root) == ""
    folder.write("package.json", '{"scripts": {"test": "vitest"}}')
    folder.write("pnpm-lock.yaml", "")
    assert suggested_check(folder.root) == "pnpm test"


@story
async def test_a_suggestion_is_accepted_with_enter_or_typed_over(repo):
    repo.write("Makefile", "test:\n\ttouch ran\n")
    async with using(repo.project()) as user:
        await user.press("v")
        await user.sees("make test", "Suggested")
        await user.press(*"true", "enter")
        await user.sees("Passed")
        await user.press("escape")
        await user.sees("✓ Backed", "✓ We ran     true  passed at")
        assert not (repo.root / "ran").exists()


@pytest.mark.parametrize("auto", [True, False])
@story
async def test_each_new_report_is_checked_once_if_the_user_has_asked(repo, tmp_path, auto):
    runs = tmp_path / "runs"
    repo.project().journal.put(CHECK_COMMAND, f"echo >> {runs}")
    async with using(repo.project(verify={"auto": auto})) as user:
        await user.sees("Backed" if auto else "Unproven")
        repo.finish("1.2", "13 passed")
        await user.sees("13 passed")
        await user.until(lambda: not auto or runs.read_text() == "\n\n")
        await user.settled()
    assert runs.read_text() == "\n\n" if auto else not runs.exists()


def test_a_further_edit_in_a_submodule_makes_a_pass_stale(repo, cli):
    inner = Folder(repo.root / "vendor_lib")
    inner.git("init", "-q")
    inner.commit({"lib.py": "a = 1\n"})
    repo.commit({})
    inner.write("lib.py", "a = 2\n")
    cli("verify", repo.root, "--command", "true")
    assert standing(repo) == "backed"
    inner.write("lib.py", "a = 3\n")
    assert standing(repo) == "unproven"


def test_a_done_task_gets_no_verdict_where_its_work_is_missing(apm, cli):
    apm.start_branch()
    apm.commit({"cache.py": "a = 1\n"})
    apm.finish("1.2")
    apm.run(git=True)
    apm.git("checkout", "-q", "main")
    apm.track({"1.2": "Done"})
    status, _, said = cli("verify", apm.root, "--task", "1.2", "--command", "echo 2 passed in 0.1s")
    assert status == 2 and "does not hold the work on feat/cache" in said
    apm.git("merge", "-q", "feat/cache")
    assert cli("verify", apm.root, "--task", "1.2")[0] == 0
    assert apm.run(git=True).evidence["our check"]["1.2"].check.summary == "2 passed"
