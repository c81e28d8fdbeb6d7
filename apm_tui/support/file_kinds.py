"""What a file is, by its name."""

import re
from collections.abc import Iterable

_CODE = re.compile(
    r"\.(?:pyi?|[cm]?[jt]sx?|vue|svelte|astro|go|rs|java|kts?|scala|cs|fs|vb|rb|php|[ch]|[ch]pp|cc|m|swift|dart|exs?"
    r"|zig|lua|hs|ml|clj|sql|sh|bicep|tf)$"
)
_DOCUMENT = re.compile(
    r"(?i)\.(?:mdx?|rst|adoc|txt|log|out|png|jpe?g|gif|svg|pdf)$|(?:^|/)(?:docs?/|(?:licen[sc]e|changelog|readme)$)"
)
_TEST = re.compile(
    r"(?:^|/)(?:tests?|__tests__|specs?|e2e|[\w.]+\.Tests?)/|(?:^|/)(?:test_[^/]+|tests?\.\w+)$"
    r"|[._-](?:test|spec)\.\w+$|(?:Tests?|Spec|IT)\.\w+$"
)
_CACHE = re.compile(
    r"(?:^|/)(?:__pycache__|\.\w+_cache|\.cache|node_modules|\.venv|\.tox|\.nox|\.hypothesis|\.gradle|\.turbo|\.next"
    r"|htmlcov|\.nyc_output|[\w.-]+\.egg-info)/|(?:^|/)\.coverage[.\w]*$|\.(?:pyc|tsbuildinfo)$|\.eslintcache$"
)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path)) and not is_document(path)


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and "requirements" not in path and not path.endswith("CMakeLists.txt")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_cache(path: str) -> bool:
    return bool(_CACHE.search(path))


def is_under(path: str, folders: Iterable[str]) -> bool:
    """Or one of them itself."""
    return any(path == folder or path.startswith(f"{folder}/") for folder in folders)
