"""Finding a project, reading and watching it, and putting its files, evidence and journal together."""
