"""Slack's payloads as events."""

import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from bot.chat.events import (
    Attachment,
    Click,
    Command,
    FileDeleted,
    HomeOpened,
    MemberLeft,
    Message,
    MessageChanged,
    ZoneChanged,
)
from bot.chat.places import Place, PlaceKind
from bot.chat.platform import Profile, ThreadMessage
from bot.platforms.slack import content
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import well_formed
from tools.when.zones import read_zone

SLACK = ("USLACKBOT", "USLACK")
"""The users that stand for Slack itself."""
_SAID = (None, "file_share", "thread_broadcast", "me_message", "bot_message")
_GONE = "tombstone"  # what is left of a deleted file, or of a deleted message that has replies


@dataclass(frozen=True)
class Identity:
    """Nodbot's workspace, its own user there, and the workspace's web address."""

    team: str
    user: str
    site: str


def message(event: Json, me: Identity) -> Message | None:
    """None for Nodbot's own, for edits, and for Slack's own announcements."""
    if event.get("subtype") not in _SAID or event.get("user") in (me.user, *SLACK):
        return None
    # Editing a message to add a mention delivers it as a fresh `app_mention`.
    if "edited" in event or (_by_bot(event) and not event.get("thread_ts")):
        return None
    said, place = earlier(event, me, event["channel"]), _place(event, me, event["channel"])
    is_reply = event.get("thread_ts") not in (None, event["ts"])
    return Message(
        key=said.key,
        sender=said.sender or "",
        bot="" if said.sender else said.bot_name,
        place=place,
        text=said.text or "",
        forwarded=said.forwarded,
        mentioned=bool(re.search(_mention(me), event.get("text", ""))),
        files=list(said.files),
        reference=event["ts"],
        replies_to=f"{place.channel}/{place.thread}" if is_reply and place.reader else "",
        follows=is_reply and not place.reader,
        sent_at=said.at,
    )


def earlier(said: Json, me: Identity, channel: str) -> ThreadMessage:
    by_bot, mention = _by_bot(said), _mention(me)
    shared = [each for each in said.get("attachments") or () if each.get("is_share")]
    typed = re.sub(rf"^\s*{mention}[,:]?|{mention}\s*$", "", said.get("text") or "")
    last_reply = said.get("latest_reply")
    return ThreadMessage(
        key=_key(me.team, channel, said["ts"]),
        text=(content.of_an_app(said) if by_bot else content.plain(typed)).strip(),
        at=datetime.fromtimestamp(float(said["ts"]), UTC),
        sender=None if by_bot else f"slack:{said['user']}",
        bot_name=(said.get("bot_profile") or {}).get("name") or said.get("username") or "App",
        files=[] if by_bot else [file for each in (said, *shared) for file in _files(each)],
        forwarded="" if by_bot else content.beside_the_text(said),
        link=_link(me.site, channel, said),
        thread=said.get("thread_ts") or "",
        last_reply=datetime.fromtimestamp(float(last_reply), UTC) if last_reply else None,
    )


def is_said(said: Json) -> bool:
    """A person or an app wrote it, unlike a note that someone has joined."""
    return said.get("subtype") in _SAID


def change(event: Json, me: Identity) -> MessageChanged | None:
    """None for Nodbot's own messages, and where only a preview or a count of replies changed."""
    if event.get("subtype") not in ("message_changed", "message_deleted"):
        return None
    channel, before, after = event["channel"], event.get("previous_message"), event.get("message")
    said = before or after or {"ts": event.get("deleted_ts")}
    if not said["ts"] or said.get("user") == me.user:
        return None
    was, now = earlier(said, me, channel), None
    if after and not is_deleted(after):
        now = earlier(after, me, channel)
        if before and _essentials(before, me) == _essentials(after, me):
            return None
    return MessageChanged(
        key=f"{was.key}:changed:{event['ts']}",
        sender=was.sender or "",
        place=_place(said, me, channel),
        message_key=was.key,
        text=now.text if now else None,
        forwarded=now.forwarded if now else "",
        files=list(now.files) if now else [],
    )


def missed(said: Json, me: Identity, channel: str, since: float) -> list[Message | MessageChanged]:
    """The events that a message in a channel's history has caused since then."""
    events: list[Message | MessageChanged | None] = []
    edited = said.get("edited", {}).get("ts", "0")
    if float(edited) > since or is_deleted(said):
        edit = {"subtype": "message_changed", "channel": channel, "ts": edited, "message": said}
        events.append(change(edit, me))
    if float(said["ts"]) > since:
        as_sent = {name: value for name, value in said.items() if name != "edited"}
        if said.get("thread_ts") == said["ts"]:  # it has had replies since
            del as_sent["thread_ts"]
        events.append(message(as_sent | {"channel": channel}, me))
    return [each for each in events if each]


def is_deleted(said: Json) -> bool:
    return said.get("subtype") == _GONE


def file_deleted(event: Json) -> FileDeleted:
    file = f"slack:{event['file_id']}"
    place = Place(platform="slack")
    return FileDeleted(key=f"{file}:deleted", sender="", place=place, attachment_id=file)


def command(body: Json, site: str) -> Command:
    sender = f"slack:{body['user_id']}"
    place = _aside(sender, body["channel_id"], None, body.get("response_url"))
    return Command(
        key=f"slack:command:{body['trigger_id']}",
        sender=sender,
        place=place.model_copy(update={"link": f"{site}archives/{body['channel_id']}"}),
        text=content.plain(body.get("text", "")),
    )


def click(body: Json) -> Click:
    sender, action = f"slack:{body['user']['id']}", body["actions"][0]
    channel = body.get("channel", {}).get("id")
    thread = body.get("message", {}).get("thread_ts") or body.get("container", {}).get("thread_ts")
    place, source = _aside(sender, channel, thread, None), None
    if body.get("container", {}).get("is_ephemeral"):
        # Nodbot may not be a member of the channel that shows an ephemeral message.
        place = _aside(sender, channel, thread, body.get("response_url"))
        source = place.model_copy(update={"overwrites": True})
    elif body.get("view", {}).get("type") == "home":
        source = _home(sender)
    return Click(
        key=f"slack:click:{sender}:{body.get('trigger_id')}:{action.get('action_ts')}",
        sender=sender,
        place=place,
        verb=action["action_id"].partition("#")[0],
        target=action.get("value", ""),
        source=source,
    )


def shortcut(body: Json, me: Identity) -> Click:
    sender, channel = f"slack:{body['user']['id']}", body["channel"]["id"]
    said = earlier(body["message"], me, channel)
    return Click(
        key=f"slack:click:{sender}:{body['trigger_id']}",
        sender=sender,
        place=_aside(sender, channel, None, body.get("response_url")),
        verb=body["callback_id"],
        target=said.link,
        quoted=f"{said.text}\n{said.forwarded}".strip(),
    )


def user_change(body: Json) -> ZoneChanged | MemberLeft | None:
    user = body["event"]["user"]
    sender, key = f"slack:{user['id']}", f"slack:{body['event_id']}"
    if user.get("deleted"):
        return MemberLeft(key=key, sender=sender, place=Place.direct(sender))
    with suppress(BadInput):
        zone = read_zone(user.get("tz") or "")
        return ZoneChanged(key=key, sender=sender, place=Place.direct(sender), zone=zone)
    return None


def submitted(body: Json) -> Click:
    """A modal carries the click that opened it."""
    view, values = body["view"], {}
    for name, block in view["state"]["values"].items():
        (state,) = block.values()
        values[name] = _entered(state)
    key, sender = f"slack:form:{view['id']}", f"slack:{body['user']['id']}"
    opener = Click.model_validate_json(view["private_metadata"])
    return opener.model_copy(update={"key": key, "sender": sender, "values": values})


def _entered(state: Json) -> str:
    match state:
        case {"selected_date_time": int(seconds)}:
            return datetime.fromtimestamp(seconds, UTC).isoformat()
        case {"selected_date": str(day)}:
            return day
        case {"selected_users": list(users)}:
            return ", ".join(f"slack:{each}" for each in users)
    return well_formed((state.get("selected_option") or state).get("value") or "")


def visit(body: Json) -> HomeOpened:
    sender = f"slack:{body['event']['user']}"
    return HomeOpened(key=f"slack:{body['event_id']}", sender=sender, place=_home(sender))


def profile(user: Json, team: str) -> Profile:
    """On Enterprise Grid, `team_id` may name another workspace or the whole organisation."""
    details = user.get("profile", {})
    ours = team in (user.get("team_id", team), *user.get("enterprise_user", {}).get("teams", ()))
    limited = ("is_restricted", "is_ultra_restricted", "is_stranger", "is_bot", "deleted")
    names = details.get("display_name"), details.get("real_name"), user.get("real_name")
    return Profile(
        name=next(filter(None, names), None) or user.get("name") or user["id"],
        member=ours and not any(user.get(flag) for flag in limited),
        zone=user.get("tz"),
        locale=user.get("locale", ""),
        email=details.get("email"),
        real_name=details.get("real_name") or user.get("real_name") or "",
        left=bool(user.get("deleted")),
    )


def asked_outside_a_thread(place: Place) -> bool:
    """The request is the very message that the place's thread would start from."""
    if not (place.link and place.channel and place.thread):
        return False
    return place.link.endswith(_link("", place.channel, {"ts": place.thread}))


def _by_bot(said: Json) -> bool:
    return bool(said.get("bot_id")) or "user" not in said


def _mention(me: Identity) -> str:
    return rf"<@{me.user}(?:\|[^>]*)?>"


def _essentials(said: Json, me: Identity) -> object:
    """Slack adds a link's preview as a change to the message, though nobody has edited it."""
    read = earlier(said, me, "")
    return read.text, content.beside_the_text(said, previews=False), [f.id for f in read.files]


def _place(said: Json, me: Identity, channel: str) -> Place:
    direct, thread = channel.startswith("D"), said.get("thread_ts")
    return Place(
        platform="slack",
        channel=channel,
        thread=thread if direct else thread or said["ts"],
        reader=f"slack:{said['user']}" if direct and not _by_bot(said) else None,
        link=_link(me.site, channel, said),
    )


def _files(said: Json) -> list[Attachment]:
    return [
        Attachment(
            name=well_formed(file.get("name") or "?"),
            size=file.get("size", 0),
            url=file.get("url_private_download", ""),
            id=f"slack:{file['id']}",
            voice=file.get("subtype") == "slack_audio",
        )
        for file in said.get("files", ())
        if file.get("mode") != _GONE
    ]


def _home(reader: str) -> Place:
    return Place(platform="slack", reader=reader, kind=PlaceKind.HOME)


def _aside(reader: str, channel: str | None, thread: str | None, token: str | None) -> Place:
    if channel is None:
        return Place.direct(reader)
    return Place(
        platform="slack",
        channel=channel,
        thread=thread,
        reader=reader,
        kind=PlaceKind.EPHEMERAL_IN_DMS if channel.startswith("D") else PlaceKind.EPHEMERAL,
        token=token,
    )


def _link(site: str, channel: str, said: Json) -> str:
    thread = f"?thread_ts={said['thread_ts']}&cid={channel}" if "thread_ts" in said else ""
    return f"{site}archives/{channel}/p{said['ts'].replace('.', '')}{thread}"


def _key(team: str, channel: str, ts: str) -> str:
    """A mention comes as two events with different ids. This is what they share."""
    return f"slack:{team}:{channel}:{ts}"
