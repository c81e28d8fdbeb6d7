"""What the real assistants' tests do not reach: older records, appends, limits and what is left alone."""

import json
import os
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from apm_tui.assistants.claude.store import ClaudeStore
from apm_tui.assistants.opencode.database import opened
from apm_tui.assistants.readers import chat_library, transcripts_in
from apm_tui.assistants.transcripts import stamps
from apm_tui.assistants.transcripts.json_lines import open_plain
from apm_tui.assistants.transcripts.stamps import FileStamps
from apm_tui.model.marks import RETURN_MARK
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


@pytest.mark.parametrize(
    ("written", "status", "gaps"),
    [(1, 1, 0), ("0", 0, 0), (0.0, 0, 0), ("killed", None, 1), (0.5, None, 1), (1e999, None, 1), (10**400, None, 1)],
)
def test_an_exit_status_is_a_whole_number_or_its_record_is_not_understood(tmp_path, written, status, gaps):
    item = {"type": "CommandExecution", "id": 7, "command": ["pytest"], "cwd": "/", "exit_code": written}
    path = codex_file(tmp_path / "chat.jsonl", {"type": "item_completed", "item": item})
    (chat,) = transcripts_in(path)
    (command,) = chat.commands.values()
    assert (command.id, repr(command.status), len(chat.gaps)) == ("7", repr(status), gaps)


def test_an_append_reads_only_the_new_bytes_and_a_half_written_line_is_waited_for(tmp_path):
    chat = ClaudeChat(tmp_path).prompt().run("ls")
    (reader,) = ClaudeStore(FileStamps()).find([str(tmp_path)])
    reader.read()
    chat.run("pwd")
    assert len(reader.read().commands) == 2 and reader.bytes_read == chat.path.stat().st_size
    whole = chat.run("id").path.read_bytes()
    chat.path.write_bytes(whole[:-30])
    reader.read()
    chat.path.write_bytes(whole)
    assert (reader.read().gaps, all(command.ended for command in reader.read().commands.values())) == ([], True)


def test_limits_and_links(tmp_path, monkeypatch):
    chat = ClaudeChat(tmp_path).prompt().run("cat big", "x" * 5_000).run("ls", "a")
    chat.path.with_name("link.jsonl").symlink_to(chat.path)
    monkeypatch.setattr(limits, "TRANSCRIPT_LINE_BYTES", 2_000)
    (reader,) = ClaudeStore(FileStamps()).find([str(tmp_path)])
    assert reader.read().gaps and [bool(each.ended) for each in reader.read().commands.values()] == [False, True]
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


def test_a_link_or_a_pipe_is_not_opened(tmp_path):
    (tmp_path / "key").write_text("secret")
    (tmp_path / "link").symlink_to(tmp_path / "key")
    os.mkfifo(tmp_path / "pipe")
    for name in ("link", "pipe"):
        with pytest.raises(OSError):
            open_plain(tmp_path / name)


def read(chat):
    return transcripts_in(chat.path)[0]


def test_secrets_are_masked_in_every_text_before_it_is_cut(tmp_path):
    secret = "s3cr3tvalue99"
    assignment = f"API_TOKEN=\x1b[1m{secret}\x1b[0m"
    chat = ClaudeChat(tmp_path).prompt(assignment).write("log.md", assignment)
    chat.run(f"API_TOKEN={secret} pytest", f"{'x' * 20_000}\nAPI_TOKEN={secret}\n{'y' * (24_000 - len(secret) - 1)}")
    chat.record("custom-title", customTitle=assignment).record("assistant", assignment)
    chat.record("assistant", assignment, isApiErrorMessage=True)
    found = read(chat)
    (command,), ((edit,),) = found.commands.values(), found.edits.values()
    texts = [found.prompts[0].text, str(edit.text), command.text, str(command.output)]
    texts += [found.title, found.answer, found.trouble]
    assert all("REDACTED" in text and secret not in text for text in texts)


def test_only_the_users_own_messages_are_prompts(tmp_path):
    def queue(operation, text=None):
        chat.append(json.dumps({"type": "queue-operation", "operation": operation, "content": text}))

    chat = ClaudeChat(tmp_path).record("user", "Implement the following plan:\n# Plan", planContent="# Plan").run("ls")
    for text in ("while it works", "taken back", "for later", "<task-notification>done</task-notification>"):
        queue("enqueue", text)
    queue("remove")
    queue("popAll", "taken back")
    chat.prompt("for later").prompt("<command-message>go</command-message><command-name>/go</command-name>")
    chat.record("user", [{"text": "<ide_selection>x</ide_selection>"}, {"text": "with a selection"}])
    chat.record("user", "A skill's text", isMeta=True).record("user", "So far…", isCompactSummary=True)
    chat.record("user", "For a subagent", isSidechain=True).record("user", "A peer", origin={"kind": "peer"})
    for text in ("<command-name>/model</command-name>", "<bash-input>ls</bash-input>", "[Request interrupted by user]"):
        chat.prompt(text)
    chat.prompt(f'\n\n<pasted_content id="03a8">\n{RETURN_MARK} Mend it.\n</pasted_content id="03a8">\n')
    found = read(chat.prompt(f"{RETURN_MARK} Mend it."))
    assert [prompt.text for prompt in found.prompts] == [
        "# Plan",
        "while it works",
        "for later",
        "/go",
        "with a selection",
    ]
    assert [prompt.is_queued for prompt in found.prompts] == [False, True, False, False, False]
    assert (len(found.returns), found.turn, found.gaps) == (2, "working", [])


def test_a_turn_of_an_older_claude_code_ends_at_its_hook_summary_unless_the_hook_blocked(tmp_path):
    def say(text):
        chat.append(json.dumps({"type": "assistant", "message": {"id": "one", "content": [{"text": text}]}}))

    chat = ClaudeChat(tmp_path).prompt().record("assistant", "Nearly.")
    chat.record("user", "Stop hook feedback:\nNo.", isMeta=True).record("system", subtype="stop_hook_summary")
    assert (read(chat).turn, read(chat).replies) == ("working", [])
    chat.call("AskUserQuestion")
    assert read(chat).turn == "waiting"
    chat.result("Yes")
    say("First part.")
    say("Second part.")
    found = read(chat.record("system", subtype="stop_hook_summary"))
    assert (found.turn, found.replies) == ("ended", [("First part.\n\nSecond part.", found.latest)])


def write_lines(path, *records):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps({"timestamp": "2026-01-01T00:00:00Z"} | each) + "\n" for each in records))
    return path


def test_gemini_is_found_in_its_sandbox_and_words_before_a_call_end_no_turn(tmp_path):
    project, said = Path.home() / ".cache/.gemini/tmp/kite", {"id": "b", "type": "gemini", "content": "I will look."}
    call = {"id": "c", "name": "run_shell_command", "args": {"command": "ls"}, "status": "scheduled"}
    prompt = {"id": "a", "type": "user", "content": "Go"}
    write_lines(project / "chats/session.jsonl", prompt, said, said | {"toolCalls": [call]})
    (project / ".project_root").write_text(str(tmp_path))
    with chat_library(tmp_path).since(0) as (chat,):
        assert (chat.turn, chat.answered_at, chat.replies, chat.doing) == ("working", 0, [], "$ ls")


def test_a_codex_fork_whose_origin_is_gone_says_so(tmp_path):
    meta = {"id": "fork", "cwd": str(tmp_path), "history_base": {"thread_id": "gone", "end_byte_offset": 9}}
    write_lines(
        Path.home() / ".codex/sessions/2026/01/01/rollout-fork.jsonl", {"type": "session_meta", "payload": meta}
    )
    with chat_library(tmp_path).since(0) as (chat,):
        assert [gap.reason for gap in chat.gaps] == ["the chat that it was forked from was not found"]


def test_an_upgraded_opencode_database_of_another_channel_gives_each_chat_once(tmp_path):
    (path := Path.home() / ".local/share/opencode/opencode-stable.db").parent.mkdir(parents=True)
    state = {"status": "completed", "input": {"command": "ls"}, "content": [{"text": "a"}], "metadata": {"exit": 3}}
    part = {"type": "tool", "id": "call", "name": "shell", "state": state, "time": {"created": 5, "completed": 6}}
    times = "time_created DEFAULT 5, time_updated DEFAULT 5"
    with sqlite3.connect(path) as database:
        database.executescript(f"""
            CREATE TABLE session (id, directory, parent_id, title, {times});
            CREATE TABLE message (id, session_id, data, {times});
            CREATE TABLE part (id, message_id, session_id, data, {times});
            CREATE TABLE session_v2 (id, directory, parent_id, title, {times});
            CREATE TABLE session_message (id, session_id, type, seq, data, {times});
            CREATE TABLE session_part (message_id, session_id, ordinal, data, {times});
            INSERT INTO session (id, directory) VALUES ('old', '{tmp_path}'), ('both', '{tmp_path}'), ('far', '/far');
            INSERT INTO session_v2 (id, directory) VALUES ('both', '{tmp_path}');
            INSERT INTO session_message VALUES ('m', 'both', 'assistant', 1, '{{"time": {{}}, "content": []}}', 5, 5);
            INSERT INTO session_part VALUES ('m', 'both', 0, '{json.dumps(part)}', 5, 5);
        """)
    with chat_library(tmp_path).since(0) as chats:
        found = sorted((chat.id, [call.status for call in chat.commands.values()], chat.fault) for chat in chats)
    assert found == [("both", [3], ""), ("old", [], "")]


def test_the_state_follows_this_projects_chats_at_a_cost_that_does_not_grow(tmp_path, monkeypatch):
    (tmp_path / "ours").mkdir()
    chats = [ClaudeChat(tmp_path / "ours").prompt() for _ in range(100)]
    library = chat_library(tmp_path / "ours")
    assert chat_library(tmp_path / "ours") is library
    states, looked_at = [library.state(), library.state()], []
    monkeypatch.setattr(subprocess, "Popen", None)
    ClaudeChat(tmp_path / "theirs").prompt()
    states.append(library.state())
    assert len(set(states)) == 1
    for change in (chats[-1].prompt, ClaudeChat(tmp_path / "ours").prompt):
        change()
        states.append(library.state())
    chats[0].prompt()
    states.append(max(library.state() for _ in range(10)))  # an old chat is looked at in its turn
    assert len(set(states)) == 4
    monkeypatch.setattr(
        stamps, "stamp_of", lambda path, stamp_of=stamps.stamp_of: looked_at.append(path) or stamp_of(path)
    )
    assert library.state() == states[-1] and 0 < len(looked_at) <= 32


def test_the_registry_of_assistants_loads_no_reader():
    code = "import sys, apm_tui.assistants; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "apm_tui.assistants.claude" in loaded and "transcript" not in loaded and "sqlite3" not in loaded
