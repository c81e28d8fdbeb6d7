"""pytest's own report, for a call that our recorder can't reach, such as `PYTHONPATH=src .venv/bin/pytest`.

The recorder takes these options away again wherever it does load, since a second call overwrites the report.
"""

import shlex
from collections.abc import Mapping
from pathlib import Path

from apm_tui.proof.runners.calls import RunnerCall
from apm_tui.proof.runners.junit import parsed_report, result_of_case
from apm_tui.proof.runners.recorders.call_log import ADDED_OPTIONS

_REPORT = "pytest.xml"


def report_variables(results: Path, environment: Mapping[str, str]) -> dict[str, str]:
    # Only the older family of reports names each test's file.
    added = shlex.join(
        [f"--junitxml={results / _REPORT}", "-o", "junit_family=xunit1", "--continue-on-collection-errors"]
    )
    return {"PYTEST_ADDOPTS": f"{environment.get('PYTEST_ADDOPTS', '')} {added}", ADDED_OPTIONS: f" {added}"}


def reported_calls(results: Path) -> list[RunnerCall]:
    if not (results / _REPORT).exists():
        return []
    call = RunnerCall("pytest")
    for case in parsed_report(results / _REPORT, "pytest's report").iter("testcase"):
        file, dotted = case.get("file", ""), case.get("classname", "")
        module = file.removesuffix(".py").replace("/", ".")
        if not dotted:
            if (error := case.find("error")) is not None:
                call.load_errors[file] = (error.text or "").strip().rpartition("\n")[2].removeprefix("E ")
            continue
        # An inherited test's file is that of its base class, and only the dotted name tells where it ran.
        is_own = f"{dotted}.".startswith(f"{module}.")
        parts = [file, *dotted.removeprefix(module).split(".")] if is_own else [dotted]
        name = "::".join(part for part in (*parts, case.get("name")) if part)
        if name not in call.tests or call.tests[name].outcome != "failed":
            call.tests[name] = result_of_case(case, file)
    return [call]
