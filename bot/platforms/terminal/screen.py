"""Draws views in the terminal."""

import json
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.live import Live
from rich.markdown import Markdown
from rich.panel import Panel
from rich.segment import Segment
from rich.spinner import Spinner
from rich.table import Table
from rich.text import Text

from bot.chat.markdown import PARSER
from bot.chat.places import Place
from bot.chat.platform import Progress
from bot.chat.views import Button, Card, File, Form, Input, Notice, Reply, View
from bot.platforms.local import Local, system_locale
from integrations import wording
from integrations.wording import well_formed

# These buttons are asked for at once. Any other waits to be typed, such as `/undo`.
KEYS = {"approve": "y", "edit": "e", "items": "e", "deny": "n", "explain": "w", "retry": "r"}
_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def _inert(text: str) -> str:
    """An escape sequence could redraw the screen, a card included."""
    return _CONTROL.sub("", well_formed(text))


def _markdown(source: str) -> Markdown:
    drawn = Markdown("", hyperlinks=False)
    drawn.parsed = PARSER.parse(_inert(source))
    for token in drawn.parsed:
        for child in token.children or ():
            child.type = "hardbreak" if child.type == "softbreak" else child.type
    return drawn


class Screen(Local, Progress):
    """The adapter for the terminal."""

    name = "terminal"

    def __init__(self, console: Console, home: Path) -> None:
        super().__init__(home)
        self.console = console
        self.open_cards: dict[str, Card] = {}
        """Cards with buttons, in the order shown."""
        self.typed_buttons: dict[str, Button] = {}
        """The latest buttons that have no key, by what to type after a slash."""
        self._seen: dict[str, Card] = {}
        self._latest: View | None = None
        self._streamed: list[str] = []
        self._spinner = Spinner("dots", style="dim")

    def working(self) -> Live:
        """A spinner, and then the answer as it is written. The outbox prints the final one."""
        self._streamed = []
        self._spinner.text = ""
        return Live(self, console=self.console, transient=True, refresh_per_second=10)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        if self._streamed:
            lines = console.render_lines(_markdown("".join(self._streamed)), options, pad=False)
            for line in lines[-(console.height - 2) :]:
                yield from [*line, Segment.line()]
        yield self._spinner

    def progress(self) -> Progress:
        return self

    def text(self, piece: str) -> None:
        self._streamed.append(piece)

    def start_again(self) -> None:
        self._streamed = []

    def wait(self, reason: wording.Text) -> None:
        said = reason["ko" if system_locale().startswith("ko") else "en"]
        if self.console.is_terminal:
            self._spinner.update(text=Text(said, style="dim"))
        else:
            self.console.print(said)

    def tool(self, name: str, arguments: object) -> None:
        line = _inert(f"→ {name} {json.dumps(arguments, ensure_ascii=False)}")
        self.console.print(Text(line, style="dim"), no_wrap=True, overflow="ellipsis")

    async def post(self, place: Place, view: View, tag: str) -> str:
        self.show(
            Notice(text=f"📎 {await self.save(view, tag)}") if isinstance(view, File) else view
        )
        return tag

    def forget_cards(self) -> None:
        """A card that is shown again is drawn in full only after this."""
        self._seen.clear()

    def show(self, view: View) -> None:
        self._latest = view
        match view:
            case Reply():
                self._streamed = []
                self.console.print(_markdown(view.markdown))
            case Notice():
                # An address or a path stays unwrapped, so that it can be copied whole.
                whole = not self.console.is_terminal or "://" in view.text or "📎" in view.text
                self.console.print(Text(_inert(view.text), style="yellow"), soft_wrap=whole)
                self._offer(view.buttons)
            case Card():
                self._show_card(view)
                self._offer(view.buttons)

    def question(self, card: Card, buttons: Mapping[str, Button]) -> str:
        """A card's answers. It names the card unless that was the last thing shown."""
        about = " ".join(card.fields[0].value.split())[:30] if card.fields else ""
        name = "" if card == self._latest else f"{card.title} · {about}\n"
        labels = {key: button.label for key, button in buttons.items()} | {"Enter": "Later"}
        self._latest = None
        return _inert(name + self._in_rows(f"[{key}] {label}" for key, label in labels.items()))

    def _in_rows(self, choices: Iterable[str]) -> str:
        """No choice is split over two lines."""
        rows = [""]
        for choice in (f"{each}   " for each in choices):
            if rows[-1] and cell_len(rows[-1] + choice) >= self.console.width:
                rows.append("")
            rows[-1] += choice
        return "\n".join(rows)

    def introduce(self, form: Form) -> None:
        keys = ["Alt-Enter breaks a line"] if any(each.long for each in form.inputs) else []
        hints = filter(None, [form.title, form.note, *keys, "Ctrl-C cancels"])
        self.console.print(Text(_inert(" · ".join(hints)), style="dim"))

    def _offer(self, buttons: list[Button]) -> None:
        waits = any(button.verb == "stop_waiting" for button in buttons)  # nothing is asked then
        keyless = [button for button in buttons if waits or button.verb not in KEYS]
        verbs = [button.verb for button in keyless]
        named = {
            b.verb if verbs.count(b.verb) == 1 else str(n): b for n, b in enumerate(keyless, 1)
        }
        self.typed_buttons |= named
        if named:
            hints = self._in_rows(f"/{name} {button.label}" for name, button in named.items())
            self.console.print(Text(_inert(hints), style="dim"))

    def _show_card(self, card: Card) -> None:
        known = self._seen.pop(card.id, None)
        self._seen = dict(list(self._seen.items())[-100:]) | {card.id: card}
        self.open_cards[card.id] = card
        if not card.buttons:
            del self.open_cards[card.id]
        if known is None or known.details != card.details:
            self.console.print(panel(card))
            return
        for was, now in zip(known.fields, card.fields, strict=True):
            if was != now and now.value:
                self.console.print(Text(_inert(f"{now.label}: {now.value}")))
        if known.status != card.status:
            self.console.print(Text(_inert(f"{card.title}: {card.status}")))


def label_of(asked: Input) -> str:
    choices = f" ({', '.join(asked.choices)})" if asked.choices else ""
    return _inert(asked.label + choices) + (" " if asked.label.endswith("?") else ": ")


def panel(card: Card) -> RenderableType:
    fields = Table.grid(padding=(0, 2))
    fields.add_column(style="bold")
    fields.add_column(overflow="fold")
    for field in card.fields:
        if field.heading and fields.row_count:
            fields.add_row()
        fields.add_row(Text(field.label), Text(_inert(field.value)))
    body = Group(fields, Text(), Text(_inert(card.status), style="italic"))
    style = "cyan" if card.buttons else "dim"
    return Panel(body, title=Text(card.title), title_align="left", border_style=style, expand=False)
