"""A run's records against each other."""
