"""Prints the flags on a repository's latest commits that touch tests, each taken as a task's branch.

Run: python -m benchmarks.diff_flags [--skip N] REPOSITORY...
"""

import argparse
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from apm_tui.evidence.repository.change import TreeDiff
from apm_tui.evidence.repository.rules import review_diff
from apm_tui.support.file_kinds import is_code, is_test
from apm_tui.support.git import Git

SAMPLE = 100


def commits_that_touch_tests(git: Git) -> Iterator[str]:
    for entry in git.ask("log", "--no-merges", "--min-parents=1", "-3000", "--name-only", "--format=%x00%h").split(
        "\0"
    )[1:]:
        commit, *paths = entry.split()
        if any(is_test(path) and is_code(path) for path in paths):
            yield commit


def main(folders: list[str], skipped: int) -> None:
    examined = flagged = with_gaps = 0
    for git in (Git(Path(folder)) for folder in folders):
        for commit in islice(commits_that_touch_tests(git), skipped, skipped + SAMPLE):
            review = review_diff(TreeDiff(git, f"{commit}^", commit))
            findings = [each for each in review.findings if each.rule]
            with_gaps += bool(review.skipped)
            examined, flagged = examined + 1, flagged + bool(findings)
            if findings or review.skipped:
                print(git.folder, git.ask("log", "-1", "--format=%h %s", commit))
            for finding in findings:
                print(f"    {finding.what}: {finding.path}: {finding.quote}")
            for reason in review.skipped:
                print(f"    {reason}")
    print(f"{flagged} of {examined} commits are flagged; {with_gaps} could not be read whole")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--skip", type=int, default=0, help="pass over this many of the newest such commits")
    arguments = parser.parse_args()
    main(arguments.repositories, arguments.skip)
