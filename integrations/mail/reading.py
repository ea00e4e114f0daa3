"""A stored mail as a person reads it: its text and its files."""

import re
from dataclasses import dataclass, field
from email.message import Message

from integrations.charsets import decode
from integrations.failures import BadInput
from integrations.html_text import html_text
from integrations.mail.headers import HOPELESS, Headers, content_of, parse
from integrations.mail.mailbox import Envelope
from integrations.mail.message import Attachment
from integrations.wording import Text, well_formed

_MAX_ENCLOSURE_DEPTH = 4
_MAX_HTML_LENGTH = 400_000
_CUT = "\n\n[The rest of this mail is too long to read here.]"
_DAMAGED = Text(
    "That mail is too badly formed for me to read. Try it in a mail program.",
    "메일의 형식이 심하게 손상되어 읽을 수 없습니다. 메일 프로그램에서 열어 보세요.",
)
_INLINE_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
# A space at the end of a line joins it to the next, unless that is a quote or a signature.
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?=[^>\n])", re.M)


@dataclass
class ParsedMail:
    """A mail's headers, text and files, decoded."""

    headers: Headers
    envelope: Envelope
    depth: int
    """How many mails enclose it."""
    body: str = ""
    """With the text of any mail that it encloses."""
    attachments: list[Attachment] = field(default_factory=list)
    file_names: list[str] = field(default_factory=list)
    """With those in any mail that it encloses."""


def parse_mail(source: bytes) -> ParsedMail:
    """Decode a whole mail. That can take seconds on a large one, so call it in a thread."""
    try:
        return _parsed(parse(source))
    except HOPELESS as error:
        raise BadInput(_DAMAGED) from error


def quoted(parsed: ParsedMail, title: str) -> str:
    """The mail under the heading that mail programs put on one that is passed on."""
    envelope = parsed.envelope
    lines = {
        "From": str(envelope.sender),
        "Date": parsed.headers.text("Date"),
        "Subject": envelope.subject,
        "To": ", ".join(map(str, envelope.to)),
        "Cc": ", ".join(map(str, envelope.cc)),
    }
    heading = "".join(f"{name}: {value}\n" for name, value in lines.items() if value)
    return f"---------- {title} ----------\n{heading}\n{parsed.body}".rstrip()


def _parsed(message: Message, depth: int = 0) -> ParsedMail:
    headers = Headers(message)
    parsed = ParsedMail(headers, headers.envelope(), depth)
    parsed.body = _gather(message, parsed)
    return parsed


def _gather(part: Message, parsed: ParsedMail) -> str:
    """Give the part's text, and add its files to the letter."""
    kind, name, children = part.get_content_type(), parsed.headers.file_name(part), _children(part)
    if kind == "message/rfc822" and children:
        return _enclosed(part, name, parsed)
    if kind == "message/delivery-status":
        blocks = (decode(_source(block), None).strip() for block in children)
        return "\n".join(blocks).replace("\r", "").strip()
    if children:
        if kind == "multipart/alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
        texts = list(filter(None, [_gather(child, parsed) for child in children]))
        return "\n\n".join(texts[:1] if kind == "multipart/alternative" else texts)
    content = content_of(part)
    # A multipart with no parts has lost its boundary, and is best shown as it is.
    readable = kind in ("text/plain", "text/html", "text/") or kind.startswith("multipart/")
    if readable and not name and part.get_content_disposition() != "attachment":
        return _text(part, content)
    parsed.attachments.append(Attachment(name, content, well_formed(kind)))
    parsed.file_names += [name] if name else []
    return ""


def _enclosed(part: Message, name: str, parsed: ParsedMail) -> str:
    (inner,) = _children(part)
    encoding = part.get("Content-Transfer-Encoding", "").strip().lower()
    source = _source(inner)
    if encoding in ("base64", "quoted-printable"):  # forbidden, and common
        source = content_of(parse(f"Content-Transfer-Encoding: {encoding}\n\n".encode() + source))
        inner = parse(source.lstrip())
    parsed.attachments.append(Attachment(name or "message.eml", source))
    parsed.file_names += [name] if name else []
    if parsed.depth == _MAX_ENCLOSURE_DEPTH:
        return _CUT.strip()
    enclosed = _parsed(inner, parsed.depth + 1)
    parsed.file_names += enclosed.file_names
    return quoted(enclosed, "Attached message")


def _children(part: Message) -> list[Message]:
    payload = part.get_payload() if part.is_multipart() else []
    return [child for child in payload if isinstance(child, Message)]


def _source(message: Message) -> bytes:
    for part in message.walk():
        if part.get_content_maintype() in ("multipart", "message") and not part.is_multipart():
            part.replace_header("Content-Type", "text/plain")  # or its bytes can't be written
    return message.as_bytes(policy=message.policy.clone(linesep="\r\n"))


def _text(part: Message, content: bytes) -> str:
    text = re.sub(r"\r\n?", "\n", decode(content, part.get_content_charset())).lstrip("\ufeff")
    if part.get_content_subtype() == "html":
        text = _INLINE_PICTURE.sub("", text)
        return html_text(text[:_MAX_HTML_LENGTH], links_last=True) + _CUT * (
            len(text) > _MAX_HTML_LENGTH
        )
    if str(part.get_param("format")).lower() == "flowed":
        text = _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text.strip()
