"""The zone that an event is named in, which it then keeps."""

from dataclasses import replace
from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo

from integrations.json_data import Json
from integrations.wording import Text
from tools import Context
from tools.arguments import Line
from tools.calendar.ends import read_end
from tools.when.phrases import read_moment, zones_named
from tools.when.zones import read_zone

Zone = Annotated[Line | None, Text("Time zone", "시간대"), "Of its times, if not the asker's"]


def in_named_zone(ctx: Context, given: Json) -> Json:
    """Read the start and the end on the clock that `zone`, or the start's own words, name."""
    language, start = ctx.asker.language, given.get("start")
    named = zones_named(str(start), language) if start else ()
    if not (given.get("zone") or len(named) == 1):
        return given
    zone = read_zone(str(given["zone"])) if given.get("zone") else ZoneInfo(named[0])
    asker = ctx.asker.model_copy(update={"zone": zone, "zone_known": True})
    local, read = replace(ctx, asker=asker, now=ctx.now.astimezone(zone)), {"zone": zone.key}
    begins = read_moment(str(start), local.now, language) if start else None
    if begins:
        read["start"] = begins.isoformat()
    if (end := str(given.get("end") or "")) and _is_iso(end):
        read["end"] = read_moment(end, local.now, language).isoformat()
    elif end and begins and (ends := read_end(local, begins, end)):
        read["end"] = ends.isoformat()
    return given | read


def _is_iso(text: str) -> bool:
    try:
        return bool(datetime.fromisoformat(text))
    except ValueError:
        return False


def zone_of(given: Json) -> ZoneInfo | None:
    return ZoneInfo(given["zone"]) if given.get("zone") else None
