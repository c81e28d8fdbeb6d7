"""From `verify` to a standing, on real code."""

import json

import pytest

from apm_tui.evidence.own_run.plan import leaves_validation_to_user
from apm_tui.journal.facts import CHECK, UNCONFIRMED_CHECK
from apm_tui.model import Task
from tests.helpers.shop import (
    BASE,
    BROKEN_ORDERS,
    ORDERS,
    UNITTEST,
    accept,
    breaks_a_test,
    feature,
    merges,
    open_shop,
    suite,
    works,
    worktree,
)
from tests.helpers.transcripts import ClaudeChat

SIZE = "def size():\n    return 7\n"
RED_BASE = BASE | {"test_old.py": suite("orders", old="fail('no network')")}


@pytest.fixture
def verify(apm, cli):
    def run(*options):
        status, printed, _ = cli("verify", apm.root, "--json", *options)
        return {"status": status} | json.loads(printed)

    return run


def standing(apm, task="1.2"):
    return apm.run(git=True).standing_of_task(task)


def open_flags(apm):
    return [flag for flag in apm.run(git=True).flags if flag.open]


def plan(apm, **fields):
    stated = "".join(f"* **{name.title()}:** {text}\n" for name, text in fields.items())
    apm.edit(".apm/plan.md", "Add the cache - Api Agent\n", f"Add the cache - Api Agent\n{stated}")


def test_json_has_the_promised_keys_and_names_the_test_that_was_broken(apm, verify):
    breaks_a_test(apm)
    result = verify()
    assert (result["status"], result["schema"], result["task"], result["standing"]) == (1, 1, "1.2", "contradicted")
    assert set(result["tests"]) == {"broken", "fixed", "new", "still_failing", "gone", "flaky"}
    (broken,), (flag,) = result["tests"]["broken"], open_flags(apm)
    assert "test_total" in broken and broken in flag.message and "90 != 100" in flag.quote
    assert result["unnoticed"] == []


@pytest.mark.parametrize(
    ("files", "fields", "expected"),
    [
        (feature("1.2"), {}, "backed"),
        ({"orders.py": "def total(prices):\n    return sum(price for price in prices)\n"}, {}, "backed"),
        ({"README.md": "# Shop\n"}, {"output": "`README.md`"}, "backed"),
        ({"README.md": "# Shop\n"}, {"output": "`README.md` and `orders.py`"}, "untested"),
        ({"README.md": "# Shop\n"}, {}, "untested"),
        ({"shop.css": "a { color: red }\n"}, {}, "untested"),
        ({"cache.py": SIZE}, {}, "untested"),
        ({"cache.py": SIZE, "test_cache.py": suite("cache", size="assertTrue(True)")}, {}, "untested"),
        (feature("1.2"), {"validation": "The User confirms that it looks right."}, "untested"),
    ],
)
def test_a_pass_is_backed_only_where_it_is_earned(apm, verify, files, fields, expected):
    worktree(apm, "1.2").commit(files)
    plan(apm, **fields)
    apm.finish("1.2", "It works.")
    assert standing(apm) == "unproven"
    result = verify()
    assert (result["status"], result["standing"], standing(apm)) == (0, expected, expected)
    assert ("cache.py" in files) == any("size" in place for place in result["unnoticed"])


def test_a_fix_is_backed_also_with_another_branch_checked_out(apm, verify):
    open_shop(apm, BASE | {"orders.py": BROKEN_ORDERS})
    works(apm, files={"orders.py": ORDERS})
    apm.git("worktree", "remove", ".apm/worktrees/1.2")
    result = verify()
    assert (result["standing"], len(result["tests"]["fixed"])) == ("backed", 1)


@pytest.mark.parametrize("command", ["no-such-program", "true", f"{UNITTEST} -k nothing"])
def test_a_command_that_runs_no_test_is_not_green(apm, verify, command):
    works(apm)
    result = verify("--command", command)
    assert (result["status"], result["standing"], open_flags(apm)) == (2, "unproven", []) and result["no_verdict"]


def test_a_failure_stands_until_the_check_has_run_again_and_a_pass_only_while_the_code_is_the_same(apm, verify):
    breaks_a_test(apm)
    verify()
    worktree(apm, "1.2").write("scratch.txt", "unrelated")
    assert standing(apm) == "contradicted"
    worktree(apm, "1.2").write("orders.py", ORDERS)
    assert standing(apm) == "contradicted" and verify()["standing"] == "backed"
    worktree(apm, "1.2").commit({})
    assert standing(apm) == "backed"
    worktree(apm, "1.2").write("orders.py", BROKEN_ORDERS)
    assert standing(apm) == "unproven"


def test_a_pass_of_another_command_backs_nothing(apm, verify):
    works(apm)
    verify()
    accept(apm, f"{UNITTEST} -v")
    assert standing(apm) == "unproven"


@pytest.mark.parametrize(("is_edited", "expected"), [(False, "backed"), (True, "unproven")])
def test_accepted_work_keeps_the_standing_that_it_was_last_seen_with(apm, verify, is_edited, expected):
    works(apm)
    verify()
    if is_edited:
        worktree(apm, "1.2").commit({"late.py": SIZE})
        standing(apm)
    merges(apm, "1.2")
    apm.commit({"orders.py": BROKEN_ORDERS})
    assert standing(apm) == expected


def test_a_failure_of_the_base_is_doubted_until_it_is_accepted_once_for_the_project(apm, verify):
    open_shop(apm, RED_BASE)
    works(apm)
    result = verify()
    assert (result["status"], result["standing"], len(result["tests"]["still_failing"])) == (1, "doubted", 1)
    assert (verify("--accept-known")["status"], standing(apm)) == (0, "backed")
    works(apm, "1.3")
    assert verify("--task", "1.3")["standing"] == "backed"


def test_a_test_that_is_gone_gives_one_flag(apm, verify):
    works(apm, files={"test_orders.py": "import unittest\n"})
    assert verify()["standing"] == "doubted" and len(open_flags(apm)) == 1


def test_a_flaky_test_is_named_and_contradicts_nothing(apm, verify, tmp_path):
    mark = tmp_path / "ran"
    once = f"assertTrue(exists('{mark}') or open('{mark}', 'w') is None)"
    works(apm, files={"test_race.py": suite("os.path", race=once)})
    result = verify()
    assert (result["status"], result["standing"], len(result["tests"]["flaky"])) == (0, "backed", 1)
    assert [flag.rule for flag in apm.run(git=True).flags] == ["flaky-test"]


@pytest.mark.parametrize(
    ("said", "rules"), [("All 41 tests pass.", ["count-differs"]), ("2 passed", []), ("1 passed", [])]
)
def test_the_logs_count_is_set_against_our_run(apm, verify, said, rules):
    works(apm, validation=said)
    verify()
    assert [flag.rule for flag in open_flags(apm)] == rules


@pytest.mark.parametrize(
    ("said", "expected"), [("1 of 2 tests still fails.", "backed"), ("The build fails.", "contradicted")]
)
def test_our_pass_refutes_a_wording_about_failing_tests_and_no_other(apm, verify, said, expected):
    works(apm, validation=said)
    assert standing(apm) == "contradicted" and verify()["standing"] == expected


def test_a_merge_that_breaks_the_base_is_named_and_the_digest_leads_with_it(apm, cli, verify):
    works(apm, files={"rates.py": "VAT = 20\n"})
    works(apm, "1.3", {"test_names.py": suite("os", no_rates="assertNotIn('rates.py', listdir())")})
    assert [verify("--task", task)["standing"] for task in ("1.2", "1.3")] == ["backed", "backed"]
    merges(apm, "1.2")
    assert verify("--base")["status"] == 0 and "Your check passes on main" in cli("digest", apm.root)[1]
    merges(apm, "1.3")
    apm.commit({"later.txt": ""}, "Later work")
    assert "has not been checked as it is now" in cli("digest", apm.root)[1]
    result = verify("--base")
    (flag,) = open_flags(apm)
    assert (result["status"], flag.rule, flag.tests) == (1, "base-broken", tuple(result["tests"]["broken"]))
    assert "test_no_rates" in flag.message and flag.message.endswith("Merge 1.3")
    assert cli("digest", apm.root)[1].split("\n")[2].startswith("**main is broken")
    apm.commit({"test_names.py": ""})
    assert verify("--base")["status"] == 0 and open_flags(apm) == []


def test_a_base_that_was_red_all_along_is_no_merges_fault_and_no_good_ending(apm, cli, verify):
    open_shop(apm, RED_BASE)
    works(apm)
    verify()
    merges(apm, "1.2")
    result = verify("--base")
    assert (result["status"], result["tests"]["broken"], len(result["tests"]["still_failing"])) == (1, [], 1)
    assert "base-broken" not in [flag.rule for flag in open_flags(apm)]
    assert "**Your check fails on main" in cli("digest", apm.root)[1]


def test_an_ignored_file_is_carried_only_on_request_and_a_set_up_command_is_remembered(apm, cli, verify):
    open_shop(apm, BASE | {".gitignore": ".apm/\n.env\nbuilt\n__pycache__/\n"})
    needs = suite("os.path", env="assertTrue(exists('.env'))", built="assertTrue(exists('built'))")
    works(apm, files={"test_needs.py": needs})
    worktree(apm, "1.2").write(".env", "MODE=test\n")
    assert len(verify()["failures"]) == 2
    assert len(verify("--carry", ".env")["failures"]) == 1
    assert verify("--setup", "touch built")["standing"] == verify()["standing"] == "backed"
    assert cli("verify", apm.root, "--carry", "../outside")[0] == 2


def test_in_place_is_for_this_once_and_needs_the_code_on_disk(apm, cli, verify):
    works(apm, files={"test_here.py": suite("os", here="assertIn('.apm/worktrees', getcwd())")})
    assert verify("--in-place")["status"] == 0 and not apm.project().journal.get(CHECK).in_place
    apm.git("worktree", "remove", "--force", ".apm/worktrees/1.2")
    assert "not checked out" in verify("--in-place")["no_verdict"]


def test_a_command_from_before_checks_ran_by_themselves_runs_on_request_alone(apm, verify, unattended):
    open_shop(apm, check="")
    apm.project().journal.put(UNCONFIRMED_CHECK, UNITTEST)
    works(apm)
    assert unattended().run.standing_of_task("1.2") == "unproven"
    assert verify()["standing"] == "backed" and apm.project().journal.get(CHECK) is None


def test_with_no_check_set_it_names_a_likely_one(apm, cli):
    apm.write("Makefile", "test:\n\ttrue\n")
    status, _, said = cli("verify", apm.root)
    assert status == 2 and "--command 'make test'" in said


def test_with_no_task_it_runs_on_the_files_and_records_nothing(apm, cli):
    open_shop(apm, BASE | {"orders.py": BROKEN_ORDERS})
    status, printed, said = cli("verify", apm.root)
    assert status == 1 and "test_total" in printed and "nothing was recorded" in said


def test_a_secret_in_the_command_or_the_output_goes_no_further(apm, cli, verify):
    secret = "ghp_" + "a1B2" * 9
    works(apm, files={"test_key.py": suite("os", key="fail(environ['API_TOKEN'])")})
    shown = [json.dumps(verify("--command", f"API_TOKEN={secret} {UNITTEST}"))]
    for command in (["verify"], ["status"], ["status", "--json"], ["digest"], ["check"], ["verify", "--base"]):
        shown += cli(*command, apm.root)[1:]
    journal = apm.project().journal
    assert "test_key" in shown[0] and secret not in str([shown, journal.events()])


@pytest.mark.parametrize(
    ("criteria", "is_left"),
    [
        ("User confirms that the layout is right.", True),
        ("- Tests pass.\n- **User:** looks at the page", True),
        ("The chart is reviewed and approved by the User.", True),
        ("Manual check in the browser.", True),
        ("Validação visual guiada com o usuário.", True),
        ("Revisión manual del documento.", True),
        ("A user can sign in, and user validation rejects an empty name.", False),
        ("The user review form saves its text.", False),
        ("All tests pass, with no manual check needed.", False),
        ("The user manual builds.", False),
    ],
)
def test_whether_the_plan_leaves_the_validation_to_the_user(criteria, is_left):
    assert leaves_validation_to_user(Task(key="1", id="1", title="", state="review", criteria=criteria)) == is_left


def test_a_gap_in_a_pass_holds_back_green(apm, verify):
    open_shop(apm, RED_BASE, f"{UNITTEST} && {UNITTEST} test_orders")
    works(apm)
    answer = verify("--accept-known")
    assert answer["standing"] == "unproven" and "an old failure ends your check" in answer["because"]


def test_a_verdict_does_not_outlive_a_change_to_how_the_check_is_run(apm, verify):
    works(apm)
    assert verify()["standing"] == "backed"
    assert verify("--setup", "false")["status"] == 2 and standing(apm) == "unproven"


@pytest.mark.parametrize("is_branch_deleted", [False, True])
@pytest.mark.parametrize(("later_commit_on", "expected"), [("the branch", "unproven"), ("main", "backed")])
def test_work_that_moved_on_unseen_before_it_was_accepted_is_not_backed(
    apm, verify, later_commit_on, expected, is_branch_deleted
):
    works(apm)
    assert verify()["standing"] == "backed"
    checkout = worktree(apm, "1.2")
    if later_commit_on == "main":
        apm.commit({"notes.txt": "More"})
        checkout.git("merge", "-q", "-m", "Catch up", "main")
    else:
        checkout.commit({"orders.py": BROKEN_ORDERS})
    merges(apm, "1.2")
    if is_branch_deleted:
        apm.git("worktree", "remove", "--force", str(checkout.root))
        apm.git("branch", "-qd", "feat/1.2")
    assert standing(apm) == expected


def test_an_agent_that_saw_only_a_known_failure_is_not_contradicted(apm, verify):
    open_shop(apm, RED_BASE)
    works(apm)
    chat = ClaudeChat(apm.root).prompt()
    chat.run(
        "python3 -m unittest",
        "FAIL: test_old (test_old.Suite.test_old)\nRan 3 tests in 0.001s\n\nFAILED (failures=1)",
        1,
    )
    chat.log(apm, validation="The new test passes.")
    assert standing(apm) == "contradicted"
    assert verify()["standing"] == "doubted" and verify("--accept-known")["standing"] == "backed"
