import pytest

from tests.fakes.gmail import FakeGmail
from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.scenarios.conftest import chat  # noqa: F401


@pytest.fixture
async def google(clock):
    rig = FakeGoogleCalendar(clock)
    async with rig.serving(*FakeGmail(rig).routes):
        yield rig


@pytest.fixture
def environment(environment, google):
    own = {"NODBOT_SECRET_KEY": "k" * 32, "NODBOT_PUBLIC_URL": "http://127.0.0.1", "PORT": ""}
    return environment | google.settings | own


@pytest.fixture(autouse=True)
def no_web_server(monkeypatch):
    """The sign-in pages would take port 3000."""
    monkeypatch.setattr("bot.server.link_pages.routes", lambda *_: [])
