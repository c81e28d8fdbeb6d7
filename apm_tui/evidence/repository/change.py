"""What a span of work did to each file."""

import os
from collections.abc import Sequence
from typing import NamedTuple

import webencodings

from apm_tui.documents.files import RefusedError, read_bytes
from apm_tui.support.file_kinds import is_cache
from apm_tui.support.git import SAFE_DIFF, Git
from apm_tui.support.plain import digest, printable

MOST_FILES = 500
_LARGEST = 1_000_000  # bytes of a file whose text is looked into


class FileChange(NamedTuple):
    path: str  # from the top of the repository
    letter: str  # git's: A, M, D or R
    added: int
    removed: int
    before: str  # empty for a file that is new, binary or too large
    after: str
    old_path: str = ""

    @property
    def hash(self) -> str:
        return digest(self.after, str(self.added), str(self.removed))


class Finding(NamedTuple):
    rule: str  # empty for what is only shown
    what: str  # follows "its work"
    path: str
    quote: str


def _text(data: bytes) -> str:
    return "" if len(data) > _LARGEST else str(webencodings.decode(data, "utf-8")[0]).replace("\r\n", "\n")


class Stretch(NamedTuple):
    """From one commit to another, or to the files on disk."""

    git: Git
    base: str
    tip: str  # empty for the files on disk
    left_out: Sequence[str] = ()

    def _diff(self, *options: str, paths: Sequence[str] = ()) -> str:
        self.git.disable_filters()
        wanted = [f":(top,literal){path}" for path in paths] or [":/"]
        unwanted = (f":(exclude,literal){path}" for path in self.left_out)
        ends = filter(None, (self.base, self.tip))
        return self.git.ask("diff", *SAFE_DIFF, *options, "--end-of-options", *ends, "--", *wanted, *unwanted) or ""

    def _untracked(self) -> list[str]:
        unwanted = (f":(exclude,literal){path}" for path in self.left_out)
        listed = (
            ()
            if self.tip
            else self.git.lines("ls-files", "-z", "-o", "--exclude-standard", "--full-name", "--", ".", *unwanted)
        )
        return [path for path in listed if not is_cache(path) and not path.endswith("/")]

    def files(self) -> list[FileChange]:
        """One more than MOST_FILES at the most."""
        fields = iter(self._diff("--raw", "--numstat", "--no-abbrev", "-z").split("\0"))
        listed, sizes = [], {}
        for field in filter(None, fields):
            if field.startswith(":"):
                *_, old_blob, new_blob, letter = field.split()
                old_path = next(fields) if letter[0] in "RC" else ""
                listed.append((next(fields), old_path, letter[0], old_blob, new_blob))
            else:
                added, removed, path = field.split("\t", 2)
                path = path or (next(fields), next(fields))[1]
                sizes[path] = (int(added.replace("-", "0")), int(removed.replace("-", "0")))
        changes = []
        for path, old_path, letter, old_blob, new_blob in [each for each in listed if each[0] in sizes][
            : MOST_FILES + 1
        ]:
            after = self._blob(new_blob) if self.tip else self._on_disk(path)
            before = self._blob(old_blob) if after or letter == "D" or not sizes[path][0] else ""
            changes.append(FileChange(path, letter, *sizes[path], before, after, old_path))
        for path in self._untracked()[: MOST_FILES + 1 - len(changes)]:
            text = self._on_disk(path)
            changes.append(FileChange(path, "A", 0 if "\0" in text else len(text.splitlines()), 0, "", text))
        return changes

    def patch(self, *paths: str) -> str:
        text = self._diff(paths=paths)
        if not text and paths and paths[-1] in self._untracked():
            lines = self._on_disk(paths[-1]).splitlines()
            text = "\n".join([f"+++ b/{paths[-1]}", f"@@ -0,0 +1,{len(lines)} @@", *(f"+{line}" for line in lines)])
        return printable(text.replace("\r\n", "\n"))

    def _blob(self, name: str) -> str:
        return _text(self.git.ask_for_bytes("cat-file", "blob", name) or b"") if name.strip("0") else ""

    def _on_disk(self, path: str) -> str:
        file = os.path.join(self.git.top or "", path)
        try:
            return "" if os.path.islink(file) else _text(read_bytes(file))
        except RefusedError:
            return ""
