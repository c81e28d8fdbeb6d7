"""One source for each command, written out in each assistant's own format."""

import json
from importlib.resources import files

from apm_tui.assistants import ASSISTANTS
from apm_tui.assistants.protocol import CommandFiles
from apm_tui.documents.front_matter import find_front_matter


def sources(folder: str) -> dict[str, str]:
    entries = sorted((files(__package__) / folder).iterdir(), key=lambda entry: entry.name)
    return {entry.name: entry.read_text("utf-8") for entry in entries}


def command_files(assistant_id: str) -> dict[str, str]:
    """Each file's text, by its path in the project."""
    assistant = ASSISTANTS[assistant_id]
    named = {file_name.removesuffix(".md"): source for file_name, source in sources("commands").items()}
    return {
        style.path.format(name): _command_file(name, source, style, assistant.command_prefix)
        for style in assistant.command_files
        for name, source in named.items()
    }


def _command_file(name: str, source: str, style: CommandFiles, command_prefix: str) -> str:
    lines = source.split("\n")
    front = find_front_matter(lines)
    body = "\n".join(lines[front.span.stop :]).lstrip()
    body = body.replace("{arguments}", style.arguments).replace("`/apm-", f"`{command_prefix}apm-")
    values = {field: name if field == "name" else front.data.get(field).text for field in style.fields}
    # A JSON string is also a valid string in YAML and in TOML.
    quoted = {field: json.dumps(value) for field, value in values.items() if value}
    if style.path.endswith(".toml"):
        return "".join(f"{field} = {value}\n" for field, value in quoted.items()) + f"prompt = '''\n{body}'''\n"
    return "---\n" + "".join(f"{field}: {value}\n" for field, value in quoted.items()) + f"---\n\n{body}"


def apm_files() -> dict[str, str]:
    scaffold = {f".apm/{name}": text for name, text in sources("scaffold").items()}
    scaffold[".apm/memory/index.md"] = scaffold.pop(".apm/index.md")
    return scaffold | {f".apm/guides/{name}": text for name, text in sources("guides").items()}
