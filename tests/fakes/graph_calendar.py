"""The calendar of Microsoft Graph on loopback, after its published reference."""

from datetime import UTC, date, datetime, time
from itertools import takewhile
from zoneinfo import ZoneInfo

from aiohttp import web
from dateutil import rrule
from tzlocal.windows_tz import tz_win, win_tz
from yarl import URL

from tests.fakes.calendar_service import CalendarService

_WRITABLE = {
    *("subject", "body", "location", "start", "end", "isAllDay", "attendees", "recurrence"),
    *("showAs", "sensitivity", "isOnlineMeeting", "transactionId"),
}
_BLANK = {
    "subject": None,
    "location": {"displayName": ""},
    "body": {"contentType": "text", "content": ""},
    "attendees": [],
    "isAllDay": False,
    "isCancelled": False,
    "showAs": "busy",
    **dict.fromkeys(["recurrence", "seriesMasterId", "onlineMeeting", "transactionId"]),
}
_READABLE = {
    *(*_WRITABLE, *_BLANK, "id", "organizer", "isOrganizer", "responseStatus"),
    *("originalStart", "originalStartTimeZone"),
}
_DAYS = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"]
_SAID = {"accept": "accepted", "tentativelyAccept": "tentativelyAccepted", "decline": "declined"}


def _moment(given):
    """It knows only Windows' names, since Graph doesn't promise to know IANA's."""
    zone = ZoneInfo(win_tz[given["timeZone"]])
    return datetime.fromisoformat(given["dateTime"]).replace(tzinfo=zone)


def _time(moment):
    zone = tz_win[str(moment.tzinfo)]
    return {"dateTime": f"{moment:%Y-%m-%dT%H:%M:%S}.0000000", "timeZone": zone}


class FakeGraphCalendar(CalendarService):
    def __init__(self, clock):
        super().__init__("microsoft", clock)
        self.refuses_repeats = False
        """Whether a repeated transaction gets an error, and not its event."""

    def routes(self):
        return [
            web.get("/v1.0/me/calendarView", self._view),
            web.get("/v1.0/me/calendars", self._calendars),
            web.get("/v1.0/me/calendars/{name}/calendarView", self._view),
            web.get("/v1.0/me/mailboxSettings/automaticRepliesSetting", self._settings),
            web.patch("/v1.0/me/mailboxSettings", self._settings),
            web.get("/v1.0/me/events", self._list),
            web.post("/v1.0/me/events", self._create),
            web.post("/v1.0/me/calendars/{name}/events", self._create),
            web.get("/v1.0/me/events/{id}", self._in_any_calendar(self._get)),
            web.get("/v1.0/me/events/{id}/calendar", self._in_any_calendar(self._holder)),
            web.patch("/v1.0/me/events/{id}", self._in_any_calendar(self._patch)),
            web.delete("/v1.0/me/events/{id}", self._in_any_calendar(self._delete)),
            web.post("/v1.0/me/events/{id}/cancel", self._in_any_calendar(self._delete)),
            web.post("/v1.0/me/events/{id}/{verb}", self._in_any_calendar(self._answer)),
            web.post("/v1.0/me/calendar/getSchedule", self._schedule),
        ]

    def _in_any_calendar(self, handler):
        """An event's id holds throughout its mailbox."""

        def handle(request, owner):
            wanted = request.match_info["id"]
            own = (name for name in self.events if name.startswith(f"{owner}/"))
            holders = (name for name in own if any(map(wanted.startswith, self.events[name])))
            return handler(request, next(holders, owner))

        return handle

    async def _holder(self, request, owner):
        self.find(owner, request.match_info["id"])
        return web.json_response({"id": owner.partition("/")[2] or "main"})

    def throttle(self):
        error = {"error": {"code": "ApplicationThrottled"}}
        self.upsets.append(web.json_response(error, status=429, headers={"Retry-After": "0"}))

    def receive(self, owner, title, start, end, organizer, weekly):
        event = {"subject": title, "start": _time(start), "end": _time(end), "isOrganizer": False}
        event |= {"attendees": [{"emailAddress": {"address": owner}, "type": "required"}]}
        event |= {"responseStatus": {"response": "notResponded"}, "showAs": "tentative"}
        if weekly:
            pattern = {"type": "weekly", "interval": 1, "daysOfWeek": [_DAYS[start.weekday()]]}
            span = {"type": "noEnd", "startDate": str(start.date())}
            event["recurrence"] = {"pattern": pattern, "range": span}
        self._add(owner, organizer, event)

    def says(self, owner, guest, answer):
        for event in self.events[owner].values():
            asked = next(e for e in event["attendees"] if e["emailAddress"]["address"] == guest)
            asked["status"] = {"response": answer}

    async def _calendars(self, request, owner):
        own = {"canEdit": True, "canShare": True}
        others = [
            own | {"id": n.partition("/")[2]} for n in self.events if n.startswith(f"{owner}/")
        ]
        usual = [
            own | {"id": "main", "isDefaultCalendar": True},
            {"id": "colleagues", "canEdit": True},
        ]
        return web.json_response({"value": usual + others})

    async def _settings(self, request, owner):
        if request.method == "PATCH":
            self.auto_reply = (await request.json())["automaticRepliesSetting"]
        return web.json_response(
            self.auto_reply | {"@odata.context": "https://graph.microsoft.com"}
        )

    def span(self, event):
        return _moment(event["start"]), _moment(event["end"])

    def guests(self, event):
        return [each["emailAddress"]["address"] for each in event["attendees"]]

    def starts(self, series):
        pattern, span = series["recurrence"]["pattern"], series["recurrence"]["range"]
        kind, by = pattern["type"], {"interval": pattern["interval"]}
        if kind == "weekly":
            by["byweekday"] = [_DAYS.index(each) for each in pattern["daysOfWeek"]]
            by["wkst"] = _DAYS.index(pattern.get("firstDayOfWeek", "sunday"))
        elif kind.startswith("relative"):
            by["byweekday"] = [_DAYS.index(each) for each in pattern["daysOfWeek"]]
            by["bysetpos"] = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}[
                pattern["index"]
            ]
        elif kind != "daily":
            by |= {"bymonthday": range(1, pattern["dayOfMonth"] + 1), "bysetpos": -1}
            by |= {"bymonth": pattern["month"]} if kind == "absoluteYearly" else {}
        frequency = getattr(rrule, kind.removeprefix("absolute").removeprefix("relative").upper())
        by["count"] = span.get("numberOfOccurrences")
        last = date.fromisoformat(span["endDate"]) if span["type"] == "endDate" else date.max
        starts = rrule.rrule(frequency, _moment(series["start"]), **by)
        return takewhile(lambda each: each.date() <= last, starts)

    def occurrence(self, series, start):
        first, last = self.span(series)
        own = {"id": f"{series['id']}_{start:%Y%m%d}", "seriesMasterId": series["id"]}
        own |= {"originalStart": f"{start.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", "recurrence": None}
        return series | own | {"start": _time(start), "end": _time(start + (last - first))}

    def _shown(self, request, event):
        shown = event | {"originalStartTimeZone": event["start"]["timeZone"]}
        for edge, moment in zip(("start", "end"), self.span(event), strict=True):
            in_utc = moment.replace(tzinfo=UTC) if event["isAllDay"] else moment.astimezone(UTC)
            shown[edge] = _time(in_utc)
        if 'body-content-type="text"' not in request.headers.get("Prefer", ""):
            shown["body"] = {"contentType": "html", "content": f"<p>{event['body']['content']}</p>"}
        selected = set(request.query.get("$select", "").split(",")) - {""}
        self.require(selected <= _READABLE, f"no such property: {selected - _READABLE}")
        wanted = (selected or _READABLE - {"originalStart"}) | {"id", "@odata.etag"}
        return {name: value for name, value in shown.items() if name in wanted}

    def _page(self, request, found):
        first = int(request.query.get("$skip", 0))
        last = first + min(self.page_size, int(request.query.get("$top", 10)))
        page = {"value": [self._shown(request, each) for each in found[first:last]]}
        link = URL("https://graph.microsoft.com").join(
            request.rel_url.update_query({"$skip": last})
        )
        return web.json_response(page | ({"@odata.nextLink": str(link)} if found[last:] else {}))

    async def _list(self, request, owner):
        return self._page(request, list(self.events[owner].values()))

    async def _view(self, request, owner):
        edges = [datetime.fromisoformat(request.query[f"{e}DateTime"]) for e in ("start", "end")]
        self.require((edges[1] - edges[0]).days <= 1825, "a view is five years at most")
        if name := request.match_info.get("name"):
            self.require((owner := f"{owner}/{name}") in self.events, "not one of their own")
        found = self.view(owner, *edges)
        in_order = request.query.get("$orderby") == "start/dateTime"
        return self._page(request, found if in_order else found[::-1])

    async def _get(self, request, owner):
        return web.json_response(self._shown(request, self.find(owner, request.match_info["id"])))

    async def _create(self, request, owner):
        if name := request.match_info.get("name"):
            self.require((owner := f"{owner}/{name}") in self.events, "not one of their own")
        body = await self._body(request)
        key = body.get("transactionId", "none")
        event = next((e for e in self.events[owner].values() if e["transactionId"] == key), None)
        if event and self.refuses_repeats:
            return web.json_response({"error": {"code": "ErrorDuplicateTransactionId"}}, status=400)
        if event is None:
            if body.get("isOnlineMeeting"):
                body["onlineMeeting"] = {"joinUrl": "https://teams.microsoft.com/l/meetup-join/19"}
            mine = {"isOrganizer": True, "responseStatus": {"response": "organizer"}}
            event = self._add(owner, owner, body | mine)
            self.notify(None, event)
        return web.json_response(self._shown(request, event), status=201)

    async def _patch(self, request, owner):
        old = self._current(request, owner)
        body = await self._body(request)
        new = self._checked(old | body | ({"onlineMeeting": None} if "body" in body else {}))
        if self._crosses_another(owner, old, new):
            error = {"error": {"code": "ErrorOccurrenceCrossingBoundary"}}
            return web.json_response(error, status=400)
        self.keep(owner, old["id"], new)
        self.notify(old, new)
        return web.json_response(self._shown(request, new))

    async def _delete(self, request, owner):
        old = self._current(request, owner)
        self.keep(owner, old["id"], None)
        if old["isOrganizer"]:
            self.notify(old, None)
        self.notes += [(await request.json())["comment"]] if request.method == "POST" else []
        return web.Response(status=204)

    async def _answer(self, request, owner):
        old, said = self._current(request, owner), _SAID[request.match_info["verb"]]
        self.require(not old["isOrganizer"], "an organiser can't answer")
        new = self._checked(old | {"responseStatus": {"response": said}})
        self.keep(owner, old["id"], None if said == "declined" else new)
        self.notes += filter(None, [(await request.json()).get("comment")])
        if (await request.json()).get("sendResponse", True):
            self.told.append(("REPLY", old["organizer"]["emailAddress"]["address"]))
        return web.Response(status=202)

    async def _schedule(self, request, owner):
        body = await request.json()
        start, end = _moment(body["startTime"]), _moment(body["endTime"])
        self.require(len(body["schedules"]) <= 20 and (end - start).days < 62, "too much asked")

        def entry(address):
            if address not in self.events:
                return {"error": {"responseCode": "ErrorMailRecipientNotFound"}}
            shown = [self._shown(request, each) for each in self.view(address, start, end)]
            told = ("start", "end", "subject")
            return {
                "scheduleItems": [{k: e[k] for k in told} | {"status": e["showAs"]} for e in shown]
            }

        return web.json_response(
            {"value": [entry(a) | {"scheduleId": a} for a in body["schedules"]]}
        )

    async def _body(self, request):
        body = await request.json()
        self.require(set(body) <= _WRITABLE, f"can't be written: {set(body) - _WRITABLE}")
        return body

    def _add(self, owner, organizer, given):
        own = {"id": f"AAMk-{next(self._versions)}=="}
        own |= {"organizer": {"emailAddress": {"address": organizer}}}
        event = self.events[owner][own["id"]] = self._checked(_BLANK | given | own)
        return event

    def _crosses_another(self, owner, old, new):
        """An occurrence can't reach the day of the one before it, or of the one after."""
        first, last = sorted(self.span(each)[0] for each in (old, new))
        passed = self.view(owner, first.replace(hour=0, minute=0), last.replace(hour=23, minute=59))
        series = old["seriesMasterId"]
        return series and any(
            e["seriesMasterId"] == series and e["id"] != old["id"] for e in passed
        )

    def _current(self, request, owner):
        event = self.find(owner, request.match_info["id"])
        if request.headers.get("If-Match", event["@odata.etag"]) != event["@odata.etag"]:
            raise web.HTTPPreconditionFailed
        return event

    def _checked(self, event):
        start, end = self.span(event)
        whole_days = start.time() == end.time() == time() and start < end
        self.require(whole_days or not event["isAllDay"], "all day is midnight to midnight")
        if event["recurrence"]:
            first = event["recurrence"]["range"]["startDate"]
            self.require(first == str(start.date()), "a range begins on its event's date")
        return event | {"@odata.etag": f"W/{self.next_etag()}"}
