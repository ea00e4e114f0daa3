"""A long list, a page at a time, with a row of buttons for each item."""

from collections.abc import Sequence

from bot.chat.events import Click
from bot.chat.views import Button, Notice
from bot.commands.registry import Request
from integrations.wording import Text

_PAGE = 5  # Discord has five rows of buttons
_SPAN = Text("{first}–{last} of {count}", "{count}개 중 {first}–{last}")
_TURNS = {-1: Text("Previous", "이전"), 1: Text("Next", "다음")}

Item = tuple[int | str, str, dict[str, Text]]
"""Its id, its line, and up to three labels by verb."""


def page_of(request: Request, items: Sequence[Item], number: int, turn: str) -> Notice:
    """`turn` is the verb that shows another page."""
    last = (len(items) - 1) // _PAGE
    number = min(number, last)
    shown = items[number * _PAGE : (number + 1) * _PAGE]
    lines = [f"#{item} {line}" for item, line, _ in shown]
    buttons = [
        Button(
            label=request.say(label.format(id=item)), verb=verb, target=f"{item}.{number}", row=row
        )
        for row, (item, _, labels) in enumerate(shown)
        for verb, label in labels.items()
    ]
    if last:
        first = number * _PAGE + 1
        span = _SPAN.format(first=first, last=first + len(shown) - 1, count=len(items))
        lines.append(request.say(span))
        buttons += [
            Button(
                label=request.say(label), verb=turn, target=f"0.{number + step}", row=len(shown) - 1
            )
            for step, label in _TURNS.items()
            if 0 <= number + step <= last
        ]
    return Notice(text="\n".join(lines), buttons=buttons)


def item_of(click: Click) -> int:
    return int(click.target.partition(".")[0])


def page_number(click: Click) -> int:
    return int(click.target.partition(".")[2] or 0)
