"""Chats that no framework directs: each change in a checkout is a task, and the last answer is its log."""
