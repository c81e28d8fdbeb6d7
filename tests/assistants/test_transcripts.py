"""What the real assistants' tests do not reach: older records, appends, limits and what is left alone."""

import json
import sqlite3
from pathlib import Path

import pytest

from apm_tui.assistants.claude.store import ClaudeStore
from apm_tui.assistants.opencode.database import opened
from apm_tui.assistants.readers import transcripts_in
from apm_tui.assistants.transcripts.stamps import FileStamps
from apm_tui.support import limits
from tests.helpers.transcripts import ClaudeChat


def codex_file(path, *payloads):
    records = [{"type": "response_item", "timestamp": "2026-01-01T00:00:00Z", "payload": each} for each in payloads]
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def test_an_old_codex_command_is_followed_through_its_waits(tmp_path):
    def call(name, call_id, **given):
        return {"type": "function_call", "name": name, "call_id": call_id, "arguments": json.dumps(given)}

    def output(call_id, text):
        return {"type": "function_call_output", "call_id": call_id, "output": text}

    path = codex_file(
        tmp_path / "chat.jsonl",
        call("exec_command", "a", cmd="pytest"),
        output("a", "Process running with session ID 7\nOutput:\n..F"),
        call("write_stdin", "b", session_id=7),
        output("b", "Process exited with code 1\nOutput:\n\n1 failed"),
    )
    (command,) = transcripts_in(path)[0].commands.values()
    assert (command.id, command.status, str(command.output)) == ("a", 1, "..F\n1 failed")


def test_an_append_reads_only_the_new_bytes_and_a_half_written_line_is_waited_for(tmp_path):
    chat = ClaudeChat(tmp_path).prompt().run("ls")
    (recording,) = ClaudeStore(FileStamps()).find([str(tmp_path)])
    recording.read()
    chat.run("pwd")
    assert len(recording.read().commands) == 2 and recording.bytes_read == chat.path.stat().st_size
    whole = chat.run("id").path.read_bytes()
    chat.path.write_bytes(whole[:-30])
    recording.read()
    chat.path.write_bytes(whole)
    assert (recording.read().gaps, all(command.ended for command in recording.read().commands.values())) == ([], True)


def test_limits_and_links(tmp_path, monkeypatch):
    chat = ClaudeChat(tmp_path).prompt().run("cat big", "x" * 5_000).run("ls", "a")
    chat.path.with_name("link.jsonl").symlink_to(chat.path)
    monkeypatch.setattr(limits, "TRANSCRIPT_LINE_BYTES", 2_000)
    (recording,) = ClaudeStore(FileStamps()).find([str(tmp_path)])
    assert recording.read().gaps and [bool(each.ended) for each in recording.read().commands.values()] == [False, True]
    monkeypatch.setattr(limits, "TRANSCRIPT_BYTES", 1_000)
    assert "larger than the limit" in transcripts_in(chat.path)[0].fault


def test_no_table_of_opencode_is_read_but_those_of_its_chats(tmp_path):
    path = Path(tmp_path, "opencode.db")
    with sqlite3.connect(path) as database:
        database.executescript("CREATE TABLE credential (key); CREATE TABLE session (id);")
    with opened(path) as database:
        assert list(database.execute("SELECT id FROM session")) == []
        for query in ("SELECT key FROM credential", "DELETE FROM session"):
            with pytest.raises(sqlite3.Error):
                database.execute(query)
