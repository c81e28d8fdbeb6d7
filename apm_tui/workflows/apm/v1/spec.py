"""What the Spec says about the workspace. From templates 1.1 on, the base branch is there, in free prose."""

import re

from apm_tui.documents.document import Document
from apm_tui.model import Repository

_NAME = r"(\w[\w./+-]{0,200})"
_BASE = re.compile(
    rf"\b(?:base branch[\s*]*(?:[:=]|is\b)|(?<!code )base[\s*]*[:=])[\s*]*`?{_NAME}"
    rf"|\b(?:base(?: branch)?|(?:branch\w*|merg\w+) (?:\w+ )?(?:off|from|into))\b[^`.\n]{{0,20}}`{_NAME}`"
    rf"|`{_NAME}`[^`.\n]{{0,12}}\bbase\b",
    re.I,
)


def is_written(spec: Document) -> bool:
    """An untouched template has a placeholder for a title, or nothing but headings."""
    if title := spec.front.get("title").text:
        return not title.startswith("<")
    return any(line.strip(" -") and not line.startswith("#") for _, line in spec.prose())


def repositories(spec: Document) -> list[Repository]:
    if (section := spec.section(r"^\W*workspace")) is None:
        return []
    found = [
        Repository(name=row.get(table.columns[0]).strip("`"), base=row.get("base branch", "base").strip("`"))
        for table in spec.tables(section)
        if table.has("base branch", "base")
        for row in table.rows
    ]
    for _, line in spec.prose(section.line + 1, section.end):
        if match := _BASE.search(line[:2_000]):
            base = next(name for name in match.groups() if name).rstrip(".")
            folders = [name for name in re.findall(r"`([^`]+)`", line) if name != base]
            found.append(Repository(name=next(iter(folders), "."), base=base))
    return found[:1] if len({each.name for each in found}) == 1 else found
