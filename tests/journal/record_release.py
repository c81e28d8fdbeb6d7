"""Prints the journal that a past release writes for old_project.py, as SQL.

Run it in a checkout of that release, with an empty HOME:

    HOME=$(mktemp -d) PYTHONPATH=. python /path/to/tests/journal/record_release.py > release-VERSION.sql
"""

import importlib
import sqlite3
import sys
from pathlib import Path

import old_project

import apm_tui


def use_0_1(root):
    apm = importlib.import_module("tests.support.apm").Apm(root)
    old_project.build(apm)
    project, run = apm.project(), apm.run()
    project.observe(project.read())
    project.prefer("check", old_project.CHECK)
    log = next(log for log in run.logs if log.task == "1.2")
    project.note_rerun(run, run.task("1.2"), log, old_project.CHECK, 2, old_project.LAST_LINE)
    leave_marks(apm, project)


def use_0_2(root):
    apm = importlib.import_module("tests.helpers.apm").Apm(root)
    old_project.build(apm)
    chat = importlib.import_module("tests.helpers.transcripts").ClaudeChat(root).prompt()
    chat.run(f"API_TOKEN={old_project.SECRET} pytest", "1 failed, 3 passed in 1s", 1)
    chat.write(apm.log_path("1.2"), apm.read(apm.log_path("1.2")))
    verify = ["verify", str(root), "--task", "1.2", "--command", old_project.CHECK]
    assert importlib.import_module("apm_tui.cli").main(verify) == 1
    project = apm.project()
    project.observe(project.read())
    leave_marks(apm, project.history)
    assert project.journal.catch_up()


def leave_marks(apm, history):
    """Approve and deliver the report, copy the prompt, and dismiss every flag, but restore the one on "1 of 6"."""
    run = apm.run(git=True)
    report, prompt = sorted(run.actions, key=lambda action: action.agent)
    for action, kind in ((report, "approved"), (report, "delivered"), (prompt, "copied")):
        history.mark(run, action, kind)
    for flag in run.flags:
        history.dismiss(run, flag)
        if "1 of 6" in flag.quote:
            object.__setattr__(flag, "dismissed", True)  # the one way that works on every release's flags
            history.dismiss(run, flag)


if __name__ == "__main__":
    dump, sys.stdout = sys.stdout, sys.stderr
    {"0.1.0": use_0_1, "0.2.0": use_0_2}[apm_tui.__version__](Path.home() / "project")
    (path,) = Path.home().glob(".local/state/apm-tui/*.sqlite")
    sql = "\n".join(sqlite3.connect(path).iterdump()).replace(old_project.SECRET, old_project.PLACEHOLDER)
    print(f"-- Written by release {apm_tui.__version__}, through record_release.py. Never edit this.", file=dump)
    print(sql.replace(str(Path.home()), "/home/user"), "PRAGMA user_version = 1;", sep="\n", file=dump)
