"""One event and one invitation, wherever the work is cut off."""

import asyncio

import pytest

from bot.approvals.action_store import ActionStore
from integrations.calendar.mail_queue import MailQueue
from tools.calendar import cancelling, changing, creating

KIM = "kim@example.com"
MEETING = {"title": "Sync", "start": "2027-02-11T14:00", "attendees": [KIM], "batch": "once"}


class Killed(BaseException):
    """No handler in the product catches it."""


async def killed_and_restarted(user, monkeypatch, owner, name, tool, when=None, **arguments):
    real = getattr(owner, name)

    async def die(*given, **more):
        if when is None or when(*given, **more):
            raise Killed
        return await real(*given, **more)

    with monkeypatch.context() as patch:
        patch.setattr(owner, name, die)
        with pytest.raises(Killed):
            await user.call(tool, **arguments)
    await user.start()
    return await user.does(tool, **arguments)


async def test_a_kill_after_the_services_write_leaves_one_event(ana, monkeypatch):
    made = await killed_and_restarted(
        ana, monkeypatch, creating, "notify", "create_event", **MEETING
    )
    assert [each["id"] for each in await ana.events()] == [made["id"]]
    assert (made["notified"], ana.told()) == (True, [("REQUEST", KIM)])

    for module, tool, change, notice in (
        (changing, "update_event", {"start": "2027-02-12T09:00"}, "REQUEST"),
        (cancelling, "cancel_event", {}, "CANCEL"),
    ):
        call = {"id": made["id"], "batch": tool} | change
        await killed_and_restarted(ana, monkeypatch, module, "notify_all", tool, **call)
        assert ana.told() == [(notice, KIM)]
    assert await ana.events() == []


async def test_a_kill_just_before_our_record_repeats_nothing(ana, monkeypatch):
    def is_the_record(actions, tx, old, new, actor):
        return new.state == "done"

    made = await killed_and_restarted(
        ana, monkeypatch, ActionStore, "move", "create_event", is_the_record, **MEETING
    )
    assert len(await ana.events()) == 1
    assert (made["notified"], ana.told()) == (True, [("REQUEST", KIM)])


@pytest.mark.parametrize("ana", ["caldav", "google", "microsoft"], indirect=True)
async def test_a_lost_answer_is_settled_by_asking_again(ana, front, microsoft):
    microsoft.refuses_repeats = True
    if ana.kind == "caldav":
        front.loses.add("PUT")
    else:
        ana.service.upsets.extend([None, "lose the answer"])
    made = await ana.does("create_event", **MEETING, repeat="weekly", until="2027-02-18")
    assert (len(await ana.events()), ana.told()) == (2, [("REQUEST", KIM)])
    await ana.does("cancel_event", id=made["id"])
    assert await ana.events() == []


async def test_a_kill_while_the_mail_server_has_the_invitation_is_owned_up_to(user, smtp):
    smtp.after_storing = "stall"
    running = asyncio.create_task(user.call("create_event", **MEETING))
    await smtp.until(lambda: smtp.mails)
    running.cancel()
    await asyncio.wait([running])
    await user.start()
    made = await user.does("create_event", **MEETING)
    assert made["notified"] == "unconfirmed"
    assert "won't send it twice" in made["note"]
    assert (len(await user.events()), len(smtp.mails)) == (1, 1)


async def test_the_mailbox_settles_whether_an_invitation_went(user, monkeypatch):
    made = await killed_and_restarted(
        user,
        monkeypatch,
        MailQueue,
        "_record",
        "create_event",
        lambda *_, first: not first,
        **MEETING,
    )
    assert (made["notified"], user.told()) == (True, [("REQUEST", KIM)])
