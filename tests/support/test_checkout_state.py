import time

import pytest

from apm_tui.support.checkout_state import CheckoutState
from tests.evidence.repositories import count_git_calls
from tests.helpers.apm import Folder


@pytest.fixture
def repo(folder):
    folder.git("init", "-q", "-b", "main")
    folder.commit({".gitignore": "*.log\nbuild/\n", "src/a.py": "a = 1\n"})
    folder.write("logs/deep/only.log", "")
    (folder.root / "empty").mkdir()
    return folder


def changes_with(state, change, with_files=True):
    before = state.state(with_files)
    time.sleep(0.01)  # the clock of a file system is coarse
    change()
    return state.state(with_files) != before


def test_every_change_to_refs_and_worktrees_is_seen(repo, tmp_path):
    state = CheckoutState(repo.root)
    for command in (
        "commit --allow-empty -m more",
        "branch feat/deep/a HEAD^",
        "branch -f feat/deep/a HEAD",
        "pack-refs --all",
        "branch -D feat/deep/a",
        "update-ref refs/remotes/origin/main HEAD",
        "checkout --detach",
        f"worktree add --detach {tmp_path}/linked",
        f"-C {tmp_path}/linked checkout HEAD^",
        f"worktree remove {tmp_path}/linked",
    ):
        assert changes_with(state, lambda command=command: repo.git(*command.split()), with_files=False), command
    assert not changes_with(state, lambda: repo.write("src/a.py", ""), with_files=False)


def test_every_change_to_a_file_is_seen_unless_it_is_ignored_or_left_out(repo):
    inner = Folder(repo.root / "inner")
    inner.git("init", "-q")
    state = CheckoutState(repo.root, left_out=[".apm"])
    for path in ("src/a.py", "src/b.py", "src/b.py", "empty/a.py", "logs/deep/a.py", "new/er/a.py", "inner/a.py"):
        assert changes_with(state, lambda path=path: repo.write(path, "a = 2\n")), path
    assert changes_with(state, (repo.root / "src/a.py").unlink)
    for path in ("src/a.log", "build/a.py", ".apm/plan.md", "src/__pycache__/a.pyc"):
        assert not changes_with(state, lambda path=path: repo.write(path, "a")), path
    assert changes_with(state, lambda: repo.write(".git/info/exclude", "b.py\n"))


def test_no_process_starts_while_nothing_changes(repo, tmp_path, monkeypatch):
    calls, state = count_git_calls(monkeypatch, tmp_path), CheckoutState(repo.root)
    first = state.state()
    assert calls()
    assert (state.state(), calls()) == (first, 0)


def test_a_plain_folder_is_watched_until_it_becomes_a_repository(folder):
    state = CheckoutState(folder.root)
    assert changes_with(state, lambda: folder.write("src/a.py", ""))
    assert changes_with(state, lambda: folder.git("init", "-q"), with_files=False)
