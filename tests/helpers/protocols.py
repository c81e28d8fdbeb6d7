"""The four wire formats that the assistants speak to a model: what a request holds, and how to stream a reply."""

import json
from typing import NamedTuple


class Call(NamedTuple):
    id: str
    name: str
    arguments: object  # text, for a tool that takes free text


def _texts(content):
    if isinstance(content, str):
        return [content]
    return [part["text"] for part in content or () if "text" in part]


class Messages:
    """Anthropic's, for Claude Code."""

    def tools(self, body):
        return [tool["name"] for tool in body.get("tools", ())]

    def user_texts(self, body):
        return [text for each in body["messages"] if each["role"] == "user" for text in _texts(each["content"])]

    def events(self, body, reply, tokens):
        if isinstance(reply, Call):
            block = {"type": "tool_use", "id": reply.id, "name": reply.name, "input": {}}
            delta, reason = {"type": "input_json_delta", "partial_json": json.dumps(reply.arguments)}, "tool_use"
        else:
            block, delta, reason = {"type": "text", "text": ""}, {"type": "text_delta", "text": reply}, "end_turn"
        usage = {"input_tokens": tokens, "output_tokens": 5}
        message = {"id": f"msg_{id(body)}_{len(body['messages'])}", "type": "message", "role": "assistant"}
        yield {"type": "message_start", "message": message | {"model": body["model"], "content": [], "usage": usage}}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
        yield {"type": "message_stop"}


class Responses:
    """OpenAI's newer one, for Codex."""

    def tools(self, body):
        listed = [*body.get("tools", ()), *(tool for item in body["input"] for tool in item.get("tools", ()))]
        nested = [inner for tool in listed for inner in tool.get("tools", [tool])]
        return [tool.get("name", tool["type"]) for tool in nested]

    def user_texts(self, body):
        return [text for item in body["input"] if item.get("role") == "user" for text in _texts(item["content"])]

    def events(self, body, reply, tokens):
        if not isinstance(reply, Call):
            item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply}]}
        elif isinstance(reply.arguments, str):
            item = {"type": "custom_tool_call", "call_id": reply.id, "name": reply.name, "input": reply.arguments}
        else:
            arguments = json.dumps(reply.arguments)
            item = {"type": "function_call", "call_id": reply.id, "name": reply.name, "arguments": arguments}
        usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
        yield {"type": "response.created", "response": {"id": "response"}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": "response", "usage": usage}}


class Completions:
    """OpenAI's older one, for Copilot CLI and OpenCode."""

    user_texts = Messages.user_texts

    def tools(self, body):
        return [tool.get("function", tool.get("custom"))["name"] for tool in body.get("tools") or ()]

    def events(self, body, reply, tokens):
        if isinstance(reply, Call):
            function = {"name": reply.name, "arguments": json.dumps(reply.arguments)}
            delta = {"tool_calls": [{"index": 0, "id": reply.id, "type": "function", "function": function}]}
        else:
            delta = {"content": reply}
        chunk = {"id": "chat", "object": "chat.completion.chunk", "created": 1, "model": body["model"]}
        reason = "tool_calls" if isinstance(reply, Call) else "stop"
        usage = {"prompt_tokens": tokens, "completion_tokens": 5, "total_tokens": tokens + 5}
        yield chunk | {"choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
        yield chunk | {"choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}


class GenerateContent:
    """Google's, for Gemini CLI."""

    def tools(self, body):
        return [each["name"] for tool in body.get("tools", ()) for each in tool.get("functionDeclarations", ())]

    def user_texts(self, body):
        return [text for each in body["contents"] if each["role"] == "user" for text in _texts(each["parts"])]

    def events(self, body, reply, tokens):
        part = {"text": reply}
        if isinstance(reply, Call):
            part = {"functionCall": {"id": reply.id, "name": reply.name, "args": reply.arguments}}
        usage = {"promptTokenCount": tokens, "candidatesTokenCount": 5, "totalTokenCount": tokens + 5}
        candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
        yield {"candidates": [candidate], "usageMetadata": usage}


BY_PATH_ENDING = {
    "/messages": Messages(),
    "/responses": Responses(),
    "/chat/completions": Completions(),
    ":streamGenerateContent": GenerateContent(),
}
