"""History, summaries, files and cards follow what people edit and delete."""

from tests.bot.records.lives import tables_holding
from tests.fakes.model import stalls, uses

MAIL = {"to": ["kim@example.com"], "subject": "Quote", "body": "It comes to 9,000."}
PRICES = ("prices.txt", b"The walrus costs 4400.")


async def test_a_deleted_message_leaves_history_with_all_that_repeated_it(team, model):
    model.will("I won't repeat tulip.", "It is tulip and hunter22.", "Lunch is at noon.", "No.")
    thread = await team.mention("ana", "hello", None)
    await team.mention("ana", "the password is tulip hunter22", thread)
    await team.mention("ben", "when is lunch?", thread)
    await team.delete("hunter22")
    await team.mention("ben", "do you know her password?", thread)
    assert "hunter22" not in model.prompt
    assert "Lunch is at noon." in model.prompt
    assert await tables_holding(team.app.store, "hunter22") <= {"outbox"}  # Nodbot's own post


async def test_an_edit_changes_what_colleagues_prompts_hold(team, model):
    thread = await team.say("ben", "the budget is 9,000")
    model.will("It is 9,000.", "It is 900.")
    await team.mention("ana", "what is the budget?", thread)
    await team.edit("9,000", "900")
    await team.mention("min", "the budget again?", thread)
    assert "the budget is 900" in model.prompt
    assert "9,000" not in model.prompt


async def test_mending_a_typo_keeps_the_answer(team, model):
    model.will("Oslo.", "Yes.")
    await team.dm("ana", "capital of Norwya?")
    await team.edit("Norwya", "Norway")
    await team.dm("ana", "sure?")
    assert "Norway" in model.prompt
    assert "Oslo." in model.prompt


async def test_an_edit_withdraws_the_waiting_card(team, model, smtp):
    model.will(uses("send_email", **MAIL))
    thread = await team.mention("ana", "mail Kim that it comes to 9,000")
    (card,) = team.thread(thread)
    await team.edit("9,000", "900")
    (withdrawn,) = team.thread(thread)
    assert ("edited or deleted" in withdrawn.text, withdrawn.buttons) == (True, [])
    assert "Approve" in card.buttons
    assert smtp.mails == []


async def test_a_deletion_withdraws_the_waiting_card(team, model):
    model.will(uses("send_email", **MAIL))
    await team.dm("ana", "mail Kim the quote")
    await team.delete("the quote")
    assert [each.buttons for each in team.dms("ana")] == [[]]


async def test_what_was_sent_is_still_known_to_be_sent(team, model, smtp):
    model.will(uses("send_email", **MAIL), "Sent.", "Yes.")
    await team.dm("ana", "mail Kim that it comes to 9,000")
    await team.click("ana", team.dms("ana")[0], "Approve")
    await team.delete("9,000")
    await team.dm("ana", "did it go?")
    assert "send_email" in model.prompt
    assert "9,000" not in model.prompt
    assert len(smtp.mails) == 1


async def test_a_message_deleted_while_it_waits_its_turn_is_not_answered(team, model):
    model.will(stalls())
    await team.chat.dm("ana", "think hard")
    await model.until(lambda: model.requests)
    await team.chat.dm("ana", "my pin is 4821")
    await team.chat.delete("4821")
    await team.delete("think hard")
    assert len(model.requests) == 1


async def test_a_summary_that_drew_on_a_deleted_message_goes(team, model):
    await team.restart(NODBOT_CONTEXT_TOKENS="2000")
    model.will(*["x" * 900] * 4, "Summary: the pin is 4821", "No.")
    for text in ("my pin is 4821 ", "b ", "c ", "d "):
        await team.dm("ana", text + "word " * 150)
    await team.restart(NODBOT_CONTEXT_TOKENS="48000")
    await team.delete("4821")
    await team.dm("ana", "my pin?")
    assert "4821" not in model.prompt


async def test_a_deleted_file_leaves_search_and_the_turns_that_read_it(team, model):
    search = uses("search_documents", query="walrus")
    model.will("Got it.", search, "It is 4400.", search, "Nothing.")
    await team.mention("ana", "here", attachments=[PRICES])
    thread = await team.mention("ben", "how much is it?")
    assert "4400" in model.prompt
    await team.delete_file("prices.txt")
    await team.mention("ben", "look again", thread)
    assert "4400" not in model.prompt
