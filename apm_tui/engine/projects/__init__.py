"""Follows every known project at once, for `--all`. It runs no check, asks no model and touches no pane."""
