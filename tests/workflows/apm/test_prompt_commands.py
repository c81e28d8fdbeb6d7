"""Every command that our prompts give is run as written."""

import re
import shlex
import subprocess

from apm_tui.workflows.apm.kit.formats import sources

PROMPTS = "\n".join([*sources("guides").values(), *sources("commands").values()])
FILLED = {"<base>": "main", "<branch>": "feat/a", "<branch-slug>": "feat-a", "<rules-file>": "AGENTS.md", "<id>": "1.1"}


def test_each_one_works(apm, cli, monkeypatch):
    left = set(re.findall(r"`((?:git|apm-tui) [^`]+)`", PROMPTS))
    monkeypatch.chdir(apm.root)

    def given(start):
        command = min((each for each in left if each.startswith(start)), key=len)
        left.remove(command)
        return shlex.split(re.sub(r"<[\w-]+>", lambda name: FILLED[name[0]], command))[1:]

    apm.git("init", "-q", "-b", "main")
    apm.commit({".gitignore": ".apm/\n"})
    apm.write("AGENTS.md", "APM_RULES {}\n")
    apm.git(*given("git add"))
    apm.git(*given("git commit"))
    apm.git(*given("git switch"))
    apm.git("switch", "main")
    apm.git("branch", "-d", "feat/a")
    apm.git(*given("git worktree add"))
    assert apm.read(".apm/worktrees/feat-a/AGENTS.md")
    apm.write(".apm/worktrees/feat-a/AGENTS.md", "theirs\n")
    apm.git("-C", ".apm/worktrees/feat-a", "commit", "-am", "Work")
    assert "+theirs" in apm.git(*given("git diff"))
    assert "feat/a" in apm.git(*given("git branch --no-merged"))
    apm.commit({"AGENTS.md": "ours\n"})
    subprocess.run(["git", "-c", "user.name=T", "-c", "user.email=t@example.invalid", "merge", "feat/a"], check=False)
    apm.git(*given("git merge --abort"))
    apm.git("reset", "--hard", "HEAD^")
    for start in ("git merge", "git worktree remove", "git branch -d"):
        apm.git(*given(start))
    assert [cli(*given("apm-tui check"))[0] for _ in range(2)] == [0, 0]
    assert cli(*given("apm-tui archive"), "--yes")[0] == 0
    assert left == set()
