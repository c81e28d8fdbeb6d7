import json
import os
import re
import tomllib
from pathlib import Path

import pytest
import yaml

from apm_tui.assistants import ASSISTANTS
from apm_tui.workflows.apm.kit.formats import command_files, sources
from apm_tui.workflows.apm.v1.turns import COMMANDS
from tests.helpers.apm import Folder

_EXAMPLE = re.compile(r"^(`{3,})markdown file=(\S+)(?: case=(\w+))?\n(.*?)^\1$", re.M | re.S)
EXAMPLES = {(found[1], found[2]): found[3] for text in sources("guides").values() for found in _EXAMPLE.findall(text)}
BUS = ".apm/bus/store-agent"


def contents(root):
    return {str(path.relative_to(root)): path.read_bytes() for path in root.rglob("*") if path.is_file()}


@pytest.mark.parametrize("assistant", ASSISTANTS)
def test_each_assistant_gets_the_nine_commands_in_its_own_format(assistant):
    files = command_files(assistant)
    assert [re.search(r"apm-\d-([\w-]+)", path)[1] for path in files][:9] == list(COMMANDS)
    for text in files.values():
        fields = tomllib.loads(text) if assistant == "gemini" else yaml.safe_load(text.split("---\n")[1])
        assert fields["description"] and "{arguments}" not in text
        assert ("`/apm-" if assistant == "codex" else "`$apm-") not in text
        assert set(re.findall(r"\.apm/guides/([\w.]+md)", text)) <= set(sources("guides"))


def test_init_lists_what_it_installs_overwrites_nothing_and_can_be_repeated(folder, cli):
    own = ".claude/commands/apm-9-recover.md"
    folder.write(own, "mine")
    assert cli("init", folder.root, "--assistant", "claude", "codex")[0] == 0
    first = contents(folder.root)
    listed = {path for paths in json.loads(first[".apm/metadata.json"])["installedFiles"].values() for path in paths}
    assert (listed, first[own]) == (first.keys() - {own, ".apm/metadata.json"}, b"mine")
    assert cli("init", folder.root, "--assistant", "claude")[0] == 0
    assert contents(folder.root) == first


def test_init_leaves_an_upstream_install_alone(apm, cli):
    before = contents(apm.root)
    assert cli("init", apm.root, "--assistant", "claude")[0] == 1
    assert contents(apm.root) == before


def test_init_writes_through_no_link_out_of_the_project(folder, cli, tmp_path):
    (folder.root / ".claude").symlink_to(Folder(tmp_path / "elsewhere").root)
    assert cli("init", folder.root, "--assistant", "claude")[0] == 1
    assert contents(tmp_path / "elsewhere") == {}


def test_a_whole_run_on_the_guides_own_examples(folder, cli):
    unused = set(EXAMPLES)

    def example(path, case=""):
        unused.discard((path, case))
        folder.write(path, EXAMPLES[path, case])

    def next_is(text):
        run = folder.run()
        assert (run.actions[0].text, run.flags, run.problems) == (text, (), ())

    def log(task, title):
        text = EXAMPLES[".apm/memory/stage-01/task-01-01.log.md", ""].replace("Create the schema", title)
        folder.write(f".apm/memory/stage-0{task[0]}/task-0{task[0]}-0{task[2]}.log.md", text)

    def stage_two(status, front=""):
        table = f"| Task | Status | Agent |\n|-|-|-|\n| 2.1 | {status} | cli-agent |"
        folder.write(
            ".apm/tracker.md", f"---\ntitle: Bookshelf\n{front}---\n**Stage 1:** Complete\n\n**Stage 2:**\n{table}"
        )

    cli("init", folder.root, "--assistant", "claude")
    next_is("/apm-1-initiate-planner")
    for path, name in ((".apm/spec.md", "Spec"), (".apm/plan.md", "Plan"), ("AGENTS.md", "Rules")):
        example(path)
        next_is(f"I approve the {name}. Please go on.")
        assert len(folder.texts()) == 1
    for path in ("manager/handoff", "store-agent/handoff", "cli-agent/handoff"):
        folder.write(f".apm/bus/{path}.md", "")
    next_is("/apm-2-initiate-manager")
    folder.edit(".apm/tracker.md", "<Project Name>", "Bookshelf")
    next_is("I approve your summary and the git conventions. Please go on.")
    for path in (".apm/tracker.md", ".apm/memory/index.md", f"{BUS}/task.md"):
        example(path)
    next_is("/apm-3-initiate-worker store-agent")
    example(".apm/memory/handoffs/store-agent/handoff-01.log.md")
    example(f"{BUS}/handoff.md")
    assert [action.kind for action in folder.run().actions] == ["resume-handoff"]
    next_is("/apm-3-initiate-worker store-agent")
    folder.write(f"{BUS}/handoff.md", "")
    example(".apm/memory/stage-01/task-01-01.log.md")
    example(f"{BUS}/report.md")
    next_is("/apm-5-check-reports store-agent")
    for old, new in (("Active", "Done"), ("Waiting: 1.1", "Active"), ("Waiting: 1.2", "Active")):
        folder.edit(".apm/tracker.md", old, new)
    example(f"{BUS}/task.md", "batch")
    next_is("/apm-4-check-tasks store-agent")
    log("1.2", "Add queries")
    log("1.3", "Add sorting")
    example(f"{BUS}/report.md", "batch")
    next_is("/apm-5-check-reports store-agent")
    stage_two("Active")
    folder.write(".apm/bus/cli-agent/task.md", "---\nstage: 2\ntask: 1\n---\n# Add the list command")
    next_is("/apm-3-initiate-worker cli-agent")
    log("2.1", "Add the list command")
    folder.write(".apm/bus/cli-agent/report.md", "---\nstage: 2\ntask: 1\nstatus: Success\n---\nIn.")
    next_is("/apm-5-check-reports cli-agent")
    stage_two("Done", "completed_at: 2026-03-14T10:00:00Z\n")
    next_is("/apm-8-summarize-session")
    example(".apm/session-summary.md")
    next_is("apm-tui archive")
    assert cli("archive", folder.root, "--name", "first", "--yes")[0] == 0
    next_is("apm-tui init")
    assert not (folder.root / ".claude/commands").exists()
    cli("init", folder.root, "--assistant", "codex")
    next_is("$apm-1-initiate-planner")
    assert [(run.id, run.progress) for run in folder.runs()] == [("current", (0, 0)), ("archives/first", (4, 4))]
    assert unused == set()
    os.utime(folder.root / "AGENTS.md", (1, 1))  # the first run's Rules
    example(".apm/spec.md")
    example(".apm/plan.md")
    next_is("I approve the Plan. Please go on.")


@pytest.mark.parametrize(
    ("path", "arguments", "reason"),
    [
        (".apm/worktrees/cache/a.py", ["--yes"], "worktrees still exist"),
        (".apm/archives/one/a.md", ["--yes", "--name", "one"], "taken"),
        ("a", ["--yes", "--name", "../up"], "not a safe name"),
        ("a", [], "add --yes"),
    ],
)
def test_archive_refuses_and_moves_nothing(apm, cli, path, arguments, reason):
    apm.write(path, "x")
    before = contents(apm.root)
    status, _, error = cli("archive", apm.root, *arguments)
    assert (status, reason in error, contents(apm.root)) == (1, True, before)


def test_archive_removes_only_unedited_apm_files_whatever_the_metadata_lists(folder, cli, tmp_path):
    cli("init", folder.root, "--assistant", "claude")
    kept = [folder.write(path, "mine") for path in (".claude/commands/apm-9-recover.md", "src/apm.py", "../outside.md")]
    folder.edit(".apm/metadata.json", '"_apm": [', '"_apm": ["src/apm.py", "../outside.md", ')
    status, out, _ = cli("archive", folder.root, "--yes")
    assert (status, [path.exists() for path in kept], len(contents(folder.root / ".claude"))) == (0, [True] * 3, 1)
    assert "apm-1-initiate-planner.md" in out and re.search(r"session-\d{4}-\d\d-\d\d-001", out)


class Killed(BaseException):
    pass


def test_an_archive_killed_at_any_step_is_completed_by_the_next(cli, tmp_path, monkeypatch):
    def archived(folder):
        return {path: data for path, data in contents(folder.root).items() if not path.endswith("a/metadata.json")}

    def attempt(steps):
        folder, left = Folder(tmp_path / str(steps)), iter(range(steps))
        cli("init", folder.root, "--assistant", "claude")

        def mortal(real):
            def step(*arguments, **named):
                if next(left, None) is None:
                    raise Killed
                return real(*arguments, **named)

            return step

        try:
            with monkeypatch.context() as patch:
                for name in ("rename", "replace", "unlink", "write_text"):
                    patch.setattr(Path, name, mortal(getattr(Path, name)))
                cli("archive", folder.root, "--name", "a", "--yes")
        except Killed:
            assert cli("archive", folder.root, "--name", "a", "--yes")[0] == 0
            assert {"archivedAt", "installedAt"} <= json.loads(folder.read(".apm/archives/a/metadata.json")).keys()
            return archived(folder), True
        return archived(folder), False

    expected, steps = attempt(1000)[0], 0
    while (result := attempt(steps))[1]:
        assert result[0] == expected, f"killed after {steps} steps"
        steps += 1
    assert steps > 15


def test_init_leaves_a_run_without_metadata_alone_from_a_subfolder_too(apm, cli, monkeypatch):
    (apm.root / ".apm/metadata.json").unlink()
    monkeypatch.chdir(apm.write("src/a.py", "").parent)
    before = set(apm.root.rglob("*"))
    assert cli("init", "--assistant", "claude")[0] == 1
    assert set(apm.root.rglob("*")) == before


def test_archive_removes_an_earlier_releases_commands_and_leaves_gem_teams_skills(folder, cli, monkeypatch):
    with monkeypatch.context() as earlier:
        earlier.setattr(
            "apm_tui.workflows.apm.kit.install.command_files", lambda _: {".claude/commands/apm-1.md": "Older words."}
        )
        cli("init", folder.root, "--assistant", "claude")
    skill = folder.write(".apm/skills/x/SKILL.md", "Learned.")
    assert cli("archive", folder.root, "--yes")[0] == 0
    assert (skill.exists(), (folder.root / ".claude/commands").exists()) == (True, False)


def test_archive_refuses_while_a_tasks_worktree_is_elsewhere(apm, cli):
    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm"})
    apm.git("worktree", "add", "-q", "-b", "feat/cache", "trees/cache")
    apm.branches["1.2"] = "feat/cache"
    apm.dispatch("1.2")
    assert "trees/cache" in cli("archive", apm.root, "--yes")[2]


def test_init_takes_its_path_after_the_assistants_too(folder, cli):
    assert cli("init", "--assistant", "claude", "codex", folder.root)[0] == 0
    assert folder.run().assistants == ("claude", "codex")
    with pytest.raises(SystemExit):
        cli("init", folder.root, "--assistant", "claude", "clod")


@pytest.mark.parametrize("moved", [["bus"], ["bus", "plan.md", "tracker.md"]])
def test_an_interrupted_archive_is_named_with_how_to_finish_it(apm, moved):
    apm.write(".apm/archives/.archiving.json", '{"name": "a"}')
    for name in moved:
        (apm.root / ".apm" / name).rename(apm.write(".apm/archives/a/metadata.json", "{}").with_name(name))
    assert apm.texts() == ["apm-tui archive"]
    assert "interrupted" in apm.run().problems[0].message


def test_a_copilot_project_from_before_skills_gains_them_and_archives_cleanly(folder, cli, monkeypatch):
    prompts = {path: text for path, text in command_files("copilot").items() if "/prompts/" in path}
    with monkeypatch.context() as earlier:
        earlier.setattr("apm_tui.workflows.apm.kit.install.command_files", lambda _: prompts)
        cli("init", folder.root, "--assistant", "copilot")
    assert "Kept" not in cli("init", folder.root, "--assistant", "copilot", "agents", "antigravity")[1]
    assert (len(contents(folder.root / ".github")), len(contents(folder.root / ".agents"))) == (18, 9)
    assert cli("archive", folder.root, "--yes")[0] == 0
    assert [*(folder.root / ".github").iterdir(), *(folder.root / ".agents").iterdir()] == []
