import pytest


@pytest.fixture(autouse=True)
def outside_any_check(monkeypatch):
    """The hook does nothing inside a check, and this suite may itself be the check of an apm-tui."""
    monkeypatch.delenv("APM_TUI_SUPERVISOR", raising=False)
