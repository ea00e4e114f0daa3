"""Views as Discord messages, and forms as modals."""

import io
from typing import Any

import discord
from discord import ui

from bot.chat.views import Button, Card, Field, File, Form, Input, Notice, Reply, View
from bot.platforms.discord.markup import escape

MAX_INPUT = 4000
_STYLES = {
    "primary": discord.ButtonStyle.success,
    "danger": discord.ButtonStyle.danger,
    None: discord.ButtonStyle.secondary,
}


def user_id(person_id: str) -> int:
    return int(person_id.removeprefix("discord:"))


def message(view: View) -> dict[str, Any]:
    """The arguments of a `send` or an `edit`. They ping at most the one person whom it names."""
    pings = discord.AllowedMentions.none()
    content, embeds = "", []
    match view:
        case File():
            file = discord.File(io.BytesIO(view.content), view.name)
            return {"file": file, "allowed_mentions": pings}
        case Reply():
            status = view.status and f"-# {escape(view.status)}"
            content = f"{view.markdown}\n{status}".strip()
        case Notice(mention=str(person)):
            content = f"<@{user_id(person)}> {escape(view.text)}"
            pings = pings.merge(discord.AllowedMentions(users=[discord.Object(user_id(person))]))
        case Notice():
            content = escape(view.text)
        case Card():
            embeds = [_embed(view)]
        case _:
            raise TypeError(f"Discord can't show a {view.kind}")
    if isinstance(view, Notice) and view.link:
        content += f"\n[{escape(view.link.label)}](<{view.link.url}>)"
    buttons = _buttons(view.buttons)
    return {"content": content, "embeds": embeds, "view": buttons, "allowed_mentions": pings}


def _embed(card: Card) -> discord.Embed:
    colour = discord.Colour.blurple() if card.buttons else discord.Colour.light_grey()
    fields = "\n".join(map(_field, card.fields))
    embed = discord.Embed(title=escape(card.title)[:256], description=fields, colour=colour)
    return embed.set_footer(text=card.status)


def _field(field: Field) -> str:
    label, value = escape(field.label), escape(field.value)
    if field.heading:
        return f"\n**{label}** {value}".rstrip()
    return f"\n**{label}**\n{value}" if field.long else f"**{label}:** {value}"


def _buttons(buttons: list[Button]) -> ui.View:
    row = ui.View(timeout=None)
    for each in buttons:
        name = f"{each.verb}:{each.target}"
        style = _STYLES[each.style]
        row.add_item(ui.Button(label=each.label[:80], custom_id=name, style=style, row=each.row))
    row.stop()  # so that discord.py keeps nothing: the id is all that a click needs, at any time
    return row


def modal(form: Form, custom_id: str) -> ui.Modal:
    shown = ui.Modal(title=form.title[:45], custom_id=custom_id, timeout=None)
    for each in form.inputs:
        # A line of text would take one of the five places.
        note = form.note[:100] if form.note and each is form.inputs[-1] else None
        shown.add_item(ui.Label(text=each.label[:45], description=note, component=_input(each)))
    shown.stop()
    return shown


def _input(field: Input) -> ui.Item[ui.Modal]:
    if field.people:
        return ui.UserSelect(custom_id=field.name, required=False, min_values=0, max_values=25)
    if field.choices:
        options = [
            discord.SelectOption(label=label[:100], value=value, default=value == field.value)
            for value, label in field.choices.items()
        ]
        required = field.required
        return ui.Select(
            custom_id=field.name, options=options, required=required, min_values=int(required)
        )
    return ui.TextInput(
        custom_id=field.name,
        default=field.value or None,
        required=field.required,
        style=discord.TextStyle.paragraph if field.long else discord.TextStyle.short,
        max_length=MAX_INPUT,
    )
