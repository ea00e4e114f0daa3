"""Loads .eml, .emlx and mbox files into the built-in inbox."""

import asyncio
import codecs
import hashlib
import io
import re
from collections.abc import Iterator
from datetime import datetime
from typing import BinaryIO, cast

from integrations.failures import BadInput
from integrations.mail.builtin import Entry, entry_for, keep
from integrations.mail.layouts import EMLX_LENGTH, OLE_FILE, OUTLOOK_STORE, SEPARATOR, UTF16_MARKS
from integrations.store.database import Store
from integrations.wording import Text

_AT_ONCE = 200
_CHUNK_BYTES = 4_000_000
MAX_MAIL_BYTES = 150_000_000
# Thunderbird leaves a deleted mail in its file, with bit 3 of this set, until it compacts that.
_DELETED = re.compile(rb"(?:[^\r\n].*\n){0,5}?X-Mozilla-Status: [0-9a-f]{3}[89a-f]\s", re.I)
_HEADERS = re.compile(
    rb"(?i)(?=(?:From .*\n)?[!-9;-~]+[ \t]*:)(?:[^\r\n].*\n)*?(?:From|To|Subject|Date)[ \t]*:"
)

_EMPTY = Text("The file is empty.", "빈 파일입니다.")
_OUTLOOK = Text(
    "That is Outlook's own format (.msg or .pst). Save the mail as .eml, and import that.",
    "Outlook 전용 형식(.msg, .pst)입니다. 메일을 .eml로 저장한 뒤 다시 가져오세요.",
)
_TOO_LARGE = Text(
    "It holds a mail of more than {limit:g} MB, which was left out. Any others were imported.",
    "{limit:g}MB를 넘는 메일은 제외했고 나머지는 가져왔습니다.",
)
_NOT_MAIL = Text(
    "That isn't an email: it doesn't begin with headers such as From: or Subject:. "
    "Save the original message as .eml, and import that.",
    "From:이나 Subject: 같은 헤더로 시작하지 않아 메일로 읽을 수 없습니다. "
    "원본 메일을 .eml로 저장한 뒤 다시 가져오세요.",
)


async def import_mail(store: Store, owner: str, content: bytes | BinaryIO, at: datetime) -> int:
    """Return how many mails were new. `at` is the date of any that has none."""
    batches, added = _batches(io.BytesIO(content) if isinstance(content, bytes) else content), 0
    while (sources := await asyncio.to_thread(next, batches, None)) is not None:
        entries = await asyncio.to_thread(_entries, sources, at)
        async with store.write() as tx:
            added += await keep(tx, owner, entries, delivered=True)
    return added


def _batches(file: BinaryIO) -> Iterator[list[bytes]]:
    """A few mails at a time, so that a mailbox of any size fits in memory."""
    chunks = _chunks(file)
    rest, too_large, skipping = next(chunks), False, False
    first = SEPARATOR.match(rest)
    rest = rest[first.end() :] if first else rest
    if not _HEADERS.match(rest):
        raise BadInput(_NOT_MAIL)
    while rest:
        chunk = next(chunks, b"")
        sources = SEPARATOR.split(rest + chunk) if first else [rest + chunk]
        rest = sources.pop() if chunk else b""
        if skipping and sources:
            sources, skipping = sources[1:], False
        if len(rest) > MAX_MAIL_BYTES:
            rest, too_large, skipping = rest[-_CHUNK_BYTES:], True, True
        kept = [source for source in sources if not _DELETED.match(source)]
        yield from (kept[start : start + _AT_ONCE] for start in range(0, len(kept), _AT_ONCE))
    if too_large:
        raise BadInput(_TOO_LARGE.format(limit=MAX_MAIL_BYTES / 1e6))


def _chunks(file: BinaryIO) -> Iterator[bytes]:
    """Its content in whole lines, less what programs put around mail. There is at least one."""
    start = file.read(64)
    if start.startswith((OLE_FILE, OUTLOOK_STORE)):
        raise BadInput(_OUTLOOK)
    if length := EMLX_LENGTH.match(start):
        file.seek(length.end())
        file = io.BytesIO(file.read(min(int(length[1]), 2 * MAX_MAIL_BYTES)))
    else:
        file.seek(0)
    if start.startswith(UTF16_MARKS):
        file = cast(BinaryIO, codecs.EncodedFile(file, "utf-8", "utf-16", "replace"))
    if not (chunk := file.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()):
        raise BadInput(_EMPTY)
    # A file that has been through two programs' line ends has a spare CR on each line.
    line_end = b"\r\r\n" if b"\n" in chunk else b"\r"
    while chunk:
        yield (chunk + file.readline(_CHUNK_BYTES)).replace(line_end, b"\r\n")
        chunk = file.read(_CHUNK_BYTES)


def _entries(sources: list[bytes], at: datetime) -> list[Entry]:
    return [entry_for(_identity(source), source, "inbox", at) for source in sources]


def _identity(source: bytes) -> str:
    """Not the Message-ID, which different mails share, and not line ends, which copying changes."""
    return hashlib.sha256(source.replace(b"\r", b"").strip()).hexdigest()
