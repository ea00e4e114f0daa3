"""Finding mail in the IMAP folder that is open, and fetching no more of it than is needed."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime
from typing import Any

from imap_tools import AND
from imap_tools.utils import quote

from integrations.mail.imap_connection import Connection
from integrations.mail.mailbox import Query
from integrations.store.database import derive_id
from integrations.wording import Text

ENVELOPE = "HEADER.FIELDS (FROM SENDER TO CC SUBJECT MESSAGE-ID CONTENT-TYPE)"
WHOLE = ""

_DAY = timedelta(days=1)
_DATES_AT_ONCE = 500
_ONLY_ASCII = Text(
    "can search only for English letters and digits", "에서는 영문과 숫자만 검색할 수 있습니다"
)


@dataclass(frozen=True)
class Fetched:
    """What an IMAP FETCH gave for one mail."""

    uid: int
    date: datetime
    unread: bool
    deleted: bool
    content: bytes

    @property
    def fingerprint(self) -> str:
        """A move changes the UID, and keeps this."""
        return derive_id(self.date.timestamp(), self.content)[:10]


def newest(connection: Connection, query: Query) -> list[Fetched]:
    """One more than the limit, if there are that many."""
    uids = _matching(connection, query)
    if query.since or query.before:
        uids = _within_dates(connection, uids, query)
    return list(fetch(connection, uids[: query.limit + 1], ENVELOPE))


def fetch(connection: Connection, uids: Sequence[int], section: str | None) -> Iterator[Fetched]:
    """PEEK leaves a mail unread. With no section, only its date and flags come."""
    if not uids:
        return
    items = "UID FLAGS INTERNALDATE" + ("" if section is None else f" BODY.PEEK[{section}]")
    answer = command(connection, "FETCH", ",".join(map(str, uids)), f"({items})")
    for line, following in zip(answer, [*answer[1:], b""], strict=True):
        # The facts may come on either side of the content.
        facts, content = (line[0] + following, line[1]) if isinstance(line, tuple) else (line, b"")
        uid = re.search(rb"\bUID (\d+)", facts or b"")
        date = re.search(rb'INTERNALDATE "([^"]+)"', facts or b"")
        if uid and date and (content or section is None):
            arrived = parsedate_to_datetime(date[1].decode())
            flags = rb"\seen" not in facts.lower(), rb"\deleted" in facts.lower()
            yield Fetched(
                int(uid[1]), arrived.replace(tzinfo=arrived.tzinfo or UTC), *flags, content
            )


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
