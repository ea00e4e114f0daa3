"""All that a person sees in a Slack message, as plain text."""

import re
from collections.abc import Iterable, Iterator

from bot.chat.emoji import with_emoji
from integrations.json_data import Json
from integrations.wording import well_formed

_TEXTS = ("title", "subtitle", "text", "body", "description", "details", "output", "alt_text")
_CHILDREN = ("fields", "elements", "child_blocks", "tasks", "actions", "accessory")
_LINES = ("rich_text", "rich_text_list")


def plain(mrkdwn: str) -> str:
    """What the person typed, from what Slack made of it."""
    text = re.sub(r"<([^<>|]+)(?:\|([^<>]*))?>", _unwrap, well_formed(mrkdwn))
    pieces = text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&").split("`")
    return "`".join(each if n % 2 else with_emoji(each) for n, each in enumerate(pieces))


def of_an_app(said: Json) -> str:
    """An app's message as text. Where it has blocks, `text` is only for the notification."""
    shown = _joined(map(_block, said.get("blocks") or ())) or plain(said.get("text") or "")
    return _joined([shown, *map(_attachment, said.get("attachments") or ())])


def beside_the_text(said: Json, *, previews: bool = True) -> str:
    """What a person's message shows that they didn't type: forwards, tables and previews."""
    tables = [each for each in said.get("blocks") or () if each.get("type") == "table"]
    attached = [
        each
        for each in said.get("attachments") or ()
        if previews
        or each.get("is_share")
        or (each.get("blocks") and not each.get("is_app_unfurl"))
    ]
    return _joined([*map(_block, tables), *map(_attachment, attached)])


def _attachment(attached: Json) -> str:
    def field(name: str) -> str:
        return plain(str(attached.get(name) or ""))

    shared = (each.get("message", {}) for each in attached.get("message_blocks") or ())
    blocks = [*(attached.get("blocks") or ()), *(b for m in shared for b in m.get("blocks") or ())]
    if field("text"):  # which a forward's rich text only repeats
        blocks = [each for each in blocks if each.get("type") != "rich_text"]
    fields = (f"{f.get('title', '')}: {f.get('value', '')}" for f in attached.get("fields") or ())
    title = _linked(field("title"), attached.get("title_link"))
    content = [field("pretext"), title, field("text"), *map(plain, fields), *map(_block, blocks)]
    author = _linked(field("author_name"), attached.get("from_url") if not title else None)
    return _joined(
        [author and f"{author}:", _joined(content) or field("fallback"), field("footer")]
    )


def _block(node: Json) -> str:
    """A block as text. Slack adds new kinds, so an unknown one is searched for words."""
    match node:
        case {"type": "mrkdwn", "text": str(text)}:
            return plain(text)
        case {"type": "link" | "button" | "message_mention", "url": str(url)}:
            return _linked(_joined(_inside(node)), url)
        case {"type": "user", "user_id": user}:
            return f"<@slack:{user}>"
        case {"type": "channel", "channel_id": channel}:
            return f"<#slack:{channel}|{channel}>"
        case {"type": "emoji", "name": name}:
            return with_emoji(f":{name}:")
        case {"type": "broadcast" | "usergroup" | "date"}:
            return str(node.get("fallback") or f"@{node.get('range') or node.get('usergroup_id')}")
        case {"rows": list(rows)}:
            cells = ([" ".join(_block(cell or {}).split()) for cell in row] for row in rows)
            return "\n".join(map(" | ".join, cells))
        case {"type": str(kind)} if kind.startswith("rich_text") and kind not in _LINES:
            return "".join(_inside(node))
    return _joined(_inside(node)) or str(
        node.get("value", "") if "raw" in node.get("type", "") else ""
    )


def _inside(node: Json) -> Iterator[str]:
    for value in (node.get(key) for key in (*_TEXTS, *_CHILDREN)):
        for each in value if isinstance(value, list) else [value]:
            if isinstance(each, dict | str):
                yield _block(each) if isinstance(each, dict) else well_formed(each)


def _joined(texts: Iterable[str]) -> str:
    return "\n".join(each for each in texts if each.strip())


def _linked(label: str, address: str | None) -> str:
    if not address or not label:
        return label or address or ""
    bare = re.sub("^(mailto|tel):", "", address)
    return label if bare.endswith(label) else f"{label} ({bare})"


def _unwrap(token: re.Match[str]) -> str:
    target, label = token[1], token[2]
    match target[0]:
        case "@":
            return f"<@slack:{target[1:]}>"
        case "#":
            return f"<#slack:{target[1:]}|{label or target[1:]}>"
        case "!":
            return label or f"@{target[1:]}"
    return _linked(label, target) if label else re.sub("^(mailto|tel):", "", target)
