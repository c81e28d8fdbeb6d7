"""A likely check command, from a project's own files. Each is a fixed text: nothing of a file gets into it."""

import re
from pathlib import Path

from apm_tui.documents.files import RefusedError, read_text

# The file, what it must hold, and the command.
_SIGNS = (
    ("Makefile", r"(?m)^test\s*:", "make test"),
    ("Makefile", r"(?m)^check\s*:", "make check"),
    ("justfile", r"(?m)^test\b.*:", "just test"),
    ("package.json", r'"test"\s*:\s*"(?!echo)', "npm test"),
    ("pyproject.toml", "pytest", "pytest"),
    ("pytest.ini", "", "pytest"),
    ("Cargo.toml", "", "cargo test"),
    ("go.mod", "", "go test ./..."),
    ("pom.xml", "", "mvn test"),
    ("gradlew", "", "./gradlew test"),
    ("Gemfile", "rspec", "bundle exec rspec"),
    ("composer.json", "phpunit", "vendor/bin/phpunit"),
)
# The usual command, and the lock files that tell of another.
_BY_LOCK_FILE = {
    "npm test": {"pnpm-lock.yaml": "pnpm test", "yarn.lock": "yarn test", "bun.lock": "bun run test"},
    "pytest": {"uv.lock": "uv run pytest", "poetry.lock": "poetry run pytest"},
}


def suggested_check(root: Path) -> str:
    for name, sign, command in _SIGNS:
        try:
            if re.search(sign, read_text(root / name)):
                variants = _BY_LOCK_FILE.get(command, {})
                return next((variant for lock, variant in variants.items() if (root / lock).exists()), command)
        except RefusedError:
            continue
    return "dotnet test" if any(root.glob("*.sln")) or any(root.glob("*.csproj")) else ""
