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
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import well_formed
from tools.when.zones import read_zone

SLACK = ("USLACKBOT", "USLACK")
"""The users that stand for Slack itself."""
_WRITTEN_BY_HAND = (None, "file_share", "thread_broadcast", "me_message")
_GONE = "tombstone"  # what is left of a deleted file, or of a deleted message that has replies


@dataclass(frozen=True)
class Identity:
    """Nodbot's workspace, its own user there, and the workspace's web address."""

    team: str
    user: str
    site: str


def message(event: Json, me: Identity) -> Message | None:
    """None for bots, edits and Slack's own announcements."""
    if _by_bot(event) or event.get("subtype") not in _WRITTEN_BY_HAND:
        return None
    # Editing a message to add a mention delivers it as a fresh `app_mention`.
    if "edited" in event or event["user"] in SLACK:
        return None
    said, place = earlier(event, me, event["channel"]), _place(event, me, event["channel"])
    return Message(
        key=said.key,
        sender=f"slack:{event['user']}",
        place=place,
        text=said.text or "",
        forwarded=said.forwarded,
        mentioned=bool(re.search(_mention(me), event.get("text", ""))),
        files=list(said.files),
        reference=event["ts"],
        follows=event.get("thread_ts") not in (None, event["ts"]) and not place.reader,
        sent_at=said.at,
    )


def earlier(said: Json, me: Identity, channel: str) -> ThreadMessage:
    by_bot, attached, mention = _by_bot(said), said.get("attachments", ()), _mention(me)
    shared = [each for each in attached if each.get("is_share")]
    text = re.sub(rf"^\s*{mention}[,:]?|{mention}\s*$", "", said.get("text") or "")
    # Under a person's text, the other attachments are link previews.
    more = [each.get("fallback") or each.get("text") for each in attached if each not in shared]
    return ThreadMessage(
        key=_key(me.team, channel, said["ts"]),
        text=_plain("\n".join(filter(None, [text, *(more if by_bot else ())]))).strip(),
        at=datetime.fromtimestamp(float(said["ts"]), UTC),
        sender=None if by_bot else f"slack:{said['user']}",
        bot_name=said.get("bot_profile", {}).get("name") or said.get("username") or "App",
        files=[] if by_bot else [file for each in (said, *shared) for file in _files(each)],
        forwarded="\n".join(_plain(each["text"]) for each in shared if each.get("text")),
    )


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
        if before and _content(was) == _content(now):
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
        text=_plain(body.get("text", "")),
    )


def click(body: Json) -> Click:
    sender, action = f"slack:{body['user']['id']}", body["actions"][0]
    channel, thread = body.get("channel", {}).get("id"), body.get("message", {}).get("thread_ts")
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


def shortcut(body: Json, site: str) -> Click:
    sender, channel, said = f"slack:{body['user']['id']}", body["channel"]["id"], body["message"]
    return Click(
        key=f"slack:click:{sender}:{body['trigger_id']}",
        sender=sender,
        place=_aside(sender, channel, None, body.get("response_url")),
        verb=body["callback_id"],
        target=_link(site, channel, said),
        quoted=_plain(said.get("text", "")),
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
        chosen = state.get("selected_option") or state
        values[name] = well_formed(chosen.get("value") or "")
    key, sender = f"slack:form:{view['id']}", f"slack:{body['user']['id']}"
    opener = Click.model_validate_json(view["private_metadata"])
    return opener.model_copy(update={"key": key, "sender": sender, "values": values})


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


def _content(said: ThreadMessage) -> object:
    return said.text, said.forwarded, [file.id for file in said.files]


def _place(said: Json, me: Identity, channel: str) -> Place:
    direct, thread = channel.startswith("D"), said.get("thread_ts")
    return Place(
        platform="slack",
        channel=channel,
        thread=thread if direct else thread or said["ts"],
        reader=f"slack:{said['user']}" if direct and "user" in said else None,
        link=_link(me.site, channel, said),
    )


def _files(said: Json) -> list[Attachment]:
    return [
        Attachment(
            name=well_formed(file.get("name") or "?"),
            size=file.get("size", 0),
            url=file.get("url_private_download", ""),
            id=f"slack:{file['id']}",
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


def _plain(mrkdwn: str) -> str:
    """What the person typed, from what Slack made of it."""
    text = re.sub(r"<([^<>|]+)(?:\|([^<>]*))?>", _unwrap, well_formed(mrkdwn))
    return text.replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _unwrap(token: re.Match[str]) -> str:
    target, label = token[1], token[2]
    match target[0]:
        case "@":
            return f"<@slack:{target[1:]}>"
        case "#":
            return f"<#slack:{target[1:]}|{label or target[1:]}>"
        case "!":
            return label or f"@{target[1:]}"
    address = re.sub("^(mailto|tel):", "", target)
    return address if not label else label if address.endswith(label) else f"{label} ({address})"
