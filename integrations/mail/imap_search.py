"""Finding mail in the IMAP folder that is open, and fetching no more of it than is needed."""

import imaplib
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from imap_tools import AND
from imap_tools.imap_utf7 import utf7_encode
from imap_tools.utils import quote
from imapclient.exceptions import ProtocolError
from imapclient.response_parser import parse_fetch_response

from integrations.mail.headers import Headers, parse
from integrations.mail.imap_connection import Connection
from integrations.mail.mailbox import READ, STAR, Details, Query
from integrations.mail.reading import details_of
from integrations.store.database import derive_id
from integrations.wording import Text

ENVELOPE = "HEADER.FIELDS (FROM SENDER TO CC SUBJECT MESSAGE-ID CONTENT-TYPE)"
WHOLE = ""

_DAY = timedelta(days=1)
_DATES_AT_ONCE = 500
_START_BYTES = 32_000
_NAME = re.compile(rb"(file)?name[*\d]*", re.I)
_ONLY_ASCII = Text(
    "can search only for English letters and digits", "에서는 영문과 숫자만 검색할 수 있습니다"
)


@dataclass(frozen=True)
class Fetched:
    """What an IMAP FETCH gave for one mail."""

    uid: int
    date: datetime
    flags: frozenset[str]
    """In lower case."""
    content: bytes

    @property
    def unread(self) -> bool:
        return READ.lower() not in self.flags

    @property
    def deleted(self) -> bool:
        return r"\deleted" in self.flags

    @property
    def fingerprint(self) -> str:
        """A move changes the UID, and keeps this."""
        return derive_id(self.date.timestamp(), self.content)[:10]


def newest(connection: Connection, query: Query) -> list[Fetched]:
    """The newest mails that match: one more than the limit, if there are that many."""
    uids = _matching(connection, query)
    if query.since or query.before:
        uids = _within_dates(connection, uids, query)
    return list(fetch(connection, uids[: query.limit + 1], ENVELOPE))


def fetch(
    connection: Connection, uids: Sequence[int], section: str | None, most: int | None = None
) -> Iterator[Fetched]:
    """PEEK leaves a mail unread. With no section, only its date and flags come."""
    if not uids:
        return
    items = "UID FLAGS INTERNALDATE" + ("" if section is None else f" BODY.PEEK[{section}]")
    items += f"<0.{most}>" if most else ""
    answer = command(connection, "FETCH", listing(uids), f"({items})")
    for line, following in zip(answer, [*answer[1:], b""], strict=True):
        # The facts may come on either side of the content.
        facts, content = (line[0] + following, line[1]) if isinstance(line, tuple) else (line, b"")
        uid = re.search(rb"\bUID (\d+)", facts or b"")
        date = re.search(rb'INTERNALDATE "([^"]+)"', facts or b"")
        if uid and date and (content or section is None):
            arrived = parsedate_to_datetime(date[1].decode())
            flags = frozenset(each.decode("latin-1").lower() for each in imaplib.ParseFlags(facts))
            yield Fetched(
                int(uid[1]), arrived.replace(tzinfo=arrived.tzinfo or UTC), flags, content
            )


def details(connection: Connection, uids: Sequence[int]) -> dict[int, Details]:
    """From each mail's start. The files of one that is longer are named by its structure."""
    starts = {mail.uid: mail.content for mail in fetch(connection, uids, WHOLE, _START_BYTES)}
    found = {uid: details_of(start) for uid, start in starts.items()}
    if longer := [uid for uid, start in starts.items() if len(start) == _START_BYTES]:
        answer = command(connection, "FETCH", listing(longer), "(UID BODYSTRUCTURE)")
        with suppress(ProtocolError, RecursionError):
            for uid, items in parse_fetch_response(answer).items():
                names = dict.fromkeys(filter(None, _file_names(items.get(b"BODYSTRUCTURE"))))
                if uid in found:
                    found[uid] = replace(found[uid], attachments=list(names))
    return found


def _file_names(structure: object) -> Iterator[str]:
    """A list of parameters is the one place where an even position holds `name` or `filename`."""
    if not isinstance(structure, tuple | list):
        return
    pairs = zip(structure[::2], structure[1::2], strict=False)
    named = [(k, v) for k, v in pairs if isinstance(k, bytes) and isinstance(v, bytes)]
    if own := [b'%s="%s"' % (k, v.replace(b'"', b"'")) for k, v in named if _NAME.fullmatch(k)]:
        head = parse(
            b"Content-Type: a/b; %s\nContent-Disposition: a; %s\n" % ((b";".join(own),) * 2)
        )
        yield Headers(head).file_name(head)
    for part in structure:
        yield from _file_names(part)


def listing(uids: Iterable[int]) -> str:
    return ",".join(map(str, uids))


def keyword(flag: str) -> str:
    """A label as an IMAP keyword, which is one word of ASCII, spelt as Thunderbird spells it."""
    if flag in (READ, STAR):
        return flag
    return re.sub(r'[^!-~]|[(){%*"\\\]]', "_", utf7_encode(flag).decode())


def search(connection: Connection, criteria: str, literal: str = "") -> list[int]:
    """The latest first. Text that isn't ASCII must end the command, as its `literal`."""
    if literal:
        connection.client.literal = literal.encode()  # type: ignore[assignment]
    if connection.can("SORT"):
        answer = command(connection, "SORT", "(ARRIVAL)", "UTF-8", criteria)
        return [int(uid) for line in answer for uid in (line or b"").split()][::-1]
    answer = command(connection, "SEARCH", f"CHARSET UTF-8 {criteria}" if literal else criteria)
    return sorted((int(uid) for line in answer for uid in (line or b"").split()), reverse=True)


def command(connection: Connection, name: str, *arguments: str) -> list[Any]:
    status, answer = connection.client.uid(name, *arguments)
    if status != "OK":
        if "BADCHARSET" in str(answer).upper():
            raise connection.server.failure(_ONLY_ASCII)
        raise connection.refusal(answer)
    return answer


def _matching(connection: Connection, query: Query) -> list[int]:
    criteria, foreign = [_coarse(query)], []
    criteria += ["FLAGGED" if each == STAR else f"KEYWORD {keyword(each)}" for each in query.flags]
    wanted = (("TEXT",), query.words), (("FROM",), query.sender), (("TO", "CC"), query.recipient)
    for keys, texts in wanted:
        for text in texts:
            if text.isascii() and text.isprintable():
                criteria.append(
                    "OR " * (len(keys) - 1) + " ".join(f"{k} {quote(text)!s}" for k in keys)
                )
            else:
                foreign.append((keys, text))
    common, uids = " ".join(criteria), None
    for keys, text in foreign:  # imaplib sends one literal in a command
        found = [uid for key in keys for uid in search(connection, f"{common} {key}", text)]
        found = sorted(set(found), reverse=True) if len(keys) > 1 else found
        uids = found if uids is None else list(filter(set(found).__contains__, uids))
        if not uids:
            break
    return search(connection, common) if uids is None else uids


def _coarse(query: Query) -> str:
    """IMAP knows only whole days, in a zone of the server's choosing."""
    since = query.since and (query.since.astimezone(UTC) - _DAY).date()
    before = query.before and (query.before.astimezone(UTC) + 2 * _DAY).date()
    seen = None if query.unread is None else not query.unread
    return str(AND(deleted=False, seen=seen, date_gte=since, date_lt=before))[1:-1]


def _within_dates(connection: Connection, uids: list[int], query: Query) -> list[int]:
    kept: list[int] = []
    for start in range(0, len(uids), _DATES_AT_ONCE):
        some = uids[start : start + _DATES_AT_ONCE]
        inside = {each.uid for each in fetch(connection, some, None) if query.spans(each.date)}
        kept += [uid for uid in some if uid in inside]
        if len(kept) > query.limit:
            break
    return kept
