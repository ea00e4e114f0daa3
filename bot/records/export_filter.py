"""The filters of `nodbot export`."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement


@dataclass(frozen=True)
class ExportFilter:
    """The times, people and turns that an export is narrowed to."""

    since: datetime | None = None
    before: datetime | None = None
    people: Sequence[str] = ()
    turns: Sequence[str] = ()

    def on(
        self, at: ColumnElement[datetime], person: ColumnElement[str], turn: ColumnElement[Any]
    ) -> list[ColumnElement[bool]]:
        wanted = [at >= self.since] if self.since else []
        wanted += [at < self.before] if self.before else []
        wanted += [person.in_(self.people)] if self.people else []
        return wanted + ([turn.in_(self.turns)] if self.turns else [])
