import pytest

from bot.config.settings import read_settings
from integrations.documents.library import TEAM, Library
from integrations.store.opening import open_store


@pytest.fixture
async def library(environment):
    """As one channel sees it, with a limit of one megabyte."""
    async with open_store(read_settings(environment).store_url) as store:
        yield Library(store, ["slack/C1", TEAM], 1_000_000)
