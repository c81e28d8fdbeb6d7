import os

import pytest

from apm_tui.support import limits

SAVED_AS = {
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR CR LF": lambda text: text.replace("\n", "\r\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "pasted colours": lambda text: text.replace("3 of 4", "\x1b[1;31m3\x1b[0m of 4").encode(),
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "blank rows": lambda text: text.replace("|\n", "|\n\n").encode(),
    "padding": lambda text: text.replace("| ", "|    ").replace("\n", "  \n").encode(),
    "upper case": lambda text: (
        text.replace("status", "Status").replace("Done", "DONE").replace("| Task |", "| TASK |").encode()
    ),
    "title above": lambda text: f"# Notes\n\n{text}".encode(),
    "no final newline": lambda text: text.rstrip().encode(),
}


@pytest.mark.parametrize("save", SAVED_AS.values(), ids=SAVED_AS)
def test_files_as_they_are_really_saved_read_like_clean_ones(apm, save):
    def reading():
        return apm.states(), apm.texts(), [(flag.rule, flag.quote) for flag in apm.run().flags], apm.run().problems

    apm.finish("1.2", "3 of 4 tests pass.")
    clean = reading()
    for path in apm.root.rglob("*.md"):
        if text := path.read_text():
            path.write_bytes(save(text))
    assert reading() == clean


@pytest.mark.parametrize("title", ["Auth: add login", "@scope/pkg", "`cache` layer", "Fix issue #3"])
def test_a_title_that_yaml_rejects_is_recovered(apm, title):
    apm.finish("1.2")
    apm.edit(apm.log_path("1.2"), "title: Add the cache", f"title: {title}")
    assert [(log.title, log.claim) for log in apm.run().logs if log.task == "1.2"] == [(title, "success")]


def test_front_matter_wrecked_by_a_formatter_is_recovered(apm):
    apm.track({"1.2": "Active"})
    apm.bus("api-agent", "report", "---\n\n## stage: 1\ntask: 2\nstatus: Success\n\n# Task 1.2\nIn.")
    assert apm.states()["1.2"] == "review"


def test_drifted_columns_are_read_by_name(apm):
    table = "| Worker | Task | Name | Status |\n|-|-|-|-|\n| API Agent | 1.10 | Extra | ✅ **Done** (merged) |\n"
    apm.write(".apm/tracker.md", table)
    assert [(task.state, task.agent) for task in apm.run().tasks if task.id == "1.10"] == [("done", "api-agent")]


def test_a_row_that_cannot_be_read_is_a_problem_with_its_line(apm):
    apm.track({"1.3": "Purple"})
    (problem,) = apm.run().problems
    assert "Purple" in apm.read(problem.path).split("\n")[problem.line - 1]
    assert apm.states()["1.3"] == "unknown"


@pytest.mark.parametrize(("line", "state"), [("Complete", "done"), ('(reopened, was "Complete")', "ready")])
def test_a_collapsed_stage_takes_its_tasks_from_the_plan(apm, line, state):
    rows = "| Task | Status |\n|-|-|\n| 2.1 | Ready |"
    apm.write(".apm/tracker.md", f"---\ntitle: K\n---\n**Stage 1:** {line}\n\n**Stage 2:**\n{rows}")
    assert apm.states()["1.1"] == state


def test_a_log_without_front_matter_or_status_makes_no_claim(apm):
    apm.write(apm.log_path("1.2"), "# Task 1.2 - Add the cache\nTwo tests still fail.")
    assert [log.claim for log in apm.run().logs if log.task == "1.2"] == ["none"]
    assert apm.rules() == []


def test_another_tools_apm_folder_is_no_workspace(folder):
    folder.write(".apm/skills/one/SKILL.md", "# A skill")
    assert folder.runs() == ()


BAD_FILES = {
    "not a regular file": os.mkfifo,
    "a link that leads nowhere": lambda path: path.symlink_to(path.name),
    "a link out of the project": lambda path: path.symlink_to(__file__),
    "larger than the limit": lambda path: path.write_bytes(b"x" * (limits.FILE_BYTES + 1)),
    "nested deeper than the limit": lambda path: path.write_text("---\na: " + "[" * 50 + "]" * 50 + "\n---\n"),
    "not valid YAML": lambda path: path.write_text("---\na: " + "[" * 50_000 + "\n---\n"),
}


@pytest.mark.parametrize(("reason", "make"), BAD_FILES.items(), ids=BAD_FILES)
def test_a_bad_file_is_named_and_hides_no_other(apm, reason, make):
    make(apm.root / apm.log_path("1.2"))
    run = apm.run()
    assert [(problem.path, reason in problem.message) for problem in run.problems] == [(apm.log_path("1.2"), True)]
    assert "1.1" in [log.task for log in run.logs]


def test_an_unreadable_tracker_is_named_and_nothing_stale_is_offered(apm, monkeypatch):
    def refusing(name, flags, real=os.open):
        if str(name).endswith("tracker.md"):
            raise PermissionError(13, "Permission denied")
        return real(name, flags)

    apm.report("1.1")
    monkeypatch.setattr(os, "open", refusing)
    assert [problem.message for problem in apm.run().problems] == ["not read: Permission denied"]
    assert [action.kind for action in apm.run().actions if not action.doubt] == ["continue"]


def test_too_many_files_are_refused_and_the_tasks_still_show(apm, monkeypatch):
    monkeypatch.setattr(limits, "FILE_COUNT", 30)
    for number in range(31):
        apm.write(f".apm/memory/stage-02/task-02-{number}.log.md", "x")
    assert "more than the limit of 30 files" in apm.run().problems[0].message
    assert len(apm.states()) == 4


def test_an_alias_bomb_is_never_expanded(apm):
    levels = "".join(f"k{n}: &k{n} [{', '.join([f'*k{n - 1}'] * 9)}]\n" for n in range(1, 30))
    apm.write(apm.log_path("1.2"), f"---\nk0: &k0 x\n{levels}status: Success\ntitle: *k29\n---\nIn.")
    assert [log.title for log in apm.run().logs if log.task == "1.2"] == ["*k29"]


def test_one_edit_reads_one_file(apm):
    project = apm.project()
    project.read()
    before = project.reader.files.reads
    assert not project.reader.files.changed()
    apm.log("1.1", "13 passed")
    assert project.reader.files.changed()
    project.read()
    assert project.reader.files.reads == before + 1
