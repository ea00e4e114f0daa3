"""Guests, series, zones, Undo and time away, alike on every back end."""

from datetime import UTC, datetime
from email.message import EmailMessage

import pytest

from integrations.mail.importing import import_mail
from tests.fakes.calendar_service import CalendarService
from tests.tools.calendar.test_crashes import killed_and_restarted
from tests.tools.calendar.user import ics

KIM, BEN, MIN, ROOM = "kim@example.com", "ben@team.test", "min@team.test", "room4@team.test"
MARCH = "2027-03-01", "2027-04-01"
BUSY = "⚠️ Busy then"


async def days(ana, *span):
    return [each[8:] for each in await ana.starts(*span or MARCH)]


async def done(ana, tool, **arguments):
    card = await ana.card(tool, **arguments)
    outcome = await card.approve()
    assert outcome.status == "done", outcome
    return card, outcome


def notes(ana):
    if isinstance(ana.service, CalendarService):
        return ana.service.notes
    return [mail.get_body(["plain"]).get_content() for mail in ana.smtp.mails]


async def mail_reply(ana, guest, answer, sender=None, minute=0):
    invitation = ana.smtp.mails[0].get_body(["calendar"]).get_content()
    uid = next(line for line in invitation.splitlines() if line.startswith("UID"))
    reply = EmailMessage()
    reply["From"], reply["Subject"] = sender or guest, f"{answer.title()}: Sync"
    reply["Date"] = ana.clock().replace(minute=minute)
    event = f"{uid}\nSEQUENCE:0\nATTENDEE;PARTSTAT={answer.upper()}:mailto:{guest}"
    reply.set_content(ics(event, head="METHOD:REPLY\n"), subtype="calendar")
    await import_mail(ana.app.store, "slack:ana", reply.as_bytes(), ana.clock())


async def test_guests_have_roles_and_answers(ana):
    made = await ana.books(
        "Sync", "2027-03-02T10:00", attendees=[KIM], optional=[MIN], rooms=[ROOM]
    )
    for guest in (KIM, ROOM):
        if isinstance(ana.service, CalendarService):
            ana.service.says(ana.address, guest, "declined")
        else:
            await mail_reply(ana, guest, "declined", minute=5)
    (event,) = await ana.events()
    assert (event["attendees"], event["optional"], event["rooms"]) == ([KIM, MIN], [MIN], [ROOM])
    assert event["answers"] == {KIM: "declined", MIN: "none", ROOM: "declined"}
    await ana.does("update_event", id=made["id"], attendees=[KIM, MIN, BEN], optional=[KIM])
    (event,) = await ana.events()
    assert (event["attendees"], event["optional"], event["rooms"]) == (
        [KIM, MIN, BEN],
        [KIM],
        [ROOM],
    )


async def test_only_a_guests_own_latest_answer_to_this_time_counts(user):
    made = await user.books("Sync", "2027-03-02T10:00", attendees=[KIM, MIN])
    await mail_reply(user, KIM, "accepted", minute=9)
    await mail_reply(user, KIM, "declined", minute=3)
    await mail_reply(user, MIN, "declined", sender=KIM)
    assert (await user.events())[0]["answers"] == {KIM: "accepted", MIN: "none"}
    await user.does("update_event", id=made["id"], start="2027-03-03T10:00")
    await mail_reply(user, MIN, "accepted", minute=20)
    assert (await user.events())[0]["answers"] == {KIM: "none", MIN: "none"}


async def test_a_card_says_who_is_busy_and_the_time_where_they_are(ana):
    await ana.books("Day off at the clinic", "2027-03-04", who="min")
    card, made = await done(
        ana, "create_event", title="Sync", start="2027-03-03T10:00", attendees=[MIN, BEN]
    )
    assert (BUSY in card.fields, "17:00" in card.fields["In other zones"]) == (False, True)
    flags = {"03T10:30": (None, "Ben"), "04T10:00": ("Min", None), "03T20:00": (None, "Min, Ben")}
    for start, (busy, off) in flags.items():
        card = await ana.card("update_event", id=made.result["id"], start=f"2027-03-{start}")
        assert (card.fields.get(BUSY), "clinic" in str(card.fields)) == (busy, False)
        assert card.fields.get("⚠️ Outside the working hours of") == off


async def test_a_decline_and_a_cancellation_carry_a_note(ana):
    await ana.is_invited("Review", KIM)
    await ana.does(
        "answer_invitation", id=(await ana.events())[0]["id"], answer="declined", note="I am away."
    )
    made = await ana.books("Sync", "2027-03-02T10:00", attendees=[KIM])
    await ana.does("cancel_event", id=made["id"], note="We settled it.")
    assert all(note in "".join(notes(ana)) for note in ("I am away.", "We settled it."))


@pytest.mark.parametrize(
    ("repeat", "wanted"),
    [
        ("first Thursday", ["03-04", "04-01", "05-06"]),
        ("Mon, Wed and Fri", ["03-03", "03-05", "03-08"]),
        ("매월 마지막 금요일", ["03-26", "04-30", "05-28"]),
        ("every 3 weeks", ["03-02", "03-23", "04-13"]),
        ("every other day 2 times", ["03-02", "03-04"]),
    ],
)
async def test_a_repeat_is_any_that_the_time_grammar_reads(ana, repeat, wanted):
    await ana.books("Sync", "2027-03-02T10:00", repeat=repeat)
    assert (await ana.starts())[:3] == [f"2027-{each}T10:00" for each in wanted]


async def test_a_repeat_skips_holidays_or_says_that_it_cannot(ana):
    await ana.books("Open", "2027-05-03T09:00", repeat="every business day", until="2027-05-07")
    assert await days(ana, "2027-05-04", "2027-06-01") == ["04T09:00", "06T09:00", "07T09:00"]
    assert "once a day" in await ana.refusal(
        "create_event", title="T", start="2027-05-03", repeat="every 2 hours"
    )
    lunar = await ana.call(
        "create_event", title="설", start="2027-06-01", repeat="매년 음력 1월 1일"
    )
    if ana.kind == "microsoft":
        assert "Outlook has no pattern" in lunar.error
    else:
        assert await ana.starts("2028-01-01", "2030-01-01") == ["2028-01-27", "2029-02-13"]


@pytest.mark.parametrize(
    "given",
    [
        {"start": "March 8 2027 at 9am America/New_York"},
        {"start": "2027-03-08T09:00", "zone": "New York"},
    ],
)
async def test_an_event_keeps_the_zone_that_was_named(ana, given):
    card, _ = await done(
        ana, "create_event", title="Sync", repeat="weekly", until="2027-03-17", **given
    )
    assert ("23:00" in card.fields["Start"], "09:00" in card.fields["In other zones"]) == (
        True,
        True,
    )
    assert await days(ana) == ["08T23:00", "15T22:00"]
    first = (await ana.events())[0]
    assert first["zone"] == "America/New_York"
    await ana.does(
        "update_event", id=first["id"], series=True, start="2027-03-08T09:00", zone="Europe/London"
    )
    assert await days(ana) == ["08T18:00", "15T18:00"]


@pytest.mark.parametrize(
    "end",
    [
        "DTEND:20270302T235959",
        "DTEND:20270302T150000Z",
        "DTEND:20270303T080000Z",
        "DTEND;VALUE=DATE:20270301",
        "DURATION:PT23H59M",
        "DTEND;TZID=Asia/Seoul:20270303T000000",
    ],
)
async def test_an_all_day_event_stays_on_its_day(user, end):
    await user.load(ics(f"UID:a\nSUMMARY:Off\nDTSTART;VALUE=DATE:20270302\n{end}"))
    for zone in ("Pacific/Auckland", "America/Los_Angeles"):
        await user.move_to(zone)
        assert [(e["start"], e["end"]) for e in await user.events()] == [
            ("2027-03-02", "2027-03-03")
        ]


async def weekly(ana):
    """On the five Tuesdays of March, less the fourth."""
    await ana.books(
        "Sync", "2027-03-02T10:00", attendees=[KIM], repeat="weekly", until="2027-03-31"
    )
    await ana.does("cancel_event", id=(await ana.events())[3]["id"])
    return await ana.events()


async def test_a_series_is_changed_from_one_occurrence_on_and_back(ana):
    occurrences = await weekly(ana)
    await ana.does("update_event", id=occurrences[3]["id"], location="Annex")
    before = await days(ana)
    card, outcome = await done(
        ana,
        "update_event",
        id=occurrences[2]["id"],
        start="2027-03-17T14:00",
        title="New",
        following=True,
    )
    assert card.fields["⚠️ Changed separately"].startswith("1 of")
    assert await days(ana) == ["02T10:00", "09T10:00", "17T14:00", "31T14:00"]
    assert [(e["title"], e["attendees"]) for e in await ana.events()][1:3] == [
        ("Sync", [KIM]),
        ("New", [KIM]),
    ]
    for _ in range(2):
        await card.undo(outcome)
        assert await days(ana) == before


async def test_a_series_is_ended_and_that_is_undone(ana):
    occurrences, before = await weekly(ana), await days(ana)
    ana.told()
    card, outcome = await done(ana, "cancel_event", id=occurrences[1]["id"], following=True)
    assert (await days(ana), ana.told()) == (["02T10:00"], [("REQUEST", KIM)])
    await card.undo(outcome)
    assert await days(ana) == before
    await ana.does("cancel_event", id=occurrences[0]["id"], following=True)
    assert await days(ana) == []


async def test_a_counted_series_keeps_its_count_across_a_split(user):
    await user.load(
        ics("UID:a\nSUMMARY:S\nDTSTART:20270302T010000Z\nDURATION:PT1H\nRRULE:FREQ=DAILY;COUNT=4")
    )
    await user.does("update_event", id=(await user.events())[1]["id"], title="New", following=True)
    assert [each["title"] for each in await user.events()] == ["S", "New", "New", "New"]


@pytest.mark.parametrize("step", ["update", "post"])
async def test_a_kill_in_the_middle_of_a_split_leaves_each_occurrence_once(ana, monkeypatch, step):
    call = {"id": (await weekly(ana))[1]["id"], "start": "2027-03-09T15:00", "following": True}
    calendar = type(await ana.calendar())
    await killed_and_restarted(
        ana, monkeypatch, calendar, step, "update_event", batch="once", **call
    )
    assert await days(ana) == ["02T10:00", "09T15:00", "16T15:00", "30T15:00"]


async def test_a_move_is_undone_unless_it_has_changed_again(ana):
    made = await ana.books("Sync", "2027-03-02T10:00", attendees=[KIM])
    before = await ana.events()
    card, outcome = await done(
        ana, "update_event", id=made["id"], start="2027-03-03", location="Annex", optional=[MIN]
    )
    for _ in range(2):
        await card.undo(outcome)
        assert await ana.events() == before
    await ana.does("update_event", id=made["id"], start="2027-03-05T10:00")
    with pytest.raises(Exception, match="changed again"):
        await card.undo(outcome)


@pytest.mark.parametrize("whole", [True, False])
async def test_a_cancellation_is_undone_where_the_service_can(ana, whole):
    await ana.books("Sync", "2027-03-02T10:00", attendees=[KIM], repeat="weekly")
    before = await days(ana)
    card, outcome = await done(ana, "cancel_event", id=(await ana.events())[1]["id"], series=whole)
    assert (outcome.result["for_undo"] is None) == (ana.kind == "microsoft")
    ana.told()
    if outcome.result["for_undo"]:
        for _ in range(2):
            await card.undo(outcome)
        assert (await days(ana), ana.told()) == (before, [("REQUEST", KIM)])


async def test_an_answer_is_changed_back(ana):
    await ana.is_invited("Review", KIM)
    event = (await ana.events())[0]["id"]
    assert (await ana.call("answer_invitation", id=event, answer="accepted")).result[
        "for_undo"
    ] is None
    card, outcome = await done(ana, "answer_invitation", id=event, answer="tentative")
    await card.undo(outcome)
    assert (await ana.events())[0]["answer"] == "accepted"


@pytest.mark.parametrize("ana", ["google", "microsoft"], indirect=True)
async def test_every_calendar_that_one_owns_counts(ana):
    start = datetime(2027, 3, 2, 0, tzinfo=UTC)
    ana.service.receive(
        f"{ana.address}/side", "Side project", start, start.replace(hour=2), KIM, False
    )
    await ana.start()
    (event,) = await ana.events()
    found = await ana.does("find_free_slots", people=[], start="2027-03-02")
    assert (event["title"], found["slots"][0]["start"][11:16]) == ("Side project", "11:00")
    await ana.does("answer_invitation", id=event["id"], answer="accepted")
    assert ana.told() == [("REPLY", KIM)]


@pytest.mark.parametrize("ana", ["google", "microsoft"], indirect=True)
async def test_a_split_series_stays_in_its_calendar(ana):
    await ana.does("create_event", title="Gym", start="2027-03-02T07:00", repeat="weekly")
    events = ana.service.events
    events[side := f"{ana.address}/side"] = events.pop(ana.address)
    await ana.start()
    third = (await ana.events())[2]
    await ana.does("update_event", id=third["id"], start="2027-03-16T08:00", following=True)
    assert (len(events[side]), events[ana.address]) == (2, {})


async def test_time_away_is_blocked_with_an_automatic_reply_where_there_is_one(ana):
    hosted = isinstance(ana.service, CalendarService)
    if hosted:
        scopes = (
            "gmail.settings.basic",
            "mailboxsettings.readwrite",
            "calendar.calendarlist.readonly",
        )
        tokens = ana.login.tokens.model_copy(update={"scopes": scopes})
        await ana.link("ana", ana.login.model_copy(update={"tokens": tokens}))
    card, outcome = await done(
        ana, "set_out_of_office", start="2027-03-02", end="2027-03-04", message="Back <Thursday>"
    )
    (event,) = await ana.events()
    assert (event["start"], event["end"], "free" in event) == ("2027-03-02", "2027-03-04", False)
    assert outcome.result["auto_reply"] == hosted
    if hosted:
        wanted = {
            "google": ("Back <Thursday>", "1803913200000"),
            "microsoft": ("Back &lt;Thursday&gt;", "2027-03-01T15:00:00"),
        }
        assert all(each in str(ana.service.auto_reply) for each in wanted[ana.kind])
    await card.undo(outcome)
    assert (await ana.events(), hosted and ana.service.auto_reply) == ([], hosted and {})


@pytest.mark.parametrize("ana", ["google", "microsoft"], indirect=True)
async def test_the_automatic_reply_follows_its_time_away(ana):
    def is_on():
        return ana.service.auto_reply.get("enableAutoReply") or "'scheduled'" in setting()

    def setting():
        return str(ana.service.auto_reply)

    scopes = "gmail.settings.basic", "mailboxsettings.readwrite"
    tokens = ana.login.tokens.model_copy(update={"scopes": scopes})
    await ana.link("ana", ana.login.model_copy(update={"tokens": tokens}))
    await ana.does("set_out_of_office", start="2027-03-01", end="2027-03-04", message="Skiing")
    (event,) = await ana.events()
    card, _ = await done(ana, "update_event", id=event["id"], start="2027-03-02", end="2027-03-04")
    second_of_march = {"google": "1803913200000", "microsoft": "2027-03-01T15:00:00"}[ana.kind]
    assert (second_of_march in setting(), "Skiing" in setting(), is_on()) == (True, True, True)
    card, outcome = await done(ana, "cancel_event", id=event["id"])
    assert (card.fields["Automatic reply"], is_on()) == ("It is turned off too.", False)
    if ana.kind == "google":
        await card.undo(outcome)
        assert is_on()
        ana.service.auto_reply["enableAutoReply"] = False  # in their mail app
        card, outcome = await done(ana, "cancel_event", id=event["id"])
        await card.undo(outcome)
        assert ("Automatic reply" in card.fields, is_on()) == (False, False)


async def test_when_nothing_fits_the_least_bad_times_say_who_would_move(user):
    await user.books("Workshop", "2027-03-02T09:00", end="2027-03-02T18:00", who="min")
    await user.books("Errand", "2027-03-02T09:00", end="2027-03-02T16:00")
    found = await user.does("find_free_slots", people=[MIN], start="2027-03-02", minutes=60)
    best = [(each["start"][11:16], each.get("would_move")) for each in found["least_bad"]]
    assert (found["slots"], best[:2]) == ([], [("16:00", ["Min"]), ("17:00", ["Min"])])
    assert ("Min would have to move" in found["note"], "Workshop" in str(found)) == (True, False)
