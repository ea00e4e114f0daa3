"""Commands need no model, and are answered privately."""

import pytest

from bot.commands.builtin import COMMANDS
from tests.fakes.model import uses

MAIL = {"to": ["kim@example.com"], "subject": "Report", "body": "The report is ready."}


@pytest.mark.parametrize(
    ("who", "typed", "answer"),
    [
        ("ana", "calc 2*3*4", "2*3*4 = 24"),
        ("ana", "calc 1/0", "divides by zero"),
        ("ana", "weather Oslo", "Oslo, Norway: clear, 5.0°C (feels like 2.0°C), humidity 40%"),
        ("ana", "weather Oslo in F", "41.0°F"),
        ("min", "weather 서울", "맑음, 5.0°C (체감 2.0°C)"),
        ("ben", "agenda", "Tuesday 2027-02-09 (America/Los_Angeles)\nI found no events."),
        ("ana", "reminders", "You have no reminders."),
        ("ana", "pending", "Nothing is waiting"),
        ("ana", "timezone", "Asia/Seoul"),
        ("ana", "timezone Atlantis", "no time zone that I know"),
        ("ana", "stop", "Nothing of yours is under way"),
        ("min", "help", "알림 설정"),
    ],
)
async def test_answers(team, who, typed, answer):
    await team.command(who, typed)
    (aside,) = team.asides(who)
    assert answer in aside.text


async def test_help_lists_every_command_and_a_typo_gets_the_nearest(team):
    await team.command("ana", "help")
    assert all(f"/nod {name}" in team.asides("ana")[0].text for name in COMMANDS)
    await team.dm("ana", "/nod wether Oslo")
    await team.dm("ana", "/nod calc")
    typo, missing = team.dms("ana")
    assert "Did you mean /nod weather?" in typo.text
    assert "For example: /nod calc" in missing.text


async def test_agenda_and_reminders_show_ones_own(team, model):
    model.will(uses("create_event", title="*Sync*", start="2027-02-11T14:00", location="3F"), "Ok.")
    await team.dm("ana", "book it")
    await team.click("ana", team.dms("ana")[0], "Approve")
    await team.command("ana", "remind", when="in 1 hour", text=f"call {team.chat.tag('ben')}")
    for who in ("ana", "min"):
        await team.command(who, "agenda 2027-02-11")
        await team.command(who, "reminders")
    _, agenda, *reminders = team.asides("ana")
    assert "14:00–15:00 *Sync* (3F)" in agenda.text
    assert "call @Ben" in reminders[-1].text
    assert not any("Sync" in each.text or "call" in each.text for each in team.asides("min"))


@pytest.mark.parametrize(
    ("span", "lines"),
    [
        ("이번주", ["02-11 목요일 14:00–15:00 Sync", "02-13 토요일 종일 → 02-14 Trip"]),
        ("this month", ["Sync", "Trip", "02-22 Monday 09:00–10:00 Review"]),
        ("2월 11일 오후 2시~4시", ["• 14:00–15:00 Sync"]),
        ("Feb 11 3 to 5pm", ["no events"]),
        ("Feb 14", ["• All day Trip"]),
    ],
)
async def test_an_agenda_covers_a_span(team, model, span, lines):
    for title, start, end in (
        ("Sync", "2027-02-11T14:00", None),
        ("Trip", "2027-02-13", "2027-02-15"),
        ("Review", "2027-02-22T09:00", None),
    ):
        model.will(uses("create_event", title=title, start=start, end=end), "Ok.")
        await team.dm("ana", "book it")
        await team.click("ana", team.dms("ana")[-1], "Approve")
    await team.command("ana", f"agenda {span}")
    _, *shown, _ = team.asides("ana")[-1].text.splitlines()
    assert [want in line for want, line in zip(lines, shown, strict=True)] == [True] * len(lines)


async def test_ask_is_answered_privately_and_its_card_waits_in_direct_messages(team, model, smtp):
    model.will("Forty-two.", uses("send_email", **MAIL), "Sent.")
    await team.command("ana", "ask what is it?")
    await team.command("ana", "ask mail kim")
    answer, pointer = team.asides("ana")
    assert (answer.text, "direct messages" in pointer.text) == ("Forty-two.", True)
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert (team.dms("ana")[-1].text, len(smtp.mails)) == ("Sent.", 1)


async def test_a_card_can_be_settled_from_pending(team, model, smtp):
    model.will(uses("send_email", **MAIL), "Sent.")
    thread = await team.mention("ana", "mail kim")
    await team.command("ana", "pending")
    await team.click("ana", team.asides("ana")[0], "Approve")
    (copy,) = team.asides("ana")
    assert (copy.text, copy.buttons) == (team.thread(thread)[0].text, [])
    assert len(smtp.mails) == 1


async def test_zone_and_language_are_remembered(team, model):
    await team.command("ana", "timezone new york")
    await team.command("ana", "language ko")
    await team.restart()
    model.will("네.")
    await team.dm("ana", "hello")
    assert "America/New_York | Korean | Tuesday 2027-02-09 20:00" in model.prompt
    await team.command("ana", "language auto")
    assert "English" in team.asides("ana")[-1].text


async def test_reset_forgets_that_conversation_alone(team, model):
    model.will(*"abcd")
    thread = await team.mention("ana", "apples")
    await team.dm("ana", "bananas")
    await team.mention("ana", "reset", thread)
    await team.mention("ana", "what was it?", thread)
    assert "apples" not in model.prompt
    await team.dm("ana", "what was it?")
    assert "bananas" in model.prompt

    await team.command("ana", "reset")
    model.will("e")
    await team.dm("ana", "what was it?")
    assert "bananas" not in model.prompt


async def test_closed_direct_messages_never_put_anything_private_in_the_channel(team, model):
    await team.command("ana", "remind in 2 hours call the clinic")
    team.chat.close_dms("ana")
    model.will(uses("list_reminders"), "You need to call the clinic.")
    thread = await team.mention("ana", "what are my reminders?")
    assert not any("clinic" in message.text for message in team.thread(thread))
    assert "can't send you direct messages" in team.thread(thread)[-1].text

    await team.command("ana", "pending")
    assert team.asides("ana")[-1].text == "You need to call the clinic."


async def test_with_closed_direct_messages_a_private_card_still_works(team, model, smtp):
    team.chat.close_dms("ana")
    model.will(uses("send_email", **MAIL), "Sent.")
    await team.command("ana", "ask mail kim")
    (card,) = (aside for aside in team.asides("ana") if aside.buttons)
    await team.click("ana", card, "Approve")
    assert len(smtp.mails) == 1
    assert not any(aside.buttons for aside in team.asides("ana"))
    assert team.asides("ana")[-1].text == "Sent."
