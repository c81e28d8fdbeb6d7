"""The ignored files that a user may want in each copy, for a check that passes in place and fails in a copy."""

import posixpath
import re
from pathlib import Path

from apm_tui.proof.copies.carrying import is_carried_anyway
from apm_tui.proof.git_commands import run_git, split_at_nul
from apm_tui.proof.repository import repository_of
from apm_tui.support.file_kinds import is_cache

_MOST_CANDIDATES = 50
_LITTER = re.compile(r"\.DS_Store|\.idea|\.vscode|coverage(?:\.xml)?|target|tmp|logs?|.*(?:\.log|\.sw[op]|\.orig|~)")
_SECRETS = re.compile(r"\.env(?:rc|\..+)?|.+\.(?:env|pem|key|p12)|\.(?:npmrc|pypirc|netrc)|.*(?:secret|credential).*")


def ignored_candidates(checkout: Path) -> list[str]:
    """Paths from the checkout, as `Check.carried` takes them. Those that may hold secrets come last.

    Raises OSError with git's reason.
    """
    if not repository_of(checkout).git_folder:
        return []
    listing = run_git(checkout, "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory")
    ignored = [path for path in split_at_nul(listing) if not is_cache(path)]
    # Git also lists a folder that merely holds nothing but ignored files.
    holders = {posixpath.dirname(path.removesuffix("/")) for path in split_at_nul(listing)}
    paths = [
        path
        for path in (path.removesuffix("/") for path in ignored)
        if path not in holders
        and not _LITTER.fullmatch(posixpath.basename(path))
        and not is_carried_anyway(checkout / path)
        and not (checkout / path / ".git").exists()
    ]
    return sorted(sorted(paths, key=lambda path: path.count("/"))[:_MOST_CANDIDATES], key=may_hold_secrets)


def may_hold_secrets(path: str) -> bool:
    """Whether a candidate, such as .env, should be carried only if the user asks for it by name."""
    return bool(_SECRETS.fullmatch(posixpath.basename(path)))
