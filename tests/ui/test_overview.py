"""Findings, the digest, all runs, archiving, and a chat that is running out of context."""

import json

import pytest

from apm_tui.evidence.transcript import activity
from apm_tui.workflows.apm.kit.install import install
from tests.helpers.others import gem_plan
from tests.helpers.screen import story, using
from tests.helpers.shop import open_shop, works
from tests.helpers.transcripts import ClaudeChat

FINDINGS = "\n## Important Findings\n- The API is rate limited | ask @someone <b>now</b>\n"


@pytest.fixture
def found(apm):
    open_shop(apm, check="")
    works(apm, more=FINDINGS)
    apm.log("1.1", "The e2e suite was not run.", age=600)
    apm.edit(apm.log_path("1.1"), "## Issues\nNone.", "## Issues\n- The index is slow\n- A typo, now fixed")
    return apm


@story
async def test_findings_open_issues_and_accepted_flags_are_gathered_and_lead_to_their_task(found):
    async with using(found.project(), (70, 25)) as user:
        await user.press("F")
        await user.sees("✦ The API is rate limited", "! The index is slow", "⚐ Claims Success, but a check was not")
        assert "typo" not in "".join(line for line in user.lines if "! " in line)
        await user.press("enter")
        await user.sees("─ 1.1 Create the schema")


def test_the_digest_is_markdown_in_which_a_logs_text_stays_text(found, cli):
    status, out, _ = cli("digest", found.root)
    assert status == 0 and "| 1.2 Add the cache | review | unproven |" in out
    assert "## Important findings" in out and "## Open issues" in out and "## Accepted flags" in out
    assert "@someone" not in out and " <b>" not in out
    tasks = json.loads(cli("digest", found.root, "--json")[1])["tasks"]
    assert [task["standing"] for task in tasks] == ["doubted", "unproven", "", ""]


@story
async def test_the_overview_shows_each_runs_progress_flags_and_turn(apm):
    apm.finish("1.2", "38 of 41 tests pass.")
    gem_plan(apm, ("completed", "pending", "pending"))
    async with using(apm.project()) as user:
        await user.press("w")
        await user.sees("Runs", "1/3")
        (row,) = (line for line in user.lines if "Kitebox" in line and "▶ manager" in line)
        assert "⚑ 1" in row and "1/4" in row


@story
async def test_a_run_is_archived_from_the_palette_after_a_question(folder):
    install(folder.root, ["claude"])
    folder.write(".apm/spec.md", "---\ntitle: Kitebox\n---\nA shop for kites.\n")
    async with using(folder.project()) as user:
        await user.press(":", *"archive", "enter")
        await user.sees("Archive this run?")
        assert not (folder.root / ".apm/archives").exists()
        await user.press("y")
        await user.sees("This run is over")
        assert list(folder.root.glob(".apm/archives/*/spec.md"))


@pytest.mark.parametrize(("tokens", "is_suggested"), [(79_000, False), (80_000, True)])
def test_a_handoff_is_suggested_from_four_fifths_of_the_window(apm, monkeypatch, tokens, is_suggested):
    measured = activity.Activity
    monkeypatch.setattr(activity, "Activity", lambda *given: measured(*given)._replace(window=100_000))
    ClaudeChat(apm.root).prompt().record("assistant", [], usage={"input_tokens": tokens})
    summaries = [action.summary for action in apm.run(git=True).actions if action.is_handoff]
    assert ["80% full" in summary for summary in summaries] == [True] * is_suggested
