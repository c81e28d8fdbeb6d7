"""Which shell commands are checks (tests, builds, linters, type checkers), and how each ended."""
