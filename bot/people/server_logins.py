"""A login, from what a person typed about their CalDAV or mail server."""

from collections.abc import Mapping
from urllib.parse import urlsplit

from integrations.accounts.login import Login
from integrations.failures import BadInput
from integrations.mail.message import parse_address
from integrations.wording import Text

_ICLOUD = "caldav.icloud.com", "imap.mail.me.com", "smtp.mail.me.com:587"
_DAUM = "", "imap.daum.net", "smtp.daum.net:465"
_KNOWN = {  # CalDAV, IMAP and SMTP, by the address's domain
    "fastmail.com": ("caldav.fastmail.com", "imap.fastmail.com", "smtp.fastmail.com:465"),
    "gmail.com": ("", "imap.gmail.com", "smtp.gmail.com:465"),
    "naver.com": ("caldav.calendar.naver.com", "imap.naver.com", "smtp.naver.com:587"),
    **dict.fromkeys(("icloud.com", "me.com", "mac.com"), _ICLOUD),
    **dict.fromkeys(("daum.net", "hanmail.net"), _DAUM),
}
# With no scheme the port decides, and the result is always encrypted.
_SCHEMES = {
    "CalDAV": ({}, "https", ("https", "http")),
    "IMAP": ({143: "imap+starttls"}, "imaps", ("imaps", "imap+starttls", "imap")),
    "SMTP": ({465: "smtps"}, "smtp+starttls", ("smtps", "smtp+starttls", "smtp")),
}
_EXAMPLES = {"CalDAV": "caldav.example.com", "IMAP": "imap.example.com", "SMTP": "smtp.example.com"}

_WHICH_SERVER = Text(
    "Give the {kind} server's address alone, such as {example}.",
    "{kind} 서버 주소만 적어 주세요. 예: {example}",
)
_MISSING = Text(
    "Give both a user name and a password.", "사용자 이름과 비밀번호를 모두 적어 주세요."
)


def caldav_login(typed: Mapping[str, str]) -> Login:
    given = {name: value.strip() for name, value in typed.items()}
    address = parse_address(given["address"]).addr_spec if given.get("address") else ""
    username = given.get("username") or address
    if not address and "@" in username:
        address = parse_address(username).addr_spec
    url = _url("CalDAV", given.get("server") or _usual(address)[0])
    return _complete(Login(kind="caldav", address=address, url=url), username, given)


def imap_login(typed: Mapping[str, str]) -> Login:
    given = {name: value.strip() for name, value in typed.items()}
    address = parse_address(given.get("address", "")).addr_spec
    _, imap, smtp = _usual(address)
    url, smtp = _url("IMAP", given.get("server") or imap), _url("SMTP", given.get("smtp") or smtp)
    login = Login(kind="imap", address=address, url=url, smtp_url=smtp)
    return _complete(login, given.get("username") or address, given)


def _complete(login: Login, username: str, given: Mapping[str, str]) -> Login:
    if not (username and given.get("password")):
        raise BadInput(_MISSING)
    return login.model_copy(update={"username": username, "password": given["password"]})


def _usual(address: str) -> tuple[str, str, str]:
    return _KNOWN.get(address.rpartition("@")[2], ("", "", ""))


def _url(kind: str, typed: str) -> str:
    by_port, usual, schemes = _SCHEMES[kind]
    try:
        parts = urlsplit(typed if "://" in typed else f"//{typed}")
        parts = parts._replace(scheme=parts.scheme or by_port.get(parts.port or 0, usual))
        if (
            parts.scheme in schemes
            and parts.hostname
            and parts.port != 0
            and "@" not in parts.netloc
        ):
            return parts.geturl()
    except ValueError:
        pass
    raise BadInput(_WHICH_SERVER.format(kind=kind, example=_EXAMPLES[kind]))
