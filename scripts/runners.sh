#!/usr/bin/env bash
# Installs the test runners that our tests drive, outside the clone. Go and cargo come from the system.
# Used by: make runners
set -euo pipefail
folder="${REAL_RUNNERS:-${XDG_CACHE_HOME:-$HOME/.cache}/apm-tui-dev/runners}"

mkdir -p "$folder"
npm install --silent --save-exact --prefix "$folder" \
  vitest@4.1.12 jest@30.5.2 mocha@11.8.0 typescript@6.0.3 ts-jest@29.4.15 @types/jest@30.0.0
"${PYTHON:-python3}" -m pip install --quiet --disable-pip-version-check --upgrade --target "$folder/python" uv==0.14.0
