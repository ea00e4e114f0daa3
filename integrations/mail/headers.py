"""Decodes a mail's headers.

The standard library's newer parser raises on headers that real mail has, and garbles Korean that
is labelled `ks_c_5601-1987`. So this uses its lenient one, and decodes the bytes itself.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime
from email import utils
from email.errors import HeaderParseError
from email.header import decode_header
from email.message import Message
from email.parser import BytesParser
from email.policy import Compat32
from functools import cached_property

from integrations.charsets import codec_called, decode, detect
from integrations.mail.mailbox import Contact, Details, Envelope

PARSE_ERRORS = RecursionError, TypeError, ValueError
"""What even the lenient parser raises, on such things as a thousand nested brackets."""

_MAX_HEADER_LENGTH = 20_000
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[ ->@-~]*\?=(?:\s+(?==\?))?)+", re.I)
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,500}>")
_NO_REPLY = re.compile(r"[^@]*(no|do[-_.]?not)[-_.]?reply[^@]*@|mailer-daemon@", re.I)
_AUTOMATIC = re.compile(
    r"\[?(automatic reply|auto-?reply|out of office|자동 ?(회신|응답)|부재중) ?[:\]]", re.I
)
# Newer Pythons drop a whole list for one flaw in it, unless told not to.
_LENIENT = {"strict": False} if getattr(utils, "supports_strict_parsing", False) else {}


class _Undecoded(Compat32):
    def header_fetch_parse(self, name: str, value: str) -> str:
        line = re.sub(r"[\r\n]", "", value[:_MAX_HEADER_LENGTH])
        # These two mean the same, and the parser can't take both forms of one parameter.
        return line.replace("name*=", "name*0*=") if name.lower().startswith("content-") else line

    def fold_binary(self, name: str, value: str) -> bytes:
        """A mail inside another is written out again, and must stay as it was."""
        line = re.sub(r"\r?\n", self.linesep, f"{name}: {value}\n")
        return line.encode("utf-8", "surrogateescape")


def parse(source: bytes) -> Message:
    blank = re.search(rb"(?:^|\n)\r?\n", source)
    end = blank.start() if blank else len(source)
    return BytesParser(policy=_Undecoded()).parsebytes(_mended(source[:end]) + source[end:])


def _mended(head: bytes) -> bytes:
    """The parser ends the headers at `To : …`, and at a folded line that has lost its indent."""
    lines = re.sub(rb"(?m)^([\w-]+)[ \t]+:", rb"\1:", head).splitlines(keepends=True)
    named = [number for number, line in enumerate(lines) if re.match(rb"[!-9;-~]+:", line)]
    for number in set(range(named[0], named[-1])).difference(named) if named else ():
        if not lines[number].startswith((b" ", b"\t")):
            lines[number] = b" " + lines[number]
    return b"".join(lines)


def content_of(part: Message) -> bytes:
    if encoding := part.get("Content-Transfer-Encoding"):
        part.replace_header("Content-Transfer-Encoding", encoding.strip(" \t;\"'"))
    content = part.get_payload(decode=True)
    return content if isinstance(content, bytes) else b""


class Headers:
    """A mail's headers, decoded as they are asked for."""

    def __init__(self, message: Message) -> None:
        self._message = message

    def envelope(self) -> Envelope:
        sender = next(iter(self.contacts("From") or self.contacts("Sender")), Contact())
        return Envelope(self.text("Subject"), sender, self.contacts("To"), self.contacts("Cc"))

    def text(self, name: str) -> str:
        return _readable(self._unicode(self._message.get(name, "")))

    def contacts(self, name: str) -> list[Contact]:
        found = []
        for value in map(self._unicode, self._message.get_all(name, [])):
            for label, address in utils.getaddresses([value], **_LENIENT):
                # In `Kim@Home <kim@example.com>`, only the second is an address.
                is_name = f"{address} <" in value and f"<{address}>" not in value
                if "@" in address and address.isprintable() and not is_name:
                    found.append(Contact(_readable(label).strip("'\" "), address))
        return list(dict.fromkeys(found)) or self._bare_name(name)

    def message_ids(self, name: str) -> list[str]:
        return _MESSAGE_ID.findall(self._message.get(name, ""))

    def thread(self) -> str:
        """The Message-ID of the conversation's first mail, or "" if nothing has one."""
        names = "References", "In-Reply-To", "Message-ID"
        return next((ids[0] for name in names if (ids := self.message_ids(name))), "")

    def is_bulk(self) -> bool:
        """Whether a list or a program sent it, by RFC 2369 and 2919, and by custom."""
        listed = self.text("List-Unsubscribe") or self.text("List-Id")
        custom = self.text("Precedence").lower() in ("bulk", "list", "junk")
        no_reply = any(_NO_REPLY.match(each.address) for each in self.contacts("From"))
        return bool(listed or custom or no_reply or self.is_automatic())

    def is_automatic(self) -> bool:
        """Whether it is an automatic reply, by RFC 3834 and by custom."""
        marked = self.text("Auto-Submitted").lower() not in ("", "no") or self.text("X-Autoreply")
        custom = self.text("Precedence").lower() == "auto_reply"
        return bool(marked or custom or _AUTOMATIC.match(self.text("Subject")))

    def date(self) -> datetime | None:
        try:
            date = utils.parsedate_to_datetime(self._message.get("Date", ""))
        except (ValueError, OverflowError):
            return None
        return date.replace(tzinfo=date.tzinfo or UTC) if 1900 < date.year < 9999 else None

    def file_name(self, part: Message) -> str:
        name = part.get_param("filename", header="Content-Disposition") or part.get_param("name")
        if isinstance(name, tuple):
            charset, _, escaped = name
            return _readable(decode(escaped.encode("latin-1", "surrogateescape"), charset))
        return _readable(self._unicode(name or ""))

    def _bare_name(self, name: str) -> list[Contact]:
        """Such as `From: MAILER-DAEMON`."""
        return [Contact(text)] if name == "From" and (text := self.text(name)) else []

    def _unicode(self, value: str) -> str:
        """Bytes that aren't UTF-8 are, by custom, in the body's character set."""
        data = value.encode("utf-8", "surrogateescape")
        try:
            return data.decode()
        except UnicodeDecodeError:
            return decode(data, self._charset)

    @cached_property
    def _charset(self) -> str | None:
        """A name or a subject is too short to tell from by itself."""
        texts = [part for part in self._message.walk() if part.get_content_maintype() == "text"]
        labels = filter(codec_called, (part.get_content_charset() for part in texts))
        head = " ".join(self._message.values()).encode("utf-8", "surrogateescape")
        sample = b"\n".join([head, *map(content_of, texts[:1])])
        return next(labels, None) or detect(sample[:_MAX_HEADER_LENGTH])


def read_envelope(head: bytes) -> Envelope:
    """One mail with hopeless headers mustn't stop a whole inbox from being listed."""
    try:
        return Headers(parse(head)).envelope()
    except PARSE_ERRORS:
        return Envelope("", Contact(), [], [])


def details_from_headers(headers: Iterable[tuple[str, str]]) -> Details:
    """Whether it is bulk or automatic, for a service that gives headers as names and values."""
    with suppress(*PARSE_ERRORS):
        read = Headers(parse(header_block(headers)))
        return Details(bulk=read.is_bulk(), automatic=read.is_automatic())
    return Details()


def header_block(headers: Iterable[tuple[str, str]]) -> bytes:
    lines = (f"{name}: {' '.join(value.split())}\n" for name, value in headers)
    return "".join(lines).encode(errors="replace")


def _readable(value: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]+", " ", _ENCODED_WORDS.sub(_decoded_words, value)).strip()


def _decoded_words(words: re.Match[str]) -> str:
    """Neighbours are decoded together, because senders split a character between them."""
    try:
        parts = decode_header(words[0])
    except HeaderParseError:
        return words[0]
    return "".join(data if isinstance(data, str) else decode(data, label) for data, label in parts)
