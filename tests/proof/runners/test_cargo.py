import pytest

from tests.helpers.runners import CheckedFolder, need_runners, outcomes

SUITE = {
    "Cargo.toml": '[package]\nname = "sums"\nversion = "0.1.0"\nedition = "2021"\n',
    "src/lib.rs": """
        /// ```
        /// assert_eq!(sums::total(), 90);
        /// ```
        pub fn total() -> u32 { 90 }

        #[cfg(test)]
        mod tests {
            #[test] fn fails() { println!("noise"); assert!(super::total() == 100, "90 is not 100"); }
            #[test] #[should_panic] fn panics() { panic!() }
            #[test] #[ignore] fn waits() {}
        }
    """,
    "tests/aborts.rs": "#[test] fn aborts() { std::process::abort() }",
    "tests/outer.rs": "#[test] fn passes() {}",
}


@pytest.fixture
def project(tmp_path):
    need_runners("cargo")
    return CheckedFolder(tmp_path / "a project", SUITE)


def test_each_result_is_read_whatever_the_options(project):
    for command in ("cargo t --color=always -- --nocapture --test-threads=1", "cargo -q test --no-fail-fast"):
        results = project.run(command)

        assert results.named("passed") == [
            "src/lib.rs::tests::panics",
            "tests/outer.rs::passes",
            "sums docs::src/lib.rs - total",
        ]
        failed_files = [results.tests[name].file for name in results.named("failed")]
        assert failed_files == ["src/lib.rs", "tests/aborts.rs"]
        assert results.named("skipped") == ["src/lib.rs::tests::waits"]
        assert project.status == 101 and '"reason"' not in project.output
    failure = results.tests["src/lib.rs::tests::fails"]
    assert failure.file == "src/lib.rs" and "90 is not 100" in failure.why


def test_code_that_does_not_compile_is_a_load_error(project):
    project.write({"src/lib.rs": "pub fn total() { absent() }"})

    results = project.run("cargo test")

    assert outcomes(results) == {}
    assert "cannot find function `absent`" in results.why_not_loaded("tests/outer.rs")
