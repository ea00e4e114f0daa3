"""What is particular to Discord."""

import pytest

from integrations.store import tables
from tests.fakes.model import uses

MEETING = {"title": "Sync", "start": "2027-02-11T14:00"}


@pytest.fixture
def chat(discord):
    return discord


def texts(messages):
    return [message.text for message in messages]


async def test_the_zone_is_asked_for_when_it_first_matters_and_the_request_goes_on(team, model):
    model.will("Hello.", uses("set_reminder", when="in 5 minutes", text="tea"), "Set.")
    await team.dm("new", "hello")
    await team.dm("new", "tea in five")
    assert texts(team.dms("new"))[-1] == "Set."

    model.will(uses("create_event", **MEETING))
    thread = await team.mention("new", "book a sync tomorrow at two")
    (question,) = team.thread(thread)
    assert "Which time zone" in question.text
    assert "America/New_York" in await team.suggestions("new", "timezone", "zone", "new y")

    await team.restart()
    model.will(uses("create_event", **MEETING))
    await team.command("new", "timezone America/New_York")
    assert "America/New_York | English | Tuesday 2027-02-09 20:00" in model.prompt
    assert "14:00 (America/New_York, UTC-05:00)" in team.thread(thread)[-1].text


@pytest.mark.parametrize("way", ["button", "form", "typing"])
async def test_a_command_waits_for_the_zone_too(team, way):
    await team.command("new", "remind 2027-02-11 09:00 stretch")
    (question,) = team.asides("new")
    if way == "button":
        await team.click("new", question, "UTC")
    elif way == "form":
        form = await team.click("new", question, "Another zone")
        await team.submit("new", form, **dict.fromkeys(form.values, "london"))
    else:
        await team.dm("new", "London")
    (reminder,) = await team.rows(tables.reminders)
    assert reminder.due_at.isoformat() == "2027-02-11T09:00:00+00:00"


async def test_only_the_listed_servers_and_their_members_are_served(team, discord):
    await discord._do(lambda: discord.abroad.send(discord.foreign_channel, f"<@{discord.me}> hi"))
    assert await team.rows(tables.inbox) == []
    await discord._do(lambda: discord.abroad.slash(discord.foreign_channel, "nod help"))
    await team.dm("outsider", "hello")
    assert texts(team.asides("ana")) == ["Sorry, I don't work on this server."]
    assert "full members" in team.dms("outsider")[0].text


async def test_what_was_missed_while_down_is_answered_once(team, discord, model):
    model.will("first", "dm")
    thread = await team.mention("ana", "hello")
    await team.dm("ben", "hello")
    await team.stop()
    team.clock.advance(minutes=30)
    await discord.say("ana", "a follow-up", thread)
    fresh = await discord.mention("min", "a new question")
    await discord.dm("ben", "a direct message")
    await discord.say("ben", "not for the bot")
    team.clock.advance(hours=2)

    model.will(*[lambda request: request["messages"][-1]["content"]] * 3)
    await team.restart()
    await team.restart()
    heading, _, words = team.thread(thread)[1].text.splitlines()
    assert (heading.endswith("2027-02-10 10:30]"), words) == (True, "a follow-up")
    assert team.thread(fresh)[0].text.endswith("a new question")
    assert team.dms("ben")[1].text.endswith("a direct message")
    assert len(model.requests) == 5


async def test_it_works_without_the_message_content_intent(team, discord, model):
    discord.reads_all = False
    await team.restart()
    thread = await team.say("ben", "the secret plan")
    model.will("I can't read that.", "Yes.")
    await team.mention("ana", "summarise this", thread)
    assert "lack the permission" in model.prompt
    assert "secret plan" not in model.prompt
    await team.say("ana", "an unreadable follow-up", thread)
    await team.dm("ana", "and here?")
    assert (len(team.thread(thread)), texts(team.dms("ana"))) == (1, ["Yes."])


async def test_a_reply_to_nodbot_needs_no_mention(team, discord, model):
    model.will("one", "two")
    thread = await team.mention("ana", "hello")
    await team.say("ben", "and for me?", thread, reply_to=discord._handle(thread).last_message)
    assert texts(team.thread(thread)) == ["one", "two"]


async def test_a_reply_with_a_mention_brings_the_message_that_it_quotes(team, discord, model):
    await team.say("ben", "lunch on Friday at noon")
    model.will("Noted.")
    await team.say("ana", f"<@{discord.me}> note this", reply_to=discord.channel.last_message)
    assert "lunch on Friday" in model.prompt


async def test_where_it_may_not_start_a_thread_it_answers_in_the_channel(team, discord, model):
    discord.env.inject_error("POST", "/channels/*/threads", status=403, code=50013)
    model.will("Here.")
    await team.mention("ana", "hello")
    assert texts(team.thread(discord.channel.id)) == ["Here."]


async def test_a_card_in_an_archived_thread_still_expires(team, discord, model):
    model.will(uses("create_event", **MEETING))
    thread = await team.mention("ana", "book it")
    discord.env.inject_error("PATCH", f"/channels/{thread}/messages/*", status=400, code=50083)
    await team.wait(hours=25)
    assert "expired" in team.thread(thread)[0].text


async def test_a_post_whose_answer_was_lost_is_found_not_repeated(team, discord, model):
    model.will("Once.")
    discord.lose_answers = 1
    await team.dm("ana", "hello")
    await team.wait(minutes=10)
    assert texts(team.dms("ana")) == ["Once."]
    assert {row.state for row in await team.rows(tables.outbox)} == {"done"}


async def test_direct_messages_opened_too_fast_are_not_taken_for_closed(team, discord, model):
    discord.refuse_to_open_dms(times=1)
    model.will(uses("list_reminders"), "None.")
    await team.mention("ana", "my reminders?")
    await team.wait(minutes=1)
    assert texts(team.dms("ana"))[-1] == "None."


async def test_catching_up_does_not_insist_on_opening_direct_messages(team, discord, model):
    model.will("Hello.")
    await team.mention("ana", "hello")
    team.clock.advance(hours=1)
    discord.refuse_to_open_dms(times=None)
    await team.restart()
    assert await team.app.intake.heard_until("discord") == team.clock()


async def test_a_mentioned_person_has_no_address_to_invent(team, discord, model):
    ben = f"discord:{discord.people['ben'].id}"
    model.will(uses("send_email", to=[ben], subject="Hi", body="Hi"), "What is his address?")
    await team.dm("ana", f"mail {discord.tag('ben')}")
    assert f"@Ben ({ben})" in model.prompt
    assert "don't know Ben's email address" in model.results[0]["error"]


async def test_one_process_serves_both_platforms(team, slack, model):
    await team.restart(**slack.settings)
    model.will("On Slack.", "On Discord.")
    await slack.dm("ana", "apples")
    await team.app.idle()
    await team.dm("ana", "bananas")
    assert (texts(slack.dms("ana")), texts(team.dms("ana"))) == (["On Slack."], ["On Discord."])
    assert "apples" not in model.prompt
