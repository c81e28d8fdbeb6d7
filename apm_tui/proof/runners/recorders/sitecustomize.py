"""Python runs this at its start. It adds a recorder to pytest or unittest if the program imports one of them.

Every Python must be able to read this file, even version 2, so it has no annotations.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, no-check-untyped-defs

import os
import sys

# The module whose import we wait for, and the recorder whose `install` is given it.
_RECORDERS = {"_pytest.config": "apm_tui_recorders.pytest", "unittest.suite": "apm_tui_recorders.unittest"}
_OLDEST_PYTHON = (3, 6)
_HERE = os.path.dirname(os.path.abspath(__file__))


class _ImportWatcher:
    def find_spec(self, name, path=None, target=None):
        if name not in _RECORDERS:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (finder.find_spec(name, path, target) for finder in later if hasattr(finder, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is not None:
            spec.loader = _InstallingLoader(spec.loader)
        return spec


class _InstallingLoader:
    def __init__(self, loader):
        self._loader = loader

    def __getattr__(self, name):
        return getattr(self._loader, name)

    def exec_module(self, module):
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        sys.path.append(_HERE)
        try:
            recorder = __import__(_RECORDERS[module.__name__], fromlist=["install"])
        finally:
            sys.path.remove(_HERE)
        recorder.install(module)


def _run_the_users_own():
    """This file hides any other sitecustomize."""
    ours = sys.modules.pop("sitecustomize")
    try:
        __import__("sitecustomize")
    except ImportError as error:
        if "sitecustomize" not in str(error):
            raise
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if __name__ == "sitecustomize":
    sys.path[:] = [entry for entry in sys.path if os.path.abspath(entry) != _HERE]
    if sys.version_info >= _OLDEST_PYTHON and os.environ.get("APM_TUI_TEST_CALLS"):
        sys.meta_path.insert(0, _ImportWatcher())
    _run_the_users_own()
