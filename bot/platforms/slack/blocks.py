"""Views as Block Kit."""

import html
from datetime import datetime
from itertools import groupby

from bot.chat.splitting import split_text
from bot.chat.views import Button, Card, Field, Form, Home, Input, Notice, Reply
from bot.platforms.slack import rich_text as rich
from integrations.json_data import Json

MAX_TEXT = 3000
_MAX_FALLBACK = 3900  # `chat.update` takes 4,000 bytes, after escaping


def message(view: Reply | Notice | Card, tag: str) -> Json:
    """The tag rides on the first block, where `find` can see it."""
    blocks = blocks_of(view)
    words = "\n".join(rich.plain(block) for block in blocks if block["type"] == "rich_text")
    fallback = html.escape(words, quote=False).encode()[:_MAX_FALLBACK].decode(errors="ignore")
    if isinstance(view, Notice) and view.mention:
        fallback = f"<@{user_id(view.mention)}>{fallback}"
    blocks[0]["block_id"] = tag
    return {"text": fallback, "blocks": blocks}


def plain_message(view: Reply | Notice | Card, tag: str) -> Json:
    """For when Slack refuses `message`. Only buttons need blocks, and those get the simplest."""
    drawn = blocks_of(view)
    words = "\n".join(rich.plain(block) for block in drawn if block["type"] == "rich_text")
    if not view.buttons:
        return {"text": html.escape(words, quote=False), "mrkdwn": False, "blocks": []}
    pieces: list[Json] = [
        {"type": "section", "text": _plain(each)} for each in split_text(words, MAX_TEXT)
    ]
    pieces[0]["block_id"] = tag
    buttons = [block for block in drawn if block["type"] == "actions"]
    return message(view, tag) | {"blocks": [*pieces, *buttons]}


def home(page: Home) -> Json:
    blocks: list[Json] = []
    for heading, views in page.sections.items():
        blocks.append({"type": "header", "text": _plain(heading)})
        blocks += [block for view in views for block in blocks_of(view)]
    return {"type": "home", "blocks": blocks[:100]}


def modal(form: Form, metadata: str) -> Json:
    note = [{"type": "context", "elements": [_plain(form.note)]}] if form.note else []
    return {
        "type": "modal",
        "callback_id": "form",
        "private_metadata": metadata,
        "title": _plain(form.title[:24]),
        "submit": _plain(form.submit[:24]),
        "blocks": [*map(_input, form.inputs), *note],
    }


def _input(field: Input) -> Json:
    element: Json = {"type": "plain_text_input", "multiline": field.long}
    element |= {"initial_value": field.value} if field.value else {}
    if field.choices:
        options = {
            v: {"text": _plain(label[:75]), "value": v} for v, label in field.choices.items()
        }
        element = {"type": "static_select", "options": list(options.values())}
        element |= {"initial_option": options[field.value]} if field.value in options else {}
    elif isinstance(field.moment, datetime):
        element = {"type": "datetimepicker", "initial_date_time": int(field.moment.timestamp())}
    elif field.moment:
        element = {"type": "datepicker", "initial_date": field.moment.isoformat()}
    elif field.people:
        element = {"type": "multi_users_select"}
    return {
        "type": "input",
        "block_id": field.name,
        "label": _plain(field.label),
        "optional": not field.required,
        "element": element | {"action_id": field.name},
    }


def _plain(text: str) -> Json:
    return {"type": "plain_text", "text": text, "emoji": False}


def blocks_of(view: Reply | Notice | Card) -> list[Json]:
    rows = groupby(view.buttons, lambda button: button.row)
    return [*_text_of(view), *(_buttons(list(row)) for _, row in rows)]


def _text_of(view: Reply | Notice | Card) -> list[Json]:
    match view:
        case Reply():
            answer = [rich.from_markdown(view.markdown)] if view.markdown or not view.status else []
            return answer + ([_status(view.status)] if view.status else [])
        case Notice():
            user = [{"type": "user", "user_id": user_id(view.mention)}] if view.mention else []
            words = rich.linked(" " * len(user) + view.text)
            if view.link:
                link = {"type": "link", "url": view.link.url, "text": view.link.label}
                words += [*rich.literal("\n"), link]
            return [rich.rich_text(rich.section(*user, *words))]
    return [
        rich.rich_text(rich.section(*rich.literal(view.title, "bold"))),
        *(block for field in view.fields for block in _field(field)),
        _status(view.status),
    ]


def _status(text: str) -> Json:
    return rich.rich_text(rich.section(*rich.literal(text, "italic")))


def user_id(person_id: str) -> str:
    return person_id.removeprefix("slack:")


def _field(field: Field) -> list[Json]:
    if field.heading:
        state = rich.literal(f" {field.value}", "italic") if field.value else []
        return [rich.rich_text(rich.section(*rich.literal(f"\n{field.label}", "bold"), *state))]
    label = rich.literal(f"{field.label}: ", "bold")
    if not field.long and len(field.value) <= 200:
        return [rich.rich_text(rich.section(*label, *rich.literal(field.value)))]
    pieces = split_text(field.value, MAX_TEXT - 100)
    first, *others = [rich.section(*rich.literal(piece), kind="quote") for piece in pieces]
    return [rich.rich_text(rich.section(*label), first), *map(rich.rich_text, others)]


def _buttons(buttons: list[Button]) -> Json:
    verbs = [button.verb for button in buttons]
    elements = [
        {
            "type": "button",
            "text": _plain(button.label[:75]),
            # Ids must differ within a block.
            "action_id": button.verb + (f"#{number}" if verbs.count(button.verb) > 1 else ""),
            "value": button.target,
        }
        | ({"style": button.style} if button.style else {})
        for number, button in enumerate(buttons)
    ]
    return {"type": "actions", "elements": elements}
