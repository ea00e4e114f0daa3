"""Reads a search as people and models type it, with a mail service's operators."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, time
from itertools import product
from math import prod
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
_FILTERS = (
    "label",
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

    @property
    def alternative_count(self) -> int:
        return prod(map(len, self.groups))

    def alternatives(self) -> Iterator[tuple[Term, ...]]:
        """Each way to take one term from every group."""
        return product(*self.groups)


def read_terms(query: str, now: datetime) -> Terms:
    terms = Terms()
    for tokens in _joined_by_or(query):
        group = []
        for token in tokens:
            minus, operator, phrase, word = token.groups("")
            operator, text = operator.lower(), " ".join((phrase or word.strip("(){}")).split())
            if minus and not text[0].isdigit():
                terms.unknown.append(token[0])
            elif operator in _FILTERS:
                # A filter applies to the whole search, so it can't be one side of an OR.
                if len(tokens) > 1 or not _apply_filter(terms, operator, text, now):
                    terms.unknown.append(token[0])
            else:
                plain = operator in ("", "subject", "filename", "body", *_ROLES)
                group.append((_ROLES.get(operator, "word"), text if plain else token[0]))
        if group:
            terms.groups.append(group)
    if terms == Terms() and query.strip(" *"):
        terms.groups.append([("word", query.strip())])  # only symbols, which mustn't match all
    return terms


def _joined_by_or(query: str) -> list[list[re.Match[str]]]:
    """The query's tokens, with those that OR joins in one list."""
    groups: list[list[re.Match[str]]] = []
    after_or = False
    for token in _TERM.finditer(normalize("NFC", query)):
        is_term = token[0] not in ("OR", "AND") and re.search(r"[^\W_]", token[3] or token[4] or "")
        if is_term and after_or and groups:
            groups[-1].append(token)
        elif is_term:
            groups.append([token])
        after_or = token[0] in ("OR", "|")
    return groups


def _apply_filter(terms: Terms, operator: str, text: str, now: datetime) -> bool:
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
