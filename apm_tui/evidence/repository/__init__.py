"""Logs and plans against git and the files on disk."""
