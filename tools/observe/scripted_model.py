"""A model server that makes an agent run some shell commands, and then answers only "ok"."""

import json
from uuid import uuid4

from tools.observe.mock import MARKER, Json, ModelServer, offers_tools, reply, sse, strings


def tool_call(path: str, command: str) -> str:
    """A call of the agent's shell tool, in the dialect of `path`."""
    name = f"call_{uuid4().hex}"
    if path.endswith("/messages"):
        block = {"type": "tool_use", "id": name, "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
        return _message(block, delta, "tool_use")
    if path.endswith("/responses"):
        arguments = json.dumps({"cmd": command})
        item = {"type": "function_call", "call_id": name, "name": "exec_command"}
        item["arguments"] = arguments
        return sse(
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": "resp_0", "output": [item]}},
        )
    if path.endswith("/chat/completions"):
        function = {"name": "bash", "arguments": json.dumps(_described(command))}
        call = {"index": 0, "id": name, "type": "function", "function": function}
        answer = {"role": "assistant", "tool_calls": [call]}
        choice = {"index": 0, "delta": answer, "finish_reason": "tool_calls"}
        completion = {"id": "chat_0", "created": 0, "model": "mock", "choices": [choice]}
        return sse(completion) + "data: [DONE]\n\n"
    part = {"functionCall": {"name": "run_shell_command", "args": _described(command)}}
    content = {"role": "model", "parts": [part]}
    return sse({"candidates": [{"content": content, "finishReason": "STOP"}]})


def _message(block: Json, delta: Json, stop_reason: str) -> str:
    """In Anthropic's dialect. Claude Code reads a block's content only from its deltas."""
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{uuid4().hex}", "type": "message", "role": "assistant", "usage": usage}
    return sse(
        {"type": "message_start", "message": {**message, "content": []}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage},
        {"type": "message_stop"},
    )


def _described(command: str) -> Json:
    return {"command": command, "description": "Run a command"}


class ScriptedModel(ModelServer):
    def __init__(self, *commands: str, prompt: str = MARKER) -> None:
        super().__init__()
        self.commands, self.prompt = commands, prompt
        self.turns: list[Json] = []

    def answer(self, path: str, request: Json) -> Json | str | None:
        has_prompt = any(self.prompt in text for text in strings(request))
        if "token" in path.lower() or not (has_prompt and offers_tools(request)):
            return reply(path, request)
        self.turns.append(request)
        if len(self.turns) <= len(self.commands):
            return tool_call(path, self.commands[len(self.turns) - 1])
        if path.endswith("/messages"):
            text = {"type": "text_delta", "text": "ok"}
            return _message({"type": "text", "text": ""}, text, "end_turn")
        return reply(path, request)
