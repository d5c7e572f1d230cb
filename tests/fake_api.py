"""A loopback server that speaks seven wire formats, and refuses what the hosted APIs refuse. A word is a token."""

import json
import re
import threading
from dataclasses import dataclass, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from dyck_inspect.kinds import kind_of_prompt
from dyck_inspect.kinds.prompting import Style


@dataclass(frozen=True)
class Call:
    endpoint: str
    body: dict
    turns: list[str]
    cap: int | None
    stop: list[str] | None
    temperature: float | None

    @property
    def item(self):
        return kind_of_prompt(self.turns[-1]).item.from_prompt(self.turns[-1])

    @property
    def answer(self):
        return self.item.demonstration(Style())


@dataclass(frozen=True)
class Reply:
    text: str = ""
    finish: str = "stop"
    reasoning: str = ""
    status: int = 200
    code: str | None = None
    body: dict | str | None = None
    input_tokens: int = 10
    output_tokens: int = 2
    model: str = "m"
    native_finish: str | None = None


class FakeApi:
    """Answers rightly until a test sets `script`. `calls` holds every request, `served` those that got a reply."""

    def __init__(self):
        self.reset()
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler, bind_and_activate=False)
        self._server.request_queue_size = 128
        self._server.server_bind()
        self._server.server_activate()
        self._server.api = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def reset(self):
        self.script = lambda call: Reply(call.answer)
        self.calls, self.served, self.files = [], [], {}
        self.batch_seconds = 0

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def start_batch(self, requests):
        """Take one of Anthropic's batches, and end it after `batch_seconds`."""
        results = []
        for request in requests:
            message = _anthropic(self.reply_to(_parse("/messages", request["params"])))
            results.append({"custom_id": request["custom_id"], "result": {"type": "succeeded", "message": message}})
        counts = {"processing": 0, "succeeded": len(results), "errored": 0, "canceled": 0, "expired": 0}
        batch = {"id": "b", "created_at": "2026-01-01T00:00:00Z", "request_counts": counts}
        ended = batch | {"processing_status": "ended", "results_url": f"{self.url}/results"}
        path = "/v1/messages/batches/b"
        self.files["/results"] = "\n".join(map(json.dumps, results))
        self.files[path] = json.dumps(batch | {"processing_status": "in_progress"})
        threading.Timer(self.batch_seconds, self.files.update, [{path: json.dumps(ended)}]).start()
        return self.files[path]

    def reply_to(self, call):
        if "hello, world" in call.turns[-1]:
            return Reply("Inspect asks this to learn whether reasoning summaries are allowed.")
        with self._lock:
            self.calls.append(call)
            reply = _refusal(call) or self.script(call)
            if reply.status == 200:
                self.served.append(call)
        return _decoded(reply, call) if reply.status == 200 else reply


def _refusal(call):
    thinking = call.body.get("thinking", {}).get("budget_tokens", 0)
    if call.endpoint == "anthropic" and any(stop.isspace() for stop in call.stop or []):
        return Reply("stop_sequences: each stop sequence must contain non-whitespace", status=400)
    if call.endpoint == "bedrock" and any(stop.isspace() for stop in call.stop or []):
        return Reply("The stop sequence value at inferenceConfig.stopSequences.0 is blank.", status=400)
    if call.endpoint == "anthropic" and call.cap <= thinking:
        return Reply("`max_tokens` must be greater than `thinking.budget_tokens`.", status=400)
    if call.endpoint == "responses" and call.cap is not None and call.cap < 16:
        return Reply("Invalid 'max_output_tokens': integer below minimum value. Expected a value >= 16.", status=400)
    return None


def _decoded(reply, call):
    text = reply.text
    for stop in call.stop or []:
        text = text.partition(stop)[0]
    room = None if call.cap is None else max(0, call.cap - len(reply.reasoning.split()))
    tokens = re.findall(r"\s*\S+", text)
    if room is not None and len(tokens) > room:
        return replace(reply, text="".join(tokens[:room]), finish="length", output_tokens=call.cap)
    return replace(reply, text=text)


def _text(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def _parse(path, body):
    temperature = body.get("temperature")
    if "generateContent" in path:
        config = body.get("generationConfig", {})
        turns = [_text(turn["parts"]) for turn in body["contents"]]
        settings = config.get("maxOutputTokens"), config.get("stopSequences"), config.get("temperature")
        return Call("google", body, turns, *settings)
    if path.endswith("/converse"):
        config, turns = body["inferenceConfig"], [_text(turn["content"]) for turn in body["messages"]]
        return Call("bedrock", body, turns, config.get("maxTokens"), config.get("stopSequences"), None)
    if path.endswith("/conversations"):
        config, turns = body["completion_args"], [_text(turn["content"]) for turn in body["inputs"]]
        return Call("mistral", body, turns, config.get("max_tokens"), config.get("stop"), config.get("temperature"))
    if path.endswith("/responses"):
        turns = [body["input"]] if isinstance(body["input"], str) else [_text(t["content"]) for t in body["input"]]
        return Call("responses", body, turns, body.get("max_output_tokens"), body.get("stop"), temperature)
    if "prompt" in body:
        return Call("completions", body, [body["prompt"]], body.get("max_tokens"), body.get("stop"), temperature)
    turns = [_text(turn["content"]) for turn in body["messages"]]
    if path.endswith("/messages"):
        return Call("anthropic", body, turns, body["max_tokens"], body.get("stop_sequences"), temperature)
    cap = body.get("max_tokens", body.get("max_completion_tokens"))
    return Call("chat", body, turns, cap, body.get("stop"), temperature)


def _usage(reply, read="prompt_tokens", written="completion_tokens", total="total_tokens"):
    return {read: reply.input_tokens, written: reply.output_tokens, total: reply.input_tokens + reply.output_tokens}


def _openai(reply, choice):
    choices = [{"index": 0, "finish_reason": reply.finish, "native_finish_reason": reply.native_finish, **choice}]
    head = {"id": "x", "object": "chat.completion", "created": 0, "model": reply.model}
    return head | {"choices": choices, "usage": _usage(reply)}


def _chat_stream(reply):
    """With no stop reason, the stream breaks off before its counts too."""
    whole = _chat(reply) | {"object": "chat.completion.chunk"}
    chunks = [whole | {"choices": [{"index": 0, "delta": {"role": "assistant", "content": reply.text}}], "usage": None}]
    if reply.finish:
        chunks.append(whole | {"choices": [{"index": 0, "delta": {}, "finish_reason": reply.finish}]})
    return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks) + "data: [DONE]\n\n" * bool(reply.finish)


def _mistral(reply):
    outputs = [{"object": "entry", "type": "message.output", "role": "assistant", "content": reply.text}]
    return {"object": "conversation.response", "conversation_id": "c", "outputs": outputs, "usage": _usage(reply)}


def _chat(reply):
    message = {"role": "assistant", "content": reply.text, "reasoning_content": reply.reasoning or None}
    return _openai(reply, {"message": message})


def _responses(reply):
    content = [{"type": "output_text", "text": reply.text, "annotations": []}]
    thought = {"type": "reasoning", "id": "r", "summary": [{"type": "summary_text", "text": reply.reasoning}]}
    message = {"type": "message", "id": "m", "role": "assistant", "status": "completed", "content": content}
    reason = {"length": "max_output_tokens", "content_filter": "content_filter"}.get(reply.finish)
    details = {"input_tokens_details": {"cached_tokens": 0}, "output_tokens_details": {"reasoning_tokens": 0}}
    return {
        **{"id": "x", "object": "response", "created_at": 0, "model": "m", "tools": [], "tool_choice": "auto"},
        "parallel_tool_calls": True,
        "status": "incomplete" if reason else "completed" if reply.finish == "stop" else reply.finish,
        "incomplete_details": reason and {"reason": reason},
        "output": [thought] * bool(reply.reasoning) + [message] * bool(reply.text),
        "usage": _usage(reply, "input_tokens", "output_tokens") | details,
    }


def _anthropic(reply):
    thought = {"type": "thinking", "thinking": reply.reasoning, "signature": "s"}
    return {
        **{"id": "x", "type": "message", "role": "assistant", "model": "m"},
        "content": [thought] * bool(reply.reasoning) + [{"type": "text", "text": reply.text}] * bool(reply.text),
        "stop_reason": {"stop": "end_turn", "length": "max_tokens", "content_filter": "refusal"}.get(
            reply.finish, reply.finish
        ),
        "usage": {"input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens},
    }


def _anthropic_stream(reply):
    message = _anthropic(reply)
    events = [{"type": "message_start", "message": message | {"content": [], "stop_reason": None}}]
    for index, block in enumerate(message["content"]):
        events.append({"type": "content_block_start", "index": index, "content_block": block})
        events.append({"type": "content_block_stop", "index": index})
    delta = {"stop_reason": message["stop_reason"]}
    events += [{"type": "message_delta", "delta": delta, "usage": message["usage"]}, {"type": "message_stop"}]
    return _events(events)


def _responses_stream(reply):
    return _events([{"type": "response.completed", "response": _responses(reply)}])


def _events(events):
    return "".join(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n" for event in events)


def _google(reply):
    parts = [{"text": reply.reasoning, "thought": True}] * bool(reply.reasoning) + [{"text": reply.text}]
    finish = {"stop": "STOP", "length": "MAX_TOKENS", "content_filter": "SAFETY"}.get(reply.finish, reply.finish)
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": finish}],
        "usageMetadata": _usage(reply, "promptTokenCount", "candidatesTokenCount", "totalTokenCount"),
    }


def _bedrock(reply):
    return {
        "output": {"message": {"role": "assistant", "content": [{"text": reply.text}]}},
        "stopReason": {"stop": "end_turn", "length": "max_tokens"}.get(reply.finish, reply.finish),
        "usage": _usage(reply, "inputTokens", "outputTokens", "totalTokens"),
        "metrics": {"latencyMs": 1},
    }


_BODIES = {
    "bedrock": _bedrock,
    "chat": _chat,
    "completions": lambda reply: _openai(reply, {"text": reply.text}),
    "responses": _responses,
    "anthropic": _anthropic,
    "google": _google,
    "mistral": _mistral,
}
_STREAMS = {"anthropic": _anthropic_stream, "chat": _chat_stream, "responses": _responses_stream}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        content = self.server.api.files.get(self.path)
        self._send(200 if content else 404, content or "")

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if "count_tokens" in self.path:
            self._send(200, json.dumps({"input_tokens": 1}))
            return
        if "/batches" in self.path:
            self._send(200, self.server.api.start_batch(body["requests"]))
            return
        call = _parse(self.path.partition("?")[0], body)
        reply = self.server.api.reply_to(call)
        if reply.body is not None:
            self._send(reply.status, reply.body if isinstance(reply.body, str) else json.dumps(reply.body))
        elif reply.status != 200 and call.endpoint == "bedrock":
            self._send(reply.status, json.dumps({"__type": "ValidationException", "message": reply.text}))
        elif reply.status != 200 and self.path.endswith("/invocations"):
            message = f'Received client error ({reply.status}) from primary with message "{reply.text}".'
            self._send(424, json.dumps({"__type": "ModelError", "Message": message}))
        elif reply.status != 200:
            error = {"message": reply.text, "type": "invalid_request_error", "code": reply.code or reply.status}
            self._send(reply.status, json.dumps({"type": "error", "error": error}))
        elif body.get("stream"):
            self._send(200, _STREAMS[call.endpoint](reply), "text/event-stream")
        else:
            self._send(200, json.dumps(_BODIES[call.endpoint](reply)))

    def _send(self, status, text, media_type="application/json"):
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(text.encode())))
        self.send_header("Retry-After", "0.01")
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass
