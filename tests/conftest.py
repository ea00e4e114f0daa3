import gc
import logging
import os
import shutil
from zoneinfo import ZoneInfo

import pytest
from hypothesis import settings

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.config.settings import read_settings
from bot.platforms.local import LOCAL_PERSON, Script
from integrations.store.migrate import upgrade_file
from tests.fakes.base import Clock
from tests.fakes.discord import SimulatedDiscord
from tests.fakes.dovecot import Dovecot
from tests.fakes.lookups import LookupServices
from tests.fakes.model import ScriptedModel
from tests.fakes.postgres import postgres, postgres_server  # noqa: F401
from tests.fakes.slack import FakeSlack
from tests.fakes.smtp import MailServer
from tests.fakes.team import Team
from tests.fakes.weather import WeatherService

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each child process compiles Nodbot again


def pytest_addoption(parser):
    parser.addoption("--postgres", action="store_true", help="keep Nodbot's store in PostgreSQL")


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests also wait for their servers."""
    return (os.cpu_count() or 1) + 1


def pytest_collection_finish():
    """The imported libraries are most of what a collection would look through."""
    gc.freeze()


def pytest_collection_modifyitems(config, items):
    """PostgreSQL matters only to tests that open the store, and alike on both platforms."""
    if config.getoption("postgres"):
        stored = [each for each in items if "environment" in each.fixturenames]
        items[:] = [each for each in stored if "[discord" not in each.name]


@pytest.fixture(autouse=True)
def _no_pause_between_downloads(monkeypatch):
    monkeypatch.setattr("bot.platforms.slack.files.RETRY_SECONDS", (0, 0))


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
async def model():
    async with ScriptedModel().serving() as rig:
        yield rig
    assert not rig.faults
    assert not rig.script


@pytest.fixture
async def smtp():
    async with MailServer().serving() as rig:
        yield rig


@pytest.fixture(scope="session")
def bare_dovecot():
    with Dovecot().serving() as server:
        yield server


@pytest.fixture
async def weather(clock):
    async with WeatherService(clock).serving() as rig:
        yield rig


@pytest.fixture
async def lookups(clock):
    async with LookupServices(clock).serving() as rig:
        yield rig


@pytest.fixture
async def slack(clock):
    async with FakeSlack(clock).serving() as rig:
        yield rig
    assert not rig.faults


@pytest.fixture(scope="session")
def empty_store(tmp_path_factory):
    upgrade_file(path := tmp_path_factory.mktemp("empty") / "nodbot.db")
    return path


@pytest.fixture
def environment(tmp_path, model, smtp, weather, lookups, empty_store, request):
    """Settings that point every service at its rig, on a server set to UTC."""
    own = {"NODBOT_HOME": str(tmp_path / "home"), "NODBOT_TZ": "UTC", "NODBOT_WELCOME": "0"}
    if request.config.getoption("postgres"):
        own |= {"DATABASE_URL": request.getfixturevalue("postgres"), "NODBOT_SECRET_KEY": "k" * 32}
    else:
        (tmp_path / "home").mkdir(0o700, exist_ok=True)
        shutil.copy(empty_store, tmp_path / "home")
    return own | model.settings | smtp.settings | weather.settings | lookups.settings


@pytest.fixture
async def discord(clock, monkeypatch):
    async with SimulatedDiscord(clock).serving(monkeypatch) as rig:
        yield rig


@pytest.fixture
def chat(slack):
    return slack


@pytest.fixture
async def team(chat, clock, environment, caplog, request):
    team = Team(chat, clock, environment | chat.settings)
    await team.start()
    for who, zone in chat.zones_to_choose.items():
        await team.app.people.choose_zone(who, ZoneInfo(zone))
    yield team
    await team.stop()
    errors = [each for each in caplog.get_records("call") if each.levelno >= logging.ERROR]
    assert bool(errors) == ("logs_an_error" in request.keywords), errors


@pytest.fixture
def use(environment, clock):
    """Call one tool through the gate, approved in advance, and give its outcome."""

    async def call(tool, /, tz="Asia/Seoul", **arguments):
        settings = read_settings(environment | {"NODBOT_TZ": tz})
        script = Script(settings.home)
        async with open_app(settings, [script], None, clock=clock, yes=True) as app:
            person = await app.people.get(script.name, LOCAL_PERSON)
            batch = Batch(script.name, person, script.place, clock())
            return await app.gate.call(batch, tool, arguments)

    return call


@pytest.fixture
def configure(team, model, tmp_path):
    """Restart with a nodbot.toml, in which each of `models` is served by the scripted one."""

    async def restart(*tools, toml="", **models):
        url = model.settings["OPENAI_BASE_URL"]
        tables = [
            f'[models.{name}]\nurl = "{url}"\nkey = "OPENAI_API_KEY"\n{lines}\n'
            + ("" if "model =" in lines else f'model = "{name}"\n')
            for name, lines in models.items()
        ]
        (tmp_path / "nodbot.toml").write_text("\n".join([*tables, toml]))
        await team.restart(*tools, NODBOT_CONFIG=str(tmp_path / "nodbot.toml"))

    return restart
