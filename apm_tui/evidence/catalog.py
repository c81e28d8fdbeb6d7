"""The names and meanings of all rules."""

import tomllib
from importlib.resources import files


def catalog() -> dict[str, dict[str, list[str]]]:
    """For each basis, each rule's meaning and example."""
    return tomllib.loads((files(__package__) / "catalog.toml").read_text("utf-8"))


def rule_names() -> set[str]:
    return {name for rules in catalog().values() for name in rules}
