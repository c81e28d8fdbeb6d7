"""Agent-written Markdown, YAML and JSON, read with line numbers and without trust."""
