import shutil

import pytest

from apm_tui.project.view import view_of


def report_disagrees(apm):
    apm.finish("1.2", status="Partial")
    apm.report("1.2", "Success")


def report_without_log(apm):
    apm.track({"1.2": "Active"})
    apm.report("1.2")


def tracker_disagrees(apm):
    apm.log("1.2")


def done_without_log(apm):
    apm.track({"1.2": "Done"})


def done_over_failed(apm):
    apm.log("1.1", status="Failed")


def accepted_partial(apm):
    apm.log("1.1", status="Partial")


def empty_validation(apm):
    apm.finish("1.2", validation="")


def findings_mismatch(apm):
    apm.edit(apm.log_path("1.1"), "status:", "important_findings: true\nstatus:")


def batch_counts(apm):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "task", "---\nbatch: true\nbatch_size: 3\ntasks:\n- {stage: 1, task: 2}\n---\n")


def wrong_bus(apm):
    apm.track({"1.3": "Active"})
    apm.bus("api-agent", "task", apm.front("1.3") + "# List the kites")


def started_before_dependency(apm):
    apm.track({"1.1": "Active", "1.3": "Active"})


def started_before_stage(apm):
    apm.edit(".apm/plan.md", "Task 1.2, Task 1.3", "None")
    apm.track({"2.1": "Active"})


def repeated_id(apm):
    apm.write(".apm/plan.md", apm.read(".apm/plan.md") + "### Task 2.1: Again - Web Agent\n* **Validation:** x\n")


def unknown_dependency(apm):
    apm.edit(".apm/plan.md", "Task 1.2, Task 1.3", "Task 1.9")


def later_dependency(apm):
    apm.tasks |= {"1.2": ("Cache", "api-agent", "2.1"), "2.1": ("Ship", "web-agent", "1.3")}
    apm.plan()


def dependency_cycle(apm):
    apm.tasks |= {"1.2": ("Cache", "api-agent", "1.3"), "1.3": ("List", "web-agent", "1.2")}
    apm.plan()


def no_worker(apm):
    apm.edit(".apm/plan.md", "Ship it - Web Agent", "Ship it")
    apm.edit(".apm/tracker.md", "1.3 | web-agent", "1.3 | ")


def no_validation(apm):
    apm.edit(".apm/plan.md", "* **Validation:** The suite passes.\n", "")


def no_bus(apm):
    apm.tasks["2.1"] = ("Ship it", "ops-agent", "1.2")
    apm.plan()
    apm.track()


def tracker_drift(apm):
    apm.tasks["1.4"] = ("Extra", "api-agent", "")
    apm.track()


FAULTS = {
    "error": [report_disagrees, done_over_failed, batch_counts, wrong_bus,
              repeated_id, later_dependency, dependency_cycle],
    "warning": [
        report_without_log, tracker_disagrees, done_without_log, empty_validation, findings_mismatch, no_bus, no_worker,
        started_before_dependency, started_before_stage, unknown_dependency, no_validation, tracker_drift,
    ],
    "note": [accepted_partial],
}  # fmt: skip


@pytest.mark.parametrize(("severity", "fault"), [(severity, f) for severity, faults in FAULTS.items() for f in faults])
def test_each_fault_raises_its_rule_and_no_other(apm, severity, fault):
    assert apm.rules() == []
    fault(apm)
    assert apm.rules() == [(fault.__name__.replace("_", "-"), severity)]


def test_a_chain_sent_as_one_batch_is_normal(apm):
    apm.track({"1.1": "Active", "1.2": "Active"})
    assert apm.rules() == []


def test_an_absent_log_is_given_a_moment_but_a_disagreement_is_not(apm):
    def now():
        project = apm.project()
        written = (apm.root / ".apm/bus/api-agent/report.md").stat().st_mtime
        return [flag.rule for flag in view_of(project, project.read(), now=written + 0.5).runs[0].flags]

    report_without_log(apm)
    assert now() == []
    report_disagrees(apm)
    assert now() == ["report-disagrees"]


def test_flags_awaiting_review_come_first_and_accepted_work_is_quiet(apm):
    apm.log("1.1", "Two tests still fail.")
    apm.finish("1.2", "No tests were run.")
    assert [(flag.task, flag.urgent) for flag in apm.run().flags] == [("1.2", True), ("1.1", False)]


def test_an_open_task_that_vanishes_is_flagged_until_it_is_back(apm):
    project = apm.project()
    project.observe(project.read())
    for key, expected in (("1.1", []), ("2.1", ["2.1"])):
        gone = apm.tasks.pop(key)
        apm.plan()
        apm.track()
        flags = apm.run().flags
        assert [flag.task for flag in flags if flag.rule == "task-vanished"] == expected
    apm.tasks["2.1"] = gone
    apm.track()
    assert ("task-vanished", "warning") not in apm.rules()


def test_bookkeeping_is_one_flag_for_each_cause_and_is_not_urgent(apm, cli):
    apm.tasks |= {f"1.{number}": ("Extra", "api-agent", "") for number in range(4, 11)}
    apm.track()
    (flag,) = apm.run().flags
    assert (flag.message, flag.urgent) == (
        "Tasks 1.4, 1.5, 1.6, 1.7, 1.8 and 2 more are tracked, but not planned",
        False,
    )
    assert cli("check", apm.root, "--task", "1.9")[0] == 1
    apm.project().history.dismiss(apm.run(), flag)
    apm.tasks["1.11"] = ("Extra", "api-agent", "")
    apm.track()
    assert [(flag.tasks[0], flag.dismissed) for flag in apm.run().flags] == [("1.11", False), ("1.4", True)]


def test_a_missing_memory_folder_is_one_note(apm):
    shutil.rmtree(apm.root / ".apm/memory")
    apm.track(dict.fromkeys(apm.tasks, "Done"))
    assert [(flag.severity, flag.tasks) for flag in apm.run().flags] == [("note", list(apm.tasks))]
