"""The OpenCode plugin, under Node and with stand-ins for OpenCode's two interfaces."""

import json
import subprocess

import pytest

from apm_tui.hooks import STOP_HOOKS

ECHO = "node -p 'JSON.stringify({reason: fs.readFileSync(0, \"utf8\")})'"
ANSWER = {"finish": "stop", "agent": "plan", "providerID": "maker", "modelID": "large"}
OPENCODE = """
import plugin from "./plugin.mjs";
const [version, session, info] = JSON.parse(process.argv[2]);
const parts = [{ type: "reasoning", text: "Hm." }, { type: "text", text: "Done." }];
const print = async (prompt) => console.log(JSON.stringify(prompt));
if (version === 1) {
  const get = async () => ({ data: { directory: "/work", ...session } });
  const messages = async () => ({ data: [{ info, parts }] });
  const hooks = await plugin.server({ client: { session: { get, messages, promptAsync: ({ body }) => print(body) } } });
  await hooks.event({ event: { type: "session.idle", properties: { sessionID: "chat" } } });
} else {
  const get = async () => ({ location: { directory: "/work" }, ...session });
  const context = async () => [{ type: "assistant", content: parts }];
  const hook = (name, callback) => callback({ sessionID: "chat" });
  await plugin.setup({ session: { get, context, hook, prompt: print } });
}
"""


@pytest.fixture
def prompt_after_idle(tmp_path, needs):
    def run(version, session=None, answer=ANSWER, command=ECHO):
        (tmp_path / "plugin.mjs").write_text(STOP_HOOKS["opencode"].form.text(command, 60))
        (tmp_path / "opencode.mjs").write_text(OPENCODE)
        words = [needs("node"), tmp_path / "opencode.mjs", json.dumps([version, session, answer])]
        return json.loads(subprocess.run(words, capture_output=True, check=True).stdout or "null")

    return run


def test_the_message_goes_to_the_same_chat_agent_and_model(prompt_after_idle):
    first, second = prompt_after_idle(1), prompt_after_idle(2)

    told = {"session_id": "chat", "cwd": "/work", "last_assistant_message": "Done."}
    assert json.loads(first["parts"][0]["text"]) == json.loads(second["text"]) == told
    assert (first["agent"], first["model"]) == ("plan", {"providerID": "maker", "modelID": "large"})
    assert second["sessionID"] == "chat"


@pytest.mark.parametrize("version", [1, 2])
@pytest.mark.parametrize("case", [{"session": {"parentID": "parent"}}, {"command": "true"}, {"command": "echo broken"}])
def test_a_subagent_no_message_and_a_fault_give_no_prompt(prompt_after_idle, version, case):
    assert prompt_after_idle(version, **case) is None


@pytest.mark.parametrize("difference", [{"finish": "tool-calls"}, {"error": {"name": "Aborted"}}, {"summary": True}])
def test_an_idle_that_ends_no_answer_gives_no_prompt(prompt_after_idle, difference):
    assert prompt_after_idle(1, answer=ANSWER | difference) is None
