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

_DEEPEST_ENCLOSURE = 4
_LONGEST_HTML = 400_000
_CUT = "\n\n[The rest of this mail is too long to read here.]"
_DAMAGED = Text(
    "That mail is too badly formed for me to read. Try it in a mail program.",
    "메일의 형식이 심하게 손상되어 읽을 수 없습니다. 메일 프로그램에서 열어 보세요.",
)
_INLINE_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]+")
# A space at the end of a line joins it to the next, unless that is a quote or a signature.
_SOFT_BREAK = re.compile(r"(?<!^--) \n(?=[^>\n])", re.M)


@dataclass
class Letter:
    headers: Headers
    envelope: Envelope
    depth: int
    """How many mails enclose it."""
    body: str = ""
    """With the text of any mail that it encloses."""
    attachments: list[Attachment] = field(default_factory=list)
    file_names: list[str] = field(default_factory=list)
    """With those in any mail that it encloses."""


def read_letter(source: bytes) -> Letter:
    """It can take seconds on a large mail, so call it in a thread."""
    try:
        return _letter(parse(source))
    except HOPELESS as error:
        raise BadInput(_DAMAGED) from error


def quoted(letter: Letter, title: str) -> str:
    """The mail under the heading that mail programs put on one that is passed on."""
    envelope = letter.envelope
    lines = {
        "From": str(envelope.sender),
        "Date": letter.headers.text("Date"),
        "Subject": envelope.subject,
        "To": ", ".join(map(str, envelope.to)),
        "Cc": ", ".join(map(str, envelope.cc)),
    }
    heading = "".join(f"{name}: {value}\n" for name, value in lines.items() if value)
    return f"---------- {title} ----------\n{heading}\n{letter.body}".rstrip()


def _letter(message: Message, depth: int = 0) -> Letter:
    headers = Headers(message)
    letter = Letter(headers, headers.envelope(), depth)
    letter.body = _gather(message, letter)
    return letter


def _gather(part: Message, letter: Letter) -> str:
    """Give the part's text, and add its files to the letter."""
    kind, name, children = part.get_content_type(), letter.headers.file_name(part), _children(part)
    if kind == "message/rfc822" and children:
        return _enclosed(part, name, letter)
    if kind == "message/delivery-status":
        blocks = (decode(_source(block), None).strip() for block in children)
        return "\n".join(blocks).replace("\r", "").strip()
    if children:
        if kind == "multipart/alternative":
            children.sort(key=lambda child: child.get_content_type() != "text/plain")
        texts = list(filter(None, [_gather(child, letter) for child in children]))
        return "\n\n".join(texts[:1] if kind == "multipart/alternative" else texts)
    content = content_of(part)
    # A multipart with no parts has lost its boundary, and is best shown as it is.
    readable = kind in ("text/plain", "text/html", "text/") or kind.startswith("multipart/")
    if readable and not name and part.get_content_disposition() != "attachment":
        return _text(part, content)
    letter.attachments.append(Attachment(name, content, well_formed(kind)))
    letter.file_names += [name] if name else []
    return ""


def _enclosed(part: Message, name: str, letter: Letter) -> str:
    (inner,) = _children(part)
    encoding = part.get("Content-Transfer-Encoding", "").strip().lower()
    source = _source(inner)
    if encoding in ("base64", "quoted-printable"):  # forbidden, and common
        source = content_of(parse(f"Content-Transfer-Encoding: {encoding}\n\n".encode() + source))
        inner = parse(source.lstrip())
    letter.attachments.append(Attachment(name or "message.eml", source))
    letter.file_names += [name] if name else []
    if letter.depth == _DEEPEST_ENCLOSURE:
        return _CUT.strip()
    enclosed = _letter(inner, letter.depth + 1)
    letter.file_names += enclosed.file_names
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
        return html_text(text[:_LONGEST_HTML], links_last=True) + _CUT * (len(text) > _LONGEST_HTML)
    if str(part.get_param("format")).lower() == "flowed":
        text = _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text.strip()
