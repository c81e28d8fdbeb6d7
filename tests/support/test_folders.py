import pytest

from apm_tui.support.folders import cache_folder, settings_path, state_folder


@pytest.mark.parametrize("value", ["", "relative", "/elsewhere"])
def test_only_an_absolute_xdg_variable_moves_a_folder(monkeypatch, value):
    monkeypatch.setenv("HOME", "/home/me")
    for name in ("STATE", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"XDG_{name}_HOME", value)
    usual = ["/home/me/.local/state", "/home/me/.cache", "/home/me/.config"]
    state, cache, config = [value] * 3 if value == "/elsewhere" else usual
    found = [str(path) for path in (state_folder(), cache_folder(), settings_path())]
    assert found == [f"{state}/apm-tui", f"{cache}/apm-tui", f"{config}/apm-tui/settings.toml"]
