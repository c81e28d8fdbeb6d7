import pytest

from apm_tui.support.git import Git, GitError


def test_a_no_is_told_from_a_fault(folder):
    assert Git(folder.root).top is None
    folder.git("init", "-q")
    git = Git(folder.root)
    assert (git.refs(), git.holds("check-ignore", "a")) == ({}, False)
    with pytest.raises(GitError, match="Not a valid object name absent"):
        git.ask_or_none("merge-base", "absent", "absent")


def test_a_link_to_a_repository_that_is_gone_is_a_fault(folder):
    folder.write(".git", "gitdir: /nowhere\n")
    with pytest.raises(GitError, match="/nowhere"):
        _ = Git(folder.root).top


def test_a_folder_that_is_gone_is_not_taken_for_our_own(tmp_path):
    with pytest.raises(GitError, match="cannot be entered"):
        Git(tmp_path / "gone").refs()
