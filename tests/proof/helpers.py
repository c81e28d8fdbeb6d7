"""What the tests of our own run share."""

import os
import textwrap
import threading

from apm_tui.model.proof import Check
from apm_tui.proof.prove import prove
from apm_tui.proof.request import Request
from apm_tui.proof.snapshots import Snapshots
from tests.helpers.apm import Folder

IGNORED = ".venv/\nnode_modules/\ntarget/\n.env\ndata/\n"
# A small project with one passing test, and one that fails until `discounted` is mended.
SHOP = "def total(prices):\n    return sum(prices)\n\n\ndef discounted(price):\n    return price\n"
MENDED_SHOP = SHOP.replace("return price\n", "return price - 10\n")
TEST_TOTAL = "from shop import total\n\n\ndef test_total():\n    assert total([40, 60]) == 100\n"
TEST_DISCOUNT = "import shop\n\n\ndef test_discount():\n    assert shop.discounted(100) == 90\n"
GREEN = {"shop.py": SHOP, "test_total.py": TEST_TOTAL, "README.md": "A shop.\n"}
RED = GREEN | {"test_discount.py": TEST_DISCOUNT}
TOTAL, DISCOUNT = "test_total.py::test_total", "test_discount.py::test_discount"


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


class TaskFolder:
    """A repository whose last commit is the base, and whose files on disk are the task's work."""

    def __init__(self, folder, base, command="pytest -q"):
        self.folder, self.command = folder, command
        self.project = new_repository(folder / "project", {".gitignore": IGNORED, **_dedented(base)})
        self.checkout = self.project.root
        self.steps = []

    def write(self, files):
        for path, text in _dedented(files).items():
            (self.checkout / path).parent.mkdir(parents=True, exist_ok=True)
            (self.checkout / path).unlink() if text is None else (self.checkout / path).write_text(text)
        return self

    def request(self, command=None, *, setup="", carried=(), in_place=False, **options):
        snapshots = Snapshots(self.folder / "store", self.checkout)
        check = Check(command=command or self.command, setup=setup, carried=carried, in_place=in_place)
        defaults = {"tree": snapshots.of_files(), "base_tree": snapshots.of_commit("main"), "timeout_s": 120}
        return Request(checkout=self.checkout, check=check, store=snapshots.folder, **defaults | options)

    def prove(self, command=None, **options):
        """Also holds that a run in a copy touches nothing of the project."""
        self.steps.clear()
        before = every_byte_and_time(self.project.root)
        request = self.request(command, **options)
        verdict = prove(request, threading.Event(), lambda progress: self.steps.append(progress.step))
        assert request.check.in_place or every_byte_and_time(self.project.root) == before
        return verdict

    @property
    def runs(self):
        """How many times the last `prove` ran the check."""
        return len([step for step in self.steps if not step.startswith(("waiting", "copying", "setting up"))])


def _dedented(files):
    return {path: text and textwrap.dedent(text) for path, text in files.items()}


def unnoticed(proof):
    return [place.label for place in proof.unnoticed]
