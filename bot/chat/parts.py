"""Splits a view into messages that fit a platform, with nothing lost."""

from itertools import pairwise

from bot.chat.markdown import flatten
from bot.chat.platform import Limits
from bot.chat.splitting import size, split_markdown, split_text
from bot.chat.views import Card, Field, File, Home, Notice, Reply, View

MAX_MESSAGES = 5
"""A longer answer comes as a file."""
_OPENING = 1200
_EXCERPT = 200
_MENTION_ROOM = 50
_MAX_FIELDS = 40  # Slack takes 50 blocks
_MARKUP = 4  # characters that make a label bold


def parts_of(view: View, limits: Limits | None) -> list[View]:
    """The messages that show a view. A mention goes on the first, and buttons on the last."""
    if limits is None:
        return [view]
    match view:
        case Reply():
            return _answer(view, limits)
        case Notice():
            pieces = _pieces(view.text, limits)
            return [
                Notice(
                    text=piece,
                    mention=view.mention if number == 1 else None,
                    link=view.link if number == len(pieces) else None,
                    buttons=view.buttons if number == len(pieces) else [],
                )
                for number, piece in enumerate(pieces, start=1)
            ]
        case Card():
            return _card(view, limits)
        case Home():
            sections = view.sections.items()
            glances = {name: [_glance(each, limits) for each in views] for name, views in sections}
            return [Home(sections=glances)]
    return [view]


def _answer(reply: Reply, limits: Limits) -> list[View]:
    whole = limits.dialect(flatten(reply.markdown))
    *leading, last = split_markdown(whole, limits.text) or [""]
    if leading and reply.is_preview:
        return [reply.model_copy(update={"markdown": f"…\n{last}"})]
    if len(leading) < MAX_MESSAGES:
        ending = reply.model_copy(update={"markdown": last})
        return [*(Reply(markdown=part) for part in leading), ending]
    file = File(name="answer.md", content=reply.markdown.encode())
    shown = [split_markdown(leading[0], _OPENING)[0], f"… → 📎 {file.name}"]
    # The last paragraph is where an answer says that it was cut off or stopped.
    closing = reply.markdown.rstrip().rpartition("\n\n")[2]
    if size(closing) <= _EXCERPT and "```" not in closing:
        shown.append(limits.dialect(flatten(closing)))
    return [reply.model_copy(update={"markdown": "\n\n".join(shown)}), file]


def _pieces(text: str, limits: Limits) -> list[str]:
    room = limits.text - _MENTION_ROOM
    return [
        piece
        for long in split_text(text, room)
        for piece in ([long] if size(limits.escape(long)) <= room else split_text(long, room // 2))
        if piece.strip()
    ] or [text[:1]]


def _card(card: Card, limits: Limits) -> list[View]:
    """Split a card into messages, with its buttons last. If that won't do, attach a file."""
    *leading, last = _pages(card, limits)
    pages = [page.model_copy(update={"status": "↓", "buttons": []}) for page in leading] + [last]
    if len(pages) <= MAX_MESSAGES and all(_fits(page, limits) for page in pages):
        return [*pages]
    file = File(name=f"draft-{card.id[:8]}.txt", content=card.details.encode())
    return [file, _abridged(card, limits, f" → 📎 {file.name}")]


def _pages(card: Card, limits: Limits) -> list[Card]:
    """Share a card's items among pages, with none split over two."""
    starts = [at for at, field in enumerate(card.fields) if field.heading or not at]
    pages = [card.model_copy(update={"fields": []})]
    for start, end in pairwise([*starts, len(card.fields)]):
        item = card.fields[start:end]
        fuller = card.model_copy(update={"fields": [*pages[-1].fields, *item]})
        if _fits(fuller, limits) or not pages[-1].fields:
            pages[-1] = fuller
        else:
            pages.append(card.model_copy(update={"fields": item}))
    return pages


def _fits(card: Card, limits: Limits) -> bool:
    states = "".join(field.value for field in card.fields if field.heading)
    room = limits.card - _MARKUP * len(card.fields)
    return len(card.fields) <= _MAX_FIELDS and size(limits.escape(card.details + states)) <= room


def _abridged(card: Card, limits: Limits, pointer: str) -> Card:
    if headings := [field for field in card.fields if field.heading]:
        most = limits.card // (2 * len(headings)) - 2
        lines = "\n".join(f"{each.label} {each.value}"[:most].strip() for each in headings)
        listed = Field(label=card.title + pointer, value=lines, long=True)
        return card.model_copy(update={"fields": [listed]})
    most = min(_EXCERPT, limits.card // (8 * len(card.fields)))
    fields = [
        field.model_copy(update={"value": f"{field.value[:most]}…{pointer}"})
        if len(field.value) > most
        else field
        for field in card.fields
    ]
    return card.model_copy(update={"fields": fields})


def _glance(view: Notice | Card, limits: Limits) -> Notice | Card:
    """A view cut to fit the home page. A card that isn't shown in full loses its buttons."""
    if isinstance(view, Card):
        whole = _fits(view, limits)
        return view if whole else _abridged(view, limits, "").model_copy(update={"buttons": []})
    first, *others = _pieces(view.text, limits)
    return view.model_copy(update={"text": first + ("…" if others else "")})
