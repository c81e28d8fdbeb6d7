import pytest

from apm_tui.proof.runners import calls, junit
from tests.helpers.runners import CheckedFolder, outcomes

REPORT = """<?xml version="1.0" encoding="ENCODING"?>
<testsuites>
  <testcase name="outside a suite"/>
  <testsuite name="Sums" file="./spec/sums.rb">
    <testcase classname="shop.Sums" name="fails"><failure message="90 ≠ 100">trace</failure></testcase>
    <testcase name="crashes"><error>no server</error></testcase>
    <testcase name="twice"/>
    <testcase name="twice"><skipped/></testcase>
  </testsuite>
</testsuites>"""
WRITE = "mkdir -p build && cat made.txt > build/report.xml"


@pytest.fixture
def project(tmp_path):
    return CheckedFolder(tmp_path / "project", {"made.txt": REPORT.replace("ENCODING", "UTF-8")})


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_that_the_run_wrote_is_read(project, encoding):
    text = REPORT.replace("ENCODING", encoding.removesuffix("-sig")).replace("\n", "\r\n")
    (project.folder / "made.txt").write_bytes(text.encode(encoding))

    results = project.run(f"{WRITE}; echo '<project' > pom.xml")

    assert outcomes(results) == {
        "outside a suite": "passed",
        "shop.Sums::fails": "failed",
        "Sums::crashes": "failed",
        "Sums::twice": "passed",
        "Sums::twice #2": "skipped",
    }
    failure = results.tests["shop.Sums::fails"]
    assert (failure.file, failure.why, results.runners) == ("spec/sums.rb", "90 ≠ 100", ("JUnit",))


def test_an_old_report_counts_only_once_it_is_written_again(project):
    project.run(WRITE)

    assert project.run("true").runners == ()
    assert project.run("cp -r build copied").runners == ()
    assert project.run(f"sleep 0.02; {WRITE}").runners == ("JUnit",)


def test_a_report_that_is_cut_short_is_a_fault(project):
    assert project.run("head -c 200 made.txt > report.xml").fault.startswith("report.xml is not valid XML")


def test_a_huge_report_is_a_fault(project, monkeypatch):
    monkeypatch.setattr(junit, "RESULT_FILE_BYTES", 10)

    assert project.run(WRITE).fault.startswith("build/report.xml is over")


@pytest.mark.parametrize(
    ("text", "fault"),
    [("{", "damaged"), ("[1]", "damaged"), ('{"test": "a", "outcome": "fine"}', "damaged"), (" " * 99, "over")],
)
def test_a_bad_file_of_a_recorder_is_a_fault(project, monkeypatch, text, fault):
    monkeypatch.setattr(calls, "RESULT_FILE_BYTES", 50)

    results = project.run(f"echo '{text}' > \"$APM_TUI_TEST_CALLS/1-2-jest.jsonl\"")

    assert results.fault.startswith(f"the results of jest are {fault}")
