"""APM v0.5, which has no bus and no tracker: progress is inferred from the plan and the logs."""
