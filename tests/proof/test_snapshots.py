import os
import shutil
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from apm_tui.proof import snapshots as snapshots_module
from apm_tui.proof.snapshots import Snapshots
from tests.helpers.apm import Folder
from tests.proof.helpers import add_submodule, every_byte_and_time, new_repository


@pytest.fixture
def project(tmp_path):
    return new_repository(tmp_path / "project", {"a.py": "a = 1\n", "src/b.py": "b = 1\n", ".gitignore": "*.log\n"})


@pytest.fixture
def snapshots_of(tmp_path):
    return lambda checkout: Snapshots(tmp_path / "store", checkout)


@pytest.fixture
def snapshots(project, snapshots_of):
    return snapshots_of(project.root)


def files_in(snapshots, tree):
    return {path: snapshots.store.content(blob).decode() for path, blob in snapshots.store.blobs_in(tree).items()}


def test_the_same_code_has_one_id_before_and_after_its_commit(project, snapshots):
    clean = snapshots.of_files()
    assert clean == snapshots.of_commit("main") == project.git("rev-parse", "HEAD^{tree}")
    project.write("a.py", "a = 2\n")
    project.write("-new \n é.py", "new\n")
    project.write("run.sh", "true\n").chmod(0o755)
    (project.root / "link").symlink_to("nowhere")
    (project.root / "src/b.py").unlink()
    uncommitted = snapshots.of_files()
    project.commit({})
    assert clean != uncommitted == snapshots.of_files() == snapshots.of_commit("HEAD")
    assert "a.py" in snapshots.git.lines("diff", "--name-only", clean, uncommitted)


def test_ignored_files_caches_environments_and_bookkeeping_never_change_the_id(project, snapshots):
    before = snapshots.of_files([".apm"])
    project.commit({".apm/tracker.md": "committed", "src/__pycache__/b.pyc": "committed"})
    project.write(".git/info/exclude", "private\n")
    for path in ("x.log", "private", ".apm/log.md", ".pytest_cache/v", "env/pyvenv.cfg", "env/lib/x.py"):
        project.write(path, "noise")
    os.mkfifo(project.root / "pipe")
    assert snapshots.of_files([".apm"]) == snapshots.of_commit("HEAD", [".apm"]) == before


def test_a_committed_node_modules_is_code(project, snapshots):
    project.commit({"fixtures/node_modules/x/index.js": "one"})
    project.write("fixtures/node_modules/x/index.js", "two")
    assert files_in(snapshots, snapshots.of_files())["fixtures/node_modules/x/index.js"] == "two"


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_change_that_git_was_told_to_overlook_is_seen(project, snapshots, flag):
    project.git("update-index", flag, "a.py")
    project.write("a.py", "a = 22\n")
    assert files_in(snapshots, snapshots.of_files())["a.py"] == "a = 22\n"


def test_what_is_on_disk_counts_and_not_what_is_staged(project, snapshots):
    project.write("a.py", "staged\n")
    project.git("add", "a.py")
    project.write("a.py", "a = 1\n")
    assert snapshots.of_files() == snapshots.of_commit("HEAD")


@pytest.mark.parametrize("layout", ["loose", "packed", "split index"])
def test_nothing_in_the_project_is_touched(project, snapshots, layout):
    if layout == "packed":
        project.git("gc", "-q")
    if layout == "split index":
        project.git("update-index", "--split-index")
    project.write("same-as-a.py", "a = 1\n")
    before = every_byte_and_time(project.root)
    time.sleep(0.02)
    snapshots.keep("accepted", snapshots.of_files())
    snapshots.of_commit("HEAD")
    assert every_byte_and_time(project.root) == before


def test_none_of_the_repositorys_programs_run(project, snapshots, tmp_path, monkeypatch):
    program = project.write(".git/hooks/post-index-change", f"#!/bin/sh\ntouch {tmp_path}/ran\ncat\n")
    program.chmod(0o755)
    project.commit({".gitattributes": "*.py filter=own\n*.txt filter=global\n"})
    (tmp_path / "ran").unlink()
    project.git("config", "filter.own.clean", str(program))
    project.git("config", "core.fsmonitor", str(program))
    (tmp_path / "gitconfig").write_text(f'[filter "global"]\nclean = {program}\n')
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    project.write("a.py", "a = 2\n")
    project.write("new.txt", "new\n")
    snapshots.keep("accepted", snapshots.of_files())
    assert not (tmp_path / "ran").exists()


def test_line_ends_are_stored_as_git_would(project, snapshots):
    project.write(".gitattributes", "*.bat text eol=crlf\n")
    project.write("run.bat", "one\r\n")
    uncommitted = snapshots.of_files()
    project.commit({})
    assert uncommitted == snapshots.of_commit("HEAD")


def test_a_folder_that_became_a_link_or_a_file(project, snapshots):
    (project.root / "src").rename(project.root / "lib")
    (project.root / "src").symlink_to("lib")
    (project.root / "a.py").unlink()
    project.write("a.py/inner", "inner")
    uncommitted = snapshots.of_files()
    project.commit({})
    assert uncommitted == snapshots.of_commit("HEAD")


def test_a_submodules_uncommitted_work_changes_the_id(project, snapshots_of, tmp_path):
    add_submodule(project, "vendor/lib", new_repository(tmp_path / "lib", {"lib.py": "one\n"}))
    snapshots = snapshots_of(project.root)
    assert snapshots.of_files() == snapshots.of_commit("HEAD")
    project.write("vendor/lib/lib.py", "two\n")
    assert files_in(snapshots, snapshots.of_files())["vendor/lib/lib.py"] == "two\n"


def test_a_linked_worktree_has_its_own_id_and_the_main_checkouts_submodules(project, snapshots_of, tmp_path):
    add_submodule(project, "lib", new_repository(tmp_path / "lib", {"lib.py": "one\n"}))
    before = snapshots_of(project.root).of_files()
    project.git("worktree", "add", "-q", "--detach", "trees/task")
    linked = snapshots_of(project.root / "trees/task")
    assert linked.of_files() == before
    project.write("trees/task/a.py", "a = 2\n")
    assert linked.of_files() != before == snapshots_of(project.root).of_files()


def test_a_subfolder_gives_the_whole_repository_and_its_own_left_out_paths(project, snapshots_of):
    project.write("src/.apm/plan.md", "plan")
    assert snapshots_of(project.root / "src").of_files([".apm"]) == project.git("rev-parse", "HEAD^{tree}")


@pytest.mark.parametrize("kind", ["no git", "no commit", "ignored", "sha256"])
def test_a_folder_with_no_history(tmp_path, snapshots_of, kind):
    folder = Folder(tmp_path / "outer/plain")
    if kind == "ignored":
        new_repository(tmp_path / "outer", {".gitignore": "plain/\n"})
    elif kind != "no git":
        folder.git("init", "-q", f"--object-format={'sha256' if kind == 'sha256' else 'sha1'}")
    snapshots = snapshots_of(folder.root)
    assert snapshots.of_files() == snapshots.empty_tree
    folder.write("a.py", "a\n")
    assert files_in(snapshots, snapshots.of_files()) == {"a.py": "a\n"}
    with pytest.raises(OSError, match="there is no commit HEAD"):
        snapshots.of_commit("HEAD")


def test_a_conflict_in_progress_gives_the_file_with_its_markers(project, snapshots):
    project.git("switch", "-qc", "other")
    project.commit({"a.py": "a = 2\n"})
    project.git("switch", "-q", "main")
    project.commit({"a.py": "a = 3\n"})
    with pytest.raises(subprocess.CalledProcessError):
        project.git("merge", "other")
    assert files_in(snapshots, snapshots.of_files())["a.py"] == project.read("a.py")


def test_a_sparse_checkout_has_the_id_of_its_commit(project, snapshots):
    project.git("sparse-checkout", "set", "--sparse-index", "elsewhere")
    assert not (project.root / "src").exists()
    assert snapshots.of_files() == snapshots.of_commit("HEAD")


def test_several_at_once_agree(project, snapshots_of):
    project.write("a.py", "a = 2\n")
    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(lambda _: snapshots_of(project.root).of_files(), range(4)))) == 1


def test_a_kept_tree_outlives_pruning_and_the_projects_objects_and_the_rest_is_dropped(project, snapshots, tmp_path):
    project.write("a.py", "kept\n")
    kept = snapshots.of_files()
    snapshots.keep("accepted: /any name", kept)
    project.write("a.py", "dropped\n")
    dropped = snapshots.of_files()
    project.write("a.py", "newest\n")
    for path in (tmp_path / "store").rglob("*"):
        os.utime(path, (time.time() - 30 * 86_400,) * 2)
    snapshots.of_files()
    shutil.rmtree(project.root / ".git")
    assert files_in(snapshots, kept) == {".gitignore": "*.log\n", "a.py": "kept\n", "src/b.py": "b = 1\n"}
    assert not snapshots.store.sizes_of([dropped])


def test_too_much_uncommitted_data_is_refused_by_name(project, snapshots, monkeypatch):
    monkeypatch.setattr(snapshots_module, "UNCOMMITTED_BYTES", 100)
    project.write("dump.sql", "x" * 101)
    with pytest.raises(OSError, match=r"the largest is dump\.sql"):
        snapshots.of_files()


def test_a_broken_index_gives_gits_reason(project, snapshots):
    project.write(".git/index", "rubbish")
    with pytest.raises(OSError, match="index file"):
        snapshots.of_files()
