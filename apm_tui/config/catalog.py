"""The names and meanings of all rules, from the rules.toml of each source of evidence and each framework."""

import tomllib
from pathlib import Path

Rules = dict[str, list[str]]  # by name, the meaning and an example


def catalog() -> dict[str, Rules]:
    """By basis."""
    rules: dict[str, Rules] = {}
    for path in sorted(Path(__file__).parent.parent.glob("*/*/rules.toml")):
        for basis, listed in tomllib.loads(path.read_text("utf-8")).items():
            rules.setdefault(basis, {}).update(listed)
    return rules


def rule_names() -> set[str]:
    return {name for rules in catalog().values() for name in rules}
