import json
import shutil

import pytest

from apm_tui.journal.facts import ASSISTANT
from tests.helpers.apm import Apm

REPORT = "/apm-5-check-reports api-agent"
HANDOFF = "You take over from instance 1."


def test_a_workers_first_task_needs_a_new_chat_and_a_later_one_does_not(apm):
    apm.dispatch("1.2")
    apm.dispatch("1.3")
    assert [(action.text, action.new_chat) for action in apm.run().actions] == [
        ("/apm-4-check-tasks api-agent", False),
        ("/apm-3-initiate-worker web-agent", True),
    ]


def test_a_report_goes_to_the_manager_and_puts_its_task_in_review(apm):
    apm.finish("1.2")
    (action,) = apm.run().actions
    assert (action.kind, action.agent, action.chat, action.text) == ("deliver-report", "api-agent", "manager", REPORT)
    assert apm.states() == {"1.1": "done", "1.2": "review", "1.3": "ready", "2.1": "waiting"}


@pytest.mark.parametrize(
    ("kind", "text", "reason"),
    [
        ("report", "---\nstage: 1\ntask: 1\nstatus: Success\n---\nIn.", "already done"),
        ("task", "---\nstage: 1\ntask: 1\n---\n# Schema", "already done"),
        ("report", "---\nstage: 9\ntask: 1\nstatus: Success\n---\nIn.", "its task is in neither plan nor tracker"),
        ("task", "# Task Bus\nNothing queued", "a status note"),
        ("handoff", "# Status\nAll quiet here.", "a status note"),
    ],
)
def test_a_stale_message_is_shown_but_not_offered(apm, kind, text, reason):
    apm.bus("api-agent", kind, text)
    run = apm.run()
    assert [message.stale_reason for message in run.messages] == [reason]
    assert [(action.kind, action.inferred) for action in run.actions] == [("continue", True)]


def test_a_report_outranks_its_prompt_unless_that_is_a_follow_up(apm):
    apm.dispatch("1.2")
    apm.report("1.2")
    assert apm.texts() == [REPORT]
    apm.bus("api-agent", "task", apm.front("1.2") + "# APM Follow-Up Task: Add the cache")
    assert apm.texts() == ["/apm-4-check-tasks api-agent"]


def test_during_a_follow_up_the_old_log_and_its_flags_are_the_previous_attempt(apm):
    apm.log("1.2", "3 of 4 tests pass.", age=60)
    apm.dispatch("1.2", "APM Follow-Up Task: Add the cache")
    assert [(flag.previous, flag.urgent) for flag in apm.run().flags] == [(True, False)]


def test_a_handoff_outranks_the_unfinished_prompt(apm):
    apm.dispatch("1.2")
    apm.bus("api-agent", "handoff", HANDOFF)
    apm.bus("manager", "handoff", HANDOFF)
    assert apm.texts() == ["/apm-2-initiate-manager", "/apm-3-initiate-worker api-agent"]


def test_a_batch_is_one_action(apm):
    apm.track({"1.3": "Active", "2.1": "Active"})
    apm.bus(
        "web-agent",
        "task",
        "---\nbatch: true\nbatch_size: 2\ntasks:\n- {stage: 1, task: 3}\n- {stage: 2, task: 1}\n---\n",
    )
    assert [action.tasks for action in apm.run().actions] == [("1.3", "2.1")]


def test_an_outside_agent_is_pointed_at_its_file_and_its_report_is_offered(apm):
    apm.bus("artist", "task", "Please draw a logo.")
    assert apm.texts()[0].startswith("Read .apm/bus/artist/task.md")
    apm.bus("artist", "task", "")
    apm.bus("artist", "report", "The logo is drawn.")
    assert apm.texts() == ["/apm-5-check-reports artist"]


def test_a_folder_name_that_is_not_one_word_never_reaches_a_chat(apm):
    apm.bus("x; rm -rf", "report", "Finished.")
    assert "rm -rf" not in " ".join(action.text for action in (*apm.run().actions, *apm.run().commands))
    assert "cannot be an agent id" in apm.run().problems[0].message


def test_codex_uses_a_dollar_and_can_be_chosen_among_several(apm):
    apm.finish("1.2")
    apm.write(".apm/metadata.json", json.dumps({"assistants": ["claude", "codex"]}))
    assert apm.texts() == [REPORT]
    apm.project().journal.put(ASSISTANT, "codex")
    assert apm.texts() == ["$" + REPORT[1:]]


def test_apm_auto_has_its_own_numbers(apm):
    apm.write(".apm/metadata.json", json.dumps({"repository": "someone/apm-auto"}))
    assert {"/apm-3-handoff-manager", "/apm-5-recover manager"} <= {action.text for action in apm.run().commands}


def test_in_apm_semi_the_users_own_task_is_named(apm):
    apm.tasks["1.2"] = ("Sign the contract", "User", "1.1")
    apm.track({"1.2": "Active"})
    assert "1.2 is yours" in apm.run().actions[0].summary


def test_the_palette_can_hand_off_and_recover_every_agent_but_not_set_up_again(apm):
    texts = {action.text for action in apm.run().commands}
    assert {
        "/apm-9-recover manager",
        "/apm-9-recover web-agent",
        "/apm-6-handoff-manager",
        "/apm-7-handoff-worker",
    } <= texts
    assert "/apm-2-initiate-manager" not in texts


def test_an_archive_is_a_run_that_offers_nothing(apm):
    apm.finish("1.2")
    shutil.copytree(apm.root / ".apm", apm.root / "copy")
    shutil.move(apm.root / "copy", apm.write(".apm/archives/index.md", "").with_name("spring"))
    assert [(run.id, len(run.actions)) for run in apm.runs()] == [("current", 1), ("archives/spring", 0)]


def test_v05_takes_progress_from_logs_and_offers_the_newest(folder):
    tasks = "".join(f"### Task 1.{n} – Part {n} │ Agent_Core\n" for n in (1, 2, 3))
    folder.write(".apm/Implementation_Plan.md", f"# Sundial – APM Implementation Plan\n## Phase 1: Core\n{tasks}")
    folder.write(".apm/Memory/Phase_01_Core/Task_1_1_Part.md", "---\nstatus: Completed\n---\nIn.", age=60)
    folder.write(".apm/Memory/Phase_01_Core/Task_1_2_Part.md", "# Log\n**Status:** ✅ COMPLETE\nIn.")
    folder.write(".apm/Memory/Phase_01_Core/Task_1_3_Part.md", "")
    assert folder.states() == {"1.1": "done", "1.2": "done", "1.3": "ready"}
    assert "Task_1_2_Part.md" in folder.texts()[0]
    assert "/apm-8-delegate-debug" in {action.text for action in folder.run().commands}


@pytest.mark.parametrize(
    ("line", "is_understood"),
    [
        ("✅ **Stage 1:** Complete", True),
        ("**Stage 1** (Complete)", True),
        ("**Stage 1 - Storage** ✅ Complete", True),
        ("**Stage 1:** All tasks done", True),
        ("**Etapa 1:** Concluída", True),
        ("**Stage 1:** behind us", False),
        ("", False),
    ],
)
def test_a_stage_that_the_tracker_has_left_never_revives_its_report(apm, line, is_understood):
    apm.finish("1.2")
    apm.write(".apm/tracker.md", f"{line}\n\n| Task | Status | Agent |\n|-|-|-|\n| 2.1 | Ready | web-agent |\n")
    assert REPORT not in apm.texts()
    assert [problem.line for problem in apm.run().problems] == ([] if is_understood else [5])


@pytest.mark.parametrize("text", ["", "---\ntitle: Kitebox\n---\nTask 1.2 is behind us.\n"])
def test_a_tracker_without_its_rows_is_a_problem_and_no_report_is_offered(apm, text):
    apm.finish("1.2")
    apm.write(".apm/tracker.md", text)
    assert [action.kind for action in apm.run().actions if not action.doubt] == ["continue"]
    assert [problem.path for problem in apm.run().problems] == [".apm/tracker.md"]


@pytest.mark.parametrize(
    ("title", "is_follow_up"),
    [
        ("Task 1.2 Follow-Up: Add the cache", True),
        ("APM Task 1.2 - Follow-up 1", True),
        ("Add the cache\n## What went wrong\nIt leaks.", True),
        ("Follow-up emails for orders", False),
    ],
)
def test_a_follow_up_is_told_from_a_feature_of_that_name(apm, title, is_follow_up):
    apm.dispatch("1.2", title)
    assert apm.run().actions[0].follow_up is is_follow_up


def test_a_handoff_needs_no_instance_number(apm):
    apm.dispatch("1.2")
    apm.bus("api-agent", "handoff", "# Handoff\n## What to read\nThe log.\n## Next step\nFinish the tests.")
    assert [action.kind for action in apm.run().actions] == ["resume-handoff"]


def test_a_prompt_marked_as_finished_is_not_offered(apm):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "task", apm.front("1.2", "status: Completed\n") + "# Add the cache")
    assert [message.stale_reason for message in apm.run().messages] == ["marked as finished"]
    assert [action.kind for action in apm.run().actions] == ["continue"]


def v05(folder, top=".apm", phases=1):
    plan = "".join(
        f"## Phase {n}: Part {'AB'[n - 1] * 4}\n### Task {n}.1 – Piece │ Agent_Core\n" for n in range(1, phases + 1)
    )
    folder.write(f"{top}/Implementation_Plan.md", f"# Sundial – APM Implementation Plan\n{plan}")
    return lambda status: folder.write(
        f"{top}/Memory/Phase_01/Task_1_1_E2E.md", f"---\ntask_ref: Task 1.1\nstatus: {status}\n---\nIn."
    )


def test_v04_is_read_but_a_source_folder_of_that_name_is_not(folder):
    folder.write("apm/plan.md", "# How this package plans")
    assert folder.runs() == ()
    v05(folder, "apm")("Partial")
    assert (folder.run().id, folder.states(), folder.run().commands) == ("current", {"1.1": "review"}, ())


def test_v05_offers_a_log_that_is_ready_for_validation_and_none_once_the_run_is_over(folder):
    log = v05(folder)
    log("Ready for Validation")
    assert (folder.states(), len(folder.texts())) == ({"1.1": "review"}, 1)
    log("Completed")
    assert (folder.run().finished, folder.texts()) == (True, [])


@pytest.mark.parametrize(("body", "state"), [("All built.", "done"), ("In progress.", "ready")])
def test_v05_takes_a_summarised_phase_for_done(folder, body, state):
    v05(folder, phases=2)
    folder.write(".apm/Memory/Memory_Root.md", f"# Root\n## Phase 01 – Part AAAA Summary\n{body}\n")
    assert (folder.run().task("1.1").state, folder.run().task("1.1").inferred) == (state, True)


def test_v05_does_not_call_a_plan_without_tasks_finished(folder):
    folder.write(".apm/Implementation_Plan.md", "# Sundial\nA roadmap in prose.")
    assert (folder.texts(), len(folder.run().problems)) == ([], 1)


@pytest.mark.parametrize("is_tracked", [True, False])
def test_a_linked_worktree_beside_the_project_reads_the_main_checkout(apm, cli, monkeypatch, tmp_path, is_tracked):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": "" if is_tracked else ".apm/"})
    apm.git("worktree", "add", "-q", "-b", "feat/cache", "../beside")
    apm.finish("1.2")
    monkeypatch.chdir(tmp_path / "beside")
    assert cli("next")[1] == f"{REPORT}\n"
    if not is_tracked:
        Apm(tmp_path / "beside")  # a run of its own
        assert "check-reports" not in cli("next")[1]


def _archived(apm):
    apm.finish("1.2")
    shutil.copytree(apm.root / ".apm", apm.root / "old")
    (apm.root / ".apm/archives").mkdir()
    shutil.move(apm.root / "old", apm.root / ".apm/archives/old")


def _from_an_earlier_round(apm):
    apm.write(".apm/memory/stage-01-old/task-01-03.log.md", "---\ntitle: Paint the fence\nstatus: Success\n---\nDone.")
    apm.bus("web-agent", "report", apm.front("1.3", "log_path: .apm/memory/stage-01-old/task-01-03.log.md\n"))


@pytest.mark.parametrize(
    ("prepare", "reason"),
    [
        (_archived, "archived"),
        (lambda apm: apm.bus("manager", "task", apm.front("1.2") + "# Go"), "the Manager has no such bus"),
    ],
)
def test_a_message_that_no_chat_awaits_is_put_away_with_its_reason(apm, prepare, reason):
    prepare(apm)
    assert [(message.stale_reason, message.doubt) for message in apm.runs()[-1].messages] == [(reason, "")]


def test_a_report_of_an_earlier_round_is_not_offered_unless_its_task_is_under_way(apm):
    _from_an_earlier_round(apm)
    assert "/apm-5-check-reports web-agent" not in apm.texts()
    apm.track({"1.3": "Active"})
    assert apm.texts() == ["/apm-5-check-reports web-agent"]


@pytest.mark.parametrize("folder_name", ["api-agent", "api agent"])
def test_what_can_never_be_offered_is_not_in_doubt_either(apm, folder_name):
    apm.track({"1.2": "Active"})
    apm.bus(folder_name, "report", "---\nstage: 9\ntask: 9\n---\nDone.")
    apm.bus(folder_name, "handoff", "")
    if folder_name == "api-agent":
        _archived(apm)
        apm.write(".apm/archives/old/bus/api-agent/report.md", "---\nstage: 9\ntask: 9\n---\nDone.")
    assert [(bool(message.stale_reason), message.doubt) for message in apm.runs()[-1].messages] == [(True, "")]


def test_a_bus_that_says_it_is_empty_is_not_in_doubt_while_its_worker_has_a_task(apm):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "report", "---\nstatus: idle\n---\nNothing to report.")
    assert [(message.stale_reason, message.doubt) for message in apm.run().messages] == [("a status note", "")]
