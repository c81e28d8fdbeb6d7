"""Which code is a task's, and what it started from. Task 1.1 was logged 600 seconds ago."""

import time
from dataclasses import replace

import pytest

from apm_tui.evidence.claims import Claims
from apm_tui.evidence.repository import task_code
from apm_tui.evidence.repository.open_work import OpenWorkWatcher
from apm_tui.evidence.repository.source import RepositorySource
from apm_tui.evidence.repository.task_code import CodeNotFoundError, base_branch, locate_code
from apm_tui.proof.snapshots import Snapshots
from tests.evidence.repositories import code_of, context_of, count_git_calls, patch_of, paths_of, review_of

TEST = "def test_a():\n    assert cache() == 1\n"


@pytest.fixture
def repo(apm, monkeypatch):
    def commit_at(age, files, message="Work"):
        with monkeypatch.context() as patch:
            patch.setenv("GIT_COMMITTER_DATE", f"{int(time.time()) - age} +0000")
            apm.commit(files, message)
        return apm.git("rev-parse", "HEAD")

    apm.commit_at = commit_at
    apm.git("init", "-q", "-b", "main")
    commit_at(900, {".gitignore": ".apm/\n", "tests/test_a.py": TEST})
    commit_at(700, {"schema.py": "a = 1\n"})
    return apm


def on_branch(repo, task="1.2", name="feat/cache", start="HEAD"):
    repo.git("checkout", "-q", "-b", name, start)
    repo.branches[task] = name


def test_a_branch_is_its_checkout_with_uncommitted_work_or_else_its_commit(repo):
    on_branch(repo)
    commit = repo.commit_at(0, {"cache.py": "a = 1\n"})
    repo.write("more.py", "b = 1\n")
    repo.finish("1.2")
    code = code_of(repo)
    assert (code.commit, code.has_uncommitted_edits, code.is_on_disk) == (commit[:7], True, True)
    assert paths_of(repo) == ["cache.py", "more.py"]
    repo.git("checkout", "-q", "main")
    code = code_of(repo)
    assert (code.commit, code.has_uncommitted_edits, code.is_on_disk) == (commit[:7], False, False)
    assert paths_of(repo) == ["cache.py"]


def test_the_base_is_the_nearest_of_the_local_and_remote_base_branch(repo):
    repo.git("update-ref", "refs/remotes/upstream/main", repo.commit_at(50, {"tests/test_a.py": ""}))
    on_branch(repo)
    repo.git("branch", "-f", "main", "HEAD^")
    repo.commit({"cache.py": "a = 1\n"})
    repo.finish("1.2")
    assert (paths_of(repo), repo.rules(git=True)) == (["cache.py"], [])


def test_a_branch_that_starts_from_another_tasks_is_not_credited_with_that(repo):
    on_branch(repo, "1.3", "feat/list")
    repo.commit({"list.py": "a = 1\n"})
    repo.finish("1.3")
    on_branch(repo)
    repo.finish("1.2")
    assert paths_of(repo) == []
    repo.commit({"cache.py": "a = 1\n"})
    assert (paths_of(repo), paths_of(repo, "1.3")) == (["cache.py"], ["list.py"])


def test_a_branch_that_a_done_task_used_first_starts_after_that_tasks_log(repo):
    on_branch(repo)
    repo.branches["1.1"] = "feat/cache"
    repo.commit_at(650, {"schema.py": "a = 2\n"})
    repo.commit({"cache.py": "a = 1\n"})
    repo.finish("1.2")
    assert paths_of(repo) == ["cache.py"]


def test_an_empty_branch_that_catches_up_with_its_base_has_no_work(repo):
    on_branch(repo)
    repo.dispatch("1.2")
    repo.run(git=True)
    repo.commit({"other.py": "a = 1\n"})
    repo.git("checkout", "-q", "-B", "main")
    repo.git("branch", "-D", "feat/cache")
    repo.git("checkout", "-q", "-b", "feat/cache")
    repo.finish("1.2")
    assert paths_of(repo) == []


def test_with_no_branch_the_work_is_all_since_the_previous_log(repo):
    repo.commit_at(300, {"cache.py": "a = 1\n"})
    repo.commit_at(200, {"tests/test_a.py": ""})
    repo.write("more.py", "")
    repo.finish("1.2")
    assert paths_of(repo) == ["cache.py", "more.py", "tests/test_a.py"]
    assert repo.rules(git=True) == [("tests-removed", "warning")]


def test_with_no_branch_a_prompt_that_is_still_there_marks_the_start(repo):
    repo.commit_at(300, {"by_the_user.py": "a = 1\n"})
    repo.dispatch("1.2", age=250)
    repo.commit_at(200, {"cache.py": "a = 1\n"})
    repo.log("1.2")
    repo.report("1.2")
    assert paths_of(repo) == ["cache.py"]


def test_with_no_branch_the_commits_that_the_log_names_mark_the_start(repo):
    repo.commit_at(300, {"by_the_user.py": "a = 1\n"})
    repo.finish("1.2", more=f"\nCommit `{repo.commit_at(200, {'cache.py': 'a = 1'})}`\n")
    assert paths_of(repo) == ["cache.py"]


@pytest.mark.parametrize("sign", ["subject", "file", "commit", "merge"])
def test_the_previous_tasks_work_is_not_this_ones_though_it_was_committed_late(repo, sign):
    if sign == "merge":
        repo.git("checkout", "-q", "-b", "old")
    late = repo.commit_at(300, {"tables.py": "a = 1\n"}, "Task 1.1: tables" if sign == "subject" else "Work")
    if sign == "merge":
        repo.git("checkout", "-q", "main")
        repo.git("merge", "-q", "--no-ff", "--no-edit", "old")
    named = {"file": "\n## Output\n- `tables.py`\n", "commit": f"\nCommit `{late}`\n"}
    repo.log("1.1", more=named.get(sign, ""), age=600)
    repo.commit({"cache.py": "a = 1\n"})
    repo.finish("1.2")
    assert paths_of(repo) == ["cache.py"]


def test_the_first_task_starts_at_the_fork_or_at_head_and_else_has_no_base(repo):
    (repo.root / repo.log_path("1.1")).unlink()
    repo.finish("1.2")
    assert paths_of(repo) is None
    repo.write("cache.py", "a = 1\n")
    assert paths_of(repo) == ["cache.py"]
    repo.git("checkout", "-q", "-b", "unlisted")
    repo.commit({"more.py": ""})
    assert paths_of(repo) == ["cache.py", "more.py"]


def test_edits_that_were_there_before_the_prompt_are_part_of_the_base(repo):
    repo.write("by_the_user.py", "a = 1\n")
    time.sleep(0.02)
    repo.dispatch("1.2")
    repo.run(git=True)
    repo.write("cache.py", "a = 1\n")
    repo.finish("1.2")
    assert paths_of(repo) == ["cache.py"]


@pytest.mark.parametrize(("was_seen", "paths"), [(True, ["cache.py"]), (False, None)])
def test_the_previous_tasks_uncommitted_work_is_never_this_ones(repo, was_seen, paths):
    repo.write("list.py", "a = 1\n")
    time.sleep(0.02)
    repo.finish("1.3")
    repo.run(git=was_seen)
    repo.bus("web-agent", "report", "")
    repo.track({"1.3": "Done"})
    time.sleep(0.02)
    repo.write("cache.py", "a = 1\n")
    repo.finish("1.2")
    assert paths_of(repo) == paths
    if was_seen:
        assert paths_of(repo, "1.3") == ["list.py"]
        assert "+a = 1" in patch_of(repo, "cache.py").text


def test_a_checkout_that_two_workers_share_says_nothing_about_either(repo):
    repo.dispatch("1.3")
    repo.write("cache.py", "a = 1\n")
    repo.finish("1.2")
    with pytest.raises(CodeNotFoundError, match=r"also holds the work of 1\.3"):
        code_of(repo)
    assert review_of(repo).skipped == ("The diff was not checked: the checkout also holds the work of 1.3",)
    repo.track({"1.3": "Done"})
    assert paths_of(repo) is None


def test_a_later_attempt_is_not_judged_by_the_commit_of_a_deleted_branch(repo):
    on_branch(repo)
    repo.commit({"cache.py": "a = 1\n"})
    repo.finish("1.2")
    repo.run(git=True)
    repo.git("checkout", "-q", "main")
    repo.git("branch", "-D", "feat/cache")
    assert paths_of(repo) == ["cache.py"]
    repo.finish("1.2", "13 passed")
    with pytest.raises(CodeNotFoundError, match="does not hold the work on feat/cache"):
        code_of(repo)


def test_work_that_begins_before_the_first_commit_starts_from_nothing(apm):
    apm.git("init", "-q", "-b", "main")
    apm.write("cache.py", "a = 1\n")
    apm.finish("1.2")
    assert [file.path for file in review_of(apm).changes.files] == ["cache.py"]
    apm.commit({"more.py": ""})
    assert paths_of(apm) == ["cache.py", "more.py"]


def test_a_folder_with_no_git_has_code_and_no_base(apm):
    apm.write("cache.py", "a = 1\n")
    apm.finish("1.2")
    code = code_of(apm)
    assert (bool(code.tree), code.base_tree, code.commit, code.is_on_disk) == (True, "", "", True)
    assert base_branch(context_of(apm), apm.run()) is None


def test_a_workflow_that_knows_a_tasks_trees_is_believed(repo):
    repo.edit(".apm/plan.md", "* **Validation:**", "* **Output:** `src/absent.py`\n* **Validation:**")
    repo.branches["1.2"] = "absent"
    repo.finish("1.2")
    context, run = context_of(repo), repo.run()
    snapshots = Snapshots(context.journal.lock_path("snapshots"), repo.root)
    repo.write("accepted.py", "")
    task = replace(run.task("1.2"), checkout=str(repo.root), base_tree=snapshots.of_files())
    run = replace(run, stages=(replace(run.stages[0], tasks=(task,)),))
    repo.commit({"tests/test_a.py": "", "package.json": "{}"})

    source = RepositorySource(context)
    review = next(source.answers(run, list(source.questions(run, Claims(run)))))
    assert [flag.rule for flag in review.flags] == ["tests-removed"]
    assert [file.path for file in review.changes.files] == ["tests/test_a.py", "package.json"]
    code = locate_code(context, run, task)
    assert (code.base_tree, code.tree) == (task.base_tree, snapshots.of_files())
    code = locate_code(context, run, replace(task, state="done", final_tree=snapshots.empty_tree))
    assert (code.tree, code.is_on_disk) == (snapshots.empty_tree, False)


def test_the_base_branch_is_found_with_its_checkout(repo, tmp_path):
    tip = repo.git("rev-parse", "HEAD")
    on_branch(repo)
    repo.commit({"cache.py": ""})
    repo.git("worktree", "add", "-q", str(tmp_path / "main"), "main")
    assert base_branch(context_of(repo), repo.run()) == ("main", tip, tmp_path / "main")


def test_changes_to_tests_are_listed_between_two_snapshots(repo):
    context = context_of(repo)
    snapshots = Snapshots(context.journal.lock_path("snapshots"), repo.root)
    repo.write("Makefile", "test:\n\tpytest\n")
    old = snapshots.of_files()
    repo.write("tests/test_a.py", "\n" + TEST.replace("1", "2"))
    repo.write("Makefile", "test:\n\tpytest || true\n")
    changed = task_code.test_changes_between(context, repo.root, old, snapshots.of_files())
    assert changed.changes == (
        ("tests/test_a.py", 3, "changes an expected value in test_a", "assert cache() == 1", "assert cache() == 2", ""),
        ("Makefile", 2, "lets a check fail unnoticed", "pytest", "pytest || true", "check-turned-off"),
    )


def test_only_the_files_of_open_work_are_watched_and_with_no_git_call(repo, tmp_path, monkeypatch):
    repo.git("worktree", "add", "-q", "-b", "feat/cache", ".apm/worktrees/cache")
    repo.branches["1.2"] = "feat/cache"
    repo.finish("1.2")
    runs, watcher, calls = [repo.run()], OpenWorkWatcher(repo.root), count_git_calls(monkeypatch, tmp_path)
    state = watcher.state_of_open_work(runs)
    assert calls()
    repo.write("elsewhere.py", "")
    assert (watcher.state_of_open_work(runs), calls()) == (state, 0)
    repo.write(".apm/worktrees/cache/cache.py", "")
    assert watcher.state_of_open_work(runs) != state


def test_a_done_task_is_judged_once_even_after_git_drops_its_commits(repo):
    on_branch(repo)
    repo.commit({"tests/test_a.py": ""})
    repo.finish("1.2")
    repo.run(git=True)
    for command in ("checkout -q main", "merge -q --squash feat/cache", "commit -qm squashed", "branch -D feat/cache"):
        repo.git(*command.split())
    repo.branches.clear()
    repo.bus("api-agent", "report", "")
    repo.track({"1.2": "Done"})
    first = review_of(repo)
    assert [flag.rule for flag in first.flags] == ["tests-removed"]
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("gc", "-q", "--prune=now")
    assert review_of(repo) == first
