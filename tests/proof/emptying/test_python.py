import asyncio
import textwrap

import pytest

from apm_tui.proof.emptying import changed_functions, changed_outside_functions, emptied
from tests.helpers.emptying import names_changed

BEFORE = '''
import os

LIMIT = 3

class Cache:
    def evict(self, key):
        """Drop a key."""
        if key:
            self.drop(key, 'now')
        self.count()

def other():
    return "a\\tb"
'''


def change(old, new):
    assert old in BEFORE
    return "cache.py", BEFORE.encode(), BEFORE.replace(old, new).encode()


@pytest.mark.parametrize(
    ("old", "new", "functions", "outside"),
    [
        ("self.count()", "self.count(1)", ["Cache.evict"], False),
        ("        self.count()", "            self.count()", ["Cache.evict"], False),
        ("a\\tb", "c\\tb", ["other"], False),
        ("def other", "@cache\ndef other", ["other"], False),
        ("def other", "import re\ndef added():\n    return re\ndef other", ["added"], False),
        ("'now'", "('now',)", ["Cache.evict"], False),
        ("key, 'now'", "key, 'n' 'ow'", ["Cache.evict"], False),
        ("Drop a key.", "Forget it.", [], False),
        ("(key, 'now')", '(  # why\n key, "now",\n)', [], False),
        ("\n", "\r\n", [], False),
        ("LIMIT = 3", "LIMIT = 4", [], True),
        ("import os", "import posix as os", [], True),
        ('return "a\\tb"', "pass", [], True),
        ('def other():\n    return "a\\tb"', "", [], True),
    ],
)
def test_what_changed(old, new, functions, outside):
    assert [function.name for function in changed_functions(*change(old, new))] == functions
    assert changed_outside_functions(*change(old, new)) == outside


def test_the_largest_change_comes_first_with_its_line():
    after = BEFORE.replace("self.count()", "self.total()").replace('"a\\tb"', "sum(x * x for x in range(9))")

    assert [(f.name, f.line) for f in changed_functions("a.py", BEFORE.encode(), after.encode())] == [
        ("other", 13),
        ("Cache.evict", 7),
    ]


def test_a_change_to_an_inner_function_is_its_own():
    source = "def outer():\n    @wraps\n    def inner():\n        return f'{x:>1}'\n    return inner\n"

    assert names_changed("a.py", source, source.replace("1", "2")) == ["outer.inner"]


async def collected(items):
    return [item async for item in items]


@pytest.mark.parametrize(
    ("source", "use", "neutral"),
    [
        ("def f(): return 'é' * 2", "f()", None),
        ("def f():\r\n\tfor x in 'a':\r\n\t\treturn x", "f()", None),
        ("def f() -> int:\n    return 1", "f()", 0),
        ("def f() -> 'list[int]':\n    return [1]", "f()", []),
        ("def f() -> list[int] | None:\n    return [1]", "f()", None),
        ("def f():\n    'Doc.'\n    return 1", "f.__doc__, f()", ("Doc.", None)),
        ("def f():\n    yield 1", "list(f())", []),
        ("def f():\n    def g():\n        yield 1\n    return g", "f()", None),
        ("async def f():\n    return 1", "asyncio.run(f())", None),
        ("async def f():\n    yield 1", "asyncio.run(collected(f()))", []),
        ("import contextlib\n@contextlib.contextmanager\ndef f():\n    yield 1", "f().__enter__()", None),
        ("class A:\n    def __init__(self):\n        self.a = 1", "vars(A())", {}),
        ("class A:\n    def __len__(self):\n        return 1", "len(A())", 0),
        ("class A:\n    def __repr__(self):\n        return 'a'", "repr(A())", ""),
    ],
)
def test_an_emptied_function_returns_a_neutral_value(source, use, neutral):
    code = textwrap.dedent(source).encode()
    function = min(changed_functions("a.py", b"", code), key=lambda function: function.line)
    names = {"asyncio": asyncio, "collected": collected}

    exec(emptied("a.py", code, function), names)

    assert eval(use, names) == neutral
