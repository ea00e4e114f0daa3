"""What the Google and Microsoft calendar fakes both do: keep series, and tell guests."""

from collections import defaultdict
from contextlib import asynccontextmanager
from copy import deepcopy
from datetime import timedelta
from itertools import count, takewhile

from aiohttp import web

from tests.fakes.oauth import FakeProvider


class CalendarService(FakeProvider):
    """A subclass speaks the wire format: `span`, `starts`, `occurrence` and `guests`."""

    page_size = 7

    def __init__(self, kind, clock):
        super().__init__(kind, clock)
        self.events = defaultdict(dict)
        """By owner and id: single events and series. `owner/name` is a further calendar."""
        self.exceptions = defaultdict(dict)
        """By series and id. A cancelled one is None."""
        self.told = []
        """The iTIP method and recipients of each notice that it would have sent."""
        self.notes = []
        """What people wrote to go with a notice."""
        self.auto_reply = {}
        self.faults = []
        self._versions = count(1)

    @asynccontextmanager
    async def serving(self, *more, **options):
        async with super().serving(*self.routes(), *more, **options):
            yield self
        assert not self.faults

    def require(self, condition, fault):
        """What the real service would refuse."""
        if not condition:
            self.faults.append(fault)
            raise web.HTTPBadRequest(text=fault)

    def next_etag(self):
        return f'"{next(self._versions)}"'

    def view(self, owner, start, end):
        found = [each for e in self.events[owner].values() for each in self._expanded(e, end)]
        inside = [each for each in found if self.span(each)[0] < end and self.span(each)[1] > start]
        return sorted(inside, key=self.span)

    def find(self, owner, event_id):
        if event_id in self.events[owner]:
            return deepcopy(self.events[owner][event_id])
        series = self.events[owner].get(event_id.rpartition("_")[0])
        horizon = self.clock().replace(year=self.clock().year + 2)
        occurrences = self._expanded(series, horizon) if series else []
        if found := next((each for each in occurrences if each["id"] == event_id), None):
            return deepcopy(found)
        raise web.HTTPNotFound

    def keep(self, owner, event_id, event):
        """None deletes it. Moving a series forgets its exceptions, as both services do."""
        if event_id not in self.events[owner]:
            self.exceptions[event_id.rpartition("_")[0]][event_id] = event
            return
        if event is None or self.span(event) != self.span(self.events[owner][event_id]):
            self.exceptions.pop(event_id, None)
        if event is None:
            del self.events[owner][event_id]
        else:
            self.events[owner][event_id] = event

    def notify(self, old, new):
        before, after = (set(self.guests(each)) if each else set() for each in (old, new))
        news = [("REQUEST", after), ("CANCEL", before - after)]
        self.told += [(method, each) for method, guests in news for each in sorted(guests)]

    def _expanded(self, event, end):
        if not event.get("recurrence"):
            return [event]
        starts = takewhile(lambda each: each < end, self.starts(event))
        regular = {each["id"]: each for each in (self.occurrence(event, s) for s in starts)}
        # An exception lasts only while its series has that occurrence.
        ever = takewhile(lambda each: each < end + timedelta(days=60), self.starts(event))
        planned = {self.occurrence(event, each)["id"] for each in ever}
        changed = {
            key: each for key, each in self.exceptions[event["id"]].items() if key in planned
        }
        return [each for each in (regular | changed).values() if each]
