import pytest

from tests.helpers.runners import runner_variables
from tests.proof.helpers import TaskFolder


@pytest.fixture
def task_on(tmp_path, monkeypatch):
    """Makes a task from its base's files, to be checked with the real runners."""
    for name, value in runner_variables().items():
        monkeypatch.setenv(name, value)
    for name in ("VIRTUAL_ENV", "PYTHONPATH", "PYTEST_ADDOPTS"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda base, command="pytest -q": TaskFolder(tmp_path, base, command)
