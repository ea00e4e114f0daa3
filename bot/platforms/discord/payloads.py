"""Discord's messages and interactions as events."""

import re
from collections.abc import Collection
from pathlib import PurePath
from typing import Any

import discord

from bot.chat.events import Attachment, Click, Command, FileDeleted, Message, MessageChanged
from bot.chat.places import Place, PlaceKind
from bot.chat.platform import ThreadMessage

_SITE = "https://discord.com/channels"
_WRITTEN_BY_HAND = (discord.MessageType.default, discord.MessageType.reply)


def message(said: discord.Message, me: int, guilds: Collection[int]) -> Message | None:
    """None for bots and announcements, and for what Nodbot lacks the intent to read."""
    if said.author.bot or said.webhook_id or said.type not in _WRITTEN_BY_HAND:
        return None
    content = earlier(said, me)
    if content.text is None:
        return None
    quoted = said.reference and said.reference.resolved
    replies_to_me = isinstance(quoted, discord.Message) and quoted.author.id == me
    replies = said.reference is not None and not said.message_snapshots
    return Message(
        key=content.key,
        sender=f"discord:{said.author.id}",
        place=_place(said),
        foreign=said.guild is not None and said.guild.id not in guilds,
        text=content.text,
        forwarded=content.forwarded,
        reference=f"{said.channel.id}/{said.id}",
        mentioned=replies_to_me or bool(re.search(_mention(said, me), said.content)),
        files=list(content.files),
        follows=said.guild is not None and (isinstance(said.channel, discord.Thread) or replies),
        sent_at=said.created_at,
    )


def earlier(said: discord.Message, me: int) -> ThreadMessage:
    text, bot, mention = _text_of(said), said.author.bot, _mention(said, me)
    forwarded, files = _forwarded(said), _files(said)
    typed = _plain(re.sub(rf"^\s*{mention}[,:]?|{mention}\s*$", "", text), said.guild).strip()
    return ThreadMessage(
        key=_key(said.id),
        text=typed if text or forwarded or files else None,
        at=said.created_at,
        sender=None if bot else f"discord:{said.author.id}",
        bot_name=said.author.display_name,
        files=[] if bot else files,
        forwarded=_plain(forwarded, said.guild),
    )


def edit(said: discord.Message, me: int) -> MessageChanged | None:
    """None if it was never edited: a preview, a pin and a new thread are updates too.

    Where the new text is withheld, the message counts as deleted, so that the old text goes.
    """
    if said.edited_at is None:
        return None
    now = earlier(said, me)
    return MessageChanged(
        key=f"{now.key}:changed:{said.edited_at.timestamp()}",
        sender=now.sender or "",
        place=_place(said),
        message_key=now.key,
        text=now.text,
        forwarded=now.forwarded,
        files=list(now.files),
    )


def deletion(number: int) -> MessageChanged:
    key, place = _key(number), Place(platform="discord")
    return MessageChanged(key=f"{key}:deleted", sender="", place=place, message_key=key, text=None)


def file_deleted(number: int) -> FileDeleted:
    file, place = _key(number), Place(platform="discord")
    return FileDeleted(key=f"{file}:deleted", sender="", place=place, attachment_id=file)


def command(
    interaction: discord.Interaction, name: str, options: dict[str, str], guilds: Collection[int]
) -> Command:
    plain = {key: _plain(value, interaction.guild) for key, value in options.items()}
    return Command(text=name, options=plain, **_envelope(interaction, guilds))


def click(interaction: discord.Interaction, guilds: Collection[int]) -> Click:
    data: Any = interaction.data
    verb, _, target = data["custom_id"].partition(":")
    envelope, source, values = _envelope(interaction, guilds), None, None
    if interaction.message and interaction.message.flags.ephemeral:
        source = envelope["place"].model_copy(update={"overwrites": True})
    if interaction.type is discord.InteractionType.modal_submit:
        inputs = [label["component"] for label in data["components"]]
        values = {i["custom_id"]: i.get("value") or "".join(i.get("values", ())) for i in inputs}
    return Click(verb=verb, target=target, values=values, source=source, **envelope)


def shortcut(
    interaction: discord.Interaction, verb: str, said: discord.Message, guilds: Collection[int]
) -> Click:
    quoted = _plain(f"{_text_of(said)}\n{_forwarded(said)}".strip(), interaction.guild)
    return Click(verb=verb, target=said.jump_url, quoted=quoted, **_envelope(interaction, guilds))


def _envelope(interaction: discord.Interaction, guilds: Collection[int]) -> dict[str, Any]:
    sender, channel = f"discord:{interaction.user.id}", interaction.channel
    thread = channel if isinstance(channel, discord.Thread) else None
    place = Place(
        platform="discord",
        channel=_room(thread) if thread else str(interaction.channel_id),
        thread=str(thread.id) if thread else None,
        reader=sender,
        kind=PlaceKind.EPHEMERAL_IN_DMS if interaction.guild_id is None else PlaceKind.EPHEMERAL,
        token=interaction.token,
        link=f"{_SITE}/{interaction.guild_id or '@me'}/{interaction.channel_id}",
    )
    foreign = interaction.guild_id is not None and interaction.guild_id not in guilds
    return {
        "key": f"discord:{interaction.id}",
        "sender": sender,
        "place": place,
        "foreign": foreign,
    }


def _place(said: discord.Message) -> Place:
    """A thread takes the id of the message that it starts from, so it is known in advance."""
    channel = said.channel
    if said.guild is None:
        place = Place.direct(f"discord:{said.author.id}")
    elif isinstance(channel, discord.Thread):
        place = Place(platform="discord", channel=_room(channel), thread=str(channel.id))
    else:
        place = Place(platform="discord", channel=str(channel.id), thread=str(said.id))
    return place.model_copy(update={"link": said.jump_url})


def _mention(said: discord.Message, me: int) -> str:
    """Discord offers a bot's own role under the same name as the bot."""
    roles = [role.id for role in said.role_mentions if role.tags and role.tags.bot_id == me]
    return "(?:" + "|".join([f"<@!?{me}>", *(f"<@&{role}>" for role in roles)]) + ")"


def _room(thread: discord.Thread) -> str:
    """What is shared in a private thread is not the channel's."""
    return str(thread.id if thread.is_private() else thread.parent_id)


def _files(said: discord.Message) -> list[Attachment]:
    """Discord strips a file's name of Korean, and keeps the real one as its title."""
    return [
        Attachment(
            name=each.title + PurePath(each.filename).suffix if each.title else each.filename,
            size=each.size,
            url=each.url,
            id=_key(each.id),
        )
        for files in (said.attachments, *(each.attachments for each in said.message_snapshots))
        for each in files
    ]


def _key(number: int) -> str:
    return f"discord:{number}"


def _text_of(said: discord.Message) -> str:
    # Under a person's text, embeds are link previews.
    return _joined(said.content, said.embeds if said.author.bot else [])


def _forwarded(said: discord.Message) -> str:
    texts = [_joined(each.content, each.embeds) for each in said.message_snapshots]
    return "\n".join(filter(None, texts))


def _joined(content: str, embeds: list[discord.Embed]) -> str:
    embedded = [text for embed in embeds for text in (embed.title, embed.description)]
    return "\n".join(filter(None, [content, *embedded]))


def _plain(content: str, guild: discord.Guild | None) -> str:
    def named(token: re.Match[str]) -> str:
        kind, number = token[1], int(token[2])
        if kind == "@&":
            return f"@{(guild and guild.get_role(number)) or number}"
        if kind == "#":
            return (
                f"<#discord:{number}|{(guild and guild.get_channel_or_thread(number)) or number}>"
            )
        return f"<@discord:{number}>"

    return re.sub(r"<(@[!&]?|#)([0-9]{1,20})>", named, re.sub(r"<a?(:\w+:)\d+>", r"\1", content))
