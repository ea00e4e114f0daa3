"""Splits a view into messages that fit a platform, with nothing lost."""

from bot.chat.markdown import flatten
from bot.chat.platform import Limits
from bot.chat.splitting import size, split_markdown, split_text
from bot.chat.views import Card, File, Home, Notice, Reply, View

MAX_MESSAGES = 5
"""A longer answer comes as a file."""
_OPENING = 1200
_EXCERPT = 200
_MENTION_ROOM = 50


def parts_of(view: View, limits: Limits | None) -> list[View]:
    """A mention goes on the first part, and buttons on the last."""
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
        case Card() if not _fits(view, limits):
            file = File(name=f"draft-{view.id[:8]}.txt", content=view.details.encode())
            return [file, _abridged(view, limits, f" → 📎 {file.name}")]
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


def _fits(card: Card, limits: Limits) -> bool:
    return size(limits.escape(card.details)) <= limits.card


def _abridged(card: Card, limits: Limits, pointer: str) -> Card:
    most = min(_EXCERPT, limits.card // (8 * len(card.fields)))
    fields = [
        field.model_copy(update={"value": f"{field.value[:most]}…{pointer}"})
        if len(field.value) > most
        else field
        for field in card.fields
    ]
    return card.model_copy(update={"fields": fields})


def _glance(view: Notice | Card, limits: Limits) -> Notice | Card:
    """A page takes no attachments, and what isn't shown in full can't be approved there."""
    if isinstance(view, Card):
        whole = _fits(view, limits)
        return view if whole else _abridged(view, limits, "").model_copy(update={"buttons": []})
    first, *others = _pieces(view.text, limits)
    return view.model_copy(update={"text": first + ("…" if others else "")})
