"""A hung server holds up only those who need it."""

import asyncio
import socket
import threading

import pytest

from bot.chat.events import Command, HomeOpened
from bot.chat.places import Place
from bot.chat.views import Notice
from bot.queues.outbox import OutboxEntry
from integrations.accounts.login import Login
from integrations.failures import Failure
from integrations.http.client import Http
from integrations.http.guard import system_resolver
from integrations.limits import ConcurrencyLimit
from integrations.slots import SLOT, Slot, release_slot, retake_slot
from tests.fakes.hung import HungServer
from tests.fakes.model import uses
from tests.fakes.site import Site

MAIL = {"to": ["kim@example.com"], "subject": "Hi", "body": "Lunch?"}


@pytest.fixture
def environment(environment):
    patient = {"NODBOT_TOOL_SECONDS": "600", "NODBOT_MAX_CONVERSATIONS": "2"}
    return environment | patient | {"NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32"}


async def link(team, who, hung):
    login = Login(kind="caldav", address="", url=f"http://127.0.0.1:{hung.port}/", password="p")
    await team.app.accounts.vault.put(who, login)


@pytest.mark.parametrize(("kind", "connections"), [("visit", 32), ("command", 64)])
async def test_a_crowd_on_a_hung_calendar_delays_no_click_or_command(
    team, slack, model, smtp, monkeypatch, kind, connections
):
    model.will(uses("send_email", **MAIL), "Sent.")
    thread = await team.mention("ana", "ask Kim to lunch")
    ben, platform = team.chat.id_of("ben"), team.app.people.platforms["slack"]

    async def profile(person_id, usual=platform.profile):
        return await usual(ben if "CROWD" in person_id else person_id)

    monkeypatch.setattr(platform, "profile", profile)
    monkeypatch.setattr(team.app.outbox, "send", only_for_others(team.app.outbox.send))
    async with HungServer().serving() as hung:
        for who in (f"slack:CROWD{number}" for number in range(110)):
            await link(team, who, hung)
            envelope = {"key": who, "sender": who, "place": Place.direct(who)}
            event = (
                HomeOpened(**envelope) if kind == "visit" else Command(text="agenda", **envelope)
            )
            await team.app.inbox.accept(event)
        await hung.until(lambda: len(hung.open) == connections)
        first = set(hung.open)
        await slack.click("ana", team.thread(thread)[0], "Approve")
        await smtp.until(lambda: smtp.mails)
        await slack.command("ana", "calc 6*7")
        await slack.until(lambda: any("42" in each.text for each in slack.asides("ana")))
        assert hung.open == first
    await team.app.idle()


def only_for_others(send):
    """The fake Slack doesn't know the crowd."""

    async def sent(key, owner, *rest, **options):
        if "CROWD" not in owner:
            await send(key, owner, *rest, **options)

    return sent


async def test_turns_on_a_hung_calendar_leave_their_slots_to_others(team, slack, model):
    day = uses("list_events", start="2027-02-10", end="2027-02-11")
    model.will(day, day, day, "Hello.", *["No calendar."] * 3)
    async with HungServer().serving() as hung:
        await link(team, slack.id_of("ben"), hung)
        for _ in range(3):
            await slack.mention("ben", "what is on?")
        await hung.until(lambda: len(hung.open) == 3)
        first, thread = set(hung.open), await slack.mention("ana", "hello")
        await slack.until(lambda: any("Hello." in each.text for each in slack.thread(thread)))
        assert hung.open == first
    await team.app.idle()


async def test_an_answer_is_posted_before_the_nudges_that_wait(team, monkeypatch):
    posted = []

    async def post(place, view, tag):
        posted.append(view.text)
        return tag

    monkeypatch.setattr(team.app.people.platforms["slack"], "post", post)
    keys = {f"slack:U{n}": f"nudge/{n}" for n in range(60)} | {"slack:UANA": "answer/1"}
    letters = [
        OutboxEntry(key, who, Place.direct(who), Notice(text=key)) for who, key in keys.items()
    ]
    async with team.app.store.write() as tx:
        await team.app.outbox.put_new(tx, letters)
    await team.app.idle()
    assert (posted.index("answer/1") < 50, len(posted)) == (True, 61)


async def test_work_that_comes_back_waits_for_a_slot():
    capacity = asyncio.Semaphore(1)
    away, other = (Slot(capacity, lambda: None, background=False) for _ in range(2))
    SLOT.set(away)
    await retake_slot()
    release_slot()
    await other.take()
    back = asyncio.gather(retake_slot(), retake_slot())
    await asyncio.sleep(0)
    assert (back.done(), away.wanted) == (False, True)
    other.close()
    await asyncio.wait_for(back, 10)
    assert capacity.locked()
    away.close()
    await retake_slot()
    assert not capacity.locked()


async def test_background_work_leaves_half_of_a_server_to_those_who_wait():
    limit, inside = ConcurrencyLimit(4), []

    async def nudge():
        SLOT.set(Slot(asyncio.Semaphore(), lambda: None, background=True))
        async with limit.admitted("server", "It", 1):
            inside.append("nudge")
            await asyncio.Event().wait()

    nudges = asyncio.gather(*(nudge() for _ in range(9)))
    await asyncio.sleep(0)
    async with limit.admitted("server", "It", 0), limit.admitted("server", "It", 0):
        assert inside == ["nudge"] * 2
    nudges.cancel()
    await asyncio.wait([nudges])


async def test_a_hung_server_does_not_use_up_the_http_pool(clock):
    http = Http(clock)
    async with Site().serving() as site, HungServer().serving() as hung:
        url = f"http://127.0.0.1:{hung.port}"
        stuck = [
            asyncio.create_task(http.request("It", "GET", url, seconds=600)) for _ in range(110)
        ]
        await hung.until(lambda: len(hung.open) == 64)
        assert (await http.request("Site", "GET", site.numeric_url)).status == 404
    assert all(isinstance(e, Failure) for e in await asyncio.gather(*stuck, return_exceptions=True))
    await http.close()


async def test_a_hung_name_takes_one_thread(monkeypatch):
    release, asked = threading.Event(), []

    def getaddrinfo(host, *_, **__):
        asked.append(host)
        assert host != "hung.test" or release.wait(30)
        return [(0, 0, 0, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", getaddrinfo)
    stuck = asyncio.gather(*(system_resolver("hung.test") for _ in range(100)))
    await asyncio.sleep(0)
    assert await system_resolver("well.test") == ["127.0.0.1"]
    release.set()
    await stuck
    assert sorted(asked) == ["hung.test", "well.test"]
