import pytest

from tests.helpers.scenes import SCENES, same_on_every_run

STILL = [name for name, scene in SCENES.items() if scene.is_steady]


@pytest.mark.parametrize("name", STILL)
def test_key_screen(snap_compare, folder, name):
    scene = SCENES[name]
    with same_on_every_run():
        assert snap_compare(scene.app(folder), terminal_size=scene.size, run_before=scene.play)
