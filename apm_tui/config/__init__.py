"""What the user can set: the settings file, the keys, and the names of the rules."""
