"""The real assistants, set up to run offline: a HOME of their own, a made-up key and a scripted model."""

import ctypes
import fcntl
import json
import os
import socket
import struct
from contextlib import contextmanager
from pathlib import Path

NAMES = ("claude", "codex", "gemini", "copilot", "opencode")
PROGRAMS = (*NAMES, "opencode2")  # OpenCode 2 is the assistant "opencode" too
_CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
INSTALLED = Path(os.environ.get("REAL_ASSISTANTS") or _CACHE / "apm-tui-dev/pinned") / "node_modules/.bin"
KEY = "made-up-key-0123456789abcdefghij"

_NEW_NETWORK, _SET_FLAGS, _UP = 0x40000000, 0x8914, 0x1


def id_of(name):
    """The id of the assistant that one of PROGRAMS is."""
    return name.removesuffix("2")


def executable(name):
    """Both versions of OpenCode install a program of one name, so the second has a folder of its own."""
    folder = INSTALLED.parent.parent / "opencode2/node_modules/.bin" if name == "opencode2" else INSTALLED
    return folder / id_of(name)


@contextmanager
def loopback_only():
    """This thread, and all that it starts, get a network of their own. Where that is not allowed, they keep ours."""
    system = ctypes.CDLL(None)
    if not hasattr(system, "unshare"):
        yield
        return
    with open("/proc/thread-self/ns/net") as ours:
        is_apart = system.unshare(_NEW_NETWORK) == 0
        try:
            if is_apart:
                with socket.socket() as handle:
                    fcntl.ioctl(handle, _SET_FLAGS, struct.pack("16sH22x", b"lo", _UP))
            yield
        finally:
            if is_apart:
                system.setns(ours.fileno(), _NEW_NETWORK)


def _save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def _claude(home, folder, url, trusted, asks):
    projects = {str(folder): {"hasTrustDialogAccepted": trusted}}
    approved = {"approved": [KEY[-20:]]}
    _save(
        home / ".claude.json", {"hasCompletedOnboarding": True, "customApiKeyResponses": approved, "projects": projects}
    )
    allowed = [] if asks else ["Bash", "Write", "Edit"]
    _save(home / ".claude/settings.json", {"permissions": {"allow": allowed}})
    off = ("TELEMETRY", "ERROR_REPORTING", "AUTOUPDATER")
    quiet = [f"DISABLE_{name}" for name in off]
    quiet += [f"CLAUDE_CODE_DISABLE_{name}" for name in ("NONESSENTIAL_TRAFFIC", "OFFICIAL_MARKETPLACE_AUTOINSTALL")]
    return {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY} | dict.fromkeys(quiet, "1"), [
        "--permission-mode",
        "default",
    ]


def _codex(home, folder, url, trusted, asks):
    features = ("daemon_auto_start", "daemon_updates", "in_app_updates", "plugins", "apps")
    lines = [
        'model_provider = "scripted"',
        f'approval_policy = "{"on-request" if asks else "never"}"',
        f'sandbox_mode = "{"read-only" if asks else "danger-full-access"}"',
        "check_for_update_on_startup = false",
        "analytics.enabled = false",
        "feedback.enabled = false",
        'otel = { exporter = "none", metrics_exporter = "none" }',
        f'model_providers.scripted = {{ name = "scripted", base_url = "{url}/v1", env_key = "SCRIPTED_KEY" }}',
        *(f"features.{name} = false" for name in features),
    ]
    if trusted:
        lines.append(f'projects."{folder}".trust_level = "trusted"')
    _save(home / ".codex/config.toml", "\n".join(lines))
    # Several chats share this file, and each has a model of its own.
    return {"SCRIPTED_KEY": KEY}, ["-c", f'model_providers.scripted.base_url="{url}/v1"']


def _gemini(home, folder, url, trusted, asks):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "model": {"name": "gemini-2.5-pro"},
        "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        "privacy": {"usageStatisticsEnabled": False},
        "telemetry": {"enabled": False},
    }
    _save(home / ".gemini/settings.json", settings)
    _save(home / ".gemini/trustedFolders.json", {str(folder): "TRUST_FOLDER"} if trusted else {})
    return {"GOOGLE_GEMINI_BASE_URL": url, "GEMINI_API_KEY": KEY}, [] if asks else ["--yolo"]


def _copilot(home, folder, url, trusted, asks):
    _save(home / ".copilot/config.json", {"trustedFolders": [str(folder)] if trusted else []})
    variables = {"PROVIDER_BASE_URL": f"{url}/v1", "PROVIDER_API_KEY": KEY, "MODEL": "scripted"}
    variables |= {"OFFLINE": "true", "AUTO_UPDATE": "false"}
    # It unpacks 235 MB of itself; all tests share that.
    unpacked = {"XDG_CACHE_HOME": str(INSTALLED.parent / ".cache")}
    return {f"COPILOT_{name}": value for name, value in variables.items()} | unpacked, [] if asks else [
        "--allow-all-tools",
        "--allow-all-paths",
    ]


def _opencode(home, folder, url, trusted, asks):
    options = {"baseURL": "{env:SCRIPTED_URL}/v1", "apiKey": KEY}
    provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"scripted": {}}}
    settings = {"model": "scripted/scripted", "provider": {"scripted": provider}, "enabled_providers": ["scripted"]}
    settings |= {"autoupdate": False, "share": "disabled", "permission": {"bash": "ask" if asks else "allow"}}
    _save(home / ".config/opencode/opencode.json", settings)
    off = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")
    return {f"OPENCODE_DISABLE_{name}": "1" for name in off} | {
        "npm_config_fetch_retries": "0",
        "SCRIPTED_URL": url,
    }, []


def _opencode2(home, folder, url, trusted, asks):
    """Without --standalone it starts a service that outlives the test, and that all chats share."""
    return _opencode(home, folder, url, trusted, asks)[0], ["--standalone"]


_SET_UPS = dict(zip(PROGRAMS, (_claude, _codex, _gemini, _copilot, _opencode, _opencode2), strict=True))


def set_up(name, home, folder, url, trusted=True, asks=False):
    """The variables and the arguments to start it with. One that `asks` needs permission for a command."""
    variables, arguments = _SET_UPS[name](home, folder, url, trusted, asks)
    path = f"{executable(name).parent}:{os.environ['PATH']}"
    basics = {"HOME": str(home), "PATH": path, "LANG": "C.UTF-8", "TERM": "tmux-256color", "SHELL": "/bin/bash"}
    return basics | variables, arguments


def launch_command(name, home, folder, url, **options):
    """It inherits no variable, so no real key or login can reach it."""
    variables, arguments = set_up(name, home, folder, url, **options)
    return ["env", "-i", *(f"{key}={value}" for key, value in variables.items()), str(executable(name)), *arguments]
