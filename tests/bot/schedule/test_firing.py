"""Each occurrence fires exactly once, whatever the zone and whenever the process restarts."""

import random
from datetime import UTC, date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import pytest

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.config.settings import read_settings
from bot.platforms.local import LOCAL_PERSON, Local
from integrations.store import tables

# Each rule, with the days and the time that it means, worked out here without the product.
RULES = {
    "every Sunday at 2:15am": (lambda day: day.weekday() == 6, time(2, 15)),
    "30 1 * * 0": (lambda day: day.weekday() == 6, time(1, 30)),
    "매월 말일 오후 11시 45분": (lambda day: (day + timedelta(1)).day == 1, time(23, 45)),
    "every month on the 30th at 9am": (
        lambda day: day.day == 30 or (day.month, day.day) == (2, 28),
        time(9),
    ),
    "first Sunday of every month at 1:45am": (
        lambda day: day.weekday() == 6 and day.day <= 7,
        time(1, 45),
    ),
}


class Terminal(Local):
    name = "terminal"

    async def post(self, place, view, tag):
        return tag


@pytest.mark.parametrize(
    "zone", ["Australia/Lord_Howe", "Asia/Kathmandu", "America/New_York", "Europe/Dublin"]
)
async def test_a_year_with_random_restarts(tmp_path, clock, zone):
    chance, settings = (
        random.Random(zone),
        read_settings({"NODBOT_HOME": str(tmp_path), "NODBOT_TZ": zone}),
    )
    clock.now = datetime(2026, 12, 31, 23, 59, tzinfo=ZoneInfo(zone)).astimezone(UTC)
    days = [date(2027, 1, 1) + timedelta(n) for n in range(365)]
    expected = sorted(
        (datetime.combine(day, at, ZoneInfo(zone)).astimezone(UTC), number)
        for number, (falls_on, at) in enumerate(RULES.values(), start=1)
        for day in days
        if falls_on(day)
    )
    # Look at each instant, just before it, and where a doubled hour would bring it again.
    around = [timedelta(minutes=minutes) for minutes in (-1, 0, 30, 60)]
    moments = sorted(
        {due + span for due, _ in expected for span in around if chance.random() < 0.6}
    )
    moments = sorted({*moments, *(due + timedelta(hours=2) for due, _ in expected)}, reverse=True)
    first = True
    while moments:
        async with open_app(settings, [Terminal(tmp_path)], None, clock=clock) as app:
            person = await app.people.get("terminal", LOCAL_PERSON)
            for rule in RULES if first else ():
                batch = Batch(rule, person, Place.direct(person.id), clock())
                await app.gate.call(batch, "set_reminder", {"when": rule, "text": "it"})
            first = False
            for _ in range(min(chance.randint(1, 40), len(moments))):
                clock.now = moments.pop()
                await app.scheduler.fire_due()
            posts = await app.store.rows(tables.outbox.select())
    came = [(row.key, row.created_at) for row in posts if row.key.startswith("reminder/")]
    assert sorted(key for key, _ in came) == sorted(
        f"reminder/{number}.{int(due.timestamp())}" for due, number in expected
    )
    assert all(0 <= at.timestamp() - int(key.rpartition(".")[2]) <= 7200 for key, at in came)
    assert not any("missed" in str(row.view) for row in posts)
