"""Editing JSON with comments."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from apm_tui.hooks.jsonc import Jsonc, JsoncError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", '{\n  "new": [\n    1\n  ]\n}\n'),
        ("// mine", '// mine\n{\n  "new": [\n    1\n  ]\n}\n'),
        ("{}", '{\n  "new": [\n    1\n  ]\n}'),
        ("{\n  // none yet\n}", '{\n  // none yet\n  "new": [\n    1\n  ]\n}'),
        ('{"a":1}', '{"a":1, "new": [1]}'),
        ('{\n\t"a": 1 // why\n}\n', '{\n\t"a": 1, // why\n\t"new": [\n\t\t1\n\t]\n}\n'),
        ('{\n "a": 1 // why  \n}', '{\n "a": 1, // why  \n "new": [\n  1\n ]\n}'),
        ('{\r\n    "a": 1,\r\n}', '{\r\n    "a": 1,\r\n    "new": [\r\n        1\r\n    ],\r\n}'),
        ('\ufeff{"é": "// }"}', '\ufeff{"é": "// }", "new": [1]}'),
    ],
)
def test_a_new_member_follows_the_files_own_layout(before, after):
    assert Jsonc(before.encode()).with_added([], [1], "new").content.decode() == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ('{\n  "a": 1, // why\n  "old": 2\n}', '{\n  "a": 1 // why\n}'),
        ('{\n  "old": 2,\n  "a": 1\n}', '{\n  "a": 1\n}'),
        ('{"a": 1, // why\n  "old": 2}', '{"a": 1 // why\n  }'),
        ('{\n  "old": [ // mine\n    2\n  ]\n}', "{\n  // mine\n}"),
    ],
)
def test_a_member_goes_with_its_comma_and_comments_stay(before, after):
    assert Jsonc(before.encode()).without(["old"]).content.decode() == after


def test_of_two_members_with_one_name_the_last_is_edited():
    assert Jsonc(b'{"a": [1], "\\u0061": [2]}').with_added(["a"], 3).content == b'{"a": [1], "\\u0061": [2, 3]}'


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n/* two\nlines */\n"a": 1\n"b": 2}', "line 5"),
        (b"{a: 1}", "not JSON"),
        (b'{"a": [,]}', "not JSON"),
        (b"{}) + ({}", "not JSON"),
        (b"{} /* open", "not JSON"),
        (b"[]", "no JSON object"),
        ("{}".encode("utf-16"), "not UTF-8"),
        (b'{"a":' + b"[" * 5000 + b"]" * 5000 + b"}", "nested too deeply"),
    ],
    ids=range(8),
)
def test_what_is_no_json_object_is_refused_with_the_cause(content, cause):
    with pytest.raises(JsoncError, match=cause):
        Jsonc(content)


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=6,
)
GAPS = st.sampled_from(["", " ", "\n", "\r\n\t", " // note\n", '/* note " */', "\n\n  "])


def tokens_of(value):
    if isinstance(value, dict):
        members = [[json.dumps(key, ensure_ascii=False), ":", *tokens_of(each)] for key, each in value.items()]
    elif isinstance(value, list):
        members = [tokens_of(each) for each in value]
    else:
        return [json.dumps(value, ensure_ascii=False)]
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    return [opening, *[token for member in members for token in (",", *member)][1:], closing]


@given(st.dictionaries(st.text(max_size=3), VALUES, max_size=4), st.data())
def test_in_any_layout_an_edit_changes_one_member_and_loses_no_comment(value, data):
    text = "".join(data.draw(GAPS) + token for token in tokens_of(value)) + data.draw(GAPS)
    added = Jsonc(text.encode()).with_added([], {"x": [1]}, "added")
    gone = data.draw(st.sampled_from(list(added.value)))
    removed = added.without([gone])

    assert added.value == value | {"added": {"x": [1]}}
    assert removed.value == {key: each for key, each in added.value.items() if key != gone}
    assert removed.content.count(b" note") == text.count(" note")
