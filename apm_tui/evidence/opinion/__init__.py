"""A second opinion on a claim, from the user's own model."""
