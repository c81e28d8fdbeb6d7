"""The files that a shell command writes."""

import posixpath
import re

from apm_tui.checks.shell import ShellStep

_PATCHED = re.compile(r"(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$")
_SCRIPT_WRITES = re.compile(r"write_text\(|writeFile|\.write\(")
_NAMED_FILE = re.compile(r"""["']([\w./-]{1,200}\.[a-z]{1,5})["']""")


def patched_files(patch: str) -> list[str]:
    return [path.strip() for path in _PATCHED.findall(patch)]


def files_written(step: ShellStep) -> list[str]:
    """As far as the line itself shows. What a script or a formatter writes is not seen."""
    options = [word for word in step.words[1:] if word.startswith("-")]
    operands = [word for word in step.words[1:] if word and not word.startswith("-")]
    paths = list(step.context.targets)
    if step.program == "tee":
        paths += operands
    elif step.program in ("cp", "mv"):
        paths += operands[-1:]
    elif step.program in ("sed", "perl") and any(re.match(r"-[a-zE0]{0,3}i|--in-place", each) for each in options):
        paths += operands[1:]
    elif step.program == "apply_patch":
        paths += patched_files(step.context.input or "\n".join(operands))
    elif step.program.startswith(("python", "node")):
        script = step.context.input or " ".join(operands)
        paths += _NAMED_FILE.findall(script)[:1] if _SCRIPT_WRITES.search(script) else []
    return [posixpath.normpath(posixpath.join(step.folder, path)) for path in paths if path[:1] not in "$~"]
