"""Every scenario runs on each platform."""

import pytest

from tests.fakes.discord import SimulatedDiscord
from tests.fakes.slack import FakeSlack


@pytest.fixture(params=["slack", "discord"])
async def chat(request, clock, monkeypatch):
    on_slack = request.param == "slack"
    serving = (
        FakeSlack(clock).serving() if on_slack else SimulatedDiscord(clock).serving(monkeypatch)
    )
    async with serving as rig:
        yield rig
    assert not rig.faults
