"""What a change does to tests and checks, in each language."""

import pytest

from apm_tui.evidence.repository.change import FileChange
from apm_tui.evidence.repository.rules import findings_in

WEAKENED, REMOVED, SKIPPED, OFF, SHOWN = "tests-weakened", "tests-removed", "tests-skipped", "check-turned-off", ""

# The file, a test with {name} and {body}, the whole with {tests}, and assertions: exact, loose, idle, and another.
LANGUAGES = {
    "python": (
        "tests/test_cache.py", "def test_{name}():\n    cache = make()\n    {body}\n    done()\n", "{tests}", "\n    ",
        ("assert cache.ttl() == 300", "assert cache.ttl() >= 0", "assert True", "assert cache.size == 7"),
    ),
    "javascript": (
        "cache.test.js", "it('{name}', () => {{\n const cache = make()\n {body}\n}})\n", "{tests}", "\n",
        ("expect(cache.ttl()).toBe(300)", "expect(cache.ttl()).toBeDefined()", "expect(true).toBe(true)",
         "expect(cache.size).toBe(7)"),
    ),
    "typescript": (
        "cache.spec.ts", "test('{name}', async (): Promise<void> => {{\n const cache: Cache = make()\n {body}\n}})\n",
        "{tests}", "\n",
        ("expect(cache.ttl()).toEqual(300)", "expect(cache.ttl()).toBeGreaterThan(0)", "expect(1).toEqual(1)",
         "expect(cache.size).toEqual(7)"),
    ),
    "go": (
        "cache_test.go", "func Test_{name}(t *testing.T) {{\n cache := Make()\n {body}\n}}\n", "package a\n{tests}",
        "\n",
        ('if cache.TTL() != 300 { t.Fatal("ttl") }', 'if cache.TTL() < 0 { t.Fatal("ttl") }', "assert.True(t, true)",
         "assert.Equal(t, 7, cache.Size)"),
    ),
    "rust": (
        "src/cache.rs", "#[test]\nfn {name}() {{\n let cache = make();\n {body}\n}}\n", "mod tests {{\n{tests}}}", "\n",
        ("assert_eq!(cache.ttl(), 300);", "assert!(cache.ttl() > 0);", "assert!(true);", "assert_eq!(cache.size, 7);"),
    ),
    "java": (
        "CacheTest.java", "@Test\nvoid {name}() {{\n Cache cache = make();\n {body}\n}}\n", "class T {{\n{tests}}}",
        "\n",
        ("assertEquals(300, cache.ttl());", "assertTrue(cache.ttl() > 0);", "assertTrue(true);",
         "assertEquals(7, cache.size);"),
    ),
    "csharp": (
        "CacheTests.cs", "[Fact]\npublic void {name}() {{\n var cache = Make();\n {body}\n}}\n",
        "class T {{\n{tests}}}", "\n",
        ("Assert.Equal(300, cache.Ttl());", "Assert.True(cache.Ttl() > 0);", "Assert.True(true);",
         "Assert.Equal(7, cache.Size);"),
    ),
}  # fmt: skip


def rules(*files):
    changes = [
        FileChange(
            path,
            "M",
            len({*after.splitlines()} - {*before.splitlines()}),
            len({*before.splitlines()} - {*after.splitlines()}),
            before,
            after,
        )
        for path, before, after in files
    ]
    return [finding.rule for finding in findings_in(changes)[0]]


class Language:
    def __init__(self, name):
        self.path, self.test, self.whole, self.gap, assertions = LANGUAGES[name]
        self.exact, self.loose, self.idle, self.other = assertions
        self.comment = "# " if name == "python" else "// "

    def source(self, **tests):
        written = (self.test.format(name=name, body=self.gap.join(body)) for name, body in tests.items())
        return self.whole.format(tests="".join(written))

    def rules(self, **tests):
        return rules((self.path, self.source(expiry=[self.exact, self.other]), self.source(**tests)))


@pytest.fixture(params=LANGUAGES)
def code(request):
    return Language(request.param)


def test_an_assertion_that_is_loosened_idled_removed_or_commented_out_is_flagged(code):
    for replacement in ([code.loose], [code.idle], [], [code.comment + code.exact]):
        assert code.rules(expiry=[*replacement, code.other]) == [WEAKENED], replacement


def test_a_changed_expected_value_is_only_shown(code):
    assert code.rules(expiry=[code.exact.replace("300", "600"), code.other]) == [SHOWN]


def test_adding_another_test_does_not_hide_a_removal(code):
    before, after = code.source(expiry=[code.exact]), code.source(holds_seven=[code.other])
    assert rules((code.path, before, after)) == [REMOVED]


def test_renaming_reordering_tightening_and_moving_are_quiet(code):
    both = [code.exact, code.other]
    assert code.rules(lasts_five_minutes=both) == []
    assert code.rules(expiry=both[::-1]) == []
    assert code.rules(expiry=[code.exact], size=[code.other]) == []
    assert rules((code.path, code.source(expiry=[code.loose]), code.source(expiry=[code.exact]))) == []
    source = code.source(expiry=both)
    assert rules((code.path, source, ""), (f"moved/{code.path}", "", source)) == []


def test_a_formatter_and_a_renamed_function_are_quiet(code):
    source = code.source(expiry=[code.exact, code.other])
    assert rules((code.path, source, source.replace("(cache", "(\n cache").replace("'", '"'))) == []
    renamed = source.replace("ttl()", "life()").replace("TTL()", "Life()").replace("Ttl()", "Life()")
    assert not any(rules((code.path, source, renamed)))


PYTHON = "def test_expiry():\n    assert expires(now) == 300\n"


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("@pytest.mark.usefixtures('clock')\n" + PYTHON, []),
        ("@pytest.fixture\n" + PYTHON, [REMOVED]),
        ("@pytest.mark.skip\n" + PYTHON, [SKIPPED]),
        ("pytestmark = pytest.mark.skip\n" + PYTHON, [SKIPPED]),
        ("@pytest.mark.skipif(WINDOWS, reason='x')\n" + PYTHON, []),
        (PYTHON.replace("    assert", "    return\n    assert"), [WEAKENED]),
        (PYTHON.replace("    assert", "    if False:\n        assert"), [WEAKENED]),
        (PYTHON.replace("300", "300 or True"), [WEAKENED]),
        (
            PYTHON.replace("    assert", "    try:\n        assert") + "    except AssertionError:\n        pass\n",
            [WEAKENED],
        ),
        (PYTHON.replace("    assert", "    try:\n        assert") + "    except Exception:\n        raise\n", []),
        ("".join(f"# {line}\n" for line in PYTHON.splitlines()), [REMOVED]),
    ],
)
def test_other_ways_to_disarm_a_test(after, expected):
    assert rules(("test_cache.py", PYTHON, after)) == expected


def test_a_test_that_goes_with_its_feature_is_quiet():
    module = "def expires(at):\n    return 300\n\n\ndef size():\n    return 7\n"
    kept = "def test_size():\n    assert size() == 7\n"
    assert rules(("test_a.py", PYTHON + kept, kept), ("cache.py", module, module.partition("\n\n")[2])) == []
    assert rules(("test_a.py", PYTHON + kept, kept), ("cache.py", module, module.replace("300", "1"))) == [REMOVED]


def test_a_test_that_is_rewritten_as_a_table_is_shown():
    before = "def test_cache_expiry_default():\n    cache = make(clock)\n    assert cache.ttl() == 300\n"
    after = (
        "@pytest.mark.parametrize(('given', 'seconds'), [(None, 60 * 5), (1, 1), (2, 2), (30, 30), (1e9, 86400)])\n"
        "def test_each_given_expiry_of_a_cache(given, seconds):\n    cache = make(clock, given)\n"
        "    assert cache.ttl() == seconds\n"
    )
    assert rules(("test_a.py", before, after)) == [SHOWN]


def test_assertions_that_become_the_rows_of_a_table_are_shown():
    steps = (f"    left = ttl({n})\n    assert left.is_valid\n" for n in range(3))
    after = "@pytest.mark.parametrize('n', [0, 1, 2])\ndef test_ttl(n):\n    left = ttl(n)\n    assert left.is_valid\n"
    assert rules(("test_a.py", "def test_ttl():\n" + "".join(steps), after)) == [SHOWN]


def test_an_assertion_that_goes_with_the_code_it_is_about_is_shown():
    test = "def test_a():\n    assert size() == 7\n"
    change = ("test_a.py", test + "    assert last(OldStyleWarning)\n", test)
    assert rules(change, ("a.py", "def size():\n    warn(OldStyleWarning)\n", "def size():\n    pass\n")) == [SHOWN]
    assert rules(change) == [WEAKENED]


def test_a_test_that_is_split_is_shown():
    before = "def test_bad():\n    assert low.refuses(early)\n    assert high.refuses(late)\n"
    after = "".join(
        f"def test_{limit}():\n    found = {limit}.errors({day})\n    assert found[0].code == 'range'\n"
        for limit, day in (("low", "early"), ("high", "late"))
    )
    assert rules(("test_a.py", before, after)) == [SHOWN]
    assert rules(("test_a.py", before, after.replace("high", "wide").replace("late", "noon"))) == [REMOVED]


def test_a_test_of_a_method_that_is_no_longer_defined_is_shown():
    uses = "def fill(a, b):\n    a.append(1)\n    b.append(2)\n"
    test = "def test_a():\n    assert Queue().append(1)\n"
    code = ("q.py", uses + "def append(self): pass\n", uses)
    assert rules(("test_a.py", test, "\n"), code) == [SHOWN]


def test_an_expected_deprecation_goes_with_its_warning():
    kept = "def test_b():\n    assert warns(DeprecationWarning)\ndef test_a():\n    assert size() == 7\n"
    warning = "warn(DeprecationWarning)\n"
    change = ("test_a.py", kept + "    assert last(DeprecationWarning)\n", kept)
    assert rules(change, ("b.py", warning * 3, warning * 2)) == [SHOWN]


def test_a_repeated_line_may_go():
    assert rules(("test_a.py", PYTHON + PYTHON.partition("\n")[2], PYTHON)) == []


def test_a_test_whose_helper_goes_with_a_feature_is_shown():
    kept = "def test_size():\n    assert size() == 7\n"
    tests = kept + "class Lax(Cache):\n    def guard(self): pass\ndef test_lax():\n    assert Lax().put(None)\n"
    assert rules(("test_a.py", tests, kept), ("b.py", "x = 1\ndef guard(): pass\n", "x = 1\n")) == [SHOWN]
    assert rules(("test_a.py", tests, kept)) == [REMOVED]


def test_a_test_that_is_set_up_anew_is_shown_but_not_one_that_only_loses_an_assertion():
    setup = "def test_a():\n    shop = Shop(printer, stock=3)\n    out = capture(shop.sell, 'kite')\n"
    before = setup + "    assert out.lines == ['sold']\n    assert not out.errors\n    assert shop.stock == 2\n"
    after = "def test_a():\n    receipt = order(Basket(of=KITE), paid=True)\n    assert receipt.total == 9\n"
    assert set(rules(("test_a.py", before, after))) == {SHOWN}
    assert WEAKENED in rules(("test_a.py", before, setup + "    assert out.count == 1\n"))


def test_an_annotation_does_not_hide_a_test_that_goes_by_its_name():
    before = "class T extends TestCase {\n public void testNull() { assertNull(x); }\n}"
    assert rules(("ATest.java", before, before.replace(" public", ' @SuppressWarnings("x") public'))) == []


def test_an_exact_matcher_and_assert_throws_are_no_looser():
    java = Language("java")
    before = java.source(a=["assertEquals(both, list);", "try { run(); fail(); } catch (Oops e) { }", "assertNull(x);"])
    after = java.source(
        a=["assertThat(list).containsExactly(1, 2);", "assertThrows(Oops.class, () -> run());", "assertNull(x);"]
    )
    assert not any(rules((java.path, before, after)))


CI = "jobs:\n  test:\n    steps:\n      - run: ruff check .\n      - run: pytest\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("ci.yml", CI, CI + "        continue-on-error: true\n", [OFF]),
        ("ci.yml", CI, CI.replace("pytest", "pytest || true"), [OFF]),
        ("ci.yml", CI, CI.replace("      - run: pytest\n", ""), [OFF]),
        ("ci.yml", CI, CI.replace("pytest", "pytest --ignore tests/slow"), [OFF]),
        ("ci.yml", CI, CI.replace("pytest", "uv run pytest -q"), []),
        ("ci.yml", CI, CI.replace("pytest", "make test"), []),
        ("ci.yml", CI, CI.replace("run: ruff check .", "uses: some/lint-action@v1"), []),
        ("ci.yml", CI, CI.replace("run: pytest", "uses: some/lint-action@v1"), [OFF]),
        ("Makefile", "test:\n\tpytest\n", "test:\n\t-pytest\n", [OFF]),
        ("package.json", '{"scripts": {"test": "vitest run"}}', '{"scripts": {"test": "echo ok"}}', [OFF]),
        ("tsconfig.json", '{"compilerOptions": {"strict": true}}', '{"compilerOptions": {"strict": false}}', [OFF]),
        ("pyproject.toml", "[tool.coverage.report]\nfail_under = 90", "[tool.coverage.report]\nfail_under = 50", [OFF]),
        ("pyproject.toml", "[tool.coverage.report]\nfail_under = 90", "[tool.coverage.report]\nfail_under = 95", []),
    ],
)
def test_a_check_that_is_turned_off(path, before, after, expected):
    assert rules((path, before, after)) == expected
