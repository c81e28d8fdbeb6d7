"""The step from format 1 (releases 0.1 and 0.2) to format 2. It names stored fields, and no class that may change."""

import json
import re
from sqlite3 import Connection
from typing import Any

from apm_tui.support.plain import digest, one_line
from apm_tui.support.secrets import mask

_CHECK_COMMAND = ("", "check")  # its scope and name in format 1
# In these languages release 0.1 quoted a removed test's annotation, and 0.2 its name. Only the path is in both.
_ANNOTATED_TEST = re.compile(r"(.+?\.(?:java|rs|cs)): ")
_NOT_TRIED = "the check was run before apm-tui tried changes"


def migrate(connection: Connection) -> None:
    """Turn a format 1 journal into format 2, within the caller's transaction."""
    _rekey_dismissals(connection)
    mask_format_1(connection)
    _turn_check_runs_into_proofs(connection)
    connection.execute("DELETE FROM facts WHERE name GLOB 'no verdict *' OR name GLOB 'check tried *'")
    connection.execute("UPDATE OR REPLACE facts SET name = 'unconfirmed check' WHERE scope = '' AND name = 'check'")


def mask_format_1(connection: Connection) -> None:
    """Mask all text in a format 1 journal, but for the check command. Keys and hashes stay, so marks still apply."""
    for event_id, detail in connection.execute("SELECT id, detail FROM events").fetchall():
        if (masked := mask(detail)) != detail:
            connection.execute("UPDATE events SET detail = ? WHERE id = ?", (masked, event_id))
    for version_id, text in connection.execute("SELECT id, text FROM versions").fetchall():
        if (masked := mask(text)) != text:
            row = (masked, len(masked.encode()), version_id)
            connection.execute("UPDATE versions SET text = ?, size = ? WHERE id = ?", row)
    for scope, name, value in connection.execute("SELECT scope, name, value FROM facts").fetchall():
        if (scope, name) != _CHECK_COMMAND and (masked := _masked_json(value)) != value:
            connection.execute("UPDATE facts SET value = ? WHERE scope = ? AND name = ?", (masked, scope, name))


def _masked_json(stored: str) -> str:
    try:
        value = json.loads(stored)
    except ValueError:
        return mask(stored)
    masked = _with_masked_strings(value)
    return stored if masked == value else json.dumps(masked)


def _with_masked_strings(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_masked_strings(item) for key, item in value.items()}
    if isinstance(value, list):
        if value and all(isinstance(item, str) and "\n" not in item for item in value):
            return mask("\n".join(value)).split("\n")  # lines of output, over which a private key may be spread
        return [_with_masked_strings(item) for item in value]
    return mask(value) if isinstance(value, str) else value


def _rekey_dismissals(connection: Connection) -> None:
    """Give each dismissal the key that its flag has from format 2 on."""
    query = "SELECT id, run, kind, subject, detail FROM events WHERE kind IN ('dismissed', 'restored') ORDER BY id"
    events = connection.execute(query).fetchall()
    new_keys = {key: new_key for *_, key, detail in events if (new_key := _new_key(key, detail))}
    dismissed: dict[tuple[str, str], set[str]] = {}  # by run and new key, the old keys that are dismissed
    for event_id, run, kind, key, _ in events:
        if key not in new_keys:
            continue
        old_keys = dismissed.setdefault((run, new_keys[key]), set())
        if kind == "dismissed":
            old_keys.add(key)
        else:
            old_keys.discard(key)
        # Where several old keys become one, restoring one of them must not undo the others' dismissals.
        if kind == "dismissed" or not old_keys:
            connection.execute("UPDATE events SET subject = ? WHERE id = ?", (new_keys[key], event_id))


def _new_key(key: str, detail: str) -> str | None:
    """A dismissal's detail is `TASK RULE: QUOTE`. None if no reading of it gives the stored key."""
    for found in re.finditer(r"(?:^| )([\w-]+): ", detail):
        task, rule, quote = detail[: found.start()], found[1], detail[found.end() :]
        if digest(rule, task, quote) == key:
            if rule == "tests-removed" and (test := _ANNOTATED_TEST.match(quote)):
                quote = test[1]
            return digest(rule, task, one_line(mask(quote)))
    return None


def _turn_check_runs_into_proofs(connection: Connection) -> None:
    # `rerun` is release 0.1's fact. Where a task has both, its `check run` is the later one, and replaces it.
    for prefix, as_proof in (("rerun ", _proof_from_rerun), ("check run ", _proof_from_check_run)):
        query = "SELECT scope, name, value FROM facts WHERE name GLOB ?"
        for run, name, value in connection.execute(query, (f"{prefix}*",)).fetchall():
            task = name.removeprefix(prefix)
            try:
                proof = as_proof(json.loads(value))
            except (ValueError, KeyError, TypeError):
                continue  # no release could read it; it is left as it is
            connection.execute("DELETE FROM facts WHERE scope = ? AND name = ?", (run, name))
            if proof:
                proof.setdefault("at", _last_checked_at(connection, run, task))
                row = (run, f"proof {task}", json.dumps(proof))
                connection.execute("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", row)


def _proof_from_rerun(rerun: dict[str, Any]) -> dict[str, Any] | None:
    return _proof(rerun["command"], rerun["status"], [rerun["last_line"]], rerun["last_line"])


def _proof_from_check_run(check: dict[str, Any]) -> dict[str, Any] | None:
    """None for a failure on code that had changed since, which raised no flag."""
    if check["status"] and check.get("is_stale"):
        return None
    last_line = next((line for line in reversed(check["lines"]) if line.strip()), "")
    # The flag's quote ended with the code's hash, and a dismissal holds only for the same quote.
    proof = _proof(check["command"], check["status"], check["lines"], f"{last_line} (code {check['code'][:7]})")
    return proof | {"at": check["at"], "seconds": check["seconds"]}


def _proof(command: str, status: int, output: list[str], failure: str) -> dict[str, Any]:
    """The fields of a model.proof.Proof. The empty tree says that the code which it ran on is unknown."""
    outcome = {"failures": {command: failure}, "broken": [command]} if status else {"not_tried": _NOT_TRIED}
    run = {"command": command, "exit_status": status, "output": output, "seconds": 0}
    return run | {"tree": "", "change": "unknown"} | outcome


def _last_checked_at(connection: Connection, run: str, task: str) -> float:
    query = "SELECT max(at) FROM events WHERE run = ? AND kind = 'checked' AND subject = ?"
    return connection.execute(query, (run, task)).fetchone()[0] or 0
