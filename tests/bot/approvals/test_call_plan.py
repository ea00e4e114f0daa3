import asyncio
from dataclasses import replace

import pytest

from integrations.failures import BadInput, Failure
from tests.fakes.model import Stream, call, calls, uses
from tools import Context, Effect, tool
from tools.registry import without_cycles


@pytest.fixture
def ran():
    return []


@pytest.fixture
def steps(ran):
    @tool(category="test", effect=Effect.READ)
    async def check(ctx: Context, fine: bool = True):
        """Check."""
        if not fine:
            raise Failure("Out of stock.")
        ran.append("check")

    @tool(category="test", after=["check"])
    async def pay(ctx: Context):
        """Pay."""
        ran.append("pay")

    @tool(category="test", effect=Effect.READ, after=["pay"])
    async def receipt(ctx: Context):
        """Read the receipt."""
        ran.append("receipt")

    return check, pay, receipt


@pytest.mark.parametrize(
    ("fine", "click", "done", "statuses"),
    [
        (True, "Approve", ["check", "pay", "receipt"], [None, None, None]),
        (True, "Deny", ["check"], ["skipped", "denied", None]),
        (False, None, [], ["skipped", "skipped", "failed"]),
    ],
)
async def test_calls_wait_for_what_they_run_after(
    team, model, steps, ran, fine, click, done, statuses
):
    await team.restart(*steps)
    model.will(calls(call("receipt"), call("pay"), call("check", fine=fine)), "Over.")
    await team.dm("ana", "buy it")
    if click:
        await team.restart()
        (card,) = team.dms("ana")
        await team.click("ana", card, click)
    assert ran == done
    assert [result and result["status"] for result in model.results] == statuses
    assert len(team.dms("ana")) == 1 + bool(click)


def test_a_cycle_is_refused(steps):
    check, pay, receipt = steps
    with pytest.raises(BadInput, match=r"check → pay → receipt → check"):
        without_cycles({"check": replace(check, after=["receipt"]), "pay": pay, "receipt": receipt})


async def test_a_read_starts_while_the_model_is_still_writing(team, model):
    begun = [asyncio.Event() for _ in range(3)]

    @tool(category="test", effect=Effect.READ)
    async def slow(ctx: Context, number: int):
        """Take a while."""
        begun[number].set()
        await begun[-1].wait()
        return number

    await team.restart(slow)
    deltas = calls(*(call("slow", number=number) for number in range(3))).deltas
    model.will(
        Stream([d for n in range(3) for d in (*deltas[3 * n : 3 * n + 3], begun[n])]), "Done."
    )
    async with asyncio.timeout(20):
        await team.dm("ana", "go")
    assert model.results == [0, 1, 2]


async def test_long_work_gets_an_estimate(team, model):
    finish = asyncio.Event()

    @tool(category="test", effect=Effect.READ)
    async def report(ctx: Context):
        """Take a while."""
        await finish.wait()

    await team.restart(report)
    team.app.toolbox.usual_ms["report"] = 12_000
    model.will(uses("report"), "Done.")
    await team.chat.dm("ana", "go")
    await team.chat.until(
        lambda: any("usually takes 12 s" in each.text for each in team.dms("ana"))
    )
    finish.set()
    await team.app.idle()
    assert [each.text for each in team.dms("ana")] == ["Done."]
