import shutil
from contextlib import AsyncExitStack

import pytest

from bot.config.settings import read_settings
from integrations.http.client import Http
from tests.fakes.caller import calling
from tests.fakes.lookups import KEY
from tests.fakes.site import Site


@pytest.fixture
async def site():
    async with Site().serving() as rig:
        yield rig


@pytest.fixture
async def http(clock):
    client = Http(clock)
    yield client
    await client.close()


@pytest.fixture
async def set_up(tmp_path, lookups, clock, empty_store):
    """Opens Nodbot with these further settings, for someone in Seoul."""
    shutil.copy(empty_store, tmp_path)
    own = {"NODBOT_HOME": str(tmp_path), "NODBOT_TZ": "Asia/Seoul"} | lookups.settings
    async with AsyncExitStack() as stack:
        yield lambda **more: stack.enter_async_context(calling(read_settings(own | more), clock))


@pytest.fixture
async def call(set_up, site):
    caller = await set_up(FINNHUB_API_KEY=KEY)
    caller.app.lookups.pages.guard = site.guard
    return caller
