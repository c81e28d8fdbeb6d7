import pytest

from apm_tui.support.children import Child, end_children
from tests.helpers.terminal import eventually, is_running


@pytest.mark.parametrize("background", ["sleep 600", "timeout 600 sleep 600"], ids=["same group", "own group"])
def test_a_command_ends_with_its_shell_and_leaves_no_process(tmp_path, background):
    child = Child(["sh", "-c", f"{background} & echo $!; sleep 0.2"], tmp_path)
    assert (child.wait(), child.is_cancelled) == (0, False)
    eventually(lambda: not is_running(child.lines[0]))


def test_quitting_ends_a_running_command_and_its_children(tmp_path):
    child = Child(["sh", "-c", "sleep 600 & echo $!; wait"], tmp_path)
    eventually(lambda: child.lines)
    end_children()
    assert child.wait() < 0 and child.is_cancelled
    eventually(lambda: not is_running(child.lines[0]))
