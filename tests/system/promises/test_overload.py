"""One person's flood, one slow tool or one poisonous event is nobody else's trouble."""

import asyncio
from collections import Counter

import pytest

from integrations.store import tables
from tests.fakes.model import Stream
from tests.fakes.obedient_model import ObedientModel
from tests.fakes.slack import SlackError
from tools import Context, Effect, tool


@pytest.fixture
async def model():
    async with ObedientModel().serving() as rig:
        yield rig
    assert not rig.faults


def answered(slack, thread, name):
    return slack.until(lambda: any(f"{name}: " in each.text for each in slack.thread(thread)))


async def test_a_flood_takes_only_its_senders_share(team, slack, model):
    await team.restart(NODBOT_MAX_CONVERSATIONS="12")
    release, names = asyncio.Event(), [f"flood{number}" for number in range(16)]
    model.upsets |= {(n, 1): lambda text: Stream([release, {"content": text}]) for n in names}
    threads = {name: await slack.mention("ana", f"say {name}") for name in names}
    await model.until(lambda: len(model.asked) == 10)
    await answered(slack, await slack.mention("ben", "say mine"), "mine")
    assert len(model.asked) == 11
    release.set()
    for name, thread in threads.items():
        await answered(slack, thread, name)


@pytest.mark.parametrize("effect", [Effect.READ, Effect.WRITE])
async def test_a_slow_tool_delays_no_other_turn_click_or_reminder(team, slack, smtp, effect):
    began, release = asyncio.Event(), asyncio.Event()

    @tool(category="misc", effect=effect)
    async def dawdle(ctx: Context):
        """Takes its time."""
        began.set()
        await release.wait()

    await team.restart(dawdle)
    await team.command("ana", "remind in 1 minute stretch")
    mail = await team.mention("ana", "mail job")
    if effect is Effect.WRITE:
        slow = await team.mention("ana", "use dawdle")
        await slack.click("ana", team.thread(slow)[0], "Approve")
    else:
        slow = await slack.mention("ana", "use dawdle")
    await began.wait()

    await slack.click("ana", team.thread(mail)[0], "Approve")
    await answered(slack, mail, "job")
    await answered(slack, await slack.mention("ben", "say mine"), "mine")
    team.clock.advance(minutes=1)
    await team.app.scheduler.fire_due()
    await slack.until(lambda: slack.dms("ana"))
    assert len(smtp.mails) == 1
    release.set()
    await answered(slack, slow, "dawdle")


@pytest.mark.logs_an_error
async def test_an_event_that_the_platform_fails_for_a_day_is_set_aside(team, slack, monkeypatch):
    def only_for_others(given, usual=slack.users_info):
        if given["user"] == "UANA":
            raise SlackError("internal_error")
        return usual(given)

    monkeypatch.setattr(slack, "users_info", only_for_others)
    thread = await team.mention("ana", "say job")
    await team.mention("ben", "say next", thread)
    for _ in range(10):
        await team.wait(hours=2)
    assert team.thread(thread) == []
    for _ in range(3):
        await team.wait(hours=2)
    monkeypatch.undo()
    await team.wait(minutes=5)
    told, answer = team.thread(thread)
    assert ("set it aside" in told.text, answer.text) == (True, "next: said")
    assert Counter(row.state for row in await team.rows(tables.inbox)) == {"failed": 1, "done": 1}
