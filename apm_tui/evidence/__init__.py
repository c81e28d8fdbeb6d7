"""Claims set against their own text, the other records and the repository."""
