"""Measures the installed command beside a bare Textual app and Backlog.md. See docs/performance.md."""
