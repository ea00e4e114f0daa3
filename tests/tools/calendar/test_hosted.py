"""Google's and Microsoft's own ways."""

from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from integrations.calendar.graph_patterns import Recurrence, recurrence_from, rule_from

hosted = pytest.mark.parametrize("ana", ["google", "microsoft"], indirect=True)


@hosted
async def test_throttling_and_expired_tokens_are_ridden_out_and_revocation_is_not(ana):
    ana.service.upsets.append(None)
    ana.service.throttle()
    await ana.books("Sync", "2027-02-11T14:00")
    ana.clock.advance(hours=2)
    ana.service.throttle()
    assert len(await ana.events()) == 1
    ana.service.expire_early()
    assert len(await ana.events()) == 1

    ana.service.revoke()
    assert "/nod connect" in await ana.refusal("list_events", start="2027-02-11", end="2027-02-12")
    card = await ana.card("create_event", title="Sync", start="2027-02-11T14:00")
    assert "/nod connect" in card.fields["⚠️ Clashes not checked"]


@hosted
async def test_only_the_pages_that_are_needed_are_fetched(ana):
    await ana.books("Walk", "2027-02-01T07:00", repeat="daily")
    ana.service.requests.clear()
    assert len(await ana.events("2027-02-01", "2027-12-01", limit=10)) == 10
    assert 2 <= len(ana.service.requests) <= 3


@hosted
async def test_a_card_warns_if_a_new_description_costs_the_video_link(ana):
    made = await ana.books("Call", "2027-02-11T14:00", video=True)
    card = await ana.card("update_event", id=made["id"], description="Agenda")
    changed, lost = (await card.approve()).result, ana.kind == "microsoft"
    assert ("⚠️ Video link" in card.fields, "link" not in changed) == (lost, lost)
    assert (changed.pop("for_undo") is None) == lost
    assert await ana.events() == [changed]


@pytest.mark.parametrize("ana", ["google"], indirect=True)
async def test_a_guests_answer_neither_blocks_a_card_nor_is_lost_by_it(ana, google):
    made = await ana.books("Sync", "2027-02-11T14:00", attendees=["kim@example.com"])
    card = await ana.card("update_event", id=made["id"], attendees="kim@example.com, l@example.com")
    stored = google.events[ana.address][made["id"]]
    stored["attendees"][0] |= {"responseStatus": "accepted", "comment": "Late"}
    stored["etag"] = google.next_etag()
    assert (await card.approve()).status == "done"
    kim, _ = google.events[ana.address][made["id"]]["attendees"]
    assert (kim["responseStatus"], kim["comment"]) == ("accepted", "Late")


@pytest.mark.parametrize(
    "rule",
    [
        "FREQ=DAILY;COUNT=4;INTERVAL=3",
        "FREQ=WEEKLY;BYDAY=TU,TH;UNTIL=20270601T145959Z;WKST=SU",
        "FREQ=MONTHLY;BYDAY=2TU",
        "FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1",
        "FREQ=MONTHLY;BYMONTHDAY=28,29,30;BYSETPOS=-1",
        "FREQ=YEARLY;BYDAY=-1TU;BYMONTH=2",
    ],
)
def test_a_microsoft_pattern_survives_being_a_rule(rule):
    start = datetime(2027, 2, 9, 8, tzinfo=ZoneInfo("Asia/Seoul"))
    assert rule_from(Recurrence.model_validate(recurrence_from(rule, start)), start) == rule


@pytest.mark.parametrize("ana", ["microsoft"], indirect=True)
async def test_a_zone_that_microsoft_does_not_list_keeps_its_clock(ana):
    await ana.move_to("Europe/Amsterdam")
    await ana.books("Standup", "2027-03-22T10:00", repeat="weekly")
    starts = await ana.starts("2027-03-22", "2027-03-30")
    assert starts == ["2027-03-22T10:00", "2027-03-29T10:00"]
