import pytest

from tests.helpers.others import GROUP, knowzcode

VERIFIED = {"phase": "3", "node": "VERIFIED", "spec": "As-Built"}


def test_a_node_stands_under_its_phase_at_the_gate_for_its_spec(folder):
    knowzcode(folder)
    run = folder.run()
    assert [(stage.id, stage.state, len(stage.tasks)) for stage in run.stages[:3]] == [
        ("1A", "done", 0),
        ("1B", "active", 1),
        ("2A", "waiting", 0),
    ]
    (gate,) = run.actions
    assert (gate.text, gate.material[0].path, run.flags) == (
        "I approve the specs. Proceed.",
        "knowzcode/specs/BadgeRules.md",
        (),
    )


def test_autonomous_mode_passes_its_own_gates(folder):
    knowzcode(folder, status="Active\n**Autonomous Mode**: Active")
    assert folder.texts() == ["continue"]


def test_the_audit_is_the_last_completion_figure_and_no_other_number(folder):
    knowzcode(
        folder,
        "2B",
        spec="Approved",
        more="\n## Audit\n**ARC Completion**: 60%\n12/15 criteria\nReview 99/100, at least 95%",
    )
    assert folder.run().status == "active, audit 80%"


def test_a_handoff_waits_until_its_workgroup_moves_on(folder):
    knowzcode(folder, "2A", spec="Approved")
    note = ("knowzcode/handoffs/20260301-1100-badges.md", "**WorkGroupID:** kc-feat-badges-20260301-101500\n")
    folder.write(*note)
    assert folder.texts() == [f"resume handoff {note[0]}"]
    folder.write(*note, age=60)
    assert folder.texts() == ["continue"]


def test_without_its_file_a_workgroup_is_made_from_the_tracker(folder):
    knowzcode(folder)
    (folder.root / GROUP).unlink()
    assert (folder.states(), folder.rules()) == ({"BadgeRules": "active"}, [("missing-workgroup", "note")])


@pytest.mark.parametrize(
    ("group", "rule"),
    [
        (VERIFIED | {"phase": "1B"}, ("verified-too-early", "error")),
        (VERIFIED | {"spec": "Draft"}, ("draft-spec", "warning")),
        ({"phase": "2A"}, ("draft-spec", "warning")),
        (VERIFIED | {"more": "\n## Audit\nARC Completion: 90%"}, ("audit-short", "warning")),
        (VERIFIED | {"status": "Closed — verified"}, ("audit-short", "warning")),
        ({"phase": "2B", "spec": "Approved", "status": "Closed"}, ("closed-with-open-work", "error")),
        (
            VERIFIED | {"phase": "2B", "status": "Closed", "more": "- [ ] KnowzCode: Tidy"},
            ("closed-with-open-work", "error"),
        ),
        ({"more": "- Tidy"}, ("todo-prefix", "note")),
    ],
)
def test_contradictions(folder, group, rule):
    knowzcode(folder, **group)
    assert folder.rules() == [rule]


def test_the_log_must_name_a_verified_node_and_its_entry_is_judged(folder):
    knowzcode(folder, **VERIFIED)
    folder.write("knowzcode/knowzcode_log.md", "# Log\n")
    folder.write(
        "knowzcode/knowzcode_tracker.md", "**Progress: 0%**\n\n" + folder.read("knowzcode/knowzcode_tracker.md")
    )
    assert folder.rules() == [("progress-line", "note"), ("unrecorded-node", "warning")]
    entry = "**Type:** ARC-Completion\n**WorkGroupID:** kc-feat-badges-20260301-101500\n**NodeID(s):** BadgeRules\n"
    folder.write("knowzcode/knowzcode_log.md", f"# Log\n---\n{entry}Two tests still fail.\n---\n")
    assert [(flag.rule, flag.line) for flag in folder.run().flags if flag.open] == [("failing-check", 6)]


def test_a_gate_is_behind_once_a_later_phase_is_under_way(folder):
    knowzcode(folder, spec="Approved")
    folder.edit(GROUP, "2026-03-01 |\n", "2026-03-01 |\n| 2A | In Progress | 2026-03-02 |\n")
    folder.write("knowzcode/pending_captures.md", "# Captures\n### Badges are cached\n")
    assert folder.texts() == ["continue", "/knowz flush"]


def test_an_early_completion_is_flagged_after_its_row_has_lost_its_workgroup(folder):
    name = "kc-feat-badges-20260301-101500"
    knowzcode(folder, node="VERIFIED", spec="As-Built")
    folder.edit("knowzcode/knowzcode_tracker.md", name, "")
    entry = f"**Type:** ARC-Completion\n**WorkGroupID:** {name}\n**NodeID(s):** BadgeRules\n"
    folder.write("knowzcode/knowzcode_log.md", entry)
    assert folder.rules() == [("verified-too-early", "error")]


@pytest.mark.parametrize(
    ("audit", "is_paused"),
    [
        ("[SECURITY-BLOCK] tokens are logged", True),
        ("Critical: 0, High: 2", True),
        ("There is 1 CRITICAL finding.", True),
        ("Criteria Coverage: 8/10", True),
        ("[COMPLIANCE-BLOCK]", True),
        ("Critical: 0, High: 0; no HIGH findings", False),
        ("1 HIGH finding, now fixed", False),
        ("Risk Assessment: High", False),
        ("High: 1\n## Audit, round 2\nARC Completion: 100%\nHigh: 0", False),
    ],
)
def test_an_autonomous_run_pauses_at_the_audit_gate(folder, audit, is_paused):
    status = "Active\n**Autonomous Mode**: Active"
    knowzcode(folder, "2B", spec="Approved", status=status, more=f"\n## Audit\nARC Completion: 95%\n{audit}\n")
    assert ("paused" in folder.run().actions[0].summary, len(folder.texts())) == (is_paused, 4 if is_paused else 1)


def test_the_audit_gate_has_four_choices_and_delivering_one_ends_the_others(folder):
    knowzcode(folder, "2B", spec="Approved", more="\n## Audit\nARC Completion: 95%\n")
    run = folder.run()
    assert [action.text.split()[0] for action in run.actions] == ["Proceed", "Fix", "Modify", "Cancel"]
    assert run.actions[3].caution
    folder.project().history.mark(run, run.actions[1], "delivered")
    assert folder.texts() == []
    folder.edit(GROUP, "95%", "100%")
    project = folder.project()
    project.observe(project.read())
    assert len(folder.texts()) == 4


def test_the_queue_in_the_project_root_is_offered_after_the_workgroup_has_closed(folder):
    knowzcode(folder, **VERIFIED, status="Closed")
    folder.write("knowz-pending.md", "# Pending\nNothing yet.\n")
    assert folder.texts() == []
    folder.write("knowz-pending.md", "# Pending\n---\n### 2026-03-01 -- Badges\n- Operation: create\n---\n")
    assert folder.texts() == ["/knowz flush"]
