import pytest

from tests.helpers.others import GEM, gem_plan

DONE = ("completed",) * 3


def test_waves_are_stages_and_the_plan_is_continued_by_its_folder_name(folder):
    gem_plan(folder)
    assert folder.states() == {"T1": "done", "T2": "ready", "T3": "waiting"}
    assert folder.texts() == ["continue plan 20260301-lanterns"]
    assert folder.rules() == []


@pytest.mark.parametrize(
    "fault", ["description: Fix: it", "description: `code` first", 'description: "C:\\path"', "\tnote: tabbed"]
)
def test_tasks_are_recovered_from_invalid_yaml_and_the_line_is_named(folder, fault):
    gem_plan(folder, more=("", f"{fault}\nresult:\n  status: failed", ""))
    assert folder.states() == {"T1": "done", "T2": "ready", "T3": "waiting"}
    (problem,) = folder.run().problems
    assert fault in folder.read(GEM).split("\n")[problem.line - 1]


@pytest.mark.parametrize("waves", ["  - wave: 0\n    tasks:\n", "  wave_0:\n    tasks:\n"])
def test_tasks_may_be_nested_under_waves_and_use_other_names(folder, waves):
    folder.write(GEM, f"waves:\n{waves}      - {{task_id: 1.10, name: One, owner: me}}\n")
    assert [(stage.id, task.id, task.state, task.agent) for stage in folder.run().stages for task in stage.tasks] == [
        ("0", "1.10", "unknown", "me")
    ]


@pytest.mark.parametrize(
    ("plan", "rules"),
    [
        ({"status": "completed"}, [("closed-with-open-work", "error")]),
        ({"status": "completed\nsuperseded_by: other"}, []),
        (
            {"statuses": ("pending", "completed", "pending")},
            [("done-before-dependency", "error"), ("done-before-stage", "warning")],
        ),
        ({"status": "pending_approval"}, [("plan-status-behind", "warning")]),
        ({"statuses": DONE}, [("plan-status-behind", "note")]),
        ({"more": ("result:\n  status: failed", "", "")}, [("done-over-failed", "warning")]),
        ({"more": ("", "status: blocked", "")}, [("two-statuses", "warning")]),
        ({"more": ("requires_approval: true", "", "")}, [("unapproved-task", "note")]),
        ({"more": ("completion_note: Two tests still fail.", "", "")}, [("failing-check", "error")]),
        ({"more": ("description: Two tests still fail.", "", "")}, []),
    ],
)
def test_contradictions(folder, plan, rules):
    gem_plan(folder, **plan)
    assert folder.rules() == rules


def test_a_failure_log_of_a_done_task_is_a_note(folder):
    gem_plan(folder)
    folder.write(GEM.replace("plan.yaml", "logs/a.yaml"), "task_id: T1\nstatus: failed\nsummary: No map\n")
    assert folder.rules() == [("failed-before", "note")]


def test_approvals_blocked_tasks_and_questions_are_the_users_turn(folder):
    gem_plan(folder, ("completed", "failed", "pending"), more=("", "", "approval_state: pending"))
    folder.write(GEM, folder.read(GEM) + "open_questions:\n  - {question: Which town, type: decision_blocker}\n")
    assert [(action.kind, bool(action.caution)) for action in folder.run().actions] == [
        ("continue", False),
        ("approve", True),
        ("continue", False),
    ]


def test_the_most_recently_active_run_of_any_framework_comes_first(apm):
    gem_plan(apm)
    for path in (apm.root / ".apm").rglob("*.md"):
        apm.write(path, path.read_text(), age=600)
    assert [run.workflow for run in apm.runs()] == ["gem-team", "apm-1"]


def test_retrying_a_denied_task_always_asks(folder):
    gem_plan(folder, ("completed", "completed", "blocked"), more=("", "", "approval_state: denied"))
    action = folder.run().actions[0]
    assert "was denied" in action.summary
    assert "gem-devops" in action.caution


def test_each_failure_is_a_turn_of_its_own(folder):
    def key(retries):
        gem_plan(folder, ("completed", "failed", "pending"), more=("", f"retries_used: {retries}", ""))
        return folder.run().actions[0].key

    assert key(1) != key(2)


def test_a_done_task_may_not_depend_on_an_unknown_one(folder):
    gem_plan(folder, DONE, "completed")
    folder.edit(GEM, "[T1]", "[T9]")
    assert folder.rules() == [("unknown-dependency", "warning")]


def test_a_plan_without_a_task_list_says_so(folder):
    folder.write(GEM, "status: active\nfirst_things:\n  - id: T1\n    status: done\n")
    assert [(problem.line, "no task" in problem.message) for problem in folder.run().problems] == [(1, True)]


@pytest.mark.parametrize(
    "text",
    ["wave_2:\n  - {id: T1}", "tasks:\n  wave_2:\n    tasks:\n      - {id: T1}", "waves:\n  wave_2:\n    - {id: T1}"],
)
def test_tasks_may_stand_under_wave_keys(folder, text):
    folder.write(GEM, f"plan_metrics:\n  wave_1_task_count: 3\n{text}\n")
    assert [(stage.id, task.id) for stage in folder.run().stages for task in stage.tasks] == [("2", "T1")]


@pytest.mark.parametrize(
    ("status", "retries", "text"),
    [
        ("needs_replan", 0, ""),
        ("needs_retry", 2, ""),
        ("needs_retry", 3, ". For task T2:"),
        ("failed", 3, ". For task T2:"),
    ],
)
def test_the_user_is_asked_only_what_the_orchestrator_cannot_handle(folder, cli, status, retries, text):
    gem_plan(folder, ("completed", status, "pending"), more=("", f"retries_used: {retries}", ""))
    (action,) = folder.run().actions
    assert (action.text, action.needs_note) == (f"continue plan 20260301-lanterns{text}", bool(text))
    assert ("needs your guidance" in cli("next", folder.root, "--send")[2]) is bool(text)
