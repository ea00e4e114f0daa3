"""A process that was paused after its last look at its lease."""

import asyncio

import pytest

from bot.chat.places import Place
from bot.chat.platform import Unavailable
from bot.chat.views import Notice
from bot.config.settings import read_settings
from bot.platforms.slack.setup import open_slack
from integrations.store.lease import EPOCH


async def test_a_post_to_slack_stops_at_the_socket_once_the_lease_has_lapsed(slack, environment):
    async def post(text, epoch):
        EPOCH.set(epoch)
        await platform.post(Place(platform="slack", channel="C1"), Notice(text=text), text)

    shared = {"DATABASE_URL": "postgresql://never-opened/"}
    async with open_slack(read_settings(environment | slack.settings | shared)) as platform:
        with pytest.raises(Unavailable):
            await asyncio.create_task(post("late", "lapsed"))
        await post("in time", None)
    assert [each.text for each in slack.posts()] == ["in time"]
