"""Discord's messages and interactions as events."""

import re
from collections.abc import Collection
from pathlib import PurePath
from typing import Any

import discord

from bot.chat.events import Attachment, Click, Command, FileDeleted, Message, MessageChanged
from bot.chat.places import Place, PlaceKind
from bot.chat.platform import ThreadMessage
from bot.platforms.discord import content

_SITE = "https://discord.com/channels"
SAID = (
    discord.MessageType.default,
    discord.MessageType.reply,
    discord.MessageType.chat_input_command,
)
"""The kinds of message that a person or an app wrote."""


def message(said: discord.Message, me: int, guilds: Collection[int]) -> Message | None:
    """None for Nodbot's own, for announcements, and for what it lacks the intent to read."""
    by_bot, in_thread = said.author.bot, isinstance(said.channel, discord.Thread)
    if said.author.id == me or said.type not in SAID or (by_bot and not in_thread):
        return None
    read = earlier(said, me, previews=False)
    withheld = read.text is None
    # Discord shows the words of a mention, but not if the bot's role of the same name was picked.
    if withheld and (by_bot or not _own_roles(said, me)):
        return None
    quoted = said.reference and said.reference.resolved
    replies_to_me = isinstance(quoted, discord.Message) and quoted.author.id == me
    answered = said.reference.message_id if said.reference and not said.message_snapshots else None
    return Message(
        key=read.key,
        sender=read.sender or "",
        bot=read.bot_name if by_bot else "",
        place=_place(said),
        foreign=said.guild is not None and said.guild.id not in guilds,
        text=read.text or "",
        withheld=withheld,
        forwarded=read.forwarded,
        reference=f"{said.channel.id}/{said.id}",
        replies_to=f"{said.channel.id}/{answered}" if answered and not said.guild else "",
        mentioned=withheld or replies_to_me or bool(re.search(_mention(said, me), said.content)),
        files=list(read.files),
        follows=said.guild is not None and (in_thread or answered is not None),
        sent_at=said.created_at,
    )


def earlier(said: discord.Message, me: int, *, previews: bool = True) -> ThreadMessage:
    """Previews come late, so a message that is still to be answered is read without them."""
    bot, mention, files = said.author.bot, _mention(said, me), _files(said)
    text = content.of_an_app(said) if bot else said.content
    shown = [content.beside_the_text(said), content.previews(said) if previews and not bot else ""]
    forwarded = "\n".join(filter(None, shown))
    typed = content.plain(re.sub(rf"^\s*{mention}[,:]?|{mention}\s*$", "", text), said.guild)
    in_thread = isinstance(said.channel, discord.Thread)
    return ThreadMessage(
        key=_key(said.id),
        text=typed.strip() if text or forwarded or files else None,
        at=said.created_at,
        sender=None if bot else f"discord:{said.author.id}",
        bot_name=said.author.display_name,
        files=[] if bot else files,
        forwarded=content.plain(forwarded, said.guild),
        link=said.jump_url,
        thread=str(said.channel.id if in_thread else said.id if said.flags.has_thread else ""),
    )


def edit(said: discord.Message, me: int) -> MessageChanged | None:
    """None if it was never edited: a preview, a pin and a new thread are updates too.

    Where the new text is withheld, the message counts as deleted, so that the old text goes.
    """
    if said.edited_at is None:
        return None
    now = earlier(said, me, previews=False)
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
    plain = {key: content.plain(value, interaction.guild) for key, value in options.items()}
    return Command(text=name, options=plain, **_envelope(interaction, guilds))


def click(interaction: discord.Interaction, guilds: Collection[int]) -> Click:
    data: Any = interaction.data
    verb, _, target = data["custom_id"].partition(":")
    envelope, source, values = _envelope(interaction, guilds), None, None
    if interaction.message and interaction.message.flags.ephemeral:
        source = envelope["place"].model_copy(update={"overwrites": True})
    if interaction.type is discord.InteractionType.modal_submit:
        inputs = [label["component"] for label in data["components"]]
        values = {each["custom_id"]: _entered(each) for each in inputs}
    return Click(verb=verb, target=target, values=values, source=source, **envelope)


def _entered(component: dict[str, Any]) -> str:
    prefix = "discord:" if component["type"] == discord.ComponentType.user_select.value else ""
    return component.get("value") or ", ".join(prefix + v for v in component.get("values", ()))


def shortcut(
    interaction: discord.Interaction, verb: str, said: discord.Message, guilds: Collection[int]
) -> Click:
    read = earlier(said, 0, previews=False)
    quoted = f"{read.text or ''}\n{read.forwarded}".strip()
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
    roles = _own_roles(said, me)
    return "(?:" + "|".join([f"<@!?{me}>", *(f"<@&{role}>" for role in roles)]) + ")"


def _own_roles(said: discord.Message, me: int) -> list[int]:
    """Discord offers a bot's own role under the same name as the bot."""
    return [role.id for role in said.role_mentions if role.tags and role.tags.bot_id == me]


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
            voice=each.is_voice_message() and files is said.attachments,
        )
        for files in (said.attachments, *(each.attachments for each in said.message_snapshots))
        for each in files
    ]


def _key(number: int) -> str:
    return f"discord:{number}"
