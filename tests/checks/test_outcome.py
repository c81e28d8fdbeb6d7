import pytest

from apm_tui.checks.outcome import ShellResult, check_result
from apm_tui.checks.shell import steps_of
from apm_tui.checks.writes import files_written

# The command, and what its runner prints when it passes and when it fails.
RUNNERS = [
    ("uv run --extra dev pytest -q", "== 39 passed, 2 skipped in 1.2s ==", "== 1 failed, 3 passed in 1.2s =="),
    ("python3 -m unittest", "Ran 4 tests in 0.1s\n\nOK", "Ran 4 tests in 0.1s\n\nFAILED (failures=1)"),
    ("poetry run mypy .", "Success: no issues found in 3 source files", "Found 2 errors in 1 file (checked 3)"),
    ("ruff check .", "All checks passed!", "Found 3 errors."),
    ("flake8", "", "a.py:1:1: F401 'os' imported but unused"),
    ("black --check .", "3 files would be left unchanged.", "would reformat a.py"),
    ("npx jest", "Tests:       4 passed, 4 total", "Tests:       1 failed, 3 passed, 4 total"),
    ("pnpm --filter web test", " Tests  9 passed (9)", "web test:  Tests  1 failed | 8 passed (9)"),
    ("yarn mocha", "  7 passing (20ms)", "  6 passing (20ms)\n  1 failing"),
    ("bun test", " 5 pass\n 0 fail", " 4 pass\n 1 fail"),
    ("node --test", "# pass 3\n# fail 0", "# pass 2\n# fail 1"),
    ("npx playwright test", "  3 passed (4.1s)", "  1 failed\n    a.spec.ts:3:1\n  2 passed (4.1s)"),
    ("deno test", "ok | 3 passed | 0 failed (4ms)", "FAILED | 2 passed | 1 failed (4ms)"),
    ("npx tsc --noEmit", "", "a.ts(1,7): error TS2322: Type 'x' is not assignable"),
    ("npm run lint", "> eslint .", "✖ 2 problems (2 errors, 0 warnings)"),
    ("go test ./...", "ok  \tkites/a\t0.1s", "--- FAIL: TestA (0.00s)\nok  \tkites/b\t0.1s"),
    ("go vet ./...", "", "# kites\n./a.go:3:2: undefined: b"),
    (
        "cargo +nightly test",
        "test result: ok. 3 passed; 0 failed; 0 ignored",
        "test result: FAILED. 2 passed; 1 failed;",
    ),
    ("cargo clippy", "    Finished `dev` profile target(s) in 1s", "error: could not compile `kites`"),
    ("./mvnw -q verify", "[INFO] BUILD SUCCESS", "[ERROR] Tests run: 5, Failures: 1, Errors: 0, Skipped: 0"),
    ("./gradlew :app:test", "BUILD SUCCESSFUL in 2s", "5 tests completed, 1 failed"),
    ("dotnet test", "Passed!  - Failed:     0, Passed:     8, Skipped: 0", "Failed!  - Failed:     1, Passed:     7"),
    ("dotnet build", "Build succeeded.\n    0 Error(s)", "    2 Error(s)"),
    ("bundle exec rspec", "12 examples, 0 failures", "12 examples, 1 failure"),
    (
        "bin/rails test",
        "4 runs, 9 assertions, 0 failures, 0 errors, 0 skips",
        "4 runs, 9 assertions, 0 failures, 1 errors",
    ),
    ("rubocop", "3 files inspected, no offenses detected", "3 files inspected, 2 offenses detected"),
    ("vendor/bin/phpunit", "OK (4 tests, 9 assertions)", "Tests: 4, Assertions: 9, Failures: 1."),
    ("php artisan test", "  Tests:    4 passed (9 assertions)", "  Tests:    1 failed, 3 passed (9 assertions)"),
    ("vendor/bin/phpstan analyse", " [OK] No errors", " [ERROR] Found 2 errors"),
    ("make -C api test", "2 passed in 0.1s", "make: *** [Makefile:2: test] Error 1"),
    ("docker compose exec -T api pytest", "2 passed in 0.1s", "1 error in 0.1s"),
    ("timeout 60 bash -c 'cd api && pytest'", "2 passed in 0.1s", "1 failed in 0.1s"),
]


def outcome(command, output="", status=0, is_cut=False):
    return check_result(steps_of(command), ShellResult(status, output, is_cut)).outcome


@pytest.mark.parametrize(("command", "green", "red"), RUNNERS, ids=[each[0] for each in RUNNERS])
def test_a_runners_own_words_decide_behind_a_pipe(command, green, red):
    piped = f"{command} 2>&1 | tail -20"
    assert (outcome(piped, green), outcome(piped, red)) == ("passed", "failed")
    assert (outcome(command, green), outcome(command, "", 1)) == ("passed", "failed")


@pytest.mark.parametrize(
    ("command", "output", "status", "expected"),
    [
        ("cat out.txt", "2 failed in 1s", 0, "none"),
        ("echo 'run pytest | tail'", "", 0, "none"),
        ("cat > a.sh <<EOF\npytest\nEOF", "", 0, "none"),
        ("pip install pytest && pytest --version", "", 0, "none"),
        ("npm ci && npm run test:watch", "", 1, "none"),
        ("black .", "", 0, "none"),
        ("pytest -s", "FAILED to connect, as it should\n3 passed in 1s", 0, "passed"),
        ("pytest || true", "1 failed in 1s", 0, "failed"),
        ("pytest > out.txt; echo done", "done", 0, "unknown"),
        ('pytest > out.txt; echo "exit: $?"', "exit: 1", 0, "failed"),
        ('pytest > out.txt; echo "exit: $?"', "exit: 0", 0, "passed"),
        ('pytest | tail -0; echo "exit: $?"', "exit: 0", 0, "unknown"),
        ("set -o pipefail; pytest | tail -0", "", 1, "failed"),
        ("pytest | grep FAILED", "", 1, "unknown"),
        ("go test ./... | grep ok", "ok  \tkites/a\t0.1s", 0, "unknown"),
        ("go test ./... | head -1", "ok  \tkites/a\t0.1s", 0, "unknown"),
        ("tsc | grep cache.ts", "", 0, "unknown"),
        ("tsc > /dev/null; ls", "", 0, "unknown"),
        ("pytest -k nothing", "3 deselected in 0.1s", 5, "unknown"),
        ("go test -run Nothing .", "ok  \tkites\t0.1s [no tests to run]", 0, "unknown"),
        ("pytest && git push", "3 passed in 1s\nfatal: no remote", 128, "passed"),
        ("git pull && pytest", "fatal: no remote", 1, "unknown"),
        ("pytest &", "", 0, "unknown"),
        ("timeout 1 pytest", "...", 124, "unknown"),
        ("pytest | tail", "bash: pytest: command not found", 0, "failed"),
    ],
)
def test_the_line_around_a_check_is_taken_into_account(command, output, status, expected):
    assert outcome(command, output, status) == expected


def test_an_output_whose_end_is_lost_proves_no_pass():
    assert outcome("go test ./... | cat", "ok  \tkites/a\t0.1s", is_cut=True) == "unknown"
    assert check_result(steps_of("pytest"), None).outcome == "unknown"


def test_a_line_of_any_depth_is_parsed():
    assert outcome("(" * 3_000 + "ls" + ")" * 3_000) == "none"


@pytest.mark.parametrize(
    ("command", "written"),
    [
        ("cd src && sed -i 's/a/b/' a.py && pytest > /tmp/out", ["/p/src/a.py", "/tmp/out"]),
        ("cat <<'EOF' > a.md\ntext\nEOF", ["/p/a.md"]),
        ("mkdir -p d && cat > d/a.md <<'EOF'\ntext\nEOF", ["/p/d/a.md"]),
        ("echo a | tee -a b.py 2>&1", ["/p/b.py"]),
        ("apply_patch <<'EOF'\n*** Update File: a.py\nEOF", ["/p/a.py"]),
        ("sed -n 1p a.py 2> errors", []),
    ],
)
def test_what_a_shell_writes(command, written):
    assert [path for step in steps_of(command, "/p") for path in files_written(step)] == written
