import shutil
import sys
from contextlib import asynccontextmanager

import pytest

from bot.config.settings import read_settings
from bot.extensions import extended
from tests.fakes.caller import calling
from tests.fakes.mcp_host import TOKEN
from tools.builtin import BUILTIN


@pytest.fixture
def configure(tmp_path, monkeypatch):
    """Writes nodbot.toml, and gives the settings that go with it."""
    monkeypatch.setattr(sys, "path", list(sys.path))

    def write(toml, **more):
        (tmp_path / "nodbot.toml").write_text(toml)
        own = {"NODBOT_HOME": str(tmp_path / "home"), "NODBOT_TZ": "UTC", "TRACKER_TOKEN": TOKEN}
        return own | {"NODBOT_CONFIG": str(tmp_path / "nodbot.toml")} | more

    return write


@pytest.fixture
def nodbot(configure, clock, tmp_path, empty_store):
    (tmp_path / "home").mkdir(exist_ok=True)
    shutil.copy(empty_store, tmp_path / "home")

    @asynccontextmanager
    async def opened(toml, yes=False, **more):
        settings = read_settings(configure(toml, **more))
        async with extended(BUILTIN, settings) as tools, calling(settings, clock, tools, yes) as it:
            yield it

    return opened
