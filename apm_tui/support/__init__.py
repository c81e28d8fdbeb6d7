"""Plumbing that knows nothing of agents: inert text, limits, folders, child processes, the crash log."""
