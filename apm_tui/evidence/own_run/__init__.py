"""Our own run of the user's check, on a task's code and on the base branch. `proof/` does the running."""
