"""What the tests of our own run share."""

import os

from tests.helpers.apm import Folder


def new_repository(root, files=None):
    repository = Folder(root)
    repository.git("init", "-q", "-b", "main")
    if files:
        repository.commit(files)
    return repository


def add_submodule(repository, path, source):
    repository.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(source.root), path)
    repository.commit({})


def every_byte_and_time(root):
    """Equal before and after only if nothing under `root` was written, made, removed or touched."""
    found = {}
    for folder, folders, files in os.walk(root):
        for path in (folder, *(os.path.join(folder, name) for name in folders + files)):
            status = os.lstat(path)
            found[path] = (status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found
