"""Which file a name means, and how files are listed and deleted in chat."""

from tests.fakes.model import uses
from tests.integrations.mail.services import files_of

MAIL = {"to": ["kim@example.com"], "subject": "Invoice", "body": "Here."}


def card_in(messages):
    return next(each for each in reversed(messages) if each.buttons)


async def attach(team, model, who, content, name="invoice.txt"):
    model.will("Got it.")
    return await team.mention(who, "here", attachments=[(name, content)])


async def test_a_name_means_this_conversations_file(team, model, smtp):
    thread = await attach(team, model, "ana", b"Acme owes 100")
    ana, shared_at = await team.person("ana"), team.clock()
    team.clock.advance(minutes=1)
    await attach(team, model, "ben", b"Zenith owes 900")

    model.will(
        uses("read_document", name="invoice.txt"),
        uses("search_documents", query="owes", name="invoice"),
        uses("send_email", **MAIL, attachments=["invoice.txt"]),
        "Sent.",
    )
    await team.mention("ana", "mail it", thread)
    assert (str(model.results).count("Acme"), "Zenith" in str(model.results)) == (2, False)
    card = card_in(team.thread(thread))
    when = f"{shared_at.astimezone(ana.zone):%Y-%m-%d %H:%M}"
    assert f"invoice.txt: shared by {ana.name}, {when}" in card.text
    await team.click("ana", card, "Approve")
    assert files_of(smtp.mails[0]) == {"invoice.txt": b"Acme owes 100"}

    model.will(uses("read_document", name="invoice.txt"), "Which?")
    await team.mention("ana", "read the invoice")
    question, ben = model.results[-1]["error"], await team.person("ben")
    assert all(each in question for each in ("Which one?", ana.name, ben.name))


async def test_a_turn_that_moved_to_direct_messages_queries_its_threads_file(team, model):
    thread = await attach(team, model, "ana", b"item,won\na,1\nb,2", name="sales.csv")
    await attach(team, model, "ben", b"item,won\na,50\nb,70", name="sales.csv")
    query = uses("query_database", database="sales.csv", sql="SELECT sum(won) FROM sales")
    model.will(uses("search_email"), query, "Three.")
    await team.mention("ana", "check my mail, and add it up", thread)
    assert (model.results[-1]["rows"], team.dms("ana")[-1].text) == ([[3]], "Three.")


async def test_a_file_is_listed_and_deleted_with_a_nod(team, model):
    await attach(team, model, "ben", b"launch in June", name="plan.txt")
    await team.command("ana", "files")
    listing = team.asides("ana")[-1]
    assert "(this channel's) plan.txt: shared by" in listing.text
    await team.click("ana", listing, next(iter(listing.buttons)))
    await team.command("ana", "files")
    assert "plan.txt" in team.asides("ana")[-1].text

    await team.click("ana", card_in(team.dms("ana")), "Approve")
    await team.command("ana", "files")
    assert "no files" in team.asides("ana")[-1].text
    model.will(uses("search_documents", query="launch"), "Nothing.")
    await team.mention("ana", "when is it?")
    assert model.results[-1]["results"] == []
