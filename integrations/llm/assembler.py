"""Assembles a Chat Completions stream into one message, in all the shapes that vendors send."""

import json
import secrets
from dataclasses import dataclass, field, replace
from typing import Any

from integrations.json_data import Json
from integrations.llm.chat_format import to_chat
from integrations.llm.messages import AssistantMessage, ToolCall
from integrations.llm.model import DOWN, Completion, ModelFailure, ModelRequest, Outage, Usage
from integrations.llm.reasoning_tags import ReasoningFilter, without_unopened_reasoning
from integrations.llm.refusals import FILTERED, StreamError
from integrations.wording import well_formed

# In bytes. A model that loops is cut off at these, as it would be by its vendor's own limit.
MAX_TEXT = 128_000
MAX_CALLS = 256_000
MAX_REASONING = 1_000_000
_BYTES_A_TOKEN = 4
_CUT_OFF = "The arguments were cut off by the output limit. Call again with shorter ones."
_NOT_JSON = "The arguments were not one valid JSON object. Call again with valid JSON."
# Vendor fields that stream in pieces. Any other string is a label, repeated on each chunk.
_STREAMED = frozenset({"reasoning", "reasoning_content", "text", "summary", "signature"})


@dataclass
class _Fragments:
    index: int | None
    id: str
    name: str = ""
    arguments: str = ""
    extras: Json = field(default_factory=dict)


class Assembler:
    """Collects a stream's chunks into a `Completion`."""

    def __init__(self, request: ModelRequest) -> None:
        self._request = request
        self._finish_reason: str | None = None
        self._text_size = self._calls_size = self._reasoning_size = 0
        self._text: list[str] = []
        self._filter = ReasoningFilter()
        self._calls: list[_Fragments] = []
        self._extras: Json = {}
        self._usage: Json = {}

    @property
    def full(self) -> bool:
        """Whether the output has passed a limit, so that no more is to be read."""
        return (
            self._text_size > MAX_TEXT
            or self._calls_size > MAX_CALLS
            or self._reasoning_size > MAX_REASONING
        )

    def count_reasoning(self, piece: str) -> None:
        self._reasoning_size += _size(piece)

    def add(self, chunk: Json) -> bool:
        """Return whether it is full."""
        # OpenRouter follows an answer that the output limit cut off with an error.
        if chunk.get("error") and self._finish_reason != "length":
            raise StreamError(chunk)
        self._usage = chunk.get("usage") or (chunk.get("x_groq") or {}).get("usage") or self._usage
        if not chunk.get("choices"):
            return self.full
        choice = chunk["choices"][0]
        self._finish_reason = choice.get("finish_reason") or self._finish_reason
        delta = dict(choice.get("delta") or {})
        delta.pop("role", None)
        for fragment in delta.pop("tool_calls", None) or ():
            self._add_call(dict(fragment))
        content, refusal = delta.pop("content", None), delta.pop("refusal", None)
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        written: str = content or refusal or ""
        if not (text := self._filter.answer_in(written)):
            self.count_reasoning(written)
        room, self._text_size = MAX_TEXT - self._text_size, self._text_size + _size(text)
        if self._text_size > MAX_TEXT:
            text = well_formed(text).encode()[: max(room, 0)].decode(errors="ignore")
        if text:
            self._text.append(text)
            self._request.on_text(text)
        self._reasoning_size += _streamed_size(delta)
        _merge(self._extras, delta)
        return self.full

    def _add_call(self, fragment: Json) -> None:
        index, call_id = fragment.pop("index", None), fragment.pop("id", None) or ""
        function = fragment.pop("function", None) or {}
        fragment.pop("type", None)
        name, arguments = function.get("name") or "", function.get("arguments")
        if not isinstance(arguments, str):
            arguments = "" if arguments is None else json.dumps(arguments)

        self._calls_size += _size(arguments)
        call = self._continued_call(index, call_id, name, arguments)
        if call is None:
            call = _Fragments(index, call_id)
            self._calls.append(call)
            self._calls_size += MAX_CALLS // 1000  # empty calls can loop too
        call.id = call.id or call_id
        if name != call.name:
            call.name += name
        call.arguments += arguments
        _merge(call.extras, fragment)
        if call.name and arguments.rstrip().endswith("}"):
            whole = _read_call(call, cut_off=False)
            if not whole.defect:
                self._request.on_call(
                    next(n for n, each in enumerate(self._calls) if each is call), whole
                )

    def _continued_call(
        self, index: int | None, call_id: str, name: str, arguments: str
    ) -> _Fragments | None:
        """The call that a fragment belongs to. Neither index nor id can be trusted alone."""
        candidates = [call for call in self._calls if index is None or call.index == index]
        same_id = [call for call in candidates if call_id and call.id == call_id]
        if not candidates:
            return None
        call = (same_id or candidates)[-1]
        if not (name and call.name):
            return call
        if call_id and call.id and call_id != call.id:
            return None
        begins_again = name != call.name or arguments.lstrip().startswith("{")
        return None if begins_again and _parse(call.arguments) is not None else call

    def completion(self, *, ended: bool = False) -> Completion:
        """`ended` is the server's word that the stream is whole, though it gave no reason."""
        cut_off = self.full or self._finish_reason == "length"
        if self._finish_reason == "content_filter":
            raise ModelFailure(FILTERED)
        if not cut_off and (self._finish_reason or ("stop" if ended else "error")) == "error":
            raise Outage(DOWN)  # the stream ended before the answer did
        calls: list[ToolCall] = []
        for fragments in self._calls:
            call = _read_call(fragments, cut_off and fragments is self._calls[-1])
            taken = not fragments.id or any(other.id == fragments.id for other in calls)
            call_id = f"call_{secrets.token_hex(8)}" if taken else fragments.id
            calls.append(replace(call, id=call_id, vendor_fields=fragments.extras))
        text = without_unopened_reasoning("".join(self._text) + self._filter.rest)
        message = AssistantMessage(well_formed(text).strip(), calls, self._extras)
        used = self._estimated_usage() if self.full and not self._usage else self._usage
        return Completion(message, cut_off, _usage(used))

    def _estimated_usage(self) -> Json:
        """The vendor's count comes last and wasn't read, but the tokens are billed."""
        read = _size(
            json.dumps(
                [*map(to_chat, self._request.messages), *self._request.tools], ensure_ascii=False
            )
        )
        written = self._text_size + self._calls_size + self._reasoning_size
        return {
            "prompt_tokens": read // _BYTES_A_TOKEN,
            "completion_tokens": written // _BYTES_A_TOKEN,
        }


def _usage(used: Json) -> Usage:
    details, cost = used.get("prompt_tokens_details") or {}, used.get("cost")
    read = used.get("prompt_tokens") or 0
    # Gemini and xAI count reasoning in the total alone, as Mistral does the audio that it read.
    rest = (used.get("total_tokens") or 0) - read - (details.get("audio_tokens") or 0)
    return Usage(
        model_calls=1,
        input_tokens=read,
        output_tokens=max(used.get("completion_tokens") or 0, rest),
        cached_tokens=details.get("cached_tokens") or 0,
        cache_write_tokens=details.get("cache_write_tokens") or 0,
        cost=cost.get("total_cost") if isinstance(cost, dict) else cost,
    )


def _size(text: str) -> int:
    return len(text.encode(errors="replace"))


def _streamed_size(value: object, key: str = "") -> int:
    """Labels don't count, since each chunk repeats them."""
    if isinstance(value, dict):
        return sum(_streamed_size(each, name) for name, each in value.items())
    if isinstance(value, list):
        return sum(1 + _streamed_size(each) for each in value)
    return _size(value) if isinstance(value, str) and (key in _STREAMED or key == "data") else 0


def _read_call(fragments: _Fragments, cut_off: bool) -> ToolCall:
    # A stored name outside this alphabet would make every later request fail.
    name = fragments.name.strip().removeprefix("functions.")
    name = "".join(c if c.isascii() and (c.isalnum() or c == "-") else "_" for c in name)
    name = name[:64] or "unnamed"
    if cut_off:
        return ToolCall(name, {}, _CUT_OFF)
    if fragments.arguments.strip() in ("", "null"):
        return ToolCall(name, {})
    arguments = _parse(fragments.arguments)
    return ToolCall(name, {}, _NOT_JSON) if arguments is None else ToolCall(name, arguments)


def _parse(arguments: str) -> Json | None:
    try:
        value = json.loads(arguments, strict=False)  # models write raw newlines inside strings
        if isinstance(value, str):  # encoded twice
            value = json.loads(value, strict=False)
        value = json.loads(well_formed(json.dumps(value, ensure_ascii=False, allow_nan=False)))
    except (ValueError, RecursionError):
        return None
    return value if isinstance(value, dict) else None


def _merge(whole: Json, piece: Json) -> None:
    for key, value in piece.items():
        known = whole.get(key)
        if value is None:
            continue
        if isinstance(known, dict) and isinstance(value, dict):
            _merge(known, value)
        elif isinstance(known, list) and isinstance(value, list):
            _extend(known, value)
        elif isinstance(known, str) and isinstance(value, str) and key in _STREAMED:
            whole[key] += value
        else:
            whole[key] = value


def _extend(items: list[Any], pieces: list[Any]) -> None:
    """OpenRouter streams each item of `reasoning_details` in pieces that share type and index."""
    for piece in pieces:
        last = items[-1] if items else None
        if (
            isinstance(piece, dict)
            and isinstance(last, dict)
            and "index" in piece
            and "data" not in piece
            and all(piece.get(key) == last.get(key) for key in ("type", "index"))
        ):
            _merge(last, piece)
        else:
            items.append(piece)
