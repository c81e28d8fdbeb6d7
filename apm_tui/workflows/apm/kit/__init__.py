"""Starting and ending an APM run: the only code that writes in a project."""
