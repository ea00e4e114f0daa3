"""Which database or file a call means, and how its rows are told to the model."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.sql.backend import Rows, Value
from integrations.sql.databases import QueryTarget
from integrations.wording import Text, shortened
from tools import Context
from tools.arguments import LongText

_PREVIEW_CHARACTERS = 3000
_MAX_CELL = 120
_FENCED = re.compile(r"```(?:\w*\n)?(.*)```", re.S)

_WHICH = Text(
    "Say which database, or name an attached file that has tables. The databases are: {names}.",
    "데이터베이스나 표가 있는 첨부 파일의 이름을 지정해 주세요. 데이터베이스: {names}.",
)
_NONE = Text("none (nodbot.toml names them)", "없음(nodbot.toml에서 지정)")
_NEITHER = Text("{no_file} The databases are: {names}.", "{no_file} 데이터베이스: {names}.")


def _statement(text: str) -> str:
    fenced = _FENCED.fullmatch(text.strip())
    if not (sql := (fenced[1] if fenced else text).strip()):
        raise ValueError("must not be empty")
    return sql


Sql = Annotated[LongText, AfterValidator(_statement)]
DatabaseOrFile = Annotated[str | None, "Its name, or that of an attached file with tables"]


def listed(ctx: Context) -> Text | str:
    return ", ".join(ctx.databases.names) or _NONE


def configured(ctx: Context, name: str | None) -> str | None:
    """The operator's name for it. With one database, none need be given."""
    names = ctx.databases.names
    if name is None:
        return names[0] if len(names) == 1 else None
    alike = [each for each in names if each.casefold() == name.strip().casefold()]
    return name if name in names else alike[0] if len(alike) == 1 else None


async def source_for(ctx: Context, name: str | None) -> QueryTarget:
    if known := configured(ctx, name):
        return ctx.databases.source(known)
    if name is None:
        raise BadInput(_WHICH.format(names=listed(ctx)))
    try:
        file = await ctx.documents.file(name)
    except BadInput as error:
        raise BadInput(_NEITHER.format(no_file=error.text, names=listed(ctx))) from None
    return await ctx.databases.attached(file, ctx.documents.largest)


def noted(ctx: Context, *notes: Text) -> Json:
    return {"note": " ".join(map(ctx.say, notes))} if notes else {}


def for_model(row: Sequence[Value]) -> list[Value]:
    """A float can't hold every cent of a very large amount."""
    return [
        (float(value) if abs(value) < 10**13 else str(value))
        if isinstance(value, Decimal)
        else value
        for value in row
    ]


def preview(found: Rows, most: int) -> list[list[Value]]:
    """The first rows, with long text shortened."""
    rows, size = list[list[Value]](), 0
    for row in found.rows[:most]:
        short = [shortened(v, _MAX_CELL) if isinstance(v, str) else v for v in for_model(row)]
        size += len(str(short))
        if size > _PREVIEW_CHARACTERS and rows:
            break
        rows.append(short)
    return rows
