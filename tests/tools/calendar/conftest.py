import shutil
from contextlib import AsyncExitStack

import pytest

from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.graph_calendar import FakeGraphCalendar
from tests.fakes.radicale import Front, running_radicale
from tests.tools.calendar.user import CalendarUser


@pytest.fixture(scope="session")
def radicale(tmp_path_factory):
    with running_radicale(tmp_path_factory.mktemp("radicale")) as server:
        yield server


@pytest.fixture
async def front(radicale):
    async with Front(radicale).serving() as rig:
        yield rig


@pytest.fixture
async def google(clock):
    async with FakeGoogleCalendar(clock).serving() as rig:
        yield rig


@pytest.fixture
async def microsoft(clock):
    async with FakeGraphCalendar(clock).serving() as rig:
        yield rig


@pytest.fixture
async def user(tmp_path, empty_store, clock, smtp, google, microsoft):
    """Ana's, with her built-in calendar."""
    shutil.copy(empty_store, tmp_path)
    own = {"NODBOT_HOME": str(tmp_path), "NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32"}
    environment = own | smtp.settings | google.settings | microsoft.settings
    async with AsyncExitStack() as stack:
        yield await CalendarUser(environment, clock, stack, smtp).start()


@pytest.fixture(params=["builtin", "caldav", "google", "microsoft"])
async def ana(request, user, radicale, front, google, microsoft):
    """Ana, with each kind of calendar in turn."""
    user.kind = request.param
    user.service = {"caldav": radicale, "google": google, "microsoft": microsoft}.get(user.kind)
    if user.kind == "caldav":
        user.login = (await radicale.login(user.address)).model_copy(update={"url": front.url})
    elif user.service:
        user.login = user.service.login(user.address)
    if user.service:
        await user.link("ana", user.login)
    return user
