"""Getting the recorders into a check's processes through its environment, so that its command stays as it is."""

import json
import os
import shlex
import shutil
import sys
from collections.abc import Mapping
from pathlib import Path

from apm_tui.proof.runners.calls import CALLS_FOLDER
from apm_tui.proof.runners.recorders import PROGRAM_RECORDERS
from apm_tui.proof.runners.recorders.call_log import CALLS_VARIABLE

_RECORDERS = Path(__file__).with_name("recorders")
_PACKAGE = "apm_tui_recorders"
_PYTHON_PROGRAMS = ("python", "python3", "pytest", "coverage", "uv", "poetry", "pdm", "pipenv")

# A shim leaves PATH before it goes on: a version manager's own shim would otherwise find it again, for ever.
_SHIM = """#!/bin/sh
own={own}
rest=:$PATH:
while :; do case $rest in *":$own:"*) rest=${{rest%%":$own:"*}}:${{rest#*":$own:"}} ;; *) break ;; esac; done
rest=${{rest#:}}
PATH=${{rest%:}}
{body}
"""
# A script may set the variable that carries our recorders, as in `PYTHONPATH=src pytest`.
_PUT_BACK = """added={added}
if [ -n "${calls}" ]; then
  case ${variable} in *"$added"*) ;; *) export {variable}="$added${{{variable}:+{gap}${variable}}}" ;; esac
fi
exec {program} "$@\""""


def recorder_variables(results: Path, environment: Mapping[str, str]) -> dict[str, str]:
    """Put the recorders in `results`, and give the variables that make a check load them."""
    library = results / "library"
    shutil.copytree(_RECORDERS, library / _PACKAGE, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.move(library / _PACKAGE / "sitecustomize.py", library)
    (results / CALLS_FOLDER).mkdir()
    preload = f"--require {json.dumps(str(library / _PACKAGE / 'preload.cjs'), ensure_ascii=False)}"

    bodies = {program: _putting_back(program, "PYTHONPATH", str(library), ":") for program in _PYTHON_PROGRAMS}
    bodies["node"] = _putting_back("node", "NODE_OPTIONS", preload, " ")
    bodies |= {program: _running_recorder(program, library) for program in PROGRAM_RECORDERS}
    path = environment.get("PATH", os.defpath)
    # A shim for a program that is absent would make scripts believe that it is there.
    shims = [_shim(results, program, body) for program, body in bodies.items() if shutil.which(program, path=path)]
    return {
        CALLS_VARIABLE: str(results / CALLS_FOLDER),
        "PATH": os.pathsep.join([*shims, path]),
        "PYTHONPATH": os.pathsep.join(filter(None, [str(library), environment.get("PYTHONPATH")])),
        "NODE_OPTIONS": " ".join(filter(None, [preload, environment.get("NODE_OPTIONS")])),
    }


def _putting_back(program: str, variable: str, added: str, gap: str) -> str:
    return _PUT_BACK.format(program=program, variable=variable, added=shlex.quote(added), gap=gap, calls=CALLS_VARIABLE)


def _running_recorder(program: str, library: Path) -> str:
    code = f"import sys; sys.path.append({str(library)!r}); from {_PACKAGE}.{program} import main; main(sys.argv[1:])"
    return f'exec {shlex.join([sys.executable, "-I", "-S", "-c", code])} "$@"'


def _shim(results: Path, program: str, body: str) -> str:
    """Write a program that stands before the real one on PATH, in a folder of its own. Returns the folder."""
    folder = results / "shims" / program
    folder.mkdir(parents=True)
    (folder / program).write_text(_SHIM.format(own=shlex.quote(str(folder)), body=body))
    (folder / program).chmod(0o755)
    return str(folder)
