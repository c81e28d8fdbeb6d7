import json

import pytest

from tests.helpers.runners import CheckedFolder, need_runners, outcomes

TESTS = """
    const { execSync } = require("child_process");
    const assert = require("assert");
    describe("sums", () => {
      it("fails", () => { throw new Error("90 is not 100"); });
      it("passes", () => {});
      it("passes", () => assert.throws(() => execSync("node --test other/inner.js", { env: ENV })));
      it.skip("waits", () => {});
    });
""".replace("ENV", "{ ...process.env, NODE_TEST_CONTEXT: undefined }")
IMPORTS = {"node --test": '    const { describe, it } = require("node:test");'}
OUTCOMES = {
    "test/a.test.js > sums > fails": "failed",
    "test/a.test.js > sums > passes": "passed",
    "test/a.test.js > sums > passes #2": "passed",
    "test/a.test.js > sums > waits": "skipped",
}


def project_with(tmp_path, script, files):
    need_runners("node", "npm", "jest", "vitest", "mocha")
    project = CheckedFolder(tmp_path / "a project", {"package.json": json.dumps({"scripts": {"test": script}})} | files)
    project.link_node_modules()
    return project


@pytest.mark.parametrize(
    ("runner", "script", "printed"),
    [
        ("jest", "jest --bail --runInBand --testTimeout=60000", "Tests:"),
        ("jest", "NODE_OPTIONS=--no-warnings jest --testTimeout=60000 --reporters=summary", "Tests:"),
        ("vitest", "vitest --globals --testTimeout=0", "Test Files"),
        ("vitest", "vitest run --globals --testTimeout=0 --reporter junit --outputFile=report.xml", "report.xml"),
        ("node --test", "node --test test/*.js", "fail 2"),
        ("node --test", "node --test --test-reporter dot test/*.js", "X"),
        ("node --test", "NODE_OPTIONS=--test-reporter=junit node --test test/*.js", "<testsuites>"),
        ("mocha", "mocha --bail --timeout 0 test/a.test.js; mocha test/b.test.js", "2 passing"),
    ],
)
def test_each_result_is_read_through_npm_and_the_scripts_reporter_still_prints(tmp_path, runner, script, printed):
    files = {
        "test/a.test.js": IMPORTS.get(runner, "") + TESTS,
        "test/b.test.js": 'require("./absent");',
        "other/inner.js": 'require("node:test")("inner", () => { throw new Error(); });',
    }
    project = project_with(tmp_path, script, files)

    results = project.run("npm test")

    assert outcomes(results) == OUTCOMES
    failure = results.tests["test/a.test.js > sums > fails"]
    assert failure.file == "test/a.test.js" and failure.why.endswith("90 is not 100")
    assert "./absent" in results.why_not_loaded("test/b.test.js")
    assert (results.runners, results.fault) == ((runner,), "")
    assert project.status != 0 and printed in project.output


@pytest.mark.parametrize("script", ["jest", "vitest --globals", "node --test", "mocha"])
def test_a_passing_run_exits_0_with_the_users_own_node_options(tmp_path, script):
    test = IMPORTS.get(script, "") + 'it("sees it", () => require("assert").ok(process.env.PRELOADED));'
    project = project_with(tmp_path, script, {"test/a.test.js": test.strip(), "own.js": "process.env.PRELOADED = 1;"})

    results = project.run(script, NODE_OPTIONS="--require ./own.js")

    assert outcomes(results) == {"test/a.test.js > sees it": "passed"}
    assert (project.status, results.fault, results.passed_by_call) == (0, "", (1,))


@pytest.mark.parametrize("script", ["jest", "vitest --globals"])
def test_a_hook_that_fails_after_the_tests_is_a_failure(tmp_path, script):
    test = 'it("passes", () => {}); afterAll(() => { throw new Error("still open"); });'

    results = project_with(tmp_path, script, {"a.test.js": test}).run(script)

    assert outcomes(results) == {"a.test.js > passes": "passed", "a.test.js": "failed"}


@pytest.mark.parametrize("script", ["jest", "vitest"])
def test_a_run_with_no_test_is_no_fault(tmp_path, script):
    results = project_with(tmp_path, script, {}).run(script)

    assert (results.runners, results.tests, results.fault) == ((script,), {}, "")


def test_a_plain_script_under_node_is_one_test(tmp_path):
    files = {"a.test.js": 'require("assert").equal(90, 100);', "b.test.js": ""}

    results = project_with(tmp_path, "", files).run("node --test")

    assert outcomes(results) == {"a.test.js": "failed", "b.test.js": "passed"}


def test_a_runner_that_is_not_installed_is_named(tmp_path):
    assert project_with(tmp_path, "no-such-runner run", {}).run("npm test").missing == "no-such-runner"


@pytest.mark.parametrize("script", ["jest", "vitest --globals"])
def test_a_hint_narrows_the_run_to_a_file(tmp_path, script):
    project = project_with(tmp_path, script, dict.fromkeys(["a.test.js", "b.test.js"], 'it("passes", () => {});'))

    assert list(project.run(script, only=["b.test.js > passes"]).tests) == ["b.test.js > passes"]
