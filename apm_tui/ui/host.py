"""Textual's App with the little more that handlers need. The only file that uses Textual's private names."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from textual._styles_cache import StylesCache
from textual.app import App

from apm_tui.ui.attention import Attention

_MOUSE_MODES = ("1000", "1002", "1003")
_DIALOGS_BETWEEN_COLLECTIONS = 4


def _collect() -> None:
    StylesCache.get_inner_outer.cache_clear()  # it holds on to the last thousand widgets' rendered lines
    gc.collect()


class Host(App[None], inherit_bindings=False):
    attention: Attention
    failure: BaseException | None = None
    after_loading: Callable[[], object] | None = None  # for when much has been loaded that will stay
    _closed_dialogs = 0

    def write_to_terminal(self, sequence: str) -> None:
        if self._driver:
            self._driver.write(sequence)

    @contextmanager
    def mouse_released(self) -> Iterator[None]:
        """Let the terminal select text by itself."""
        self.write_to_terminal("".join(f"\x1b[?{mode}l" for mode in _MOUSE_MODES))
        try:
            yield
        finally:
            self.write_to_terminal("".join(f"\x1b[?{mode}h" for mode in _MOUSE_MODES))

    def has_loaded(self) -> None:
        if self.after_loading:
            self.after_loading()

    def tidy_up_soon(self) -> None:
        """A closed dialog is a knot of cycles, and `launch` has made collections rare."""
        self._closed_dialogs += 1
        if self._closed_dialogs % _DIALOGS_BETWEEN_COLLECTIONS == 0:
            self.call_after_refresh(_collect)

    def fail(self, error: BaseException) -> None:
        """End the app over an error on another thread."""
        self.call_later(self._handle_exception, error)

    def _handle_exception(self, error: Exception) -> None:
        self.failure = self.failure or getattr(error, "error", error)
        super()._handle_exception(error)

    def _print_error_renderables(self) -> None:
        """Textual's own report shows local variables, and so file text. The caller writes a log instead."""
        self._exit_renderables.clear()
