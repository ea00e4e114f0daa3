"""Logging that can't spell out a secret or a person's words."""

import json
import logging
import re
import traceback
from collections.abc import Sequence
from contextvars import ContextVar
from datetime import UTC, datetime

TURN: ContextVar[str | None] = ContextVar("turn", default=None)
"""The id of the turn, or of the click or command, that this task is handling."""


class _Formatter(logging.Formatter):
    def __init__(self, secrets: Sequence[str], structured: bool) -> None:
        super().__init__()
        known = [re.escape(secret) for secret in sorted(secrets, key=len, reverse=True)]
        # Reply and socket addresses are credentials too.
        addresses = r"https://hooks\.slack\S+", r"wss://\S+", r"/(?:webhooks|interactions)/\d+/\S+"
        self._secret = re.compile("|".join([*known, *addresses]))
        self._structured = structured

    def format(self, record: logging.LogRecord) -> str:
        error = record.exc_info[1] if record.exc_info else None
        parts = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "turn": TURN.get(),
            "message": self._secret.sub("[secret]", record.getMessage()),
            "error": error and self._secret.sub("[secret]", _where(error)),
        }
        given = {name: value for name, value in parts.items() if value}
        return (
            json.dumps(given, ensure_ascii=False)
            if self._structured
            else " ".join(map(str, given.values()))
        )


def _where(error: BaseException) -> str:
    """Give an error's type and traceback, without its text, which may quote a person."""
    cause = f"{_where(error.__cause__)}\nwhich led to" if error.__cause__ else ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{cause}\n{frames}{type(error).__module__}.{type(error).__qualname__}"


def log_to(handler: logging.Handler, secrets: Sequence[str], *, structured: bool = False) -> None:
    handler.setFormatter(_Formatter(secrets, structured))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("bot").setLevel(logging.INFO if structured else logging.WARNING)
