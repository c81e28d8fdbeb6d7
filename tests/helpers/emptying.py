"""Emptying several functions of one file, so that one run of a compiler tries them all."""

from apm_tui.proof.emptying import changed_functions, emptied


def names_changed(path, before, after):
    return sorted(function.name for function in changed_functions(path, before.encode(), after.encode()))


def all_emptied(path, text):
    source = text.encode()
    # From the end, so that each function still stands where it was found.
    for function in sorted(changed_functions(path, b"", source), key=lambda function: -function.start_byte):
        source = emptied(path, source, function)
    return source.decode()
