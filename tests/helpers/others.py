"""Projects of our own in the other formats."""

import json

GEM = "docs/plan/20260301-lanterns/plan.yaml"
APEX = "agent-output/ferry"
GROUP = "knowzcode/workgroups/kc-feat-badges-20260301-101500.md"


def gem_plan(folder, statuses=("completed", "pending", "pending"), status="in_progress", more=("", "", ""), path=GEM):
    titles = ("Draw the lantern map", "Add the booking form", "Deploy the site")
    agents = ("gem-researcher", "gem-implementer", "gem-devops")
    text = f"plan_id: lanterns\nstatus: {status}\nobjective: Book a lantern walk\ntasks:\n"
    for number, (title, agent, state, extra) in enumerate(zip(titles, agents, statuses, more, strict=True), 1):
        text += f"  - id: T{number}\n    title: {title}\n    wave: {number}\n    agent: {agent}\n    status: {state}\n"
        text += f"    dependencies: [{f'T{number - 1}' if number > 1 else ''}]\n"
        text += (
            "    acceptance_criteria:\n      - It works on a phone\n    handoff:\n      constraints: No new packages\n"
        )
        text += "".join(f"    {line}\n" for line in extra.splitlines())
    folder.write(path, text)


def apex_state(folder, done, active="", **more):
    files = {"1": "01-requirements.md", "2": "02-architecture-assessment.md", "3_5": "04-governance-constraints.md"}
    files |= {"4": "04-implementation-plan.md", "7": "07-documentation-index.md"}
    reviews = {"1": "requirements", "2": "architecture", "3_5": "governance-constraints-pass1", "4": "plan"}
    steps = {}
    for key in ("1", "2", "3", "3_5", "4", "5", "6", "7"):
        steps[key] = {"status": "complete" if key in done else "in_progress" if key == active else "pending"}
        if key in done and key in files:
            folder.write(
                f"{APEX}/{files[key]}", f"# Ferry timetable, step {key}\n\nOne web app and a small database.\n"
            )
        if key in done and key in reviews:
            findings = [{"id": "f1", "severity": "should_fix", "title": "Name a backup region"}]
            folder.write(f"{APEX}/challenge-findings-{reviews[key]}.json", json.dumps({"findings": findings}))
    if "5" in done:
        folder.write("infra/bicep/ferry/main.bicep", "")
    if "6" in done:
        folder.write(
            f"{APEX}/06-deployment-summary.md", "# Summary\n> Status: **Succeeded** (Succeeded/Failed/Simulated)\n"
        )
    folder.write(f"{APEX}/00-session-state.json", json.dumps({"iac_tool": "Bicep", "steps": steps, **more}, indent=1))


def knowzcode(folder, phase="1B", node="WIP", spec="Draft", status="Active", more=""):
    folder.write(
        GROUP,
        f"# WorkGroup: badges\n**Primary Goal**: Award reading badges\n"
        f"**Status**: {status}\n**Current Phase**: {phase} - x\n\n"
        "## Change Set\n| NodeID | Description |\n|---|---|\n| BadgeRules | When a badge is earned |\n\n"
        f"## Phase History\n| Phase | Status | Timestamp |\n|---|---|---|\n| {phase} | Complete | 2026-03-01 |\n\n"
        f"## Todos\n- [x] KnowzCode: Draft the spec\n{more}",
    )
    folder.write(
        "knowzcode/knowzcode_tracker.md",
        "| Status | WorkGroupID | Node ID | Label | Dependencies | Spec Link |\n|---|---|---|---|---|---|\n"
        f"| 🟢 `[{node}]` | kc-feat-badges-20260301-101500 | BadgeRules | Badge rules "
        "| None | [s](specs/BadgeRules.md) |\n",
    )
    folder.write(
        "knowzcode/specs/BadgeRules.md",
        f"# BadgeRules\n**Status:** {spec}\n## Verification Criteria\n- VERIFY: ten books earn one\n",
    )
