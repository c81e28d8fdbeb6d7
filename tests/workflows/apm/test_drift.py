"""1.1 is Done and 1.2 is Active. However the files drift, the relay is the clean one, or in doubt."""

import os
import random
import unicodedata

import pytest

from tests.helpers.apm import Apm
from tests.workflows.apm.test_reading import SAVED_AS

TRACKER = ".apm/tracker.md"
TOP = "---\ntitle: Kitebox\n---\n# APM Tracker\n\n## Task Tracking\n\n"
TABLE = "| Task | Status | Agent |\n|-|-|-|\n| 1.1 | Done | api-agent |\n| 1.2 | Active | api-agent |\n"
OLD_TABLE = TABLE.replace("Active", "Ready").replace("Done", "Active")
CLEAN = {"leftover": [], "prompt": [("deliver-task", ("1.2",))], "report": [("deliver-report", ("1.2",))]}


def post(apm, message):
    if message == "leftover":
        apm.bus("api-agent", "task", apm.front("1.1") + "# Create the schema", age=900)
    elif message == "prompt":
        apm.dispatch("1.2")
    else:
        apm.finish("1.2")


def relays(run):
    return [(action.kind, action.tasks) for action in run.actions if action.is_relay and not action.doubt]


def doubts(run):
    return [action.doubt for action in run.actions if action.doubt]


READ_AS_CLEAN = {
    "fenced": f"```markdown\n{TABLE}```\n",
    "quoted": "".join(f"> {line}\n" for line in TABLE.splitlines()),
    "list": "- 1.1: Done\n- 1.2: Active\n",
    "checklist": "- [x] Task 1.1 Create the schema\n- [ ] Task 1.2 Add the cache — in progress\n",
    "commented out": f"{TABLE}\n<!--\n{OLD_TABLE}-->\n",
    "history": f"{TABLE}\n## Previous state\n{OLD_TABLE}",
    "depends on": "| Depends on | Task | Status |\n|-|-|-|\n| 0.9 | 1.1 | Done |\n| 1.1 | 1.2 | Active |\n",
    "unnamed columns": "| Efter | Opgave | Fase |\n|-|-|-|\n| - | 1.1 | Done |\n| 1.1 | 1.2 | Active |\n",
    "arrow": TABLE.replace("Done", "Active → Done"),
    "checkbox": TABLE.replace("Done", "[x] Done"),
    "full-width bars": TABLE.replace("|", "｜"),
    "a note that names an old state": f"{TABLE}\n## Working Notes\n- 1.1: Active for two days, before the fix\n",
}


@pytest.mark.parametrize("message", CLEAN)
@pytest.mark.parametrize("tracker", READ_AS_CLEAN.values(), ids=READ_AS_CLEAN)
def test_drift_that_can_be_read(apm, tracker, message):
    post(apm, message)
    apm.write(TRACKER, TOP + tracker)
    run = apm.run()
    assert (relays(run), doubts(run)) == (CLEAN[message], [])


@pytest.mark.parametrize(
    ("message", "tracker", "named"),
    [
        ("prompt", TABLE.replace("Active", "Delivered to Worker"), "Delivered to Worker"),
        ("leftover", f"{TABLE}\nAgain:\n\n{OLD_TABLE}", "| 1.1 | Done"),
        ("report", f"**Stage 1:** Complete\n\n{TABLE}", "| 1.2 | Active"),
        ("leftover", "| Task | Status |\n|-|-|\n| 1.3 | Ready |\n\nWe finished 1.1 today.\n", "We finished 1.1"),
        ("leftover", "| Task | Status |\n|-|-|\n| 1.3 | Ready |\n", "---"),
        ("leftover", "| Task | Status | Status |\n|-|-|-|\n| 1.1 | Active | Done |\n", "| 1.1 |"),
        ("leftover", "| A | B | Status |\n|-|-|-|\n| 1.1 | 1.2 | Active |\n", "| A | B |"),
        ("leftover", "**Stage 2:**\n| Task | Status |\n|-|-|\n| 2.1 | Ready |\n", "| 2.1 |"),
    ],
)
def test_drift_that_cannot_is_in_doubt_with_its_line(apm, cli, message, tracker, named):
    post(apm, message)
    apm.write(TRACKER, TOP + tracker)
    run = apm.run()
    assert (relays(run), len(doubts(run))) == ([], 1)
    lines = apm.read(TRACKER).split("\n")
    assert any(named in lines[problem.line - 1] for problem in run.problems if problem.path == TRACKER)
    status, out, error = cli("next", apm.root)
    assert (status, "/apm-" in out, "needs a look" in error) == (0, False, True)


def test_the_first_prompt_of_a_stage_may_come_before_its_table(apm):
    apm.write(TRACKER, TOP + "**Stage 1:** Complete\n")
    apm.bus("web-agent", "task", apm.front("2.1") + "# Ship it")
    assert relays(apm.run()) == [("deliver-task", ("2.1",))]
    apm.write(TRACKER, TOP + "| Task | Status |\n|-|-|\n| 1.1 | Done |\n")
    assert relays(apm.run()) == []


OLD_REPORT = "---\nstage: 1\ntask: 1\nstatus: Success\n---\nThe schema is in.\n"


@pytest.mark.parametrize(
    ("report", "is_offered"),
    [
        (OLD_REPORT.replace("task: 1", "task: [1, 2]"), True),
        (OLD_REPORT.replace("task: 1", "task: 1 and 2"), True),
        (OLD_REPORT.replace("task: 1", "task: 1-2"), True),
        (OLD_REPORT.replace("task: 1", "task: 1\ntask: 2"), True),
        (OLD_REPORT + OLD_REPORT.replace("task: 1", "task: 2"), True),
        (OLD_REPORT.replace("task: 1", "task: 2").replace("Success", "Success (empty cache handled)"), True),
        (OLD_REPORT + "\n# Task 1.2 report\nThe cache is in.", False),
        (OLD_REPORT.replace("status", "log_path: .apm/memory/stage-01/task-01-02.log.md\nstatus"), False),
        (OLD_REPORT.replace("task: 1", "task: 2\nlog_path: .apm/memory/stage-01/task-01-01.log.md"), False),
        (OLD_REPORT.replace("stage: 1", "stage: 7"), False),
        ("The cache is finished.", False),
    ],
)
def test_a_live_report_is_never_hidden_silently(apm, report, is_offered):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "report", report)
    run = apm.run()
    assert (len(relays(run)), len(doubts(run))) == ((1, 0) if is_offered else (0, 1))
    assert is_offered or run.problems


def test_logs_and_times_are_witnesses_too(apm):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "report", OLD_REPORT)
    assert doubts(apm.run()) == []
    apm.log("1.2")
    assert "1.2 is open and has a log" in doubts(apm.run())[0]
    apm.dispatch("1.2", age=60)
    assert doubts(apm.run()) == ["the log of 1.2 was written after it"]
    apm.report("1.2")
    apm.bus("api-agent", "task", apm.front("1.2") + "# Once more", age=-60)
    assert (relays(apm.run()), "not marked as a follow-up" in doubts(apm.run())[0]) == (CLEAN["report"], True)
    apm.bus("api-agent", "report", "")
    apm.bus("api-agent", "task", apm.front("1.1") + "# APM Follow-Up Task: Schema", age=-60)
    assert "after the tracker had 1.1 as done" in doubts(apm.run())[0]


def test_a_prompt_without_an_id_needs_an_active_task(apm):
    apm.bus("api-agent", "task", "# The cache\n## Objective\nAdd it.")
    assert (relays(apm.run()), len(doubts(apm.run()))) == ([], 1)
    apm.track({"1.2": "Active"})
    assert relays(apm.run()) == [("deliver-task", ())]


def test_without_a_tracker_a_prompt_is_in_doubt_once_there_are_logs(apm):
    post(apm, "leftover")
    (apm.root / TRACKER).unlink()
    assert doubts(apm.run()) == ["the tracker cannot be read"]


def test_a_file_that_no_agent_reads_is_accounted_for(apm):
    apm.write(".apm/bus/api-agent/report-2.md", OLD_REPORT)
    run = apm.run()
    assert [(message.kind, bool(message.stale_reason)) for message in run.messages] == [("report-2.md", True)]
    assert [problem.path for problem in run.problems] == [".apm/bus/api-agent/report-2.md"]


def test_a_bus_folder_in_decomposed_unicode_is_its_workers(apm):
    apm.tasks["1.2"] = ("Add the cache", "café-agent", "1.1")
    apm.plan()
    apm.dispatch("1.2")
    (apm.root / ".apm/bus/café-agent").rename(apm.root / unicodedata.normalize("NFD", ".apm/bus/café-agent"))
    assert (apm.texts(), apm.rules()) == (["/apm-3-initiate-worker café-agent"], [])


def test_odd_spaces_in_the_plan_are_spaces(apm):
    apm.edit(".apm/plan.md", "### Task 1.2", "###\xa0Task\u202f1.2\u200b")
    assert (apm.run().task("1.2").title, apm.rules()) == ("Add the cache", [])


WORDS = {
    "Done": ["Done", "DONE", "Completed", "Concluída",
             "Hecho", "已完成", "Active → Done", "[x]", "Fait", "Shipped", "Done?"],
    "Active": ["Active", "In progress", "Em andamento", "进行中", "Ready → Active",
               "Delivered to Worker", "En cours", "Completing"],
    "Ready": ["Ready", "Pronto", "To do", "Not started", "Approved to start"],
}  # fmt: skip
DECORATIONS = ["{}", "{}", "**{}**", "`{}`", "_{}_", "{} (see notes)", "{} — 2026-03-01", "\xa0{}\u200b"]
NAMES = {
    "task": ["Task", "ID", "Tarefa", "Opgave", "任务", "Item"],
    "status": ["Status", "State", "Estado", "状态", "Stand"],
    "agent": ["Agent", "Owner", "Responsável"],
    "needs": ["Depends on", "After", "Efter", "依赖"],
    "next": ["Next Action", "Notes", "Bemærkning"],
    "before": ["Previous status", "Was"],
}
ROWS = [
    {"task": "1.1", "status": "Done", "agent": "api-agent", "needs": "-", "next": "", "before": "Active"},
    {"task": "1.2", "status": "Active", "agent": "api-agent", "needs": "1.1", "next": "Review", "before": "Ready"},
    {"task": "1.3", "status": "Ready", "agent": "web-agent", "needs": "1.1", "next": "Done soon", "before": "Ready"},
]  # fmt: skip


def drifted_tracker(chance):
    columns = ["task", "status", *chance.sample(["agent", "needs", "next", "before"], chance.randrange(5))]
    chance.shuffle(columns)
    id_form = chance.choice(["{}", "Task {}", "**{}**", "[{}](memory/log.md)", "T{}", "{} Work", "#{}"])
    rows = [
        row
        | {
            "task": id_form.format(row["task"]),
            "status": chance.choice(DECORATIONS).format(chance.choice(WORDS[row["status"]])),
        }
        for row in chance.sample(ROWS, len(ROWS))
    ]
    lines = [[chance.choice(NAMES[name]) for name in columns], ["---"] * len(columns)]
    lines += [[row[name] for name in columns] for row in rows + rows[: chance.randrange(2)]]
    line_form = chance.choice(["| {} |\n", "| {} |\n", "{}\n", "  | {} |\n\n"])
    table = "".join(line_form.format(" | ".join(cells)) for cells in lines)
    as_list = "".join(
        f"{chance.choice('-*')} {row['task']}{chance.choice([': ', ' — ', ' is '])}{row['status']}\n" for row in rows
    )
    body = chance.choice([table, table, table, f"```\n{table}```\n", as_list])
    older = chance.choice(["", "", f"<!--\n{OLD_TABLE}-->\n", f"## History\n{OLD_TABLE}", f"Before:\n{OLD_TABLE}"])
    return TOP + chance.choice([f"{body}\n{older}", f"{older}\n## Now\n{body}"])


def drifted_report(chance):
    task = chance.choice(
        [
            "stage: 1\ntask: 2",
            "task: 1.2",
            "stage: 01\ntask: '02'",
            "stage: 1\ntask: [1, 2]",
            "tarefa: 1.2",
            "Task: Task 1.2",
        ]
    )
    status = chance.choice(["Success", "✅ Success", "Concluído", "Færdig"])
    forms = [
        f"---\n{task}\nstatus: {status}\n---\nIn.",
        f"# Task 1.2 report\n**Status:** {status}",
        f"{status}: the cache.",
    ]
    return chance.choice(["", "", OLD_REPORT]) + chance.choice(forms) + "\n"


@pytest.mark.parametrize("seed", range(6_000 if os.environ.get("FUZZ") else 300))
def test_drift_never_gives_another_relay(tmp_path, seed):
    chance, apm = random.Random(seed), Apm(tmp_path)
    message = chance.choice(list(CLEAN))
    post(apm, message)
    savings = [
        str.encode,
        *SAVED_AS.values(),
        lambda text: text.encode("cp1252", "replace"),
        lambda text: text.encode("utf-16-le"),
    ]
    if chance.random() < 0.5:  # logs are often left out of a checkout
        (apm.root / apm.log_path("1.1")).unlink()
    apm.write(TRACKER, chance.choice(savings)(drifted_tracker(chance)))
    if message == "report":
        apm.bus("api-agent", "report", chance.choice(savings)(drifted_report(chance)))
    run = apm.run()
    found = [(kind, tasks[-1:]) for kind, tasks in relays(run)]
    is_named = (doubts(run) and run.problems) or any(problem.unread for problem in run.problems)
    assert found == CLEAN[message] or (found == [] and is_named), [
        apm.root.joinpath(path).read_bytes() for path in (TRACKER, ".apm/bus/api-agent/report.md")
    ]
