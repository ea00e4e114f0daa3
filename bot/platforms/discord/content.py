"""All that a person sees in a Discord message, as plain text."""

import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime

import discord

_TIMESTAMP = re.compile(r"<t:(\d{1,11})(?::\w)?>")


def plain(content: str, guild: discord.Guild | None) -> str:
    def named(token: re.Match[str]) -> str:
        kind, number = token[1], int(token[2])
        if kind == "@&":
            return f"@{(guild and guild.get_role(number)) or number}"
        if kind == "#":
            name = (guild and guild.get_channel_or_thread(number)) or number
            return f"<#discord:{number}|{name}>"
        return f"<@discord:{number}>"

    text = _TIMESTAMP.sub(lambda t: datetime.fromtimestamp(int(t[1]), UTC).isoformat(), content)
    return re.sub(r"<(@[!&]?|#)([0-9]{1,20})>", named, re.sub(r"<a?(:\w+:)\d+>", r"\1", text))


def of_an_app(said: discord.Message | discord.MessageSnapshot) -> str:
    embedded = (text for embed in said.embeds for text in _embed(embed))
    return _joined([said.content, *embedded, *_components(said.components)])


def beside_the_text(said: discord.Message) -> str:
    """What a message shows that its sender didn't type: forwards, a poll and stickers."""
    poll = [said.poll.question, *(f"- {a.text}" for a in said.poll.answers)] if said.poll else []
    stickers = (f"(Sticker: {each.name})" for each in said.stickers)
    return _joined([*map(of_an_app, said.message_snapshots), *poll, *stickers])


def previews(said: discord.Message) -> str:
    """Under a person's text, embeds are the previews of their links."""
    return _joined(text for embed in said.embeds for text in _embed(embed))


def _embed(embed: discord.Embed) -> list[str | None]:
    title = " ".join(filter(None, [embed.title, embed.url and f"({embed.url})"]))
    fields = (f"{each.name}: {each.value}" for each in embed.fields)
    return [embed.author.name, title, embed.description, *fields, embed.footer.text]


def _components(components: Iterable[object]) -> Iterator[str]:
    for each in components:
        if isinstance(each, discord.TextDisplay):
            yield each.content
        elif isinstance(each, discord.Button) and each.url:
            yield f"{each.label or ''} ({each.url})"
        yield from _components(
            [*getattr(each, "children", ()), *filter(None, [getattr(each, "accessory", None)])]
        )


def _joined(texts: Iterable[str | None]) -> str:
    return "\n".join(filter(None, texts))
