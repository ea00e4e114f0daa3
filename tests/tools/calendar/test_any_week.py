"""`find_free_slots` against brute force, over random people, zones, holidays and busy times."""

import random
from datetime import UTC, datetime, time, timedelta

import pytest

from tests.tools.calendar.user import ics
from tools.context import Hours
from tools.when.holidays import is_public_holiday

ZONES = ["Asia/Seoul", "Asia/Kolkata", "Europe/Berlin", "America/New_York", "Australia/Sydney"]
# Each holds a public holiday or a change of the clocks somewhere.
WEEKS = ["2027-02-26", "2027-03-11", "2027-03-25", "2027-04-01", "2027-05-03"]
STEP = timedelta(minutes=5)


def at_work(person, moment):
    local, hours = moment.astimezone(person.zone), person.hours
    if hours.start < hours.end:
        inside, day = hours.start <= local.time() < hours.end, local.date()
    else:
        inside = not hours.end <= local.time() < hours.start
        day = local.date() - timedelta(days=local.time() < hours.end)
    return inside and day.weekday() in hours.weekdays and not is_public_holiday(day, person.zone)


async def random_person(user, rng, who, zone, first):
    await user.move_to(zone, who)
    start = rng.choice([7, 9, 13, 21])
    hours = Hours(
        start=time(start, rng.choice([0, 30])), end=time((start + rng.randint(8, 14)) % 24)
    )
    await user.app.people.choose_hours(f"slack:{who}", hours)
    starts = [first + STEP * rng.randrange(-100, 1500) for _ in range(rng.randint(1, 14))]
    busy = [(each, each + STEP * rng.choice([5, 12, 30, 200])) for each in starts]
    lines = [
        f"UID:{n}\nDTSTART:{a:%Y%m%dT%H%M%SZ}\nDTEND:{b:%Y%m%dT%H%M%SZ}"
        for n, (a, b) in enumerate(busy)
    ]
    await user.load(ics(*lines), who)
    return await user.person(who), busy


@pytest.mark.parametrize("seed", range(16))
async def test_the_times_offered_are_those_of_brute_force(user, seed):
    rng = random.Random(seed)
    first = datetime.fromisoformat(rng.choice(WEEKS)).replace(tzinfo=UTC)
    last, minutes = first + timedelta(days=5), rng.choice([20, 30, 60, 150])
    names, zones = ["ana", "ben", "min"][: rng.randint(2, 3)], rng.sample(ZONES, 2)
    people = [await random_person(user, rng, who, rng.choice(zones), first) for who in names]

    def obstacles(start):
        moments = [start + STEP * n for n in range(minutes // 5)]
        busy = [p.name for p, spans in people if any(a <= m < b for a, b in spans for m in moments)]
        return busy, [p.name for p, _ in people if not all(at_work(p, m) for m in moments)]

    quarters = (first + 3 * STEP * n for n in range(5 * 96))
    free = [
        q for q in quarters if q + timedelta(minutes=minutes) <= last and obstacles(q) == ([], [])
    ]
    span = {"start": first.isoformat(), "end": last.isoformat()}
    found = await user.does("find_free_slots", people=names[1:], minutes=minutes, **span)
    offered = [datetime.fromisoformat(each["start"]) for each in found["slots"]]
    assert (set(offered) <= set(free), offered[:1]) == (True, free[:1])
    days_free, days_offered = (
        {each.astimezone(people[0][0].zone).date() for each in some} for some in (free, offered)
    )
    assert len(days_offered) == min(len(days_free), 5)
    for each in found.get("least_bad", ()):
        said = each.get("would_move", []), each.get("outside_hours", [])
        assert said == obstacles(datetime.fromisoformat(each["start"]).astimezone(UTC))
