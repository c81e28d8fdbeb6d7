"""The one optional settings file."""

import os
import tomllib
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from apm_tui.assistants import ASSISTANTS
from apm_tui.config.catalog import rule_names
from apm_tui.config.keymap import DEFAULT_KEYS, key_name
from apm_tui.documents.files import RefusedError, read_text
from apm_tui.support.folders import settings_path


class SettingsError(Exception):
    pass


def _folded(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


def _from_home(command: tuple[str, ...]) -> tuple[str, ...]:
    return (*map(os.path.expanduser, command[:1]), *command[1:])


_Command = Annotated[tuple[str, ...], AfterValidator(_from_home)]
_REASONS = {"extra_forbidden": "no such setting", "tuple_type": 'write a list, such as ["one", "two"]'}


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _any_case(cls, data: Any) -> Any:
        return {_folded(name): value for name, value in data.items()} if isinstance(data, dict) else data


class Notify(_Table):
    bell: bool = True
    title: bool = True
    desktop: bool = True
    command: _Command = ()
    away_s: float = Field(default=300, ge=0)
    stalled_s: float = Field(default=900, gt=0)


class Send(_Table):
    submit: bool = True
    delay_ms: int = Field(default=250, ge=0, le=5_000)


class Transcripts(_Table):
    read: bool = True


class Verify(_Table):
    auto: bool = True
    timeout_s: int = Field(default=600, ge=1, le=86_400)
    disk_mb: int = Field(default=4096, ge=1)


class OpinionTable(_Table):
    assistant: Annotated[str, BeforeValidator(_folded)] = ""
    model: str = ""
    command: _Command = ()
    auto: bool = False
    diff: bool = True
    timeout_s: int = Field(default=120, ge=1, le=3_600)

    @property
    def is_set(self) -> bool:
        return bool(self.assistant or self.command)

    @property
    def name(self) -> str:
        return os.path.basename(self.command[0]) if self.command else ASSISTANTS[self.assistant].name

    @property
    def identity(self) -> str:
        return " ".join(self.command or (self.assistant, self.model))

    @field_validator("assistant")
    @classmethod
    def _known(cls, name: str) -> str:
        if name and name not in ASSISTANTS:
            raise ValueError(f"no assistant is called {name!r}")
        return name


class RelayTable(_Table):
    countdown_s: float = Field(default=5, ge=0, le=3_600)
    most: int = Field(default=50, ge=0)
    returns: int = Field(default=2, ge=0)
    carry_untested: bool = False


class AssistantTable(_Table):
    launch: _Command = Field(min_length=1)


class Rules(_Table):
    off: tuple[Annotated[str, BeforeValidator(_folded)], ...] = ()

    @field_validator("off")
    @classmethod
    def _known(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if unknown := set(names) - rule_names():
            raise ValueError(f"no rule is called {min(unknown)!r}")
        return names


class Settings(_Table):
    theme: Annotated[Literal["dark", "light", "terminal"], BeforeValidator(_folded)] = "dark"
    ascii: bool = False
    poll: bool = False
    assistant: Annotated[str, BeforeValidator(_folded)] = ""
    notify: Notify = Notify.model_construct()
    send: Send = Send.model_construct()
    transcripts: Transcripts = Transcripts.model_construct()
    verify: Verify = Verify.model_construct()
    opinion: OpinionTable = OpinionTable.model_construct()
    relay: RelayTable = RelayTable.model_construct()
    rules: Rules = Rules.model_construct()
    keys: dict[str, str] = {}
    assistants: dict[Annotated[str, BeforeValidator(_folded)], AssistantTable] = {}

    def launch_of(self, assistant_id: str) -> tuple[str, ...]:
        return (self.assistants.get(assistant_id) or ASSISTANTS[assistant_id]).launch

    @field_validator("assistants")
    @classmethod
    def _known(cls, tables: dict[str, AssistantTable]) -> dict[str, AssistantTable]:
        if unknown := tables.keys() - ASSISTANTS.keys():
            raise ValueError(f"no assistant is called {min(unknown)!r}")
        return tables

    @field_validator("keys")
    @classmethod
    def _bindable(cls, keys: dict[str, str]) -> dict[str, str]:
        owners: dict[str, str] = {}
        keys = {action.strip().lower(): written for action, written in keys.items()}
        for action, written in keys.items():
            if action not in DEFAULT_KEYS:
                raise ValueError(f"no action is called {action!r}")
            try:
                names = [key_name(part) for part in written.split(",") if part.strip()]
            except ValueError as error:
                raise ValueError(f"{action}: {error}") from error
            for name in names:
                if owners.setdefault(name, action) != action:
                    raise ValueError(f"{name!r} is given to both {owners[name]} and {action}")
            keys[action] = ",".join(names)
        return keys


def load_settings() -> Settings:
    path = settings_path()
    if not os.path.lexists(path):
        return Settings.model_construct()
    try:
        return Settings.model_validate(tomllib.loads(read_text(path)))
    except (RefusedError, tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}") from error
    except ValidationError as error:
        fault = error.errors()[0]
        reason = _REASONS.get(fault["type"]) or fault["msg"].removeprefix("Value error, ")
        raise SettingsError(f"{path}: {'.'.join(map(str, fault['loc']))}: {reason}") from error
