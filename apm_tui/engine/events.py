"""What the engine tells its front end. Events come on the engine's threads."""

from collections.abc import Mapping
from typing import NamedTuple

from apm_tui.delivery.bindings import ChatStatus
from apm_tui.delivery.needs import Need
from apm_tui.delivery.relay_switch import RelayStatus
from apm_tui.model import WorkspaceView


class ViewChanged(NamedTuple):
    view: WorkspaceView


class ChatsChanged(NamedTuple):
    chats: Mapping[str, ChatStatus]  # of each bound chat


class RelayChanged(NamedTuple):
    status: RelayStatus


class MessageSent(NamedTuple):
    """Automatic relay has delivered something."""

    what: str


class UserNeeded(NamedTuple):
    need: Need
    message: str  # with the project's name


class Trouble(NamedTuple):
    """Something went wrong that the user should know of, and the engine goes on."""

    message: str


class Crashed(NamedTuple):
    """One of the engine's threads has died of an unexpected error."""

    error: BaseException


EngineEvent = ViewChanged | ChatsChanged | RelayChanged | MessageSent | UserNeeded | Trouble | Crashed
