"""The recorder for unittest, and for runners that are built on its suites, such as Django's."""

import functools
import os
import re
import sys
from typing import Any

from .call_log import CallLog, is_recording

_OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addUnexpectedSuccess": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
}
_FIXTURE = re.compile(r"(\w+) \((.+)\)")  # how unittest names a failed setUpClass or setUpModule


def install(suite_module: Any) -> None:
    suite_module.BaseTestSuite.__call__ = _recorded(suite_module.BaseTestSuite.__call__)
    suite_module.TestSuite.run = _recorded(suite_module.TestSuite.run)


def _recorded(run: Any) -> Any:
    @functools.wraps(run)
    def run_and_record(suite: Any, result: Any, *arguments: Any, **options: Any) -> Any:
        if not is_recording():
            return run(suite, result, *arguments, **options)
        log = CallLog("unittest")
        recorder = _ResultWatcher(log, result)
        # Tests that never ran would look as if they were gone.
        result.failfast = False
        try:
            return run(suite, result, *arguments, **options)
        finally:
            recorder.detach()
            log.end()

    return run_and_record


class _ResultWatcher:
    """Notes each call of a result's methods, whatever its class."""

    def __init__(self, log: CallLog, result: Any) -> None:
        self._log = log
        self._result = result
        self._failed: set[str] = set()
        self._methods = [name for name in ("startTest", "addSubTest", *_OUTCOMES) if hasattr(result, name)]
        for method in self._methods:
            setattr(result, method, functools.partial(self._watch, method, getattr(result, method)))

    def detach(self) -> None:
        for method in self._methods:
            vars(self._result).pop(method, None)

    def _watch(self, method: str, original: Any, test: Any, *details: Any, **options: Any) -> Any:
        self._note(method, getattr(test, "test_case", test) if type(test).__name__ == "_SubTest" else test, details)
        return original(test, *details, **options)

    def _note(self, method: str, test: Any, details: Any) -> None:
        error = details[-1] if details and isinstance(details[-1], tuple) else None
        why = f"{error[0].__name__}: {error[1]}".strip() if error else ""
        if type(test).__name__ == "_FailedTest":
            if error:
                self._log.not_loaded(_file_to_import(test._testMethodName, why), why.rpartition("\n")[2])
            return
        name, file = _name_and_file(test)
        outcome = "failed" if error and method == "addSubTest" else _OUTCOMES.get(method)
        if name in self._failed:
            return
        if method == "startTest":
            self._log.started(name, file)
        elif outcome:
            self._log.test(name, outcome, file, why.partition("\n")[0])
            if outcome == "failed":
                self._failed.add(name)


def _name_and_file(test: Any) -> "tuple[str, str]":
    name, module = str(test.id()), type(test).__module__
    fixture = _FIXTURE.fullmatch(name)
    if fixture and module == "unittest.suite":
        name = f"{fixture[2]}.{fixture[1]}"
        module = fixture[2] if fixture[2] in sys.modules else fixture[2].rpartition(".")[0]
    is_library = module.partition(".")[0] in ("unittest", "doctest")
    file = "" if is_library else getattr(sys.modules.get(module), "__file__", "")
    file = os.path.abspath(file) if file else ""
    if module == "__main__":
        name = name.replace("__main__.", f"{file}::", 1)
    return name, file


def _file_to_import(module: str, traceback: str) -> str:
    """The file or package of a module that failed to import."""
    stem = module.replace(".", os.sep)
    named = re.search(rf'File "(.*/(?:{re.escape(stem)}|(?:.*/)?{re.escape(os.path.basename(stem))})\.py)"', traceback)
    places = [os.path.abspath(os.path.join(folder, stem + end)) for folder in sys.path for end in (".py", "")]
    return named[1] if named else next(filter(os.path.exists, places), module)
