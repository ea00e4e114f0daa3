"""Charts, drawn from a query's rows so that the model never retypes a number."""

import asyncio
from importlib.util import find_spec

from integrations.charts.data import Kind, chart_of
from integrations.charts.picture import picture
from integrations.failures import Failure
from integrations.json_data import Json
from integrations.wording import Text
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.data.sources import DatabaseOrFile, Sql, noted, preview, source_for

_FILE = "chart.png"
_NO_EXTRA = Text(
    "Charts need more packages: install Nodbot with its `charts` extra.",
    "차트를 그리려면 Nodbot을 `charts` 옵션과 함께 설치하세요.",
)
_POSTED = Text("The chart is posted.", "차트를 올렸습니다.")


@tool(
    category="data",
    effect=Effect.READ,
    title=Text("Make chart", "차트 그리기"),
    untrusted=True,
    needs="charts",
)
async def make_chart(
    ctx: Context,
    sql: Sql,
    kind: Kind = "bar",
    title: Line | None = None,
    database: DatabaseOrFile = None,
) -> Json:
    """Post a chart of a SELECT's result. Select x, then a number column for each series; or x, \
series name, number. Column names label the axes."""
    if not (find_spec("matplotlib") and find_spec("noto_cjk_sans_jp_regular")):
        raise Failure(_NO_EXTRA)
    source = await source_for(ctx, database)
    found = await source.reader.read(sql, source.max_rows)
    chart = await asyncio.to_thread(chart_of, found, kind, title or "", ctx.asker.language)
    png = await ctx.databases.children.run(ctx.databases.seconds, picture, chart)
    await ctx.chat.show_file(_FILE, png)
    result = {"file": _FILE, "columns": found.columns, "row_count": len(found.rows)}
    notes = noted(ctx, _POSTED, *chart.notes, *source.notes)
    return result | notes | {"first_rows": preview(found, 20)}
