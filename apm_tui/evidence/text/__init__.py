"""A log against its own claim of success."""
