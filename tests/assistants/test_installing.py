"""`make assistants`, with a real npm and a package of our own."""

import json
from pathlib import Path

from scripts.assistant_packages import install


def test_an_install_script_writes_nothing_in_the_developers_folders(tmp_path, needs):
    needs("npm")
    (package := tmp_path / "package").mkdir()
    script = 'for folder in . "$HOME" "${XDG_CONFIG_HOME:-$HOME}"; do mkdir -p "$folder/started"; done'
    manifest = {"name": "assistant", "version": "1.0.0", "scripts": {"postinstall": script}}
    (package / "package.json").write_text(json.dumps(manifest))
    Path.home().mkdir()
    (Path.home() / ".npmrc").write_text("offline=true\naudit=false\n")
    install(tmp_path / "installed", [str(package)])
    assert list(tmp_path.rglob("started")) == [package / "started"]
