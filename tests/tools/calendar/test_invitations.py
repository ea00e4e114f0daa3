"""The iTIP mail of a calendar that sends none itself."""

import icalendar

from tests.tools.calendar.user import ics

KIM, LEE = "kim@example.com", "lee@example.com"


def carried(mail):
    return icalendar.Calendar.from_ical(mail.get_body(["calendar"]).get_content())


async def test_a_series_an_exception_and_a_cancellation_are_one_thread(user, smtp):
    series = {"repeat": "weekly", "attendees": [KIM, user.address], "location": "3F"}
    await user.books("주간 회의", "2027-02-11T14:00", **series)
    _, second, third, *_ = await user.events()
    await user.does("update_event", id=second["id"], start="2027-02-18T16:00")
    await user.does("cancel_event", id=third["id"])
    assert smtp.recipients == [[KIM]] * 3
    assert smtp.mails[0]["Subject"] == "Invitation: 주간 회의"
    assert (
        "Thursday 2027-02-11 14:00 (Asia/Seoul" in smtp.mails[0].get_body(["plain"]).get_content()
    )

    messages = [carried(mail) for mail in smtp.mails]
    assert [each["METHOD"] for each in messages] == ["REQUEST", "REQUEST", "CANCEL"]
    assert all(not each.get_missing_tzids() for each in messages)
    (whole,), (moved,), (cancelled,) = (each.walk("VEVENT") for each in messages)
    assert whole["UID"] == moved["UID"] == cancelled["UID"]
    assert whole["SEQUENCE"] < moved["SEQUENCE"] < cancelled["SEQUENCE"]
    assert (whole["ORGANIZER"], dict(whole["ORGANIZER"].params)) == ("mailto:ana@team.test", {})
    assert dict(whole["ATTENDEE"][0].params) == {"PARTSTAT": "NEEDS-ACTION", "RSVP": "TRUE"}
    assert (moved["RECURRENCE-ID"].dt.hour, moved["DTSTART"].dt.hour) == (14, 16)
    assert "RRULE" not in moved
    assert (cancelled["RECURRENCE-ID"].dt.day, cancelled["STATUS"]) == (25, "CANCELLED")


async def test_a_guest_who_is_taken_off_is_not_told_that_the_meeting_is_off(user, smtp):
    made = await user.books("Sync", "2027-02-11T14:00", attendees=[KIM, LEE])
    await user.does("update_event", id=made["id"], attendees=[LEE])
    message = carried(smtp.mails[smtp.recipients.index([KIM])])
    (event,) = message.walk("VEVENT")
    assert (message["METHOD"], event["ATTENDEE"]) == ("CANCEL", f"mailto:{KIM}")
    assert "STATUS" not in event


async def test_a_reply_holds_only_ones_own_answer(user, smtp):
    await user.is_invited("Pitch", KIM)
    (event,) = await user.events()
    await user.does("answer_invitation", id=event["id"], answer="tentative")
    (reply,) = carried(smtp.mails[0]).walk("VEVENT")
    assert (reply["UID"], reply["ORGANIZER"]) == ("theirs", f"mailto:{KIM}")
    assert (reply["ATTENDEE"].lower(), reply["ATTENDEE"].params["PARTSTAT"]) == (
        "mailto:ana@team.test",
        "TENTATIVE",
    )
    own = await user.books("Mine", "2027-02-11T14:00")
    refusal = await user.refusal("answer_invitation", id=own["id"], answer="accepted")
    assert "not an invitation" in refusal


async def test_the_result_says_who_was_not_reached(user, smtp):
    async def invite(*guests):
        made = await user.books("Sync", "2027-02-11T14:00", attendees=guests)
        return made["notified"], made["note"]

    smtp.refuses = {LEE}
    assert await invite(KIM, LEE) == (False, f"The mail server refused {LEE}. Mailed to {KIM}.")
    notified, note = await invite(LEE)
    assert (notified, note.startswith(f"Not mailed to {LEE}: ")) == (False, True)
    await user.start(SMTP_URL="")
    notified, note = await invite(KIM)
    assert (notified, "saved, not delivered" in note) == (False, True)
    assert len(await user.events()) == 3


async def test_someone_with_no_address_invites_from_the_teams(use, smtp):
    made = await use("create_event", title="Sync", start="2027-02-11T14:00", attendees=[KIM])
    assert carried(smtp.mails[0]).walk("VEVENT")[0]["ORGANIZER"] == "mailto:nod@team.test"
    assert (await use("update_event", id=made.result["id"], title="Still mine")).status == "done"


async def test_attendees_of_an_event_with_no_organiser_are_not_mailed_a_broken_notice(user):
    await user.load(ics(f"UID:1\nDTSTART:20270211T050000Z\nATTENDEE:mailto:{KIM}"))
    (event,) = await user.events()
    assert "notified" not in await user.does("cancel_event", id=event["id"])
    assert user.told() == []
