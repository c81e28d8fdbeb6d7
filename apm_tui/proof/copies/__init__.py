"""Faithful copies of a project's code, with what it needs to run. docs/proof.md has the method."""
