"""The copy is faithful, needs no set-up, and is what gets tested."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from apm_tui.model.proof import NoVerdict
from apm_tui.proof.copies.candidates import ignored_candidates, may_hold_secrets
from apm_tui.proof.copies.relocating import Relocation
from tests.helpers.runners import need_runners
from tests.proof.helpers import (
    DISCOUNT,
    GREEN,
    MENDED_SHOP,
    RED,
    SHOP,
    TEST_DISCOUNT,
    TaskFolder,
    add_submodule,
    every_byte_and_time,
    new_repository,
)

IN_SRC = {
    "src/shop/__init__.py": SHOP,
    "tests/test_discount.py": TEST_DISCOUNT,
    "pyproject.toml": "[project]\nname = 'shop'\nversion = '1'\n",
}
MENDED_IN_SRC = {"src/shop/__init__.py": MENDED_SHOP}


def environment_at(folder):
    """A virtual environment with a `pytest` of its own, which borrows our packages. Returns its site-packages."""
    venv.create(folder, symlinks=True)
    packages = next(folder.glob("lib/*/site-packages"))
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    (folder / "bin/pytest").write_text(f"#!{folder}/bin/python\nimport pytest\nraise SystemExit(pytest.main())\n")
    (folder / "bin/pytest").chmod(0o755)
    return packages


def install_editable(packages, project, mode="path"):
    """With real setuptools, which writes a path for a src layout, and a finder where packages are mapped by name."""
    if mode == "finder":
        mapped = "[tool.setuptools]\npackages = ['shop']\npackage-dir = {shop = 'src/shop', other = 'tests'}\n"
        (project / "pyproject.toml").write_text(IN_SRC["pyproject.toml"] + mapped)
    build = f"from setuptools import build_meta; build_meta.build_editable({str(packages)!r})"
    subprocess.run([sys.executable, "-c", build], cwd=project, check=True, capture_output=True)
    shutil.unpack_archive(next(packages.glob("*.whl")), packages, "zip")
    assert any(packages.glob("__editable__*finder.py")) == (mode == "finder")


def activate(folder, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(folder))
    monkeypatch.setenv("PATH", f"{folder}/bin:{os.environ['PATH']}")


@pytest.mark.parametrize(
    ("mode", "command"), [("path", ".venv/bin/pytest -q"), ("finder", "pytest -q"), ("path", "{}/.venv/bin/pytest")]
)
def test_an_editable_install_in_the_projects_environment_imports_the_copy(task_on, monkeypatch, mode, command):
    task = task_on(IN_SRC)
    install_editable(environment_at(task.checkout / ".venv"), task.checkout, mode)
    activate(task.checkout / ".venv", monkeypatch)
    assert task.write(MENDED_IN_SRC).prove(command.format(task.checkout)).noticed == "fixed-test"


def test_a_linked_worktree_gets_the_main_checkouts_environment(task_on, tmp_path):
    task = task_on(IN_SRC, ".venv/bin/pytest -q")
    install_editable(environment_at(task.checkout / ".venv"), task.checkout)
    task.project.git("worktree", "add", "-qb", "task", str(tmp_path / "linked"))
    task.checkout = tmp_path / "linked"
    assert task.write(MENDED_IN_SRC).prove().noticed == "fixed-test"


def test_an_active_environment_outside_the_project_is_copied_and_never_written(task_on, tmp_path, monkeypatch):
    task = task_on(IN_SRC, 'touch "$VIRTUAL_ENV/written" && pytest -q')
    install_editable(environment_at(tmp_path / "outside"), task.checkout)
    activate(tmp_path / "outside", monkeypatch)
    before = every_byte_and_time(tmp_path / "outside")
    assert task.write(MENDED_IN_SRC).prove().noticed == "fixed-test"
    assert every_byte_and_time(tmp_path / "outside") == before


@pytest.mark.parametrize("mode", ["path", "finder"])
def test_an_editable_install_in_an_environment_that_we_cannot_see_imports_the_copy(task_on, tmp_path, mode):
    task = task_on(IN_SRC, f"{tmp_path}/hidden/bin/python -m pytest -q")
    install_editable(environment_at(tmp_path / "hidden"), task.checkout, mode)
    assert task.write(MENDED_IN_SRC).prove().noticed == "fixed-test"


@pytest.mark.parametrize("installed", [SHOP, MENDED_SHOP], ids=["the old code", "the new code"])
def test_tests_that_import_an_install_and_not_the_copy_give_no_verdict(task_on, installed):
    task = task_on(IN_SRC, ".venv/bin/pytest -q")
    (environment_at(task.checkout / ".venv") / "shop.py").write_text(installed)
    verdict = task.write(MENDED_IN_SRC | {"tests/test_new.py": TEST_DISCOUNT}).prove()
    assert isinstance(verdict, NoVerdict) and "outside the copy" in verdict.reason


def test_the_projects_environment_supplies_a_program_that_is_not_on_the_path(task_on):
    task = task_on(RED, "own-pytest -q")
    environment_at(task.checkout / ".venv")
    (task.checkout / ".venv/bin/pytest").rename(task.checkout / ".venv/bin/own-pytest")
    assert task.write({"shop.py": MENDED_SHOP}).prove().noticed == "fixed-test"


def test_a_path_into_the_project_in_a_variable_or_the_command_leads_to_the_copy(task_on, monkeypatch):
    task = task_on(IN_SRC)
    monkeypatch.setenv("PYTHONPATH", f"{task.checkout}/src")
    assert task.write(MENDED_IN_SRC).prove(f"cd {task.checkout} && pytest -q").noticed == "fixed-test"


def test_a_cache_folder_with_a_space_in_its_path(task_on, tmp_path, monkeypatch):
    task = task_on(RED, ".venv/bin/pytest -q")
    environment_at(task.checkout / ".venv")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "my cache"))
    assert task.write({"shop.py": MENDED_SHOP}).prove().noticed == "fixed-test"


def test_an_npm_workspace_resolves_to_the_copy(task_on):
    need_runners("npm")
    test = """
        const assert = require("node:assert");
        require("node:test")("discount", () => assert.equal(require("shop").discounted(100), 90));
    """
    task = task_on(
        {
            "package.json": json.dumps({"workspaces": ["packages/*"], "scripts": {"test": "node --test"}}),
            "packages/shop/package.json": json.dumps({"name": "shop", "version": "1.0.0"}),
            "packages/shop/index.js": "exports.discounted = (price) => price;\n",
            "discount.test.js": test,
        },
        "npm test",
    )
    subprocess.run(["npm", "install", "--offline", "--no-package-lock"], cwd=task.checkout, check=True)
    proof = task.write({"packages/shop/index.js": "exports.discounted = (price) => price - 10;\n"}).prove()
    assert (proof.noticed, proof.noticed_by) == ("fixed-test", ("discount.test.js > discount",))


def test_uncommitted_work_in_a_submodule_is_tested(task_on, tmp_path):
    task = task_on({"test_discount.py": TEST_DISCOUNT}, "PYTHONPATH=lib pytest -q")
    add_submodule(task.project, "lib", new_repository(tmp_path / "lib", {"shop.py": SHOP}))
    assert task.write({"lib/shop.py": MENDED_SHOP}).prove().noticed_by == (DISCOUNT,)


def test_go(task_on):
    need_runners("go")
    source = "package shop\n\nfunc Total(a, b int) int {{\n\treturn {}\n}}\n"
    test = 'package shop\nimport "testing"\nfunc TestTotal(t *testing.T) { if Total(1, 2) != 3 { t.Fail() } }\n'
    task = task_on(
        {"go.mod": "module shop\n", "shop.go": source.format("a + b"), "shop_test.go": test}, "go test ./..."
    )
    assert task.write({"shop.go": source.format("b + a")}).prove().noticed_at == "shop.go: Total()"
    assert task.write({"shop.go": source.format("a + c")}).prove().broken == ("shop::TestTotal",)


def test_cargo_never_uses_a_stale_build_and_a_weakened_inline_test_is_not_noticing(task_on):
    need_runners("cargo")
    source = "pub fn total(a: u8, b: u8) -> u8 {{ {} }}\n#[test]\nfn adds() {{ assert_eq!(total(1, 2), {}); }}\n"
    manifest = '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n'
    task = task_on({"Cargo.toml": manifest, "src/lib.rs": source.format("a * b", 3)}, "cargo test --lib")
    mended = task.write({"src/lib.rs": source.format("a + b", 3)}).prove()
    assert (len(mended.fixed), mended.noticed_at) == (1, "src/lib.rs: total()")
    weakened = task.write({"src/lib.rs": source.format("a * b", 2)}).prove()
    assert (weakened.fixed, weakened.noticed) == (mended.fixed, None)


def test_a_check_in_a_subfolder_runs_there(task_on):
    task = task_on({f"app/{path}": text for path, text in RED.items()})
    task.checkout /= "app"
    assert task.write({"shop.py": MENDED_SHOP}).prove().noticed_by == (f"app/{DISCOUNT}",)


def test_the_copy_has_the_history_and_no_remote_and_its_links_stay_inside(task_on):
    command = 'test "$(git describe --tags)" = v1 && test -z "$(git remote)" && echo x >> link && pytest -q'
    task = task_on(GREEN, command)
    (task.checkout / "link").symlink_to(task.checkout / "README.md")
    task.project.commit({})
    task.project.git("tag", "v1")
    task.project.git("remote", "add", "origin", str(task.checkout))
    assert task.prove().passed == 1


def test_a_filtered_file_has_the_content_that_the_checkout_has(task_on):
    task = task_on(GREEN, "grep -q SHOUT big.bin && pytest -q")
    task.project.git("config", "filter.quiet.clean", "tr A-Z a-z")
    task.project.write("big.bin", "SHOUT", age=60)
    task.project.commit({".gitattributes": "*.bin filter=quiet\n"})
    assert task.prove().passed == 1


def test_nothing_that_one_run_leaves_reaches_the_next(task_on):
    litter = "mkdir out && chmod 500 out && echo x >> README.md && rm keep && echo x >> data/db"
    task = task_on(RED | {"keep": ""}, f"! grep -q x README.md data/db && {litter} && pytest -q || true")
    task.write({"data/db": "", "shop.py": SHOP.replace("sum(prices)", "sum(list(prices))"), "test_discount.py": None})
    first = task.prove(carried=("data",), base_tree="")
    second = task.write({"other.md": ""}).prove(carried=("data",), base_tree="")
    assert first.passed == second.passed == 1 and second.runners == ("pytest",)


def test_ignored_files_are_carried_only_on_request_and_a_set_up_command_runs_first(task_on):
    task = task_on(GREEN, "cat .env data/rows built && pytest -q").write({".env": "", "data/rows": ""})
    assert ignored_candidates(task.checkout) == ["data", ".env"]
    assert [may_hold_secrets(path) for path in ("data", ".env")] == [False, True]
    assert isinstance(task.prove(setup="touch built"), NoVerdict)
    assert task.prove(setup="touch built", carried=("data", ".env")).passed == 1
    assert "set-up command failed" in task.prove(setup="false").reason
    assert "can't be carried" in task.prove(carried=("../elsewhere",)).reason


@pytest.mark.parametrize("name", ["_version.py", "shop.mo"])
def test_what_an_install_generates_is_carried_and_other_ignored_code_is_not(task_on, name):
    task = task_on(GREEN | {".gitignore": f"{name}\nlocal.py\n"}, f"test ! -e local.py && cat {name} && pytest")
    assert task.write({name: "", "local.py": ""}).prove().passed == 1


def test_a_file_that_the_task_deleted_is_not_carried_from_the_main_checkout(task_on, tmp_path):
    task = task_on(GREEN | {"_version.py": "", "conftest.py": "import _version\n"})
    task.project.git("worktree", "add", "-qb", "task", str(tmp_path / "linked"))
    task.checkout = tmp_path / "linked"
    assert task.write({"_version.py": None}).prove().broken


def test_only_the_projects_own_path_is_pointed_at_the_copy():
    relocation = Relocation({Path("/app"): Path("/copy")})
    others = "/app-old /old/app ./app ${HOME}/app redis://app:1 **/app"
    assert relocation.in_text(f"cd /app/src file:///app {others}") == f"cd /copy/src file:///copy {others}"


def test_odd_names_and_files_that_change_their_kind(task_on, tmp_path):
    base = {"shop.py": SHOP, "verify.py": "import shop\nassert shop.total([1])\n", "a/b": "", "c": "", "caf\udce9": ""}
    task = TaskFolder(tmp_path / "my 🪁 [work]", base, "python verify.py")
    shutil.rmtree(task.checkout / "a")
    (task.checkout / "link").symlink_to("c")
    proof = task.write(
        {"a": "", "c": None, "c/d": "", "caf\udce9": "new", "-x *.py": "def f():\n    return 1\n"}
    ).prove()
    assert {place.path for place in proof.unnoticed} == {"a", "a/b", "c", "c/d", "caf\ufffd", "link", "-x *.py"}
    assert task.prove() == proof
