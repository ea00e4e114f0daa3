"""Builds the image of a SQLite database from a file's tables."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from unicodedata import normalize

from integrations.documents.layout import Sheet, listed
from integrations.failures import BadInput
from integrations.sql.sheet_checks import POSSIBLE_TOTAL, REASONS
from integrations.sql.statements import quoted
from integrations.wording import Text, shortened

_UNFIT = Text(
    "“{sheet}” can't be made a table ({reason}). Share a copy with only the columns you need.",
    "“{sheet}” 시트를 테이블로 만들 수 없습니다({reason}). 필요한 열만 남겨 다시 공유해 주세요.",
)
_UNSETTLED = Text(
    "In “{sheet}”, these lines may be totals of others, which would then count twice: {lines} "
    "(such as “{row}”). Add WHERE {column} = 0 to leave them out, or WHERE {column} >= 0 to keep "
    "them, and say which you did.",
    "“{sheet}”의 다음 행은 다른 행들의 합계일 수 있어 두 번 계산될 수 있습니다: {lines}"
    "(예: “{row}”). 제외하려면 WHERE {column} = 0, 포함하려면 WHERE {column} >= 0을 넣고 "
    "어느 쪽인지 알려 주세요.",
)
_TYPES = {int: "INTEGER", float: "REAL"}


def image_of(sheets: Sequence[Sheet]) -> bytes:
    """Make each sheet a table of the same name, whose row ids are its line numbers."""
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.execute(f"CREATE TABLE {quoted(REASONS)} (name, column_name, en, ko)")
        for sheet in sheets:
            try:
                _add(connection, sheet)
            except (sqlite3.Error, OverflowError) as error:
                raise BadInput(_UNFIT.format(sheet=sheet.name, reason=error)) from None
        connection.commit()
        return connection.serialize()


def _add(connection: sqlite3.Connection, sheet: Sheet) -> None:
    name = normalize("NFC", sheet.name)  # a Mac spells a Korean file name letter by letter
    name = f"_{name}" if name.lower().startswith("sqlite_") else name
    columns = {each: _type(sheet, at) for at, each in enumerate(sheet.columns)}
    rows = ((line, *row) for line, row in zip(sheet.lines, sheet.rows, strict=True))
    reasons = dict(sheet.stayed_text)
    if sheet.possible_totals:
        columns[POSSIBLE_TOTAL] = "INTEGER"
        rows = ((*row, row[0] in sheet.possible_totals) for row in rows)
        reasons[POSSIBLE_TOTAL] = _unsettled(sheet)
    # A comment inside the statement is kept, so whoever lists the columns sees the units too.
    about = "; ".join(sheet.captions).replace("*/", "* /").replace("\0", "")
    definitions = ", ".join(f"{quoted(each)} {kind}" for each, kind in columns.items())
    comment = f" /* {about} */" if about else ""
    connection.execute(f"CREATE TABLE {quoted(name)} ({definitions}{comment})")
    targets, slots = ", ".join(map(quoted, columns)), ", ?" * len(columns)
    insert = f"INSERT INTO {quoted(name)} (_rowid_, {targets}) VALUES (?{slots})"  # noqa: S608
    connection.executemany(insert, rows)
    connection.executemany(
        f"INSERT INTO {quoted(REASONS)} VALUES (?, ?, ?, ?)",  # noqa: S608
        [(name, column, text.en, text.ko) for column, text in reasons.items()],
    )


def _unsettled(sheet: Sheet) -> Text:
    example = sheet.rows[sheet.lines.index(min(sheet.possible_totals))]
    row = shortened(" | ".join(str(cell) for cell in example if cell is not None), 80)
    lines = listed(sheet.possible_totals)
    return _UNSETTLED.format(sheet=sheet.name, lines=lines, row=row, column=POSSIBLE_TOTAL)


def _type(sheet: Sheet, column: int) -> str:
    first = next((row[column] for row in sheet.rows if row[column] is not None), None)
    return _TYPES.get(type(first), "TEXT")
