"""KnowzCode: each WorkGroup is a run."""

from apm_tui.documents.files import Files
from apm_tui.model import Run
from apm_tui.workflows.protocol import Options, Watch, Workflow


def homes(files: Files) -> list[str]:
    """Its files may be split between knowzcode/ and a folder of the same name inside."""
    return [path for names in (["knowzcode"], ["knowzcode"] * 2) if (path := files.child("", *names))]


def detect(files: Files) -> bool:
    signs = ("knowzcode_tracker.md", "knowzcode_log.md", "workgroups")
    return any(files.child(home, name) for home in homes(files) for name in signs)


def watched(files: Files) -> list[Watch]:
    below = [files.child(home, name) for home in homes(files) for name in ("workgroups", "specs", "handoffs")]
    return [Watch(folder, False) for folder in (*homes(files), *below) if folder]


def read(files: Files, options: Options) -> list[Run]:
    if not detect(files):
        return []
    from apm_tui.workflows.knowzcode.run import read_runs

    return read_runs(files, homes(files))


WORKFLOW = Workflow(
    name="KnowzCode",
    looks_for="knowzcode/knowzcode_tracker.md or knowzcode/workgroups/",
    markers=("knowzcode",),
    detect=detect,
    watched=watched,
    read=read,
)
