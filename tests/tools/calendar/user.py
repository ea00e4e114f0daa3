"""A small team that calls the calendar tools through the gate, with no chat and no model."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import count
from zoneinfo import ZoneInfo

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.chat.platform import Profile
from bot.config.settings import read_settings
from bot.platforms.local import Script
from integrations.calendar.importing import import_calendar
from tests.fakes.calendar_service import CalendarService
from tools.registry import FOR_UNDO

_ZONES = {"ana": "Asia/Seoul", "ben": "America/Los_Angeles", "min": "Asia/Seoul"}


def ics(*events, head=""):
    """Each event is its lines, without BEGIN and END."""
    parts = "".join(f"BEGIN:VEVENT\n{each.strip()}\nEND:VEVENT\n" for each in events)
    text = f"BEGIN:VCALENDAR\nVERSION:2.0\nPRODID:-//Test//EN\n{head}{parts}END:VCALENDAR\n"
    return text.replace("\n", "\r\n")


class _Workspace(Script):
    def __init__(self, home):
        super().__init__(home)
        self.name = "slack"  # so that its ids read as mentions
        self.place = self.place.model_copy(update={"platform": self.name})

    async def profile(self, person_id):
        name = person_id.partition(":")[2]
        address = f"{name}@team.test"
        return Profile(name=name.title(), member=True, email=address, zone=_ZONES.get(name, "UTC"))

    async def member_with_address(self, address):
        name = address.removesuffix("@team.test")
        return f"{self.name}:{name}" if name in _ZONES else None

    async def members_called(self, words):
        return [f"{self.name}:{name}" for name in _ZONES if words.lower() in name]


@dataclass
class Card:
    fields: dict[str, str]
    user: "CalendarUser"
    ctx: object
    draft: object

    async def approve(self):
        toolbox = self.user.app.toolbox
        return await toolbox.run(self.ctx, self.draft.tool.name, self.draft.arguments)

    async def undo(self, outcome):
        await self.draft.tool.undo(self.ctx, outcome.result)


class CalendarUser:
    address = "ana@team.test"
    kind, service, login = "builtin", None, None

    def __init__(self, environment, clock, stack, smtp):
        self.environment, self.clock, self.smtp = environment, clock, smtp
        self._stack = stack
        self._numbers = count()

    async def start(self, **more):
        await self._stack.aclose()
        self.environment |= more
        settings = read_settings(self.environment)
        self._workspace = _Workspace(settings.home)
        opening = open_app(settings, [self._workspace], None, clock=self.clock, yes=True)
        self.app = await self._stack.enter_async_context(opening)
        return self

    async def person(self, who="ana"):
        return await self.app.people.get(self._workspace.name, f"{self._workspace.name}:{who}")

    async def move_to(self, zone, who="ana"):
        await self.app.people.choose_zone((await self.person(who)).id, ZoneInfo(zone))

    async def link(self, who, login):
        """Only the calendar: the fakes here have no mail."""
        await self.app.accounts.vault.put((await self.person(who)).id, login)
        await (await self.calendar(who)).check()

    async def calendar(self, who="ana"):
        return await self.app.accounts.calendar(await self.person(who))

    async def load(self, content, who="ana"):
        person = await self.person(who)
        content = content.encode() if isinstance(content, str) else content
        return await import_calendar(self.app.store, person.id, person.zone, content)

    async def call(self, tool, /, who="ana", batch=None, **arguments):
        person, batch = await self.person(who), batch or f"call-{next(self._numbers)}"
        asked = Batch(batch, person, self._workspace.place, self.clock())
        return await self.app.gate.call(asked, tool, arguments)

    async def does(self, tool, /, **arguments):
        outcome = await self.call(tool, **arguments)
        assert outcome.status == "done", outcome
        return {name: value for name, value in outcome.result.items() if name != FOR_UNDO}

    async def refusal(self, tool, /, **arguments):
        outcome = await self.call(tool, **arguments)
        assert outcome.status == "failed", outcome
        return outcome.error

    async def books(self, title, start, **more):
        return await self.does("create_event", title=title, start=start, **more)

    async def events(self, start="2027-01-01", end="2027-06-01", **more):
        return (await self.does("list_events", start=start, end=end, **more))["events"]

    async def starts(self, *span, **more):
        return [each["start"][:16] for each in await self.events(*span, **more)]

    async def card(self, tool, /, who="ana", **arguments):
        gate, person, key = self.app.gate, await self.person(who), f"card-{next(self._numbers)}"
        ctx = await gate.toolbox.context(person, Place.direct(person.id), self.clock(), key, {})
        draft = await gate.draft(ctx, gate.toolbox.get(tool), arguments)
        return Card({each.label: each.value for each in draft.fields}, self, ctx, draft)

    async def is_invited(self, title, organizer, weekly=False):
        """To Friday 2027-02-12 at 10:00 in Seoul."""
        start = datetime(2027, 2, 12, 1, tzinfo=UTC)
        if isinstance(self.service, CalendarService):
            end = start + timedelta(hours=1)
            return self.service.receive(self.address, title, start, end, organizer, weekly)
        rule = "RRULE:FREQ=WEEKLY\n" if weekly else ""
        invitation = ics(
            f"UID:theirs\nSUMMARY:{title}\nDTSTART:{start:%Y%m%dT%H%M%SZ}\nDURATION:PT1H\n{rule}"
            f"ORGANIZER:mailto:{organizer}\nATTENDEE;PARTSTAT=ACCEPTED:mailto:{organizer}\n"
            f"ATTENDEE;PARTSTAT=NEEDS-ACTION:MAILTO:{self.address.title()}"
        )
        if self.service:
            return await self.service.request(self.login, "PUT", "work/a%20b@c.ics", invitation)
        return await self.load(invitation)

    def told(self):
        """The method and recipient of each notice since the last look, whoever sent it."""
        if isinstance(self.service, CalendarService):
            assert not self.smtp.mails
            told, self.service.told = self.service.told, []
            return sorted(told)
        methods = [mail.get_body(["calendar"]).get_param("method") for mail in self.smtp.mails]
        told = [
            (m, to) for m, all_ in zip(methods, self.smtp.recipients, strict=True) for to in all_
        ]
        self.smtp.mails, self.smtp.recipients = [], []
        return sorted(told)
