import tomllib
from pathlib import Path

import pytest

from apm_tui.config.catalog import catalog
from apm_tui.documents.document import Document
from apm_tui.evidence.text.judge import FLAGS_PER_RULE, check_text
from apm_tui.evidence.text.statements import simplified
from apm_tui.evidence.text.vocabulary import Vocabulary, languages
from apm_tui.workflows.apm.logs import read_log

STATEMENTS = [
    (rule, statement)
    for path in sorted(Path(__file__).parent.glob("statements*.toml"))
    for rule, listed in tomllib.loads(path.read_text("utf-8")).items()
    for statement in listed
]


def section_and_text(statement):
    section, bar, text = statement.partition(" | ")
    return (section, text) if bar and section.replace(" ", "").isalpha() else ("Validation", statement)


def flags_in(statement, status="Success"):
    section, text = section_and_text(statement)
    log = f"---\nstatus: {status}\ntask: 1.2\n---\n## Summary\nThe cache is in the app.\n\n## {section}\n{text}\n"
    return check_text(read_log(Document("log.md", log)).log)


@pytest.mark.parametrize(("rule", "statement"), STATEMENTS)
def test_statement(rule, statement):
    assert {flag.rule for flag in flags_in(statement)} == {rule} - {"honest"}


@pytest.mark.parametrize("rule", sorted(catalog()["text"].keys() - {"language-not-covered"}))
def test_the_documented_example_raises_its_rule(rule):
    assert [flag.rule for flag in flags_in(catalog()["text"][rule][1])] == [rule]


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
@pytest.mark.parametrize("table", ["alarms", "excuses"])
def test_every_pattern_has_an_example(code, table):
    listed = [each for rule, each in STATEMENTS if (rule == "honest") == (table == "excuses")]
    lines = [simplified(line) for each in listed for line in section_and_text(each)[1].splitlines()]
    words = Vocabulary(tuple({"en", code}))
    patterns = [pattern for patterns in languages()[code][table].values() for pattern in patterns]
    assert [pattern for pattern in patterns if not any(words.find(pattern, line) for line in lines)] == []
