import json

import pytest

from tests.helpers.runners import CheckedFolder, need_runners, outcomes

HEAD = 'package p\nimport ("os"; "testing")\nvar _ = os.Exit\n'
SUITE = {
    "go.mod": "module example.test/m\ngo 1.19\n",
    "sums/sums_test.go": HEAD
    + """
        func TestFails(t *testing.T) { t.Error("90 is not 100") }
        func TestParts(t *testing.T) { t.Run("a b", func(t *testing.T) { t.Log("quiet") }) }
        func TestWaits(t *testing.T) { t.Skip() }
    """,
    "unbuilt/a_test.go": HEAD + "func TestIt(t *testing.T) { absent() }",
    "exits/a_test.go": HEAD + "func TestIt(t *testing.T) { os.Exit(3) }",
}


@pytest.fixture
def project(tmp_path):
    need_runners("go", "make")
    return CheckedFolder(tmp_path / "a project", SUITE | {"Makefile": "test:\n\tgo test -failfast ./...\n"})


def test_each_result_is_read_through_make_and_the_output_stays_text(project):
    results = project.run("make test")

    assert outcomes(results) == {
        "example.test/m/exits::TestIt": "failed",
        "example.test/m/sums::TestFails": "failed",
        "example.test/m/sums::TestParts": "passed",
        "example.test/m/sums::TestParts/a_b": "passed",
        "example.test/m/sums::TestWaits": "skipped",
    }
    failure = results.tests["example.test/m/sums::TestFails"]
    assert (failure.file, failure.why) == ("sums/sums_test.go", "sums_test.go:5: 90 is not 100")
    assert list(results.load_errors) == ["unbuilt"]
    assert "undefined: absent" in results.why_not_loaded("unbuilt/a_test.go")
    assert "--- FAIL: TestFails" in project.output
    assert '"Action"' not in project.output and "quiet" not in project.output


def test_a_script_that_asks_for_json_gets_it_and_never_a_cached_result(project):
    results = project.run("go test -json -run Parts ./sums && go test -json -run Parts ./sums")

    assert json.loads(project.output.splitlines()[-1])["Action"] == "pass"
    assert "(cached)" not in project.output
    assert (project.status, results.passed_by_call) == (0, (2, 2))


def test_other_go_commands_are_left_alone(project):
    results = project.run("go vet ./unbuilt")

    assert project.status != 0 and results.runners == ()


def test_a_hint_narrows_the_run(project):
    results = project.run("go test ./sums", only=["example.test/m/sums::TestParts/a_b"])

    assert list(results.tests) == ["example.test/m/sums::TestParts", "example.test/m/sums::TestParts/a_b"]
