"""A mailbox at Google, through the Gmail API."""

import asyncio
import json
import re
from base64 import urlsafe_b64decode
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from uuid import uuid4

from integrations.accounts.account import Account
from integrations.accounts.oauth import GMAIL, NotOffered
from integrations.accounts.shape import Shape
from integrations.failures import Failure
from integrations.html_text import html_text
from integrations.json_data import Json
from integrations.mail import gmail_api as api
from integrations.mail.mailbox import (
    MAX_ARRIVALS,
    READ,
    STAR,
    Arrivals,
    Bookmarked,
    Destination,
    Found,
    Listed,
    Query,
    Stored,
)
from integrations.mail.message import Delivery, Mail, message_id, parse_address
from integrations.wording import Text

_UPLOAD = GMAIL.replace("/gmail/v1", "/upload/gmail/v1")  # it takes 35 MB, and the other far less
_SYSTEM_LABELS = {READ: "UNREAD", STAR: "STARRED"}
_JUST_SENT = 5
_MAX_IDS = 2000
_FEW = 4  # it costs less to read this many again than to list their labels

_NO_GMAIL = Text("That Google account has no Gmail.", "이 Google 계정에는 Gmail이 없습니다.")
_QUOTA = Text(
    "Gmail limits how much mail I can look at in a minute, so nothing was done. "
    "Try again in a minute.",
    "Gmail이 1분에 볼 수 있는 메일 수를 제한하여 실행하지 못했습니다. 1분 뒤에 다시 시도해 주세요.",
)


class _Thread(Shape):
    messages: tuple[api.Message, ...] = ()


class _Added(Shape):
    message: api.Message


class _Step(Shape):
    messages_added: tuple[_Added, ...] = ()


class _History(Shape):
    history_id: str
    history: tuple[_Step, ...] = ()
    next_page_token: str = ""


class _Alias(Shape):
    display_name: str = ""
    send_as_email: str = ""
    signature: str = ""
    is_primary: bool = False


class _Aliases(Shape):
    send_as: tuple[_Alias, ...] = ()


class _Label(Shape):
    id: str
    name: str
    type: str = "user"


class _Labels(Shape):
    labels: tuple[_Label, ...] = ()


class GmailMailbox:
    """The `Mailbox` of a linked Google account."""

    linked = delivers = True

    def __init__(self, account: Account) -> None:
        self._api = api.GmailApi(account)
        self._sender = parse_address(account.login.address)
        self.address = self._sender.addr_spec

    async def sender_name(self) -> str:
        return (await self._primary()).display_name

    async def signature(self) -> str:
        return html_text((await self._primary()).signature)

    async def aliases(self) -> set[str]:
        return {each.send_as_email.lower() for each in await self._send_as()}

    async def _primary(self) -> _Alias:
        return next((each for each in await self._send_as() if each.is_primary), _Alias())

    async def _send_as(self) -> Sequence[_Alias]:
        remembered = self._api.account.remembered
        if "aliases" not in remembered:
            answer = await self._api.request(api.OTHER, "GET", "settings/sendAs", allow=(403, 404))
            known = answer.read(_Aliases) if answer.status == 200 else _Aliases()
            remembered["aliases"] = known.model_dump_json(by_alias=True)
        return _Aliases.model_validate_json(remembered["aliases"]).send_as

    async def check(self) -> None:
        if (await self._api.request(api.OTHER, "GET", "profile", allow=(400,))).status == 400:
            raise NotOffered(_NO_GMAIL)

    async def search(self, query: Query) -> Found:
        everywhere = {"includeSpamTrash": "true"} if query.folder == "anywhere" else {}
        ids, more = await self._api.ids(query.limit, q=_operators(query), **everywhere)
        mails, _, unlisted = await self._current(ids, "UNREAD")
        found = Found.newest([m for m in mails if query.spans(m.date)], query.limit, more)
        return replace(found, unlisted=unlisted)

    async def _current(self, ids: Sequence[str], label: str) -> tuple[list[Listed], set[str], int]:
        """The mails as they are now, which of them have the label, and how many weren't read."""
        known = self._api.remembered(ids) if len(ids) > _FEW else []
        names = dict.fromkeys([*api.FOLDERS, "UNREAD", label])
        lists = {name: await self._having(name, known) for name in names} if known else {}
        known = [] if None in lists.values() else known
        labels = {mail.id: tuple(n for n in lists if mail.id in (lists[n] or ())) for mail in known}
        fresh = await self._api.describe([each for each in ids if each not in labels])
        labels |= {mail.id: mail.label_ids for mail in fresh.values() if mail}
        mails = [
            replace(
                mail,
                folder=api.folder_of(labels[mail.id]),
                unread="UNREAD" in labels[mail.id],
            )
            for mail in self._api.remembered([each for each in ids if each in labels])
        ]
        having = {each for each in labels if label in labels[each]}
        return mails, having, len(set(ids) - {*labels, *fresh})

    async def _having(self, label: str, mails: Sequence[Listed]) -> set[str] | None:
        """All from those mails' days that have the label, or None if they are too many."""
        times = [int(mail.date.timestamp()) for mail in mails]
        span = f"after:{max(min(times) - 1, 0)} before:{max(times) + 1}"
        ids, more = await self._api.ids(_MAX_IDS, q=span, labelIds=label, includeSpamTrash="true")
        return None if more else set(ids)

    async def thread(self, message_id: str) -> list[Listed]:
        known = [mail.details.thread for mail in self._api.remembered([message_id])]
        thread = (
            known[0] if known else (await self._api.message(message_id, format="minimal")).thread_id
        )
        asked = {"format": "full", "fields": f"messages({api.FIELDS})"}
        answer = await self._api.request(api.THREAD, "GET", f"threads/{thread}", params=asked)
        return [
            mail.listed(self.address)
            for mail in answer.read(_Thread).messages
            if mail.id == message_id or not {"DRAFT", "SPAM", "TRASH"} & set(mail.label_ids)
        ]

    async def arrivals(self, cursor: str | None, now: datetime) -> Arrivals:
        if cursor and cursor.isdecimal():
            asked = {"startHistoryId": cursor, "historyTypes": "messageAdded", "labelId": "INBOX"}
            answer = await self._api.request(api.LIST, "GET", "history", params=asked, allow=(404,))
            if answer.status == 200 and not (history := answer.read(_History)).next_page_token:
                ids = [each.message.id for step in history.history for each in step.messages_added]
                found = await self._api.describe(ids[:MAX_ARRIVALS])
                envelopes = [mail.envelope for mail in self._api.remembered(ids)]
                return Arrivals(history.history_id, envelopes if len(found) == len(ids) else None)
        profile = await self._api.request(api.OTHER, "GET", "profile")
        return Arrivals(profile.read(_History).history_id, None)

    async def read(self, message_id: str) -> Stored:
        mail = await self._api.message(message_id, format="raw")
        return Stored(mail.folder, mail.date, urlsafe_b64decode(mail.raw + "=="), mail.thread_id)

    async def send(self, mail: Mail) -> Delivery:
        await self._upload("messages/send", mail, {"threadId": mail.thread} if mail.thread else {})
        return Delivery(delivered=True)

    async def save_draft(self, mail: Mail) -> None:
        about = {"message": {"threadId": mail.thread}} if mail.thread else {}
        await self._upload("drafts", mail, about)

    async def _upload(self, path: str, mail: Mail, about: Json) -> None:
        source = mail.with_bcc(await asyncio.to_thread(mail.as_bytes, self._sender))
        boundary = uuid4().hex
        before = (
            f"--{boundary}\r\nContent-Type: application/json\r\n\r\n{json.dumps(about)}\r\n"
            f"--{boundary}\r\nContent-Type: message/rfc822\r\n\r\n{api.OUR_ID}: {mail.id}\r\n"
        )
        await self._api.request(
            api.SEND,
            "POST",
            f"{_UPLOAD}/{path}",
            params={"uploadType": "multipart"},
            headers={"Content-Type": f"multipart/related; boundary={boundary}"},
            data=before.encode() + source + f"\r\n--{boundary}--".encode(),
        )

    async def was_sent(self, mail_id: str) -> bool:
        """Gmail may replace the Message-ID, so the latest mail is also known by our own header."""
        header = message_id(mail_id, self._sender)
        by_id, _ = await self._api.ids(1, q=f"in:sent rfc822msgid:{header}")
        if by_id:
            return True
        for each in (await self._api.ids(_JUST_SENT, q="in:sent"))[0]:
            if await self._api.our_id(each) == mail_id:
                return True
        return False

    async def bookmarks(self, ids: Sequence[str], flag: str | None) -> list[Bookmarked]:
        label = flag and await self._label(flag, create=False)
        mails, having, unlisted = await self._current(ids, label or "UNREAD")
        if unlisted:
            raise Failure(_QUOTA)
        return [
            Bookmarked(mail, mail.folder, bool(label) and (mail.id in having) != (flag == READ))
            for mail in mails
        ]

    async def move(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        ids = list(filter(api.ID.fullmatch, bookmarks))
        await self._modify(ids, add=["TRASH"] if to == "trash" else [], remove=["INBOX"])
        return [each for each in bookmarks if each not in ids]

    async def move_back(self, bookmarks: Mapping[str, str], to: Destination) -> list[str]:
        remove = ["TRASH"] if to == "trash" else []
        for inbox in (True, False):
            some = [each for each, folder in bookmarks.items() if (folder == "inbox") == inbox]
            await self._modify(some, add=["INBOX"] if inbox else [], remove=remove)
        return []

    async def flag(self, ids: Sequence[str], flag: str, *, on: bool) -> list[str]:
        if label := await self._label(flag, create=on):
            adds = on != (flag == READ)  # Gmail's label says that it is unread
            await self._modify(ids, add=[label] if adds else [], remove=[] if adds else [label])
        return []

    async def _modify(self, ids: Sequence[str], add: list[str], remove: list[str]) -> None:
        """Gmail passes over an id that is gone, and doesn't say so."""
        if ids:
            change = {"ids": ids, "addLabelIds": add, "removeLabelIds": remove}
            await self._api.request(api.BATCH, "POST", "messages/batchModify", json=change)

    async def _label(self, flag: str, *, create: bool) -> str | None:
        """A label's id. A name such as TRASH must never come to mean Gmail's own label."""
        if flag in _SYSTEM_LABELS:
            return _SYSTEM_LABELS[flag]
        for label in (await self._api.request(api.OTHER, "GET", "labels")).read(_Labels).labels:
            if label.type == "user" and label.name.casefold() == flag.casefold():
                return label.id
        if not create:
            return None
        made = await self._api.request(api.OTHER, "POST", "labels", json={"name": flag})
        return made.read(_Label).id


def _operators(query: Query) -> str:
    parts = [] if query.folder == "all" else [f"in:{query.folder}"]
    parts += ["-in:drafts"] if query.folder in ("all", "anywhere") else []
    parts += map(_literal, query.words)
    parts += [f"from:{name}" for name in map(_literal, query.sender)]
    parts += [f"{{to:{name} cc:{name}}}" for name in map(_literal, query.recipient)]
    for flag in query.flags:
        name = _literal(re.sub(r"[\s/]", "-", flag))
        parts.append("is:starred" if flag == STAR else f"label:{name}")
    # In seconds, since Gmail reads a date in California's time.
    if query.since:
        parts.append(f"after:{max(int(query.since.timestamp()) - 1, 0)}")
    if query.before:
        parts.append(f"before:{max(int(query.before.timestamp()), 0)}")
    if query.unread is not None:
        parts.append("is:unread" if query.unread else "is:read")
    return " ".join(parts)


def _literal(text: str) -> str:
    """Gmail has no way to escape a quote, and its operators, such as OR, are in capitals."""
    return text.lower() if text.isalnum() else '"{}"'.format(text.replace('"', " "))
