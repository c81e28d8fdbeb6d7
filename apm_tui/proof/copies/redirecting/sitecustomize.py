"""Python runs this at its start. It makes an editable install of the project import from the copy.

That is needed where the install lies in an environment that we don't copy, such as conda's or the user's own.
Every Python must be able to read this file, so it has no annotations.
"""
# mypy: allow-untyped-defs, allow-untyped-calls, no-check-untyped-defs

import json
import os
import sys

_HERE = os.path.dirname(os.path.abspath(__file__))
_PLACES = json.loads(os.environ.get("APM_TUI_REDIRECTS", "{}"))


def _redirected(path):
    if not path or "site-packages" in path or any(_is_under(path, copy) for copy in _PLACES.values()):
        return path
    for original in sorted(_PLACES, key=len, reverse=True):
        holds_python_itself = _is_under(sys.prefix, original) and _is_under(path, sys.prefix)
        if _is_under(path, original) and not holds_python_itself:
            return _PLACES[original] + path[len(original) :]
    return path


def _is_under(path, folder):
    return (path + "/").startswith(folder + "/")


def _redirect_finder(finder):
    """Some installers add a finder of modules, with the project's paths inside it."""
    find_original = finder.find_spec

    def find_spec(name, path=None, target=None):
        spec = find_original(name, path, target)
        if spec is None or _redirected(spec.origin) == spec.origin:
            return spec
        if not os.path.exists(_redirected(spec.origin)):
            return None
        return __import__("importlib.util").util.spec_from_file_location(name, _redirected(spec.origin))

    finder.find_spec = find_spec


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
    sys.path[:] = [_redirected(entry) for entry in sys.path if os.path.abspath(entry) != _HERE]
    for each in sys.meta_path:
        if "editable" in each.__module__ and hasattr(each, "find_spec"):
            _redirect_finder(each)
    _run_the_users_own()
