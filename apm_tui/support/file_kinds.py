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
    r"|htmlcov|\.nyc_output|[\w.-]+\.egg-info)/|(?:^|/)\.coverage(?:\.[\w.-]+)?$|\.(?:pyc|tsbuildinfo)$|\.eslintcache$"
)
_LOCK_FILE = re.compile(r"\.lock(?:b|file|\.json)?$|-lock\.(?:json|ya?ml)$|(?:^|/)(?:go\.sum|npm-shrinkwrap\.json)$")
_GENERATED = re.compile(
    r"(?:^|/)(?:dist|vendor|node_modules|__generated__|generated)/"
    r"|\.(?:min\.(?:js|css)|(?:js|css)\.map|pb\.go|g\.(?:cs|dart)|[Dd]esigner\.cs|generated\.\w+)$|_pb2(?:_grpc)?\.pyi?$"
)


def is_code(path: str) -> bool:
    return bool(_CODE.search(path)) and not is_document(path)


def is_document(path: str) -> bool:
    return bool(_DOCUMENT.search(path)) and "requirements" not in path and not path.endswith("CMakeLists.txt")


def is_test(path: str) -> bool:
    return bool(_TEST.search(path))


def is_cache(path: str) -> bool:
    return bool(_CACHE.search(path))


def is_lock_file(path: str) -> bool:
    return bool(_LOCK_FILE.search(path))


def is_generated(path: str) -> bool:
    """Whether a program wrote the file, as it does a lock file or a bundle. A test never counts."""
    return is_lock_file(path) or (bool(_GENERATED.search(path)) and not is_test(path))


def is_under(path: str, folders: Iterable[str]) -> bool:
    """Whether the path lies in one of the folders, or is one of them."""
    return any(path == folder or path.startswith(f"{folder}/") for folder in folders)
