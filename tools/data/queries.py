"""Reading. Anyone may have written what a table holds, so every result is untrusted."""

import asyncio
from contextlib import suppress
from typing import Annotated

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.spreadsheet import to_csv
from integrations.sql.backend import MAX_BYTES, Table
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.data.sources import DatabaseOrFile, Sql, for_model, noted, preview, source_for

_MAX_INLINE_ROWS = 100
_MAX_INLINE_CHARACTERS = 8000
_MAX_LISTED_TABLES = 300
_FILE = "result.csv"

_NAME_ONE = Text(
    "Name one of these, or an attached file that has tables.",
    "이 중 하나, 또는 표가 있는 첨부 파일을 지정하세요.",
)
_NAMES_ONLY = Text(
    "There are {count} tables. Give `table` to see one's columns, or to search by part of a name.",
    "테이블이 {count}개입니다. 열을 보려면 `table`에 이름이나 그 일부를 넣으세요.",
)
_NO_TABLE = Text(
    "There is no table “{table}”. There are: {names}.",
    "“{table}” 테이블은 없습니다. 있는 테이블: {names}.",
)
_POSTED = Text(
    "This is a preview. The asker has all {count:,} rows in {file}.",
    "미리 보기입니다. {count:,}행 전체는 {file} 파일로 올렸습니다.",
)
_CUT = Text(
    "The result is incomplete: it passed the limit of {rows:,} rows (max_rows) or {mb} MB. "
    "The asker has the first {count:,} rows in {file}. Filter or aggregate in SQL.",
    "결과가 한도인 {rows:,}행(max_rows) 또는 {mb}MB를 넘어 잘렸습니다. "
    "처음 {count:,}행을 {file} 파일로 올렸습니다. SQL로 범위를 좁히거나 집계하세요.",
)


@tool(
    category="data",
    needs="tables",
    effect=Effect.READ,
    title=Text("Describe database", "데이터베이스 구조 보기"),
    untrusted=True,
)
async def describe_database(
    ctx: Context,
    database: DatabaseOrFile = None,
    table: Annotated[str | None, "Only this one, with sample rows"] = None,
) -> Json:
    """List the tables and columns of a team database or attached sheet. Do this before any SQL."""
    if database is None and len(ctx.databases.names) > 1:
        return {"databases": ctx.databases.names} | noted(ctx, _NAME_ONE)
    source = await source_for(ctx, database)
    tables = await source.reader.tables()
    tables = _matching(tables, table) if table else tables
    about: Json = {"database": source.name, "dialect": source.reader.dialect}
    if len(tables) > 1 and sum(len(each.definition) for each in tables) > _MAX_INLINE_CHARACTERS:
        names = [each.name for each in tables[:_MAX_LISTED_TABLES]]
        notes = _NAMES_ONLY.format(count=len(tables)), *source.notes
        return about | {"tables": names} | noted(ctx, *notes)
    about["tables"] = {each.name: each.definition for each in tables}
    if len(tables) == 1:
        with suppress(Failure):  # its columns are worth having all the same
            sample = await source.reader.read(f"SELECT * FROM {tables[0].quoted}", 3)  # noqa: S608
            about["sample_rows"] = preview(sample, 3)
    return about | noted(ctx, *source.notes)


def _matching(tables: list[Table], name: str) -> list[Table]:
    wanted = name.strip().casefold()
    exact = [each for each in tables if wanted in (each.name.casefold(), each.quoted.casefold())]
    if found := exact or [each for each in tables if wanted in each.name.casefold()]:
        return found
    names = ", ".join(each.name for each in tables)[:1000] or "-"
    raise BadInput(_NO_TABLE.format(table=name[:100], names=names))


@tool(
    category="data",
    needs="tables",
    effect=Effect.READ,
    title=Text("Query database", "데이터베이스 조회"),
    untrusted=True,
)
async def query_database(ctx: Context, sql: Sql, database: DatabaseOrFile = None) -> Json:
    """Run one read-only SELECT on a team database or attached sheet. Compute counts and \
statistics in the SQL. A large result is posted as a CSV file."""
    source = await source_for(ctx, database)
    found = await source.reader.read(sql, source.max_rows)
    count = len(found.rows)
    result: Json = {"columns": found.columns, "row_count": count}
    if (
        not found.cut
        and count <= _MAX_INLINE_ROWS
        and len(str(found.rows)) <= _MAX_INLINE_CHARACTERS
    ):
        return result | {"rows": [*map(for_model, found.rows)]} | noted(ctx, *source.notes)
    await ctx.chat.show_file(_FILE, await asyncio.to_thread(to_csv, found.columns, found.rows))
    limits = {"rows": source.max_rows, "mb": MAX_BYTES // 1_000_000}
    note = (_CUT if found.cut else _POSTED).format(count=count, file=_FILE, **limits)
    result |= {"truncated": found.cut, "file": _FILE} | noted(ctx, note, *source.notes)
    return result | {"rows": preview(found, 10)}
