"""What each key does: the table of actions, and their handlers."""
