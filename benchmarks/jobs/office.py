"""A made-up team on the loopback Slack, with Google mail and calendars that are in use."""

import tempfile
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta

from integrations.accounts.login import Login
from integrations.accounts.oauth import GOOGLE
from integrations.calendar.events import Event, Operation
from tests.fakes.base import Clock, free_port
from tests.fakes.gmail import FakeGmail
from tests.fakes.google_calendar import FakeGoogleCalendar
from tests.fakes.model import ScriptedModel
from tests.fakes.slack import FakeSlack
from tests.fakes.team import Team
from tests.integrations.mail.services import ANA, letter

NEWSLETTERS = 40
_MAILS = {
    "Contract renewal": ("Kim Minsu <kim@example.com>", "Can you confirm the seat count?"),
    "Catching up": ("Dana Lee <dana@example.org>", "Do you have half an hour next week?"),
    "Offsite venue": ("Ben <ben@team.test>", "Lisbon or Porto? I need a decision today."),
}
_MEETINGS = {"Planning": 1, "Budget review": 5, "Vendor demo": 25, "Retrospective": 54}
"""Each begins so many hours from now."""


@dataclass(frozen=True)
class Office:
    """Nodbot, and the services around it."""

    team: Team
    model: ScriptedModel
    gmail: FakeGmail
    calendars: FakeGoogleCalendar


@asynccontextmanager
async def open_office(*, linked: bool = True) -> AsyncIterator[Office]:
    """Serve a new store. Unless accounts are `linked`, that is a default install."""
    async with AsyncExitStack() as stack:
        enter, clock = stack.enter_async_context, Clock()
        calendars = FakeGoogleCalendar(clock)
        gmail = FakeGmail(calendars)
        await enter(calendars.serving(*gmail.routes))
        slack = await enter(FakeSlack(clock).serving())
        model = await enter(ScriptedModel().serving())
        home = stack.enter_context(tempfile.TemporaryDirectory())
        settings = {"NODBOT_HOME": home, "NODBOT_WELCOME": "0"} | slack.settings | model.settings
        if linked:
            settings |= calendars.settings | {"NODBOT_PUBLIC_URL": "https://nodbot.team.test"}
            settings |= {"NODBOT_HOST": "127.0.0.1", "PORT": str(free_port())}
        office = Office(Team(slack, clock, settings), model, gmail, calendars)
        await office.team.start()
        stack.push_async_callback(office.team.stop)
        if linked:
            await _fill(office)
        yield office


def _granting_all(login: Login) -> Login:
    assert login.tokens
    scopes = tuple(scope.rpartition("/")[2] for scope in GOOGLE.scopes)
    return login.model_copy(update={"tokens": login.tokens.model_copy(update={"scopes": scopes})})


async def _fill(office: Office) -> None:
    team, now = office.team, office.team.clock()
    for who in ("ana", "min"):
        await team.link(who, _granting_all(office.calendars.login(address := f"{who}@team.test")))
        calendar = await team.app.accounts.calendar(await team.person(who))
        for title, hours in _MEETINGS.items():
            start = now + timedelta(hours=hours)
            meeting = Event("", title, start, start + timedelta(hours=1))
            await calendar.create(meeting, Operation(f"{who}/{title}", now, address))
    for hours, (subject, (sender, body)) in enumerate(_MAILS.items(), 1):
        sent = now - timedelta(hours=hours)
        office.gmail.put(ANA, letter(subject, body, sent, From=sender), sent)
    for number in range(NEWSLETTERS):
        sent = now - timedelta(hours=4 + number)
        bulk = {"From": "Weekly <news@example.net>", "List_Unsubscribe": "<https://example.net/u>"}
        office.gmail.put(ANA, letter(f"Weekly {number}", "This week's news.", sent, **bulk), sent)
    said = [f"Launch check {number} has passed." for number in range(30)]
    await team.chat.fill("ben", [*said, "The price is $49 a seat. Decided."])
    team.clock.advance(minutes=1)
