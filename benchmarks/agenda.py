"""What a day's agenda costs as the built-in calendar grows, against reading all of it.

Usage: python benchmarks/agenda.py [EVENTS]
"""

import asyncio
import sys
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from zoneinfo import ZoneInfo

from integrations.calendar.backends import open_calendar
from integrations.calendar.importing import import_calendar
from integrations.store.opening import open_store

ZONE = ZoneInfo("UTC")
TODAY = datetime(2027, 2, 11, tzinfo=UTC)
DAY = timedelta(days=1)
FEW = 100


def calendar_of(count: int) -> bytes:
    """Five events a day, with today in the middle."""
    first, lines = TODAY - DAY * (count // 10), ["BEGIN:VCALENDAR"]
    for number in range(count):
        start = first + timedelta(days=number // 5, hours=9 + number % 5)
        lines += ["BEGIN:VEVENT", f"UID:{number}", f"SUMMARY:Meeting {number}"]
        lines += [f"DTSTART:{start:%Y%m%dT%H%M%SZ}", "DURATION:PT1H", "END:VEVENT"]
    return "\r\n".join([*lines, "END:VCALENDAR"]).encode()


async def measure(folder: Path, count: int) -> tuple[float, float]:
    """Seconds of CPU for today's agenda, and for every event."""
    async with open_store(folder / f"{count}.db") as store:
        await import_calendar(store, "owner", ZONE, calendar_of(count))
        calendar = open_calendar(None, store, "owner", [], ZONE)

        async def seconds(start: datetime, end: datetime, expected: int) -> float:
            began = time.process_time()
            found = (await calendar.between(start, end, "", count + 1)).events
            assert len(found) == expected
            return time.process_time() - began

        agenda = median([await seconds(TODAY, TODAY + DAY, 5) for _ in range(101)])
        return agenda, await seconds(TODAY - DAY * count, TODAY + DAY * count, count)


async def main(many: int) -> None:
    with TemporaryDirectory() as folder:
        small, _ = await measure(Path(folder), FEW)
        large, everything = await measure(Path(folder), many)
    print(f"An agenda among {many:,} events costs {large / small:.2f} times one among {FEW}.")
    print(f"Reading all {many:,} costs {everything / large:,.0f} times that agenda.")


if __name__ == "__main__":
    asyncio.run(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
