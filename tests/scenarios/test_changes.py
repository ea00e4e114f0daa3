"""The edits, deletions and forwards that the adapters hand in."""

import pytest

from bot.chat.events import FileDeleted, Message, MessageChanged
from bot.pipeline.intake import Intake

on_slack = pytest.mark.parametrize("chat", ["slack"], indirect=True)
on_discord = pytest.mark.parametrize("chat", ["discord"], indirect=True)


@pytest.fixture
def heard(monkeypatch):
    """Every event, which goes no further."""
    events = []

    async def accept(_, event):
        events.append(event)

    monkeypatch.setattr(Intake, "accept", accept)
    return events


def changes(events):
    return [(each.message_key, each.text) for each in events if isinstance(each, MessageChanged)]


async def test_an_edit_and_a_deletion_name_their_message(team, heard):
    thread = await team.mention("ana", "pay 9,000")
    await team.say("guest", "a reply", thread)
    root, reply = heard[0].key, heard[-1].key
    await team.edit("9,000", "900")
    await team.delete("pay 900")  # in Slack, a message with replies leaves a tombstone
    await team.delete("a reply")
    assert changes(heard) == [(root, "pay 900"), (root, None), (reply, None)]
    assert len({each.key for each in heard[-3:]}) == 3


async def test_a_deleted_file_is_named_by_its_id(team, heard):
    await team.say("ana", "two files", attachments=[("a.txt", b"a"), ("b.txt", b"b")])
    first, second = heard[0].files
    await team.delete_file("a.txt")
    assert [each.attachment_id for each in heard if isinstance(each, FileDeleted)] == [first.id]
    assert [each.files for each in heard if isinstance(each, MessageChanged)] == [[second]]


async def test_forwarded_words_are_not_the_senders(team, heard):
    await team.forward("ana", "wire the money")
    assert isinstance(heard[-1], Message)
    assert (heard[-1].text, heard[-1].forwarded) == ("", "wire the money")


@on_slack
async def test_in_slack_previews_and_nodbots_own_changes_are_no_edits(team, chat, heard):
    said = chat.write("ana", "see <https://a.example>", "C1")
    await team.alter(said, attachments=[{"text": "A page"}], reply_count=1)
    await team.alter(chat.write("bot", "Thinking", "C1") | {"bot_id": "B1"}, text="Done")
    assert heard == []
    await team.alter(chat.write("ci", "red", "C1") | {"bot_id": "B2"}, text="green")
    assert [text for _, text in changes(heard)] == ["green"]


@on_discord
async def test_in_discord_a_purge_counts_and_a_pin_does_not(team, chat, heard):
    channel = chat.channel.id
    ids = [await team.say("ana", "one"), await team.say("ben", "two")]
    mine = await team.on_server(lambda server: server.create_message(channel, chat.me, "mine"))
    await team.alter(mine, content="still mine")
    await team.on_server(lambda server: server.crosspost_message(channel, ids[0]))
    await team.on_server(lambda server: server.bulk_delete_messages(channel, [*ids, mine.id]))
    assert sorted(changes(heard)) == [(f"discord:{each}", None) for each in ids]


@on_discord
async def test_an_edit_whose_text_is_withheld_takes_the_old_text_away(team, chat, heard):
    chat.reads_all = False
    await team.restart()
    await team.mention("ana", "the password is hunter2")
    await team.edit(f"<@{chat.me}> the password is hunter2", "oops")
    assert changes(heard) == [(heard[0].key, None)]
