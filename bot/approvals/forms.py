"""The form that edits a draft. Its inputs come from the tool's schema."""

import json
import re
from contextlib import suppress
from datetime import date, datetime
from typing import Any

from pydantic_core import to_jsonable_python

from bot.approvals.action import Action
from bot.approvals.cards import LABELS
from bot.approvals.fields import YES_OR_NO, label_of, last_day, spell_value
from bot.approvals.gate import Draft, Gate
from bot.chat.platform import Limits
from bot.chat.splitting import size
from bot.chat.views import Form, FormError, Input
from integrations.calendar.events import DAY
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.calendar.ends import moved_end
from tools.examples.markup import PEOPLE
from tools.registry import EXCLUSIVE, MULTILINE, Tool
from tools.reminders.timing import typeable
from tools.when.schedule import Schedule

_SAVE = Text("Save", "저장")
_REASON = Text("Why not?", "거절 사유")
_LEFT_OUT = Text("To change {labels}, type a correction.", "{labels}: 메시지로 고쳐 주세요.")
_EMPTY = Text("It can't be empty.", "비워 둘 수 없습니다.")
_ADD_PEOPLE = Text("Add teammates", "팀원 추가")
_PICKED = "picked_people"
_PICKED_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:00\+00:00")
_MAX_CHOICES = 25


def reason_form(ctx: Context) -> Form:
    deny = ctx.say(LABELS["deny"])
    reason = Input(name="reason", label=ctx.say(_REASON), long=True, required=False)
    return Form(title=deny, submit=deny, inputs=[reason])


def edit_form(ctx: Context, tool: Tool, action: Action, limits: Limits | None) -> Form:
    """The form for an action. Where room is short, it has the tool's first parameters."""
    required = tool.schema["parameters"].get("required", ())
    texts = {**_texts(ctx, tool, action), **(action.typed or {})}
    moments = {n: v for n, v in _values(ctx, tool, action).items() if isinstance(v, date)}
    inputs = [
        Input(
            name=name,
            label=ctx.say(label_of(tool, name)),
            value=texts[name],
            long=tool.is_marked(name, MULTILINE) or "\n" in texts[name],
            required=name in required,
            choices=_choices(ctx, name, shape),
            moment=None if name in (action.typed or {}) else moments.get(name),
        )
        for name, shape in tool.parameters.items()
        if name not in ("id", "ids")  # it says which thing the card is about
        and action.can_change(name)
    ]
    shown = inputs
    if limits:
        shown = [each for each in inputs if size(each.value) <= limits.input_text][: limits.inputs]
    left_out = ", ".join(each.label for each in inputs if each not in shown)
    note = ctx.say(_LEFT_OUT.format(labels=left_out)) if left_out else ""
    name = _takes_people(tool)
    if limits and len(shown) < limits.inputs and name and action.can_change(name):
        at = next((n for n, each in enumerate(shown, 1) if each.name == name), len(shown))
        shown.insert(
            at, Input(name=_PICKED, label=ctx.say(_ADD_PEOPLE), required=False, people=True)
        )
    return Form(title=action.title, submit=ctx.say(_SAVE), inputs=shown, note=note)


async def read_edit(
    gate: Gate, ctx: Context, tool: Tool, action: Action, typed: dict[str, str]
) -> Draft | FormError:
    """Check a submitted form. What wasn't touched keeps its stored, more exact, value."""
    texts, required = _texts(ctx, tool, action), tool.schema["parameters"].get("required", ())
    typed = {name: _as_typed(ctx, text) for name, text in typed.items()}
    if (picked := typed.pop(_PICKED, "")) and (name := _takes_people(tool)):
        addresses = [ctx.mentioned[p].email or p for p in picked.split(", ") if p in ctx.mentioned]
        typed[name] = ", ".join(filter(None, [typed.get(name, texts[name]), *addresses]))
    changed = {
        name: _value(text, tool.parameters[name], exclusive=tool.is_marked(name, EXCLUSIVE))
        for name, text in typed.items()
        if name in texts
        and action.can_change(name)
        and text.strip().splitlines() != texts[name].strip().splitlines()
    }
    blamed = next(iter(typed), "")
    try:
        for blamed, value in changed.items():
            if value is None and blamed in required:
                raise Failure(_EMPTY)
            # A form is on the asker's clock, whatever zone the other arguments name.
            read = tool.validate(ctx, action.arguments | {blamed: value})[blamed]
            if isinstance(read, datetime):
                changed[blamed] = read.isoformat()
        changed = _end_following(ctx, tool, action, changed) | changed
        return await gate.draft(ctx, tool, action.arguments | changed)
    except Failure as failure:
        return FormError(
            input=blamed, text=f"{ctx.say(label_of(tool, blamed))}: {ctx.say(failure.text)}"
        )


def _end_following(ctx: Context, tool: Tool, action: Action, changed: Json) -> Json:
    """The end that goes with a moved start, if the start has moved."""
    if not (changed.get("start") and tool.is_marked("end", EXCLUSIVE)):
        return {}
    old = tool.validate(ctx, action.arguments)
    start = tool.validate(ctx, action.arguments | {"start": changed["start"]})["start"]
    if not all(isinstance(each, date) for each in (old["start"], old["end"], start)):
        return {}
    return {"end": moved_end(old["start"], old["end"], start).isoformat()}


def _takes_people(tool: Tool) -> str | None:
    lists = (name for name, shape in tool.parameters.items() if shape.get("type") == "array")
    return next((name for name in lists if tool.is_marked(name, PEOPLE)), None)


def _as_typed(ctx: Context, text: str) -> str:
    """What a picker gave, as the form would have spelled it."""
    if _PICKED_TIME.fullmatch(text):
        return _text(ctx, datetime.fromisoformat(text).astimezone(ctx.asker.zone), {})
    return text


def _texts(ctx: Context, tool: Tool, action: Action) -> dict[str, str]:
    values = _values(ctx, tool, action)
    return {name: _text(ctx, values[name], shape) for name, shape in tool.parameters.items()}


def _values(ctx: Context, tool: Tool, action: Action) -> Json:
    values = tool.validate(ctx, action.arguments)
    dates = {name: value for name, value in values.items() if isinstance(value, date)}
    values |= {
        name: last_day(end) for name, end in dates.items() if tool.is_marked(name, EXCLUSIVE)
    }
    return values


def _text(ctx: Context, value: object, shape: Json) -> str:
    match value:
        case None:
            return ""
        case datetime():
            return f"{value:%Y-%m-%d %H:%M}"
        case Schedule():
            return typeable(value, ctx.asker)
        case list() if _is_list_of_text(shape):
            return ", ".join(_text(ctx, each, {}) for each in value)
    plain = to_jsonable_python(value)
    return plain if isinstance(plain, str) else json.dumps(plain, ensure_ascii=False)


def _value(text: str, shape: Json, *, exclusive: bool) -> Any:
    """An input's text as an argument. The tool's validation reads numbers, times and JSON."""
    if not text.strip():
        return None
    if exclusive:
        with suppress(ValueError, OverflowError):
            return str(date.fromisoformat(text.strip()) + DAY)
    if _is_list_of_text(shape):
        return [item.strip() for item in re.split(r"[,;\n]", text) if item.strip()]
    return text


def _is_list_of_text(shape: Json) -> bool:
    return bool(shape.get("items", {}).get("type") == "string")


def _choices(ctx: Context, name: str, shape: Json) -> dict[str, str]:
    if shape.get("type") == "boolean":
        return {json.dumps(value): ctx.say(label) for value, label in YES_OR_NO.items()}
    values = shape.get("enum", ()) if shape.get("type") == "string" else ()
    if len(values) > _MAX_CHOICES:
        return {}
    return {value: spell_value(ctx, name, value) for value in values}
