"""A scripted model on loopback. It plays the steps that it is given, and records what it was asked."""

import json
import threading
import time
from collections import deque
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from tests.helpers.protocols import BY_PATH_ENDING, Call


class Run(NamedTuple):
    command: str


class Write(NamedTuple):
    path: object
    text: str


class Delay(NamedTuple):
    """Holds the next step back, for so many seconds or until an event is set."""

    until: object


class Refuse(NamedTuple):
    """Answers with an HTTP error, also when the assistant tries again, until the steps are cleared."""

    status: int


class Request(NamedTuple):
    tools: list
    user_texts: list
    body: dict


def _call_for(step, tools):
    """Each assistant has its own names for running a command and writing a file."""
    if isinstance(step, Run):
        if "exec" in tools:
            return "exec", f"text(await tools.exec_command({json.dumps({'cmd': step.command})}))"
        if "exec_command" in tools:
            return "exec_command", {"cmd": step.command}
        if "shell" in tools:
            return "shell", {"command": step.command}
        name = next(name for name in ("Bash", "run_shell_command", "bash") if name in tools)
        return name, {"command": step.command, "description": "Run it"}
    path = str(step.path)
    if "exec" in tools or "apply_patch" in tools:
        added = "".join(f"+{line}\n" for line in step.text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
        return (
            ("exec", f"text(await tools.apply_patch({json.dumps(patch)}))")
            if "exec" in tools
            else ("apply_patch", patch)
        )
    forms = {
        "Write": {"file_path": path, "content": step.text},
        "write_file": {"file_path": path, "content": step.text},
        "create": {"path": path, "file_text": step.text},
        "write": {"path" if "shell" in tools else "filePath": path, "content": step.text},
    }
    return next((name, arguments) for name, arguments in forms.items() if name in tools)


class Model:
    """A step is a `Run`, `Write`, `Delay`, `Refuse`, raw `Call`, or text to answer. With none left it says "Done."."""

    def __init__(self):
        self.steps, self.requests = deque(), []
        self.on_prompt = lambda text: ()  # further steps, for what the user has just said
        self.tokens = 1_000
        self.is_headless = False  # a request with no tools is then no side request
        self._calls, self._heard = 0, []
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def will(self, *steps):
        self.steps.extend(steps)

    @property
    def heard(self):
        """All that the user has said in the chat, as the model last got it."""
        return "\n".join(self.requests[-1].user_texts) if self.requests else ""

    def reply(self, request):
        asks_for_title = "title" in json.dumps(request.body.get("text") or {})
        if asks_for_title or not (request.tools or self.is_headless):
            return '{"title": "A chat"}' if asks_for_title else "A chat"
        self.requests.append(request)
        said, self._heard = request.user_texts[len(self._heard) :], request.user_texts
        if said:
            self.will(*self.on_prompt("\n".join(said)))
        while self.steps and isinstance(self.steps[0], Delay):
            until = self.steps.popleft().until
            if isinstance(until, threading.Event):
                until.wait(120)
            else:
                time.sleep(until)
        if self.steps and isinstance(self.steps[0], Refuse):
            return self.steps[0]
        step = self.steps.popleft() if self.steps else "Done."
        if isinstance(step, Run | Write):
            self._calls += 1
            return Call(f"call_{self._calls}", *_call_for(step, request.tools))
        return step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path, model = self.path.partition("?")[0], self.server.model
        protocol = next((each for ending, each in BY_PATH_ENDING.items() if path.endswith(ending)), None)
        if protocol is None:
            self.send_error(404)
            return
        reply = model.reply(Request(protocol.tools(body), protocol.user_texts(body), body))
        with suppress(ConnectionError):
            if isinstance(reply, Refuse):
                self._refuse(reply.status)
                return
            self.send_response(200)
            self.send_header("Content-Type", "text/event-stream")
            self.end_headers()
            for event in protocol.events(body, reply, model.tokens):
                name = f"event: {event['type']}\n" if "type" in event else ""
                self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
            if path.endswith("/completions"):
                self.wfile.write(b"data: [DONE]\n\n")

    def _refuse(self, status):
        kind, words = ("rate_limit_error", "Slow down") if status == 429 else ("api_error", "The model fell over")
        error = {"type": kind, "code": status, "message": words}
        if status == 429:  # Gemini CLI tries again without end, unless it is told that the day's quota is used up
            quota = {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "PerDay"}]}
            error["details"] = [quota]
        body = json.dumps({"type": "error", "error": error}).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Retry-After", "0")
        self.send_header("X-Should-Retry", "false")
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
