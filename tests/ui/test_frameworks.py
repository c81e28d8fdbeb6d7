from tests.helpers.others import apex_state, gem_plan, knowzcode
from tests.helpers.screen import story, using
from tests.ui.test_dashboard import copied


@story
async def test_gem_team(folder):
    gem_plan(folder)
    async with using(folder.project()) as user:
        await user.sees("Gem Team · Wave 2 of 3", "1 Waves", "continue plan 20260301-lanterns", "gem-implementer T2")
        gem_plan(
            folder,
            ("completed", "completed", "pending"),
            more=("", "result: The form was not tested.", "requires_approval: true"),
        )
        await user.sees("T3 needs your approval", "⚑ 1")
        await user.settled()
        await user.press("a", "a", "y")
        await user.until(lambda: copied(user) == ["continue plan 20260301-lanterns. I approve task T3."])


@story
async def test_apex(folder):
    apex_state(folder, ("1",))
    apex_state(folder, (), active="1")
    async with using(folder.project()) as user:
        await user.sees("APEX · Step 1 of 7", "gate 1: approve the Requirements", "One web app")
        await user.press("r", *"more", "enter")
        await user.until(lambda: copied(user) == ["Revise: more"])
        apex_state(folder, ("1", "2", "3_5", "4", "5"), active="6")
        await user.sees("deployment gate")
        await user.settled()
        for key in "acs":
            await user.press(key)
            await user.sees("This DEPLOYS ferry")
            await user.press("escape")
        assert len(copied(user)) == 1


@story
async def test_knowzcode(folder):
    knowzcode(folder)
    async with using(folder.project()) as user:
        await user.sees("KnowzCode · Phase 1B of 3", "Gate #2", "ten books earn one")
        await user.press("a")
        await user.until(lambda: copied(user) == ["I approve the specs. Proceed."])
        knowzcode(folder, node="VERIFIED")
        await user.sees("⚑ 2")


@story
async def test_runs_of_several_frameworks_are_switched(apm):
    gem_plan(apm, status="completed")
    async with using(apm.project()) as user:
        await user.press("w")
        await user.sees("⚑ 1  ██░░░░░░ 1/3  finished   Gem Team", "1/4  ▶ manager  APM 1")
        await user.press(*"lantern", "enter")
        await user.sees("Wave 2")


@story
async def test_apm_05_opens_on_its_newest_log_once_the_logs_are_read(folder):
    phases = "".join(f"## Phase {n}: Part {n}\n### Task {n}.1 – Piece {n} │ Agent_Core\n" for n in (1, 2))
    folder.write(".apm/Implementation_Plan.md", f"# <Project Name> – APM Implementation Plan\n{phases}")
    folder.write(".apm/Memory/Phase_01_Part/Task_1_1_Piece.md", "---\nstatus: Completed\n---\nIn.", age=60)
    folder.write(".apm/Memory/Phase_02_Part/Task_2_1_Piece.md", "---\nstatus: Blocked\n---\nNo key yet.")
    async with using(folder.project()) as user:
        await user.sees(" project · APM 0.5", "▸ ✓ Part 1", "No key yet.")


@story
async def test_a_gem_team_task_opens_readable_with_its_yaml_behind_m_and_used_up_retries_need_a_note(folder):
    gem_plan(folder, ("completed", "failed", "pending"), more=("", "retries_used: 3", ""))
    async with using(folder.project()) as user:
        await user.sees("Acceptance criteria", "• It works on a phone", "3 of 3 used")
        await user.press("m")
        await user.sees("acceptance_criteria:")
        await user.press("s", *"Skip it", "enter")
        await user.until(lambda: copied(user) == ["continue plan 20260301-lanterns. For task T2: Skip it"])
