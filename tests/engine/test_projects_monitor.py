from apm_tui.config.settings import Settings
from apm_tui.engine.projects import monitor
from apm_tui.project.registry import remember
from tests.helpers.terminal import eventually


def test_rounds_are_rarer_while_no_row_changes_and_a_change_still_shows(apm, monkeypatch):
    monkeypatch.setattr(monitor, "ROUND_SECONDS", 0.05)
    monkeypatch.setattr(monitor, "QUIET_ROUND_SECONDS", 0.2)
    monkeypatch.setattr(monitor, "LIVELY_SECONDS", 0.5)
    remember(apm.root)
    pauses_at_changes = []
    projects = monitor.ProjectsMonitor(Settings(), [], lambda event: pauses_at_changes.append(projects.pause_seconds))
    projects.start()
    try:
        eventually(lambda: projects.summaries and projects.summaries[0].is_examined and projects.pause_seconds == 0.2)
        pauses_at_changes.clear()
        apm.dispatch("1.2")
        eventually(lambda: pauses_at_changes)
    finally:
        projects.stop()
    assert pauses_at_changes[0] == 0.05
