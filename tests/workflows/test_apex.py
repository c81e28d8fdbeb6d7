import hashlib
import json

import pytest

from tests.helpers.others import APEX, apex_state

TO_PLAN = ("1", "2", "3_5", "4")
STATE = f"{APEX}/00-session-state.json"


def test_a_gate_waits_while_its_step_is_in_progress_and_has_passed_once_that_is_complete(folder):
    apex_state(folder, (), active="1")
    assert folder.texts() == ["resume ferry"]
    apex_state(folder, ("1",))
    assert folder.texts() == ["resume ferry"]
    apex_state(folder, (), active="1")
    gate, resume = folder.run().actions
    assert (gate.kind, gate.chat, gate.text, [page.label for page in gate.material]) == (
        "approve",
        "02-Requirements",
        "Proceed",
        ["Artifact", "Review"],
    )
    assert (resume.chat, resume.text) == ("01-Orchestrator", "resume ferry")


def test_the_design_step_is_optional_and_the_track_names_the_agents(folder):
    apex_state(folder, TO_PLAN, decisions={"iac_tool": "Terraform", "plan_status": "APPROVED"})
    assert [folder.states()[key] for key in ("3", "5")] == ["skipped", "ready"]
    assert folder.run().task("5").agent == "06t-Terraform CodeGen"
    assert (folder.rules(), folder.texts()) == ([], ["resume ferry"])


def test_deploying_always_asks(folder, cli):
    apex_state(folder, (*TO_PLAN, "5"))
    assert folder.texts() == ["resume ferry"]
    apex_state(folder, (*TO_PLAN, "5"), active="6")
    assert "DEPLOYS" in folder.run().actions[0].caution
    assert cli("next", folder.root, "--send")[:2] == (1, "")


def test_a_project_without_state_is_inferred_and_may_sit_below_the_root(folder):
    folder.write(f"cloud/{APEX}/01-requirements.md", "# Needs")
    folder.write("cloud/agent-output/_template/01-requirements.md", "# Needs")
    assert [(run.id, run.inferred, run.progress[0]) for run in folder.runs()] == [("ferry", True, 1)]


def test_a_broken_state_file_is_named_and_its_backup_is_shown(folder):
    apex_state(folder, ("1",))
    folder.write(f"{STATE}.bak", folder.read(STATE))
    folder.write(STATE, "{\n oops")
    assert (folder.states()["1"], folder.run().problems[0].line) == ("done", 2)


def test_a_review_shows_its_decisions_and_goes_stale_with_its_file(folder):
    apex_state(folder, ("1",))
    sha = hashlib.sha256(folder.read(f"{APEX}/01-requirements.md").encode()).hexdigest()
    review = {
        "issues": [{"id": "a", "severity": "must_fix", "title": "No budget"}],
        "cache_inputs": {"artifact_sha": sha},
    }
    folder.write(f"{APEX}/challenge-findings-requirements.json", json.dumps(review))
    assert folder.rules() == [("undecided-findings", "note")]
    folder.write(
        f"{APEX}/challenge-findings-requirements-decisions.json",
        '{"decisions": [{"issue_id": "a", "action": "reject"}]}',
    )
    assert "No budget → risk accepted" in folder.run().logs[0].page.text
    folder.write(f"{APEX}/01-requirements.md", "Changed")
    assert (folder.rules(), folder.run().logs[0].status) == ([("stale-review", "note")], "stale")


@pytest.mark.parametrize(
    ("name", "text", "rule"),
    [
        ("01-requirements.md", None, ("missing-artifact", "error")),
        ("challenge-findings-plan.json", None, ("missing-review", "warning")),
        ("06-deployment-summary.md", "> Status: **Failed**", ("deployment-disagrees", "error")),
        ("06-deployment-summary.md", "> Status: **Simulated**", ("deployment-disagrees", "warning")),
        ("05-iac-handoff.json", '{"validation_summary": {"verdict": "FAILED"}}', ("verdict-disagrees", "error")),
        ("06-policy-precheck.json", '{"deploy_gate": "BLOCK"}', ("verdict-disagrees", "error")),
        ("00-handoff.md", "- [x] Step 1 → a\n- [ ] Step 2 → b", ("handoff-disagrees", "warning")),
        ("05-implementation-reference.md", "The templates were not validated.", ("not-validated", "warning")),
    ],
)
def test_contradictions(folder, name, text, rule):
    apex_state(folder, (*TO_PLAN, "5", "6"))
    assert folder.rules() == []
    (folder.root / APEX / name).unlink() if text is None else folder.write(f"{APEX}/{name}", text)
    assert folder.rules() == [rule]


def test_order_times_and_listed_artifacts_are_checked(folder):
    apex_state(folder, ("2",))
    folder.edit(
        STATE, '"complete"', '"complete", "started": "2026-03-02", "completed": "2026-03-01", "artifacts": ["lost.md"]'
    )
    assert folder.rules() == [
        ("done-before-dependency", "error"),
        ("missing-artifact", "error"),
        ("time-reversed", "note"),
    ]


def test_deploy_is_not_offered_once_approved_or_while_policy_blocks_it(folder):
    apex_state(folder, (*TO_PLAN, "5"), active="6", decision_log=[{"decision": "Deploy approved"}])
    assert folder.texts() == ["resume ferry"]
    apex_state(folder, (*TO_PLAN, "5"), active="6")
    folder.write(f"{APEX}/06-policy-precheck.json", '{"deploy_gate": "BLOCK"}')
    assert folder.texts() == ["resume ferry"]


def test_a_skipped_step_hides_no_open_one_before_it(folder):
    apex_state(folder, ("1", "4"))
    state = json.loads(folder.read(STATE))
    state["steps"]["3_5"]["status"] = "skipped"
    folder.write(STATE, json.dumps(state))
    assert folder.rules() == [("done-before-dependency", "error")]


@pytest.mark.parametrize("sign", ["no review", "plan approved", "after the gate", "next step begun"])
def test_a_step_in_progress_is_not_at_its_gate(folder, sign):
    apex_state(folder, TO_PLAN)
    apex_state(folder, TO_PLAN[:3], active="4")
    assert folder.texts() == ["Proceed", "resume ferry"]
    state = json.loads(folder.read(STATE))
    if sign == "no review":
        (folder.root / APEX / "challenge-findings-plan.json").unlink()
    elif sign == "plan approved":
        state["decisions"] = {"plan_status": "APPROVED"}
    elif sign == "after the gate":
        state["steps"]["4"]["sub_step"] = "after_gate_3"
    else:
        state["steps"]["5"]["status"] = "in_progress"
    folder.write(STATE, json.dumps(state))
    assert folder.texts() == ["resume ferry"]


def test_layout_2_reads_like_the_flat_one(folder):
    apex_state(folder, ("1", "2"))
    apex_state(folder, ("1",), active="2")
    folder.edit(STATE, '"complete"', '"complete", "artifacts": ["challenge-findings-requirements.json"]')
    flat = (folder.states(), folder.texts(), folder.rules())
    for path in (folder.root / APEX).glob("*.json"):
        folder.write(f"{APEX}/{'_meta' if 'state' in path.name else 'reviews'}/{path.name}", path.read_text())
        path.unlink()
    assert (folder.states(), folder.texts(), folder.rules()) == flat == (flat[0], ["Proceed", "resume ferry"], [])


def test_a_stale_step_is_to_be_done_again_though_its_files_remain(folder):
    apex_state(folder, (*TO_PLAN, "5", "6"))
    folder.write(f"{APEX}/06-deployment-summary.md", "> Status: **Failed**")
    state = json.loads(folder.read(STATE))
    for key in ("5", "6"):
        state["steps"][key]["status"] = "stale"
    folder.write(STATE, json.dumps(state))
    assert (folder.states()["5"], folder.texts(), folder.run().problems) == ("ready", ["resume ferry"], ())


@pytest.mark.parametrize(
    ("phase", "status", "texts"),
    [
        ("collect", "in_progress", ["resume ferry"]),
        ("acceptance", "in_progress", ["I accept the assessment."]),
        ("acceptance", "accepted", []),
    ],
)
def test_an_assessment_has_phases_instead_of_steps(folder, phase, status, texts):
    record = {"phase": phase, "completed_phases": ["scope"], "status": status}
    apex_state(folder, (), decisions={"workflow_mode": "assessment"}, assessment_run=record)
    assert ([task.title for task in folder.run().tasks], folder.texts()) == (["scope", phase], texts)


def test_an_override_excuses_the_order(folder):
    apex_state(folder, ("2",), decisions={"order_overrides": [{"step": "2", "reason": "Design only"}]})
    assert folder.rules() == []


def test_a_step_with_no_review_is_offered_to_the_challenger(folder):
    apex_state(folder, ("1",))
    (folder.root / APEX / "challenge-findings-requirements.json").unlink()
    _, review = folder.run().actions
    assert (review.agent, review.chat, review.tasks) == ("10-Challenger", "10-Challenger", ("1",))
    assert review.text == f"Review {APEX}/01-requirements.md"
