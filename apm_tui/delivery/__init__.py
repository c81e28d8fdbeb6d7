"""Carrying text to a chat: the one policy for it, the clipboard, and terminal panes."""
