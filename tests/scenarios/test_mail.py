"""Mail in chat: what the cards show, who sees it, and what then goes."""

import pytest

from bot.chat.places import Place
from integrations.mail.importing import import_mail
from tests.fakes.model import uses
from tests.integrations.mail.services import NOON, files_of, letter


async def receive(team, who, source):
    await import_mail(team.app.store, (await team.person(who)).id, source, NOON)


def on_the_mail_found(model, tool, **arguments):
    return lambda _: uses(tool, id=model.results[0]["messages"][0]["id"], **arguments)


def card_in(messages):
    return next(each for each in reversed(messages) if each.buttons)


async def test_a_reply_asked_for_in_a_channel_shows_its_recipients_in_private(team, model, smtp):
    people = {"To": "lee@example.com", "Cc": "jo@example.com", "Reply_To": "desk@example.com"}
    await receive(team, "ana", letter("Salary review", **people))
    reply = on_the_mail_found(model, "reply_email", body="Thanks.", reply_all=True)
    model.will(uses("search_email", sender="kim"), reply)
    thread = await team.mention("ana", "thank everyone on Kim's mail")
    assert not any("Salary" in each.text or "kim@" in each.text for each in team.thread(thread))
    card = card_in(team.dms("ana"))
    for shown in ("Re: Salary review", "Kim Minsu", "asks for replies", *people.values()):
        assert shown in card.text

    await team.submit("ana", await team.click("ana", card, "Edit"), Cc="jo@example.com")
    model.will("Sent.")
    await team.click("ana", card_in(team.dms("ana")), "Approve")
    assert smtp.recipients == [["desk@example.com", "jo@example.com"]]
    assert smtp.mails[0]["In-Reply-To"]


async def test_a_forward_shows_all_that_will_go(team, model, smtp):
    await receive(team, "ana", letter(body="Line one.\nLine two.", files={"plan.pdf": b"%PDF"}))
    forward = on_the_mail_found(model, "forward_email", to=["jo@example.com"])
    model.will(uses("search_email"), forward, "Sent.")
    await team.dm("ana", "forward it to jo@example.com")
    card = card_in(team.dms("ana"))
    assert all(shown in card.text for shown in ("Fwd: Budget", "plan.pdf", "Line two."))
    await team.click("ana", card, "Approve")
    assert files_of(smtp.mails[0]) == {"plan.pdf": b"%PDF"}


async def test_deleting_can_be_undone(team, model):
    await receive(team, "ana", letter())
    model.will(uses("search_email"), on_the_mail_found(model, "delete_email"))
    await team.dm("ana", "delete Kim's mail")
    assert "Budget" in card_in(team.dms("ana")).text
    model.will(uses("search_email"), "Deleted.")
    await team.click("ana", card_in(team.dms("ana")), "Approve")
    assert model.results[-1]["messages"] == []

    await team.click("ana", next(m for m in team.dms("ana") if "Undo" in m.buttons), "Undo")
    model.will(uses("search_email"), "It is back.")
    await team.dm("ana", "is it back?")
    assert len(model.results[-1]["messages"]) == 1


async def test_the_file_on_the_card_is_the_one_that_goes(team, model, smtp):
    files = team.app.toolbox.library(Place.direct((await team.person("ana")).id))
    await files.add("report.txt", b"first", team.clock())
    mail = {"to": ["kim@example.com"], "subject": "Report", "body": "Here."}
    model.will(uses("send_email", **mail, attachments=["report.txt"]), "Sent.")
    await team.dm("ana", "mail Kim the report")
    assert "report.txt" in card_in(team.dms("ana")).text

    team.clock.advance(minutes=1)
    await files.add("report.txt", b"second", team.clock())
    form = await team.click("ana", card_in(team.dms("ana")), "Edit")
    await team.submit("ana", form, Subject="The report")
    await team.click("ana", card_in(team.dms("ana")), "Approve")
    assert files_of(smtp.mails[0]) == {"report.txt": b"first"}


@pytest.mark.parametrize("chat", ["slack"], indirect=True)  # Discord gives out no addresses
async def test_a_channel_learns_of_teammates_but_not_of_correspondents(team, model):
    await receive(team, "ana", letter(From="Ben Ito <ito@clinic.example>"))
    for name in ("Ben", "slack:UBEN"):
        model.will(uses("find_person", name=name), "There.")
        await team.mention("ana", "who?")
        assert model.results[-1]["address"] == "ben@team.test"
    model.will(uses("find_person", name="Ito"), "Who?")
    await team.mention("ana", "who?")
    assert "Nobody in the team" in model.results[-1]["error"]
    assert "clinic" not in model.prompt

    model.will(uses("find_person", name="Ben"), "Which?")
    await team.dm("ana", "who?")
    assert "Ben <ben@team.test>; Ben Ito <ito@clinic.example>" in model.results[-1]["error"]


@pytest.mark.parametrize("chat", ["discord"], indirect=True)
async def test_a_member_whose_address_is_unknown_gets_none_made_up(team, model):
    model.will(uses("find_person", name=(await team.person("ben")).id), "What is it?")
    await team.dm("ana", "who?")
    assert "don't know their email address" in model.results[-1]["error"]
