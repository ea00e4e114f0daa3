"""`nodbot run` with 100,000 stored reminders against 100, and how punctually they fire.

Usage: scripts/uv run --group peers python -m benchmarks.reminders
"""

import asyncio
import time
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from statistics import median
from zoneinfo import ZoneInfo

from sqlalchemy import func, select

from benchmarks.speed.bots import Bot, open_bot, resident_mb
from benchmarks.speed.options import progress
from benchmarks.speed.script import Foul
from benchmarks.speed.table import Report, Row, at_least, at_most, figure, percentile
from bot.chat.places import Place
from bot.schedule.firing import Firing
from bot.schedule.reminder_store import ReminderStore
from integrations.store.database import Store
from integrations.store.opening import open_store
from integrations.store.tables import outbox, reminders
from tools.context import Person
from tools.when.phrases import read_request

FEW, MANY = 100, 100_000
PEOPLE = 5000
STARTS = 5
FIRINGS = 1000
LOADS = {"spread over 20 s": 20, "due in the same second": 0}
NOTICE = timedelta(seconds=4)  # the bot looks for another process's rows every two seconds
LOOK_SECONDS = 0.02
PATIENCE = timedelta(minutes=2)
ZONE = ZoneInfo("UTC")


async def store_reminders(store: Store, name: str, dues: Sequence[datetime]) -> None:
    """Copies of one daily reminder that is really set. Each comes next in half a day."""
    now = datetime.now(ZONE)
    person = Person(id="slack:UBENCH", name="Person", zone=ZONE, language="en")
    phrase = f"every day at {now + timedelta(hours=12):%I:%M %p}"
    book = ReminderStore(store, person, Place.direct(person.id), now, limit=10)
    await book.add("original", "Stand up", read_request(phrase, now).schedule)
    (original,) = await store.rows(select(reminders).where(reminders.c.key == "original"))
    common = {column: value for column, value in original._asdict().items() if column != "id"}
    rows = []
    for number, due in enumerate(dues):
        owner, key = f"{person.id}{number % PEOPLE:05}", f"{name} {number}"
        theirs = {"owner": owner, "reader": original.reader | {"id": owner}}
        place = original.place | {"reader": owner}
        rows.append(common | theirs | {"key": key, "text": key, "place": place, "due_at": due})
    async with store.write() as tx:
        await tx.insert_all_new(reminders, rows)


async def fill(bot: Bot, count: int) -> None:
    """With the original, `count` reminders that fall due over a month, from tomorrow."""
    tomorrow, month = datetime.now(UTC) + timedelta(days=1), timedelta(days=30)
    async with open_store(bot.store) as store:
        await store_reminders(
            store, "stored", [tomorrow + month * n / count for n in range(count - 1)]
        )


async def start(bot: Bot) -> tuple[float, float]:
    """Milliseconds until it is connected to Slack, and megabytes a moment later."""
    began = time.perf_counter()
    async with bot.running() as process:
        ms = 1000 * (time.perf_counter() - began)
        await asyncio.sleep(0.5)
        return ms, resident_mb(process)


async def fire(bot: Bot, store: Store, name: str, span: int) -> list[float]:
    """Seconds from each due time until another process can read its row in the outbox."""
    first = datetime.now(UTC).replace(microsecond=0) + NOTICE
    # Whole seconds, like every time that a person can ask for.
    dues = [first + timedelta(seconds=span * n // FIRINGS) for n in range(FIRINGS)]
    last_seen = await store.value(select(func.max(outbox.c.id))) or 0
    await store_reminders(store, name, dues)
    late: list[float] = []
    while len(late) < FIRINGS:
        if datetime.now(UTC) > dues[-1] + PATIENCE:
            raise Foul(f"only {len(late)} of {FIRINGS} reminders fired")
        await asyncio.sleep(LOOK_SECONDS)
        new = select(outbox.c.id, outbox.c.key).where(outbox.c.id > last_seen)
        for row in await store.rows(new.order_by(outbox.c.id)):
            late.append(time.time() - Firing.read(row.key.partition("/")[2]).timestamp)
            last_seen = row.id
    posts = bot.stage.slack.notices
    await bot.stage.until(lambda: len(posts) >= FIRINGS, "posting the reminders")
    if len(set(posts)) != len(posts) or min(late) < 0:
        raise Foul("a reminder came twice, or early")
    posts.clear()
    return late


async def main() -> None:
    report = Report()
    async with open_bot() as small, open_bot() as large:
        progress(f"Storing {MANY:,} reminders")
        await fill(small, FEW)
        await fill(large, MANY)
        progress("Starting")
        await start(small)  # writes the bytecode
        starts = [(await start(large), await start(small)) for _ in range(STARTS)]
        for index, (name, unit) in enumerate([("Start-up time", " ms"), ("Memory", " MB")]):
            own, other = (median(pair[side][index] for pair in starts) for side in (0, 1))
            measure = f"{name} with {MANY:,} reminders"
            report.rows.append(Row(measure, unit, own, f"with {FEW}", other, at_most(1.2)))
        async with large.running(), open_store(large.store) as store:
            for name, span in LOADS.items():
                progress(f"Firing {FIRINGS:,} {name}")
                late = await fire(large, store, name, span)
                punctual = sum(seconds <= 1 for seconds in late)
                measure = f"Firings in the outbox within a second, {name}"
                report.rows.append(Row(measure, "", punctual, "all", FIRINGS, at_least(0.99)))
                p50, p99 = (figure(1000 * percentile(late, share), " ms") for share in (50, 99))
                report.details.append(
                    f"{FIRINGS:,} daily reminders of as many people, {name}, among {MANY:,}: "
                    f"in the outbox after {p50} (p50) and {p99} (p99), and each posted once."
                )
    print(report)


if __name__ == "__main__":
    asyncio.run(main())
