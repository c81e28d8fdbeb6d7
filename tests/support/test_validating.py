import pytest

from apm_tui.model.commands import Attempt, Edited, Ran
from apm_tui.model.proof import Check
from apm_tui.support.validating import from_json, to_json


def test_a_record_comes_back_as_it_went_but_for_a_command_s_output():
    ran = Ran(id="1", command="pytest", at=2.5, lines=("1 passed",), output="a secret")
    stored = to_json(Attempt(assistant="claude", commands=(ran,), edits=(Edited("a.py", 1, True),)))
    attempt = from_json(Attempt, stored)
    assert "secret" not in stored
    assert attempt.commands == (Ran(id="1", command="pytest", at=2.5, lines=("1 passed",)),)
    assert attempt.edits[0].path == "a.py"


def test_a_field_that_a_later_release_added_is_passed_over():
    assert from_json(Check, '{"command": "pytest", "later": 1}') == Check(command="pytest")


@pytest.mark.parametrize("stored", ["", "{}", '{"command": 1}', '{"command": "pytest", "carried": "x"}'])
def test_another_shape_is_refused(stored):
    with pytest.raises(ValueError, match="Check"):
        from_json(Check, stored)


def test_a_check_keeps_the_id_under_which_its_verdicts_are_stored():
    assert Check(command="pytest -q é", setup="make", carried=(".env",)).id == "4d05ae12684052b1"
