"""Refuses a query on an attached file if its answer could be wrong without anyone noticing."""

import re
import sqlite3
from dataclasses import dataclass, field
from itertools import islice

from integrations.failures import BadInput
from integrations.sql.arithmetic import AS_NUMBER, AS_ORDERED, with_checks
from integrations.sql.statements import quoted, tokens
from integrations.wording import Text, shortened

REASONS = "nodbot:reasons"
"""A hidden table of (table, column, English, Korean): why a column needs care."""
POSSIBLE_TOTAL = "possible_total"
"""An added column, which is 1 in the rows that may be totals."""

_AGGREGATES = re.compile(r"sum|total|avg|count|min|max|median|mode|corr|(?:std|var|percentile)\w*")
_NUMBER = re.compile(r"\s*(?:[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)?\s*", re.A)
_NOT_A_NUMBER = Text(
    "The query treats the text “{value}”{place} as a number, which would give a wrong result. "
    "{reason}Correct the cell, or use WHERE or CASE to leave it out or give it a value, "
    "and say so.",
    "쿼리가 텍스트 “{value}”{place} 값을 숫자로 다루어 결과가 틀리게 됩니다. "
    "{reason}셀을 고치거나, WHERE나 CASE로 제외하거나 값을 지정하고 그 사실을 알려 주세요.",
)
_NOT_IN_ORDER = Text(
    "The query would compare “{value}”{place} by its letters, not by its value. "
    "{reason}Correct the cell, or convert the column with CASE or CAST.",
    "쿼리가 “{value}”{place} 값을 크기가 아닌 글자 순서로 비교하게 됩니다. "
    "{reason}셀을 고치거나 CASE나 CAST로 열을 변환해 주세요.",
)
_PLACE = Text(" (line {line}, column “{column}”)", "({line}행, “{column}” 열)")
_THEN = Text("{reason} ", "{reason} ")


@dataclass
class Uses:
    """What a query uses, as SQLite reports it while compiling the query."""

    columns: set[tuple[str, str]] = field(default_factory=set)
    functions: set[str] = field(default_factory=set)

    def record(self, action: int, first: str | None, second: str | None) -> None:
        if action == sqlite3.SQLITE_READ:
            self.columns.add((first or "", second or ""))
        elif action == sqlite3.SQLITE_FUNCTION:
            self.functions.add((second or "").lower())


def check_query(connection: sqlite3.Connection, sql: str, uses: Uses, max_rows: int) -> None:
    """Raise `BadInput` if the query calculates with text, or aggregates a possible total."""
    tables = {table.lower() for table, _ in uses.columns}
    rows = connection.execute(f"SELECT * FROM {quoted(REASONS)}")  # noqa: S608
    reasons = {
        (table, column): Text(en, ko) for table, column, en, ko in rows if table.lower() in tables
    }
    names = {token[0].strip('"`').lower() for token in tokens(sql)}
    if POSSIBLE_TOTAL not in names and any(map(_AGGREGATES.fullmatch, uses.functions)):
        for (_, column), unsettled in reasons.items():
            if column == POSSIBLE_TOTAL:
                raise BadInput(unsettled)
    texts = [
        (table, column)
        for table, column in sorted(uses.columns)
        if _is_text(connection, table, column)
    ]
    checked = with_checks(
        sql, {column.casefold() for table, column in texts if (table, column) in reasons}
    )
    if not texts or not (AS_NUMBER in checked or AS_ORDERED in checked):
        return
    if refused := _first_refused(connection, checked, max_rows):
        problem, value = refused
        cell = _find(connection, texts, value)
        place = _PLACE.format(line=cell[2], column=cell[1]) if cell else ""
        reason = (
            reasons.get(cell[:2])
            if cell
            else next((reasons[t] for t in texts if t in reasons), None)
        )
        why = _THEN.format(reason=reason) if reason else ""
        raise BadInput(problem.format(value=shortened(value, 40), place=place, reason=why))


def _first_refused(
    connection: sqlite3.Connection, checked: str, max_rows: int
) -> tuple[Text, str] | None:
    refused: list[tuple[Text, str]] = []

    def as_number(value: str | float | None) -> str | float | None:
        if isinstance(value, str) and not _NUMBER.fullmatch(value):
            refused.append((_NOT_A_NUMBER, value))
            raise ValueError
        return value

    def as_ordered(value: str | float | None) -> str | float | None:
        if isinstance(value, str):
            refused.append((_NOT_IN_ORDER, value))
            raise ValueError
        return value

    connection.create_function(AS_NUMBER, 1, as_number, deterministic=True)
    connection.create_function(AS_ORDERED, 1, as_ordered, deterministic=True)
    try:
        for _ in islice(connection.execute(checked), max_rows + 1):
            pass
    except sqlite3.Error:
        if not refused:
            raise
    return refused[0] if refused else None


def _is_text(connection: sqlite3.Connection, table: str, column: str) -> bool:
    columns = connection.execute(f"PRAGMA table_info({quoted(table)})")
    return any(name == column and kind == "TEXT" for _, name, kind, *_ in columns)


def _find(
    connection: sqlite3.Connection, columns: list[tuple[str, str]], value: str
) -> tuple[str, str, int] | None:
    """Find a cell with this value. A row's id is its line in the file."""
    for table, column in columns:
        query = f"SELECT _rowid_ FROM {quoted(table)} WHERE {quoted(column)} = ? LIMIT 1"  # noqa: S608
        for [line] in connection.execute(query, [value]):
            return table, column, line
    return None
