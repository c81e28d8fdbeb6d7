// apm-tui's stop hook for OpenCode 1 and 2. `apm-tui hooks install` wrote this file; `apm-tui hooks remove` deletes it.
import { execFile } from "node:child_process";

const COMMAND = "";

// What apm-tui hands back to a chat that has ended its turn, if anything.
function messageFor(sessionID, folder, answerParts) {
  const answer = answerParts.filter((part) => part.type === "text").map((part) => part.text).join("\n");
  return new Promise((resolve) => {
    const child = execFile("/bin/sh", ["-c", COMMAND], (error, output) => resolve(output));
    child.stdin.on("error", () => {});
    child.stdin.end(JSON.stringify({ session_id: sessionID, cwd: folder, last_assistant_message: answer }));
  }).then((output) => output && JSON.parse(output).reason);
}

// OpenCode 1 can't hold a turn open, so the message is a new prompt, for the same agent and model.
async function onIdleInOpenCode1(client, sessionID) {
  const path = { id: sessionID };
  const { data: session } = await client.session.get({ path });
  const { data: messages } = await client.session.messages({ path, query: { limit: 1 } });
  const { info, parts } = messages.at(-1);
  // A subagent's end, an error, an interruption and a compaction make a session idle too.
  if (session.parentID || info.finish !== "stop" || info.error || info.summary) return;
  const text = await messageFor(sessionID, session.directory, parts);
  if (!text) return;
  const model = { providerID: info.providerID, modelID: info.modelID };
  const body = { agent: info.agent, model, variant: info.variant, parts: [{ type: "text", text }] };
  await client.session.promptAsync({ path, body });
}

// OpenCode 2 waits for this function, and goes on with the turn if it has added a message.
async function onIdleInOpenCode2(sessions, sessionID) {
  const session = await sessions.get({ sessionID });
  if (session.parentID) return;
  const answer = (await sessions.context({ sessionID })).findLast((message) => message.type === "assistant");
  const text = await messageFor(sessionID, session.location.directory, answer?.content ?? []);
  if (text) await sessions.prompt({ sessionID, text });
}

// No fault of ours may reach the chat.
const ignore = () => {};

export default {
  id: "apm-tui",
  server: async ({ client }) => ({
    event: async ({ event }) => {
      if (event.type === "session.idle") onIdleInOpenCode1(client, event.properties.sessionID).catch(ignore);
    },
  }),
  setup: async ({ session }) => {
    await session?.hook("experimental.idle", ({ sessionID }) => onIdleInOpenCode2(session, sessionID).catch(ignore));
  },
};
