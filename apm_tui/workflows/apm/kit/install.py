"""`init`: lay out .apm/ and install the commands. No file is ever overwritten."""

import os
from pathlib import Path
from typing import NamedTuple

from apm_tui import __version__
from apm_tui.assistants import ASSISTANTS
from apm_tui.documents.files import Files
from apm_tui.support.plain import count, digest
from apm_tui.workflows.apm.kit import disk
from apm_tui.workflows.apm.kit.formats import apm_files, command_files
from apm_tui.workflows.apm.layout import ARCHIVING, OWN_KIT, version_in
from apm_tui.workflows.protocol import KitError


class Installed(NamedTuple):
    written: list[str]
    kept: list[str]  # the user's own files, where ours would have gone
    summary: str


def install(root: Path, assistants: list[str]) -> Installed:
    metadata = disk.read_json(root, disk.METADATA)
    if os.path.lexists(root / ARCHIVING):
        raise KitError("an archive was interrupted; run `apm-tui archive` to complete it")
    version = version_in(Files(root), ".apm")
    if ((metadata or version) and metadata.get("repository") != OWN_KIT) or version == "0.5":
        raise KitError("another APM installation is here, and is left alone; `apm-tui` works with it as it is")
    groups = {"_apm": apm_files()} | {assistant: command_files(assistant) for assistant in assistants}
    for path in (path for group in groups.values() for path in group):
        disk.require_inside(root, os.path.dirname(path))
    listed: dict[str, list[str]] = dict(metadata.get("installedFiles", {}))
    new: dict[str, str] = {}
    kept = []
    for name, group in groups.items():
        absent = {path: text for path, text in group.items() if not os.path.lexists(root / path) and path not in new}
        listed[name] = list(dict.fromkeys([*listed.get(name, []), *absent]))
        # Several assistants share .agents/skills.
        kept += [path for path in group if not any(path in paths for paths in listed.values())]
        new |= absent
    updated = {
        "source": "custom",
        "repository": OWN_KIT,
        "releaseVersion": f"v{__version__}",
        "cliVersion": __version__,
        "installedAt": disk.now(),
        **metadata,
        "assistants": [name for name in listed if name != "_apm"],
        "installedFiles": listed,
        # Lets `archive` tell an edited file from one that an earlier release wrote.
        "digests": disk.digests(metadata) | {path: digest(text) for path, text in new.items()},
    }
    try:
        # The list comes first, so that a second run can finish an interrupted one.
        if updated != metadata:
            disk.write_json(root / disk.METADATA, updated)
        for path, text in new.items():
            disk.write_whole(root / path, text)
    except OSError as error:
        raise KitError(f"could not write {error.filename}: {error.strerror}") from error
    start = f"Begin in a new chat with {ASSISTANTS[assistants[0]].command_prefix}apm-1-initiate-planner"
    return Installed(
        list(new),
        kept,
        f"Installed {count(len(new), 'file')} in {root.name}/. {start}"
        if new
        else f"Everything is installed in {root.name}/ already",
    )
