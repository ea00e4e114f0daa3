"""A stored mail as a person reads it: its text and its files."""

import re
from dataclasses import dataclass, field
from email.message import Message

from integrations.charsets import decode
from integrations.failures import BadInput
from integrations.html_text import html_text
from integrations.mail.headers import PARSE_ERRORS, Headers, content_of, parse
from integrations.mail.invitations import invitation_text
from integrations.mail.mailbox import Details, Envelope
from integrations.mail.message import Attachment
from integrations.mail.quotes import snippet_of
from integrations.store.database import derive_id
from integrations.wording import Text, well_formed

_MAX_ENCLOSURE_DEPTH = 4
_MAX_HTML_LENGTH = 400_000
_CALENDAR = "text/calendar"
_ALIKE = 0.8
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
    except PARSE_ERRORS as error:
        raise BadInput(_DAMAGED) from error


def details_of(source: bytes) -> Details:
    """The details of a whole mail or its start. They are empty if it can't be read."""
    try:
        return details_of_parsed(parse_mail(source), source)
    except BadInput:
        return Details()


def details_of_parsed(parsed: ParsedMail, source: bytes) -> Details:
    thread = derive_id(parsed.headers.thread() or source)[:12]
    names = [each.name for each in parsed.attachments if each.name]
    bulk, automatic = parsed.headers.is_bulk(), parsed.headers.is_automatic()
    return Details(snippet_of(parsed.body), thread, names, bulk, automatic=automatic)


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
    """Give the part's text, and add its files to `parsed`."""
    kind, name, children = part.get_content_type(), parsed.headers.file_name(part), _children(part)
    if kind == "message/rfc822" and children:
        return _enclosed(part, name, parsed)
    if kind == "message/delivery-status":
        blocks = (decode(_source(block), None).strip() for block in children)
        return "\n".join(blocks).replace("\r", "").strip()
    if children:
        texts = [(child.get_content_type(), _gather(child, parsed)) for child in children]
        if kind == "multipart/alternative":
            events = [text for form, text in texts if form == _CALENDAR]
            forms = [(form, text) for form, text in texts if text and form != _CALENDAR]
            return "\n\n".join(filter(None, [_best_of(forms), *events]))
        return "\n\n".join(dict.fromkeys(text for _, text in texts if text))
    content = content_of(part)
    # A multipart with no parts has lost its boundary, and is best shown as it is.
    readable = kind in ("text/plain", "text/html", "text/") or kind.startswith("multipart/")
    if readable and not name and part.get_content_disposition() != "attachment":
        return _text(part, content)
    parsed.attachments.append(Attachment(name, content, well_formed(kind)))
    parsed.file_names += [name] if name else []
    return invitation_text(decode(content, part.get_content_charset())) if kind == _CALENDAR else ""


def _best_of(forms: list[tuple[str, str]]) -> str:
    """Mail programs show the last form. The plain one reads better, where it says the same."""
    shown = forms[-1][1] if forms else ""
    plain = next((text for form, text in forms if form == "text/plain"), "")
    words, in_plain = _words(shown), _words(plain)
    same = len(words & in_plain) >= _ALIKE * max(len(words), len(in_plain))
    return plain if plain and (same or not words) else shown


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", re.sub(r"https?://\S+", "", text).casefold()))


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
        cut = _CUT if len(text) > _MAX_HTML_LENGTH else ""
        return html_text(text[:_MAX_HTML_LENGTH], links_last=True) + cut
    if str(part.get_param("format")).lower() == "flowed":
        text = _SOFT_BREAK.sub("" if str(part.get_param("delsp")).lower() == "yes" else " ", text)
    return text.strip()
