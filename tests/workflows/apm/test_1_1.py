import json
import os
import subprocess

import pytest

from tests.helpers.apm_1_1 import PLAN, SPEC, Apm11, complete, table
from tests.helpers.screen import story, using
from tests.helpers.terminal import COMMAND

ACTIVE = "| 1.1 | api-agent | Active | | | |"


@pytest.fixture
def seeds(tmp_path):
    return Apm11(tmp_path / "seeds")


@story
async def test_a_run_from_start_to_archive(seeds):
    async with using(seeds.project(), (150, 36)) as user:

        async def next_is(text, *on_screen):
            await user.sees(text, *on_screen)
            assert (seeds.texts()[0], seeds.run().problems) == (text, ())

        await next_is("/apm-1-initiate-planner", " seeds · APM 1")
        seeds.write(".apm/spec.md", SPEC)
        await next_is("I approve the Spec. Please go on.")
        seeds.write(".apm/plan.md", PLAN)
        await next_is("I approve the Plan. Please go on.", "Seeds - and bulbs")
        seeds.plan_all()
        await next_is("/apm-2-initiate-manager")
        seeds.prompt(1)
        seeds.track(table(1, ACTIVE))
        await next_is("/apm-3-initiate-worker api-agent")
        seeds.report(1, "3 of 4 tests pass.")
        await next_is("/apm-5-check-reports api-agent", "⚑ 1")
        seeds.prompt(1, follow_up=1)
        seeds.track(table(1, "| [1.1](memory/stage-01/task-01-01.log.md) | api-agent | Active | | | Await the fix |"))
        await next_is("/apm-4-check-tasks api-agent", "follow-up for 1.1", "→ Await the fix")
        seeds.report(1, "All 4 tests pass.", follow_up=1)
        await next_is("/apm-5-check-reports api-agent")
        assert (seeds.run().flags, seeds.run().actions[0].material[1].path) == ((), seeds.log_path(1, 1))
        await user.settled()
        await user.press("n", "=")
        await user.sees("-3 of 4 tests pass.", "+All 4 tests pass.")
        await user.press("escape")
        seeds.write(".apm/bus/api-agent/report.md", "")
        seeds.write(".apm/memory/stage-01/stage-01.summary.md", "# Stage 1 - Storage\n## Outcome\nStored.")
        seeds.write(".apm/session.summary.md", "Written early.")
        seeds.track(complete(1))
        await next_is("Please check the tracker and go on with the next step.")
        (seeds.root / ".apm/session.summary.md").unlink()
        seeds.prompt(2)
        seeds.track(complete(1) + table(2, ACTIVE.replace("1.1", "2.1")))
        await next_is("/apm-4-check-tasks api-agent")
        seeds.report(2, "9 passed")
        await next_is("/apm-5-check-reports api-agent")
        seeds.track(complete(1) + complete(2))
        await next_is("/apm-8-summarize-session", "finished")
        seeds.write(".apm/session.summary.md", "# Session\nDone.")
        await next_is("apm-tui archive")
        assert {"Summary: Stage 1 - Storage", "Session summary"} <= {page.label for page in seeds.run().documents}
        assert (seeds.run().workflow, seeds.rules()) == ("apm-1", [])
        subprocess.run(f"{COMMAND} archive --name a --yes", shell=True, cwd=seeds.root, check=True, capture_output=True)
        await user.sees("This run is over")
        assert [(run.id, run.progress) for run in seeds.runs()] == [("current", (0, 0)), ("archives/a", (2, 2))]


def test_numbered_attempts_tell_a_follow_up_from_its_report_whatever_the_clock_says(seeds):
    seeds.plan_all()
    seeds.track(table(1, ACTIVE))
    seeds.report(1, "12 passed")
    report = seeds.read(".apm/bus/api-agent/report.md")
    seeds.prompt(1, follow_up=1)
    prompt = seeds.read(".apm/bus/api-agent/task.md")
    seeds.write(".apm/bus/api-agent/report.md", report, age=-60)
    assert seeds.texts() == ["/apm-4-check-tasks api-agent"]
    seeds.report(1, "13 passed", follow_up=1)
    seeds.write(".apm/bus/api-agent/task.md", prompt)
    assert seeds.texts() == ["/apm-5-check-reports api-agent"]
    (seeds.root / seeds.log_path(1, 1)).unlink()
    assert seeds.rules() == [("report-without-log", "warning")]


def test_next_action_is_in_the_json_word_for_word(seeds, cli):
    seeds.plan_all()
    seeds.track(table(1, "| 1.1 | api-agent | Ready | | | User: choose a database |"))
    run = json.loads(cli("status", seeds.root, "--json")[1])["runs"][0]
    assert run["stages"][0]["tasks"][0]["next_action"] == "User: choose a database"
    assert "User: choose a database" in run["actions"][0]["summary"]


@pytest.mark.parametrize(
    "sentence",
    [
        "Base branch: `develop`.",
        "**Base branch:** develop",
        "Work branches off `develop`.",
        "`develop` is the base branch.",
    ],
)
def test_the_base_branch_comes_from_the_spec(seeds, sentence):
    seeds.write(".apm/spec.md", f"# APM Spec\n## Workspace\nThe code base is small. {sentence}\n")
    assert [repository.base for repository in seeds.run().repositories] == ["develop"]


@pytest.mark.parametrize(
    ("target", "assistant", "text"),
    [
        ("agents", "", "/apm-1-initiate-planner"),
        ("agents", "codex", "$apm-1-initiate-planner"),
        ("claude", "codex", "/apm-1-initiate-planner"),
        ("agents-single-skill", "codex", "$apm start planning"),
    ],
)
def test_the_target_and_the_users_assistant_give_the_command(tmp_path, target, assistant, text):
    assert Apm11(tmp_path, [target]).project(assistant=assistant).read().runs[0].actions[0].text == text


def test_what_1_2_adds_raises_no_flag(seeds):
    seeds.plan_all()
    seeds.write(
        ".apm/plan.md",
        PLAN.replace("## Workers", "## Agents").replace(
            "api-agent\n- **Dependencies:** Task", "manager\n- **Dependencies:** Task"
        ),
    )
    seeds.write(".apm/memory/stage-01/stage-01.summary.md", "# Stage 1")
    seeds.write(".apm/research/notes.md", "# Task 9.9")
    rows = table(1, "| 1.1 | api-agent | Done (cancelled) | | | |") + table(2, "| 2.1 | manager | Active | | | |")
    seeds.track(rows, workers="| manager | 1 | | |\n")
    run = seeds.run()
    assert (run.flags, run.problems, seeds.states()) == ((), (), {"1.1": "done", "2.1": "active"})


def test_archived_worktrees_are_never_walked(seeds, monkeypatch):
    seeds.plan_all()
    seeds.track(table(1, ACTIVE))
    seeds.report(1, "12 passed")
    seeds.edit(seeds.log_path(1), "## Output", "## Output\n- `src/lost.py`")
    seeds.write("main.py", "")
    seeds.write(".apm/archives/a/plan.md", PLAN)
    seeds.write(".apm/archives/a/worktrees/x/src/lost.py", "")
    listed, scandir = [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: (listed.append(str(path)), scandir(path))[1])
    assert seeds.rules(git=True) == [("missing-file", "error")]
    assert listed and not [path for path in listed if "/worktrees" in path.removeprefix(str(seeds.root))]
