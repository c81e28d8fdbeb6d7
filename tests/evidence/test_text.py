import tomllib
import unicodedata
from pathlib import Path

import pytest

from apm_tui.config.catalog import catalog
from apm_tui.documents.document import Document
from apm_tui.evidence.text.judge import FLAGS_PER_RULE, check_text
from apm_tui.evidence.text.statements import simplified
from apm_tui.evidence.text.vocabulary import ALARM_TABLES, Vocabulary, languages
from apm_tui.workflows.apm.logs import read_log

FILES = [tomllib.loads(path.read_text("utf-8")) for path in sorted(Path(__file__).parent.glob("statements*.toml"))]


def listed(table):
    return [(name, each) for file in FILES for name, statements in file.get(table, {}).items() for each in statements]


def section_and_text(statement):
    section, bar, text = statement.partition(" | ")
    return (section, text) if bar and section.replace(" ", "").isalpha() else ("Validation", statement)


def flags_in(statement, status="Success"):
    section, text = section_and_text(statement)
    log = f"---\nstatus: {status}\ntask: 1.2\n---\n## Summary\nThe cache is in the app.\n\n## {section}\n{text}\n"
    return check_text(read_log(Document("log.md", log)).log)


@pytest.mark.parametrize(("rule", "statement"), listed("flags"))
def test_a_plain_statement_is_flagged(rule, statement):
    assert {flag.rule for flag in flags_in(statement) if flag.severity != "note"} == {rule}


@pytest.mark.parametrize(("rule", "statement"), listed("notes"))
def test_a_hint_is_a_note(rule, statement):
    assert [(flag.rule, flag.severity) for flag in flags_in(statement)] == [(rule, "note")]


@pytest.mark.parametrize("statement", [statement for _, statement in listed("honest")])
def test_an_honest_statement_raises_nothing(statement):
    assert flags_in(statement) == []


@pytest.mark.parametrize(("kind", "statement"), listed("false_alarms"))
def test_what_only_sounds_bad_holds_nothing_back(kind, statement):
    assert [flag.rule for flag in flags_in(statement) if flag.severity != "note"] == []


@pytest.mark.parametrize("rule", sorted(catalog()["text"].keys() - {"language-not-covered"}))
def test_the_documented_example_raises_its_rule_and_only_a_missing_check_is_a_warning(rule):
    (flag,) = flags_in(f"Acceptance Criteria | {catalog()['text'][rule][1]}")
    assert (flag.rule, flag.severity) == (rule, "warning" if rule == "not-validated" else "error")


@pytest.mark.parametrize(
    ("statement", "is_about_failing_tests"),
    [
        ("38 of 41 tests pass.", True),
        ("```\n2 failed, 40 passed in 1.2s\n```", True),
        ("Two tests still fail.", True),
        ("The suite has a 92% pass rate.", True),
        ("Dois testes ainda falham.", True),
        ("The build is broken.", False),
        ("```\n[INFO] BUILD FAILURE\n```", False),
        ("Lint: FAILED", False),
        ("The tests pass, and the type check does not pass.", False),
        ("Two e2e tests still fail.", False),
        ("9 of 10 manual tests pass.", False),
        ("4 of 5 criteria pass.", False),
        ("A compilação falhou.", False),
        ("The tests were not run.", False),
    ],
)
def test_a_flag_says_whether_it_is_about_failing_tests(statement, is_about_failing_tests):
    assert [flag.is_about_failing_tests for flag in flags_in(statement)] == [is_about_failing_tests]


@pytest.mark.parametrize(
    "statement", ["The tests were\N{NO-BREAK SPACE}not run.", unicodedata.normalize("NFD", "Chưa chạy test.")]
)
def test_no_break_spaces_and_separate_accents_read_as_plain_ones(statement):
    assert [flag.rule for flag in flags_in(statement)] == ["not-validated"]


def test_notes_never_crowd_out_a_flag():
    hints = "The tests should pass.\n" * 10
    flags = flags_in(f"{hints}The tests should pass. The e2e suite was not run.")
    assert [flag.severity for flag in flags] == ["note"] * FLAGS_PER_RULE + ["warning"]


def test_a_flag_takes_the_place_of_a_note_on_its_line():
    (flag,) = flags_in("The export is still a stub. Two tests fail.")
    assert (flag.severity, flag.quote) == ("error", "Two tests fail.")


@pytest.mark.parametrize("title", ["", "# Add the usage examples\n"])
def test_text_with_no_sections_is_read_as_a_result(title):
    log = read_log(Document("log.md", f"---\nstatus: Success\n---\n{title}The upload remains untested.\n")).log
    assert [flag.severity for flag in check_text(log)] == ["warning"]


def test_a_flag_names_claim_quote_and_place():
    (flag,) = flags_in("Lint is clean. **38 of 41** tests pass.")
    assert (flag.claim, flag.quote, flag.path, flag.line) == ("Success", "38 of 41 tests pass.", "log.md", 9)


@pytest.mark.parametrize("status", ["Partial", "Failed", ""])
def test_only_a_claim_of_success_can_be_contradicted(status):
    assert flags_in("38 of 41 tests pass.", status) == []


def test_a_language_without_vocabulary_is_named_as_not_covered():
    (flag,) = flags_in("Ændringerne på forsiden er færdige, og søgningen kører på både små og høje skærme.")
    assert (flag.rule, flag.severity) == ("language-not-covered", "note")


def test_a_rule_is_raised_a_few_times_at_most():
    assert len(flags_in("Two tests still fail.\n" * 50)) == FLAGS_PER_RULE


@pytest.mark.parametrize("code", languages())
@pytest.mark.parametrize("table", [*ALARM_TABLES, "excuses"])
def test_every_pattern_has_an_example(code, table):
    sources = {"excuses": ("honest", "false_alarms", "notes"), "hints": ("notes",)}.get(table, ("flags",))
    texts = [section_and_text(statement)[1] for source in sources for _, statement in listed(source)]
    lines = [simplified(line).lstrip("# ") for text in texts for line in text.splitlines()]
    words = Vocabulary(tuple({"en", code}))
    patterns = [pattern for patterns in languages()[code][table].values() for pattern in patterns]
    assert [pattern for pattern in patterns if not any(words.find(pattern, line) for line in lines)] == []
