import json
import os
import shutil
import sqlite3
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from apm_tui.engine.projects import survey
from apm_tui.journal import Journal
from apm_tui.project.registry import known_roots, registry_folder, remember
from tests.helpers import shop
from tests.helpers.apm import Apm
from tests.helpers.projects import at_work, hung, reported


def listed(cli):
    status, out, _ = cli("status", "--all", "--json")
    assert (status, json.loads(out)["schema"]) == (0, 1)
    return {os.path.basename(project["root"]): project for project in json.loads(out)["projects"]}


def journal_path(apm):
    return apm.project().journal.database.path


def test_with_no_project_known_it_says_how_one_becomes_known(cli):
    assert listed(cli) == {}
    status, out, _ = cli("status", "--all")
    assert status == 0 and "No project is known yet" in out


def test_a_command_makes_a_project_known_only_if_it_has_a_run(cli, apm, tmp_path):
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to(apm.root)
    cli("status", tmp_path / "empty")
    cli("status", "--short", tmp_path / "link")
    cli("status", apm.root)
    assert known_roots() == [apm.root]
    (entry,) = registry_folder().iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (registry_folder(), entry)] == [0o700, 0o600]


def test_no_project_is_lost_among_many_writers_or_for_its_name(tmp_path):
    roots = [tmp_path / name for name in ("new\nline", os.fsdecode(b"\xff"), " edge ", *map(str, range(30)))]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(remember, roots * 2))
    assert known_roots() == sorted(roots)


def test_a_damaged_entry_names_no_other_folder_and_is_mended_by_the_next_visit(tmp_path):
    remember(tmp_path)
    next(registry_folder().iterdir()).write_text("")
    assert known_roots() == []
    remember(tmp_path)
    assert known_roots() == [tmp_path]


def test_those_that_need_the_user_come_first_with_their_runs_as_status_gives_them(cli, tmp_path):
    at_work(tmp_path / "alpha")
    waiting = reported(tmp_path / "zulu", validation="3 tests failed")
    projects = listed(cli)
    assert list(projects) == ["zulu", "alpha"]
    assert projects["zulu"]["runs"] == json.loads(cli("status", "--json", waiting.root)[1])["runs"]
    out = cli("status", "--all")[1]
    assert "▶ manager · 1/4 done · 1 contradicted, 1 unproven · 1 flag" in out
    assert out.index("zulu") < out.index("with api-agent, web-agent")
    assert cli("status", "--all", "--short")[1] == "2 projects ▶ zulu\n"


def test_a_red_base_branch_comes_before_all_else(cli, tmp_path):
    reported(tmp_path / "alpha")
    red = Apm(tmp_path / "zulu")
    shop.breaks_a_test(red)
    cli("verify", "--base", red.root)
    shop.merges(red, "1.2")
    cli("verify", "--base", red.root)
    projects = listed(cli)
    assert list(projects) == ["zulu", "alpha"]
    assert "main is broken" in projects["zulu"]["needs"][0]


def test_each_project_that_cannot_be_read_says_why_and_holds_up_no_other(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(Journal.catch_up, "__defaults__", (0,))
    projects = {name: at_work(tmp_path / name) for name in ("gone", "emptied", "newer", "locked", "hung", "sound")}
    shutil.rmtree(projects["gone"].root)
    shutil.rmtree(projects["emptied"].root / ".apm")
    with closing(sqlite3.connect(journal_path(projects["newer"]))) as newer:
        newer.execute("PRAGMA user_version = 99")
    with closing(sqlite3.connect(journal_path(projects["locked"]))) as lock, hung(projects["hung"].root):
        lock.execute("BEGIN EXCLUSIVE")
        found = listed(cli)
    assert found.pop("sound")["runs"][0]["title"] == "Kitebox"
    causes = {"gone": "gone", "emptied": "no workspace", "newer": "newer", "locked": "locked", "hung": "slow"}
    for name, project in found.items():
        assert causes.pop(name) in project["problem"].replace(str(tmp_path), "") and project["runs"] == []
    assert causes == {}


def test_an_unexpected_error_in_one_project_is_that_projects_problem(cli, tmp_path, monkeypatch):
    at_work(tmp_path / "alpha")
    monkeypatch.setattr(survey, "summary_of", lambda *_: 1 / 0)
    assert "ZeroDivisionError" in listed(cli)["alpha"]["problem"]


def test_a_project_that_hangs_does_not_keep_the_process_from_ending(tmp_path):
    remember(at_work(tmp_path / "hung").root)
    script = (
        "import sys, threading; from apm_tui.cli import main; from apm_tui.engine.projects import worker;"
        "worker.SLOW_SECONDS = 0.1; worker._folder_fault = lambda root: threading.Event().wait();"
        "sys.exit(main(['status', '--all']))"
    )
    assert "slow" in subprocess.check_output([sys.executable, "-c", script], text=True, timeout=60)


def test_forgetting_keeps_the_journal_and_needs_no_folder(cli, tmp_path):
    gone, kept = at_work(tmp_path / "gone"), at_work(tmp_path / "kept")
    journal = journal_path(gone)
    shutil.rmtree(gone.root)
    assert cli("--all", "--forget", gone.root)[0] == 0
    assert known_roots() == [kept.root] and journal.exists()
    status, _, err = cli("status", "--all", "--forget", gone.root)
    assert status == 1 and "no known project" in err
    (tmp_path / "link").symlink_to(kept.root)
    assert cli("--forget", tmp_path / "link")[0] == 0 and known_roots() == []


@pytest.mark.parametrize("words", [("status", "--all", "."), ("status", "--all", "--run", "x"), ("--all", "--auto")])
def test_options_for_one_project_are_refused(cli, words):
    status, _, err = cli(*words)
    assert status == 2 and "--all does not go with" in err
