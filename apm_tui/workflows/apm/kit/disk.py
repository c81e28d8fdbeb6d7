"""Writes that stay inside the project, and that a kill cannot leave half done."""

import json
import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from apm_tui.documents.files import RefusedError, read_text
from apm_tui.workflows.protocol import KitError

METADATA = ".apm/metadata.json"


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def is_inside(root: Path, path: str) -> bool:
    return Path(os.path.realpath(root / path)).is_relative_to(os.path.realpath(root))


def require_inside(root: Path, path: str) -> None:
    if not is_inside(root, path):
        raise KitError(f"{path} leads out of the project")


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.part")
    draft.unlink(missing_ok=True)
    draft.write_text(text, "utf-8")
    draft.replace(path)


def write_json(path: Path, data: dict[str, Any]) -> None:
    write_whole(path, json.dumps(data, indent=2) + "\n")


def digests(metadata: dict[str, Any]) -> dict[str, str]:
    return found if isinstance(found := metadata.get("digests"), dict) else {}


def read_json(root: Path, path: str) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        data = json.loads(read_text(root / path)) if os.path.lexists(root / path) else {}
    except (RefusedError, ValueError, RecursionError) as error:
        raise KitError(f"{path} cannot be read: {error}") from error
    listed = data.get("installedFiles", {}) if isinstance(data, dict) else None
    if not isinstance(listed, dict) or not all(isinstance(paths, list) for paths in listed.values()):
        raise KitError(f"{path} is not in APM's format")
    return dict(data)
