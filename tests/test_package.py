import ast
import json
import re
import shutil
import subprocess
import sys
import tomllib
from collections import Counter
from pathlib import Path

import pytest
from textual.app import App
from textual.screen import Screen

from apm_tui.config.catalog import rule_names
from apm_tui.config.keymap import DEFAULT_KEYS
from apm_tui.config.settings import Settings
from apm_tui.support.plain import with_ascii_signs
from apm_tui.support.validating import to_json
from apm_tui.ui.actions.table import COMMANDS
from scripts.tables import filled

ROOT = Path(__file__).parent.parent
PAGES = [*sorted(ROOT.glob("*.md")), *sorted((ROOT / "docs").glob("*.md"))]
# These load what is slow or large only once it is needed. docs/performance.md says what that buys.
IMPORT_LATE = {
    *("cli/__init__.py", "cli/dispatch.py", "ui/app.py", "ui/projects/app.py"),
    *(f"workflows/{name}/__init__.py" for name in ("apex", "apm", "chats", "gem_team", "knowzcode")),
    *("workflows/apm/layout.py", "workflows/apm/runs.py", "documents/yaml_tree.py", "multiplexers/tmux.py"),
    *("evidence/own_run/proving.py", "delivery/bindings.py", "ui/actions/diffs.py", "ui/screens/note.py"),
    "support/validating.py",
}


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    source, installed = tmp_path / "source", tmp_path / "installed"
    for folder in ("apm_tui", "styles"):
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    wanted = {path.relative_to(source) for path in source.rglob("*") if path.is_file()}
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, source)
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    shutil.unpack_archive(next(source.glob("dist/*.whl")), installed, "zip")

    missing = [path for path in wanted if not (installed / ("apm_tui" * (path.parts[0] == "styles")) / path).exists()]
    assert missing == []
    # The current folder comes first on the path, so the unpacked copy is the one that runs.
    command = [sys.executable, "-m", "apm_tui"]
    subprocess.run([*command, "init", tmp_path, "--assistant", "codex"], cwd=installed, check=True)
    printed = subprocess.check_output([*command, "status", tmp_path, "--json"], cwd=installed)
    assert json.loads(printed)["runs"][0]["actions"][0]["text"] == "$apm-1-initiate-planner"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_page_has_current_tables_and_links_that_lead_somewhere(page):
    text = page.read_text("utf-8")
    assert filled(text) == text, "run: make docs"
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]+)#?([^)]*)\)", text):
        headings = re.findall(r"(?m)^#+ (.*)", (page.parent / path).read_text("utf-8"))
        assert not anchor or anchor in [heading.lower().replace(":", "").replace(" ", "-") for heading in headings]


def test_the_documented_settings_are_the_defaults():
    example = (ROOT / "docs/settings.md").read_text("utf-8").split("```")[1].removeprefix("toml")
    assert tomllib.loads(example) == json.loads(to_json(Settings()))


def test_every_rule_that_the_source_raises_by_name_is_in_the_catalog():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "apm_tui").rglob("*.py"))
    raised = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)"[,:]\s+"(?:error|warning|note)"', source))
    assert len(raised) > len(rule_names()) / 2
    assert raised <= rule_names()


def test_every_action_has_keys_and_a_row_in_the_table():
    assert [command.name for command in COMMANDS] == list(DEFAULT_KEYS)


def test_every_sign_that_we_draw_has_an_ascii_form():
    drawn = "".join(
        path.read_text("utf-8") for name in ("ui", "cli") for path in (ROOT / "apm_tui" / name).rglob("*.py")
    )
    assert {sign for sign in with_ascii_signs(drawn) if not sign.isascii()} == set()


def test_textuals_private_names_are_used_in_one_file():
    private = re.compile(r"\b(?:self|app|host|screen|super\(\))\.(_[a-z]\w+)")
    textuals = {name for base in (App(), Screen()) for name in dir(base)}
    for path in (ROOT / "apm_tui/ui").rglob("*.py"):
        assert path.name == "host.py" or not textuals & set(private.findall(path.read_text("utf-8"))), path


def nodes_by_file():
    source = ROOT / "apm_tui"
    return {
        str(path.relative_to(source)): list(ast.walk(ast.parse(path.read_bytes()))) for path in source.rglob("*.py")
    }


def test_only_the_listed_files_import_inside_a_function():
    def imports(function):
        return any(isinstance(node, ast.Import | ast.ImportFrom) for node in ast.walk(function))

    functions = ast.FunctionDef | ast.AsyncFunctionDef
    late = {
        path
        for path, nodes in nodes_by_file().items()
        if any(isinstance(node, functions) and imports(node) for node in nodes)
    }
    assert late == IMPORT_LATE


def test_no_two_public_classes_share_a_name():
    names = Counter(node.name for nodes in nodes_by_file().values() for node in nodes if isinstance(node, ast.ClassDef))
    assert [name for name, times in names.items() if times > 1 and not name.startswith("_")] == []
