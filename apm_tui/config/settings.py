"""The settings, with their defaults and bounds. `settings_file.py` reads them."""

import os
from dataclasses import field
from typing import ClassVar, Literal

from apm_tui.assistants import ASSISTANTS
from apm_tui.model.pages import record


class _Table:
    __pydantic_config__: ClassVar = {"extra": "forbid"}


@record
class Notify(_Table):
    bell: bool = True
    title: bool = True
    desktop: bool = True
    command: tuple[str, ...] = ()
    away_s: float = field(default=300, metadata={"ge": 0})
    stalled_s: float = field(default=900, metadata={"gt": 0})


@record
class Send(_Table):
    submit: bool = True
    delay_ms: int = field(default=250, metadata={"ge": 0, "le": 5_000})


@record
class Transcripts(_Table):
    read: bool = True


@record
class Verify(_Table):
    auto: bool = True
    timeout_s: int = field(default=600, metadata={"ge": 1, "le": 86_400})
    disk_mb: int = field(default=4096, metadata={"ge": 1})


@record
class OpinionTable(_Table):
    assistant: str = ""
    model: str = ""
    command: tuple[str, ...] = ()
    auto: bool = False
    diff: bool = True
    timeout_s: int = field(default=120, metadata={"ge": 1, "le": 3_600})

    @property
    def is_set(self) -> bool:
        return bool(self.assistant or self.command)

    @property
    def name(self) -> str:
        return os.path.basename(self.command[0]) if self.command else ASSISTANTS[self.assistant].name

    @property
    def identity(self) -> str:
        return " ".join(self.command or (self.assistant, self.model))


@record
class RelayTable(_Table):
    countdown_s: float = field(default=5, metadata={"ge": 0, "le": 3_600})
    most: int = field(default=50, metadata={"ge": 0})
    returns: int = field(default=2, metadata={"ge": 0})
    carry_untested: bool = False


@record
class AssistantTable(_Table):
    launch: tuple[str, ...] = field(metadata={"min_length": 1})


@record
class Rules(_Table):
    off: tuple[str, ...] = ()


@record
class Settings(_Table):
    theme: Literal["dark", "light", "terminal"] = "dark"
    ascii: bool = False
    poll: bool = False
    assistant: str = ""
    notify: Notify = field(default_factory=Notify)
    send: Send = field(default_factory=Send)
    transcripts: Transcripts = field(default_factory=Transcripts)
    verify: Verify = field(default_factory=Verify)
    opinion: OpinionTable = field(default_factory=OpinionTable)
    relay: RelayTable = field(default_factory=RelayTable)
    rules: Rules = field(default_factory=Rules)
    keys: dict[str, str] = field(default_factory=dict)
    assistants: dict[str, AssistantTable] = field(default_factory=dict)

    def launch_of(self, assistant_id: str) -> tuple[str, ...]:
        return (self.assistants.get(assistant_id) or ASSISTANTS[assistant_id]).launch
