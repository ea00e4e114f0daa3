"""Changing rows, behind a card that says how many."""

from typing import Annotated

from pydantic import TypeAdapter

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.sql.backend import ChangeSize
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.data.sources import Sql, configured, listed
from tools.registry import PINNED

_CHANGE_SIZE = TypeAdapter(ChangeSize)

_WHICH = Text(
    "Say which database to change. An attached file can't be changed. The databases are: {names}.",
    "변경할 데이터베이스를 지정해 주세요. 첨부 파일은 변경할 수 없습니다. 데이터베이스: {names}.",
)
_ROWS = Text("Rows affected", "변경되는 행")
_AT_MOST = Text("at most {rows:,}", "최대 {rows:,}")
_FURTHER_ROWS = Text(
    "⚠️ More rows, by cascades, triggers or REPLACE", "⚠️ 연쇄 변경, 트리거, REPLACE로 바뀌는 행"
)
_FURTHER = Text("⚠️ May reach more rows, through", "⚠️ 다른 행도 바꿀 수 있는 테이블과 트리거")
_DONE = Text("Rows changed: {rows:,}.", "{rows:,}행을 변경했습니다.")


def _name(ctx: Context, given: str | None) -> str:
    if name := configured(ctx, given):
        return name
    raise BadInput(_WHICH.format(names=listed(ctx)))


async def _count(ctx: Context, call: Json) -> Json:
    name = _name(ctx, call["database"])
    reach = await ctx.databases.writer(name).count(call["sql"])
    return call | {"database": name, "reach": _CHANGE_SIZE.dump_python(reach, mode="json")}


async def _spell_reach(ctx: Context, call: Json) -> dict[Text, str]:
    reach = _CHANGE_SIZE.validate_python(call["reach"])
    rows = ctx.say(_AT_MOST.format(rows=reach.rows)) if reach.at_most else f"{reach.rows:,}"
    remarks = {_ROWS: rows}
    if reach.further_rows:
        remarks[_FURTHER_ROWS] = f"{reach.further_rows:,}"
    if reach.further:
        remarks[_FURTHER] = ", ".join(reach.further)
    return remarks


@tool(
    category="data",
    effect=Effect.WRITE,
    title=Text("Change database", "데이터베이스 변경"),
    untrusted=True,  # a database's errors quote its rows
    needs="databases",
    resolve=_count,
    remarks=_spell_reach,
)
async def change_database(
    ctx: Context,
    sql: Sql,
    database: str | None = None,
    reach: Annotated[Json | None, PINNED] = None,
) -> Json:
    """Run one INSERT, UPDATE or DELETE on a team database."""
    writer = ctx.databases.writer(_name(ctx, database))
    rows = await writer.change(sql, _CHANGE_SIZE.validate_python(reach))
    return {"rows_changed": rows, "note": ctx.say(_DONE.format(rows=rows))}
