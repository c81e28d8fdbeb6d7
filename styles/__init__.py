"""Textual stylesheets, installed as apm_tui.styles."""
