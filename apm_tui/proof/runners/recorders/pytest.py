"""The recorder for pytest: a plugin. Under xdist only the main process records, since every report reaches it."""

import os
from typing import Any

from .call_log import CallLog, drop_pytest_options, is_recording


def install(config_module: Any) -> None:
    """PYTEST_PLUGINS would stop any pytest that can't import us, so we join the plugins that it always loads."""
    if not hasattr(config_module, "default_plugins") or __name__ in config_module.default_plugins:
        return
    config_module.default_plugins = (*config_module.default_plugins, __name__)
    config_module.hookimpl(hookwrapper=True)(pytest_load_initial_conftests)
    drop_pytest_options()


def pytest_load_initial_conftests(early_config: Any) -> Any:
    if not is_recording():
        yield
        return
    log = CallLog("pytest")
    early_config.pluginmanager.register(
        _Recorder(log, str(getattr(early_config, "rootpath", 0) or early_config.rootdir))
    )
    loading = yield
    if not loading.excinfo:
        early_config.add_cleanup(log.end)
        return
    error = loading.excinfo[1]
    if hasattr(error, "path"):
        cause = getattr(error, "cause", None) or error.excinfo[1]
        log.not_loaded(os.path.dirname(str(error.path)), f"conftest.py: {type(cause).__name__}: {cause}")
    log.end()


class _Recorder:
    def __init__(self, log: CallLog, root: str) -> None:
        self._log = log
        self._root = root
        self._wanted = set(log.wanted())
        self._outcomes: dict[str, str] = {}

    def pytest_configure(self, config: Any) -> None:
        # Tests that never ran would look as if they were gone.
        config.option.continue_on_collection_errors = True
        config.option.maxfail = 0

    def pytest_collection_modifyitems(self, items: Any) -> None:
        # With no test left pytest fails, and a later call in the same command might never start.
        items[:] = [item for item in items if self._name(item.nodeid) in self._wanted] or items

    def pytest_collectreport(self, report: Any) -> None:
        if report.failed:
            self._log.not_loaded(self._file(report.nodeid), _reason(report))

    def pytest_runtest_logstart(self, nodeid: str) -> None:
        if self._outcomes.get(nodeid) != "failed":
            self._outcomes.pop(nodeid, None)
            self._log.started(self._name(nodeid), self._file(nodeid))

    def pytest_runtest_logreport(self, report: Any) -> None:
        # Set-up, call, subtests and teardown each report, and the first failure stands.
        is_result = report.failed or report.skipped or (report.passed and report.when == "call")
        if is_result and self._outcomes.get(report.nodeid) != "failed":
            self._outcomes[report.nodeid] = report.outcome
            why = _reason(report) if report.failed else ""
            self._log.test(self._name(report.nodeid), report.outcome, self._file(report.nodeid), why)

    def pytest_runtest_logfinish(self, nodeid: str) -> None:
        if nodeid not in self._outcomes:  # as with --setup-only
            self._log.test(self._name(nodeid), "skipped", self._file(nodeid))

    def _name(self, nodeid: str) -> str:
        return f"{self._root}/{nodeid}"

    def _file(self, nodeid: str) -> str:
        return f"{self._root}/{nodeid.partition('::')[0]}".rstrip("/.")


def _reason(report: Any) -> str:
    crash = getattr(report.longrepr, "reprcrash", None)
    if crash is not None:
        return str(crash.message).strip().partition("\n")[0]
    lines = str(report.longrepr).strip().splitlines() or [""]
    errors = [line[1:].strip() for line in lines if line.startswith("E ")]
    return errors[-1] if errors else lines[-1]
