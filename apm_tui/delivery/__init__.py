"""Carrying text to a chat: the clipboard, and terminal panes."""
