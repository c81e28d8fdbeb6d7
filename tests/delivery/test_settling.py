"""A chat that has not been used must stand still first."""

import itertools

import pytest

from apm_tui.config.settings import Send
from apm_tui.delivery import pane_sender
from apm_tui.delivery.bindings import Bindings
from apm_tui.demo.chats import PretendChats
from apm_tui.journal import Journal


@pytest.fixture
def showing(tmp_path, monkeypatch):
    """A sender, and the binding of a pane whose screen is made anew at each look."""
    monkeypatch.setattr(pane_sender, "SETTLING", 0.2)
    monkeypatch.setattr(pane_sender, "_STARTING", 1)

    def start(screen):
        chats, looks = PretendChats(), itertools.count()
        chats._screen = lambda pane: screen.format(next(looks))
        bindings = Bindings(chats, Journal(tmp_path / "journal"), tmp_path)
        return pane_sender.PaneSender(bindings, Send()), bindings.bind("chat", chats.open((), tmp_path))

    return start


@pytest.mark.parametrize(
    ("screen", "said"), [("Loading {}\n───\n❯ ", "its screen keeps changing"), ("✻ Working… ({}s)\n───\n❯ ", "is busy")]
)
def test_a_screen_that_keeps_changing_gets_no_key(showing, screen, said):
    sender, _ = showing(screen)
    assert said in sender.send("chat", "Hello").message
    assert set(sender.bindings.multiplexer.typed.values()) == {""}


def test_a_new_chat_that_opens_on_a_dialog_says_so(showing):
    sender, binding = showing("Do you want to proceed?\n❯ 1. Yes\n  2. No\nEsc to cancel")
    assert "asking you something" in sender.await_start(binding)
