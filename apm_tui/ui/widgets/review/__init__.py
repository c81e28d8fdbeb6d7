"""The rows of the Review tab that stand above its diff."""
