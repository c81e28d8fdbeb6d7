"""Which change is laid at a chat's door."""

import shutil
import subprocess
import time

import pytest

from tests.workflows.chats.helpers import DAY, HOUR, Repository


def test_a_change_is_a_task_with_the_request_the_answer_and_an_action(repository):
    chat = repository.chat("Add a cache").write("cache.py", "size = 1\n").answers("The cache is in.")
    run = repository.reading()
    (task,), (log,), (action,), (row,) = run.tasks, run.logs, run.actions, run.chat_rows
    assert (run.workflow, task.state, task.objective, task.branch) == ("chats", "review", "Add a cache", "main")
    assert (log.claim, log.page.text, log.page.path, log.chat_ids) == ("success", "The cache is in.", "", (chat.id,))
    assert (action.kind, action.chat, action.text, action.material) == ("accept", row.name, "", (log.page,))
    assert (row.title, row.assistant, row.state, row.task_key) == ("Add a cache", "claude", "done", task.key)
    assert run.agents[0].chat_id == chat.id
    assert repository.diff() == {"cache.py": ["+size = 1"]}


def test_a_chat_that_changed_nothing_has_no_task_even_beside_the_users_edits(repository):
    repository.write("notes.txt", "before\n")
    repository.chat("What does it cost?").run("cat shop.py", "price = 1").answers("One.")
    repository.write("shop.py", "price = 2\n")
    run = repository.reading()
    assert (list(run.tasks), run.actions, run.chat_rows[0].is_folded) == ([], (), False)


def test_an_edit_that_was_undone_is_no_task(repository):
    repository.write("shop.py", "price = 5\n")
    chat = repository.chat()
    repository.reading()
    chat.write("shop.py", "price = 2\n").write("shop.py", "price = 5\n").answers()
    assert repository.open_tasks() == []


def test_the_users_earlier_edits_are_left_out_though_we_start_afterwards(repository):
    repository.write("notes.txt", "mine\n")
    repository.write("draft.py", "mine\n")
    (repository.root / "lib/old.py").unlink()
    repository.chat().write("lib/cache.py", "size = 1\n").run("rm -rf build").answers()
    assert repository.diff() == {"lib/cache.py": ["+size = 1"]}


def test_the_users_earlier_edits_stay_theirs_when_the_agent_commits_them(repository):
    repository.write("notes.txt", "mine\n")
    repository.chat().write("cache.py", "size = 1\n").commits(repository).answers()
    assert repository.diff() == {"cache.py": ["+size = 1"]}


def test_an_earlier_edit_that_we_saw_is_left_out_of_a_file_that_the_agent_edits_too(repository):
    repository.write("shop.py", "price = 1\nmine = 1\n")
    chat = repository.chat()
    assert repository.open_tasks() == []
    chat.write("shop.py", "price = 2\nmine = 1\n").answers()
    assert repository.diff() == {"shop.py": ["-price = 1", "+price = 2"]}


def test_what_a_command_writes_moves_and_deletes_counts_and_stays_the_chats(repository):
    chat, root = repository.chat(), repository.root
    chat.runs("./generate", lambda: repository.write("made.py", "x = 1\n")).answers()
    task = repository.open_tasks()[0]
    repository.write("made.py", "x = 2\n")
    assert repository.open_tasks()[0].id == task.id
    chat.asked("Tidy up").runs("mv lib/old.py new.py", lambda: (root / "lib/old.py").rename(root / "new.py")).answers()
    assert repository.diff() == {"made.py": ["+x = 2"], "lib/old.py": ["-old"], "new.py": ["+old"]}


def test_a_deletion_alone_is_a_change(repository):
    repository.chat().runs("rm notes.txt", (repository.root / "notes.txt").unlink).answers()
    assert repository.diff() == {"notes.txt": ["-one"]}


def test_a_subagents_work_is_its_parents(repository):
    chat = repository.chat()
    type(chat)(repository.root, parent=chat).write("cache.py", "size = 1\n")
    chat.answers()
    assert (len(repository.reading().chat_rows), list(repository.diff())) == (1, ["cache.py"])


@pytest.mark.parametrize("has_reflog", [True, False])
def test_commits_made_in_the_chat_count_and_earlier_ones_do_not(repository, has_reflog):
    repository.git("checkout", "-q", "-b", "cache")
    repository.commit_earlier({"mine.py": "mine\n"}, 60, "Mine")
    chat = repository.chat().runs("./generate", lambda: repository.write("shop.py", "price = 2\n")).commits(repository)
    chat.write("shop.py", "price = 3\n").commits(repository, "Again").write("cache.py", "size = 1\n").answers()
    if not has_reflog:
        shutil.rmtree(repository.root / ".git/logs")
    assert repository.diff() == {"shop.py": ["-price = 1", "+price = 3"], "cache.py": ["+size = 1"]}


@pytest.mark.parametrize("how", ["--rebase", "--no-rebase"])
def test_a_pull_does_not_count_even_in_a_file_that_the_agent_changed(repository, tmp_path, how):
    lines = "".join(f"line{number}\n" for number in range(9))
    repository.commit_earlier({"shop.py": lines}, 60, "Lines")
    repository.git("clone", "-q", ".", str(tmp_path / "theirs"))
    chat = repository.chat().write("shop.py", lines.replace("line0", "ours")).commits(repository)
    Repository(tmp_path / "theirs").commit({"shop.py": lines.replace("line8", "theirs"), "pulled.py": "x\n"})
    chat.runs("git pull", lambda: repository.git("pull", "-q", "--no-edit", how, str(tmp_path / "theirs"))).answers()
    assert repository.diff() == {"shop.py": ["-line0", "+ours"]}


def test_a_change_of_branch_does_not_count(repository):
    repository.git("checkout", "-q", "-b", "other")
    repository.commit_earlier({"other.py": "x\n"}, 60, "Other")
    repository.git("checkout", "-q", "main")
    chat = repository.chat().runs("git checkout other", lambda: repository.git("checkout", "-q", "other")).answers()
    assert repository.open_tasks() == []
    chat.asked().write("cache.py", "size = 1\n").commits(repository).answers()
    assert list(repository.diff()) == ["cache.py"]
    repository.git("checkout", "-q", "main")
    assert repository.open_tasks() == []
    repository.git("checkout", "-q", "other")
    assert list(repository.diff()) == ["cache.py"]


def test_two_chats_in_one_checkout_share_one_task_which_waits_for_both(repository):
    first = repository.chat("Add a cache").write("cache.py")
    second = repository.chat("Add a queue").write("queue.py").answers("The queue is in.")
    run = repository.reading()
    assert ([task.state for task in run.tasks], run.actions, run.logs) == (["active"], (), ())
    first.answers("The cache is in.")
    repository.chat("What is a queue?")
    run = repository.reading()
    ((task,), (log,)) = run.tasks, run.logs
    assert task.objective == "Add a cache\n\nAdd a queue"
    assert (log.page.text, log.chat_ids) == ("The cache is in.", (second.id, first.id))
    assert [row.task_key for row in run.chat_rows] == [task.key, task.key, ""]


def test_the_next_task_starts_at_what_was_accepted(repository):
    chat = repository.chat().write("shop.py", "price = 2\n").answers()
    first = repository.accept()
    run = repository.reading()
    (accepted,) = run.tasks
    assert (accepted.id, accepted.state, run.actions, run.chat_rows[0].is_folded) == (first.id, "done", (), True)
    chat.asked("Raise it again").write("shop.py", "price = 3\n").commits(repository).answers()
    (second,) = repository.open_tasks()
    assert (second.base_tree, second.objective, second.title) == (accepted.final_tree, *["Raise it again"] * 2)
    assert second.id != first.id
    assert repository.diff() == {"shop.py": ["-price = 2", "+price = 3"]}


def test_a_return_is_no_request_of_the_users(repository):
    chat = repository.chat().write("cache.py").answers()
    before = repository.reading()
    chat.asked("[apm-tui] Your change is not done yet").write("cache.py", "x = 2\n").answers()
    after = repository.reading()
    assert [(task.id, task.asked_at) for task in after.tasks] == [(task.id, task.asked_at) for task in before.tasks]
    assert after.actions[0].key != before.actions[0].key
    chat.asked("And a queue").answers()
    assert repository.open_tasks()[0].asked_at > next(before.tasks).asked_at


def test_committed_work_on_the_base_branch_gives_way_to_a_later_chat(repository):
    repository.chat("First").write("first.py").answers().long_ago(HOUR / 2)
    repository.commit_earlier({}, HOUR / 4, "First")
    assert list(repository.diff()) == ["first.py"]
    repository.chat("Second").write("second.py").answers()
    assert list(repository.diff()) == ["second.py"]
    assert [(row.title, row.is_folded) for row in repository.reading().chat_rows] == [
        ("Second", False),
        ("First", True),
    ]


@pytest.mark.parametrize(("branch", "is_open"), [("main", False), ("cache", True)])
def test_old_committed_work_folds_away_unless_it_is_unmerged(tmp_path, branch, is_open):
    repository = Repository(tmp_path / "old").start()
    repository.commit_earlier({"shop.py": "x\n"}, 9 * DAY)
    repository.git("checkout", "-q", "-B", branch)
    repository.chat().write("cache.py").answers().long_ago(5 * DAY)
    repository.commit_earlier({}, 4 * DAY, "Cache")
    assert (bool(repository.open_tasks()), repository.reading().chat_rows[0].is_folded) == (is_open, not is_open)


def test_discarded_work_folds_away(repository):
    repository.chat().write("shop.py", "price = 2\n").answers()
    repository.git("checkout", "shop.py")
    assert (repository.open_tasks(), repository.reading().chat_rows[0].is_folded) == ([], True)


def test_an_old_chat_is_not_blamed_for_what_the_user_later_does_to_its_file(repository):
    repository.chat().write("shop.py", "price = 2\n").answers().long_ago(5 * DAY)
    repository.write("shop.py", "price = 9\n")
    assert repository.open_tasks() == []


def test_each_worktree_has_its_own_task_until_it_is_merged_or_deleted(repository, tmp_path):
    merged = repository.worktree(repository.root / ".worktrees/cache", "cache")
    deleted = repository.worktree(tmp_path / "queue", "queue")
    merged.chat("Cache").write("cache.py").commits(merged).answers()
    deleted.chat("Queue").write("queue.py").answers()
    assert {task.branch: task.checkout for task in repository.open_tasks()} == {
        "cache": str(merged.root),
        "queue": str(deleted.root),
    }
    repository.git("merge", "-q", "cache")
    shutil.rmtree(deleted.root)
    run = repository.reading()
    assert (list(run.tasks), run.problems, [row.is_folded for row in run.chat_rows]) == ([], (), [True, True])


def test_a_chat_that_moves_into_a_worktree_is_judged_there(repository, tmp_path):
    worktree = repository.worktree(tmp_path / "cache", "cache")
    repository.chat().write(worktree.root / "cache.py").answers()
    assert [task.checkout for task in repository.open_tasks()] == [str(worktree.root)]


def test_a_repository_with_no_commit(tmp_path):
    repository = Repository(tmp_path / "new").start()
    repository.write("mine.py", "mine\n")
    chat = repository.chat().write("cache.py", "size = 1\n").answers()
    assert repository.diff() == {"cache.py": ["+size = 1"]}
    chat.asked("Commit it").commits(repository).answers()
    assert repository.diff() == {"cache.py": ["+size = 1"]}


def test_a_detached_head_and_a_chat_in_a_subfolder(repository):
    repository.git("checkout", "-q", "--detach")
    repository.chat(folder="lib").write("cache.py", "size = 1\n").commits(repository).answers()
    assert (repository.diff(), repository.open_tasks()[0].branch) == ({"lib/cache.py": ["+size = 1"]}, "")


def test_nothing_is_judged_during_a_rebase(repository):
    repository.git("branch", "cache")
    repository.commit_earlier({"shop.py": "price = 9\n"}, 60, "Theirs")
    repository.git("checkout", "-q", "cache")
    repository.chat().write("shop.py", "price = 2\n").commits(repository).answers()
    with pytest.raises(subprocess.CalledProcessError):
        repository.git("rebase", "main")
    run = repository.reading()
    assert ([(task.state, task.branch) for task in run.tasks], run.actions) == ([("blocked", "cache")], ())
    assert "a rebase is in progress" in run.problems[0].message
    repository.write("shop.py", "price = 2\n")
    repository.git("add", "-A")
    repository.git("-c", "core.editor=true", "rebase", "--continue")
    assert repository.diff() == {"shop.py": ["-price = 9", "+price = 2"]}


def test_a_commit_of_the_users_in_the_very_second_that_the_chat_begins_is_theirs(repository):
    time.sleep(1 - time.time() % 1)
    repository.commit({"shop.py": "price = 5\n"})
    repository.chat().write("shop.py", "price = 6\n").commits(repository).answers()
    assert repository.diff() == {"shop.py": ["-price = 5", "+price = 6"]}
