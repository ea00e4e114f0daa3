"""Reads a search as people and models type it, with a mail service's operators."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import product
from unicodedata import normalize

from dateutil.relativedelta import relativedelta

from integrations.mail.mailbox import STAR, Searched

_TERM = re.compile(r'[({]*(-?)(?:([a-z_]+):(?!//)(?=\S))?(?:["“]([^"“”]*)["”]|(\S+))', re.I)
_UNITS = {"h": "hours", "d": "days", "w": "weeks", "m": "months", "y": "years"}
_FOLDERS: dict[str, Searched] = {
    "inbox": "inbox",
    "sent": "sent",
    "drafts": "drafts",
    "draft": "drafts",
    "anywhere": "all",
}
_OTHERS = (
    "is",
    "in",
    "has",
    "after",
    "before",
    "newer_than",
    "older_than",
    "category",
    "size",
    "larger",
    "smaller",
    "list",
    "bcc",
    "received",
)
_ROLES = {"from": "sender", "to": "recipient", "cc": "recipient"}

Term = tuple[str, str]
"""`word`, `sender` or `recipient`, and what to look for there."""


@dataclass
class Terms:
    """What a search's text asks for."""

    groups: list[list[Term]] = field(default_factory=list)
    """A mail must meet one term of each."""
    since: datetime | None = None
    before: datetime | None = None
    unread: bool | None = None
    folder: Searched | None = None
    flags: list[str] = field(default_factory=list)
    has_attachment: bool = False
    unknown: list[str] = field(default_factory=list)
    """The parts that weren't understood."""

    def alternatives(self) -> "product[tuple[Term, ...]]":
        return product(*self.groups)


def read_terms(query: str, now: datetime) -> Terms:
    terms, either = Terms(), False
    for found in _TERM.finditer(normalize("NFC", query)):
        minus, operator, phrase, word = found.groups("")
        operator, text = operator.lower().strip(), " ".join((phrase or word.strip("(){}")).split())
        if found[0] in ("OR", "|", "AND") or not re.search(r"[^\W_]", text):
            either = found[0] in ("OR", "|")
        elif minus and not text[0].isdigit():
            terms.unknown.append(found[0])
        elif operator == "label" or operator in _OTHERS:
            if not _narrow(terms, operator, text, now):
                terms.unknown.append(found[0])
        else:
            plain = operator in ("", "subject", "filename", "body", *_ROLES)
            term = _ROLES.get(operator, "word"), text if plain else found[0]
            terms.groups.append([*(terms.groups.pop() if either and terms.groups else ()), term])
            either = False
    if terms == Terms() and query.strip(" *"):
        terms.groups.append([("word", query.strip())])  # only symbols, which mustn't match all
    return terms


def _narrow(terms: Terms, operator: str, text: str, now: datetime) -> bool:
    """Return whether it was understood."""
    match operator, text.lower():
        case (("is" | "in" | "label"), ("read" | "unread") as state):
            terms.unread = state == "unread"
        case (("is" | "in" | "label"), "starred" | "flagged"):
            terms.flags.append(STAR)
        case (("is" | "in" | "label"), folder) if folder in _FOLDERS:
            terms.folder = _FOLDERS[folder]
        case "label", _:
            terms.flags.append(text)
        case "has", "attachment" | "attachments":
            terms.has_attachment = True
        case (("after" | "newer_than"), _) if start := _instant(text, now):
            terms.since = start
        case (("before" | "older_than"), _) if end := _instant(text, now):
            terms.before = end
        case _:
            return False
    return True


def _instant(text: str, now: datetime) -> datetime | None:
    """The start of a day, or so long ago."""
    with suppress(ValueError, OverflowError):
        if ago := re.fullmatch(r"(\d{1,4})([hdwmy])", text.lower()):
            return now - relativedelta(**{_UNITS[ago[2]]: int(ago[1])})  # type: ignore[arg-type]
        if day := re.fullmatch(r"([12]\d{3})[-/.](\d\d?)[-/.](\d\d?)", text):
            return datetime.combine(date(*map(int, day.groups())), time(), now.tzinfo)
    return None
