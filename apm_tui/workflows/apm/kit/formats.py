"""One source for each command, written out in each assistant's own format."""

import json
from importlib.resources import files
from typing import NamedTuple

from apm_tui.documents.front_matter import find_front_matter


class Format(NamedTuple):
    name: str
    folder: str
    file_name: str
    fields: tuple[str, ...]  # of its front matter
    arguments: str  # how a prompt refers to what was typed after the command
    sigil: str = "/"


_TYPED_AFTER = "whatever the user typed after the command"

FORMATS = {
    "claude": Format("Claude Code", ".claude/commands", "{}.md", ("description", "argument-hint"), "$ARGUMENTS"),
    "codex": Format("Codex", ".agents/skills", "{}/SKILL.md", ("name", "description"), _TYPED_AFTER, "$"),
    "cursor": Format("Cursor", ".cursor/commands", "{}.md", ("name", "description"), _TYPED_AFTER),
    "copilot": Format(
        "Copilot", ".github/prompts", "{}.prompt.md", ("name", "description", "argument-hint"), _TYPED_AFTER
    ),
    "gemini": Format("Gemini CLI", ".gemini/commands", "{}.toml", ("description",), "{{args}}"),
    "opencode": Format("OpenCode", ".opencode/commands", "{}.md", ("description",), "$ARGUMENTS"),
}


def sources(folder: str) -> dict[str, str]:
    entries = sorted((files(__package__) / folder).iterdir(), key=lambda entry: entry.name)
    return {entry.name: entry.read_text("utf-8") for entry in entries}


def command_files(assistant: str) -> dict[str, str]:
    """Each file's text, by its path in the project."""
    style, written = FORMATS[assistant], {}
    for file_name, source in sources("commands").items():
        name, lines = file_name.removesuffix(".md"), source.split("\n")
        front = find_front_matter(lines)
        body = "\n".join(lines[front.span.stop :]).lstrip()
        body = body.replace("{arguments}", style.arguments).replace("`/apm-", f"`{style.sigil}apm-")
        values = {field: name if field == "name" else front.data.get(field).text for field in style.fields}
        # A JSON string is also a valid string in YAML and in TOML.
        quoted = {field: json.dumps(value) for field, value in values.items() if value}
        if style.file_name.endswith(".toml"):
            text = "".join(f"{field} = {value}\n" for field, value in quoted.items()) + f"prompt = '''\n{body}'''\n"
        else:
            text = "---\n" + "".join(f"{field}: {value}\n" for field, value in quoted.items()) + f"---\n\n{body}"
        written[f"{style.folder}/{style.file_name.format(name)}"] = text
    return written


def apm_files() -> dict[str, str]:
    scaffold = {f".apm/{'memory/' * (name == 'index.md')}{name}": text for name, text in sources("scaffold").items()}
    return scaffold | {f".apm/guides/{name}": text for name, text in sources("guides").items()}
