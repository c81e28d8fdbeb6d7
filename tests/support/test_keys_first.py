import threading
import time
from types import SimpleNamespace

from apm_tui.project.reader import ProjectReader
from apm_tui.support import keys_first
from apm_tui.workflows.protocol import Options


def test_a_held_reading_waits_for_the_paint_but_the_screens_own_thread_does_not(tmp_path, monkeypatch):
    monkeypatch.setattr(keys_first, "_LONGEST_HOLD", 60)
    (tmp_path / ".apm").mkdir()
    (tmp_path / ".apm/plan.md").write_text("# Plan\n")
    reading = threading.Thread(target=ProjectReader(tmp_path).read, args=(Options(),))
    keys_first.hold()
    try:
        reading.start()
        assert ProjectReader(tmp_path).read(Options()).runs
        reading.join(0.2)
        assert reading.is_alive()
    finally:
        keys_first.release()
    reading.join()


def test_a_key_that_painted_nothing_does_not_hold_up_a_reading_long_after(monkeypatch):
    monkeypatch.setattr(keys_first, "_LONGEST_HOLD", 60)
    keys_first.hold()
    later = time.monotonic() + 61
    monkeypatch.setattr(keys_first, "time", SimpleNamespace(monotonic=lambda: later, sleep=time.sleep))
    reading = threading.Thread(target=keys_first.give_way)
    try:
        reading.start()
        reading.join(20)
        assert not reading.is_alive()
    finally:
        keys_first.release()
