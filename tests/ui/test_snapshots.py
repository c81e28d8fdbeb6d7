import pytest

from tests.helpers.scenes import SCENES


@pytest.mark.parametrize("name", SCENES)
def test_key_screen(snap_compare, folder, name):
    scene = SCENES[name]
    assert snap_compare(scene.app(folder), terminal_size=scene.size, run_before=scene.play)
