"""Google Calendar on loopback. Requests and answers are held to Google's discovery document."""

import re
from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from aiohttp import web
from dateutil.rrule import rrulestr

from tests.fakes.calendar_service import CalendarService
from tests.fakes.discovery import description, validator

_API = "calendar.v3"
_CALENDARS_ZONE = ZoneInfo("Pacific/Auckland")  # where its all-day events begin


def _patched(old, patch):
    """Objects merge, arrays are replaced, and a null removes."""
    if not isinstance(patch, dict):
        return patch
    merged = (old or {}) | {k: _patched((old or {}).get(k), v) for k, v in patch.items()}
    return {name: value for name, value in merged.items() if value is not None}


def _moment(time):
    if "date" in time:
        return datetime.fromisoformat(time["date"]).replace(tzinfo=_CALENDARS_ZONE)
    return datetime.fromisoformat(time["dateTime"])


class FakeGoogleCalendar(CalendarService):
    def __init__(self, clock):
        super().__init__("google", clock)
        self._deleted = {}

    def routes(self):
        names = ("list", "get", "insert", "patch", "delete")
        return [
            *(self._route("events", name) for name in names),
            self._route("freebusy", "query"),
            web.get("/calendar/v3/users/me/calendarList", self._calendars),
            web.route("*", "/gmail/v1/users/me/settings/vacation", self._vacation),
        ]

    async def _calendars(self, request, owner):
        self.require(request.query["minAccessRole"] == "owner", "colleagues' calendars would count")
        others = [{"id": name} for name in self.events if name.startswith(f"{owner}/")]
        answer = {"items": [{"id": owner, "primary": True}, *others]}
        self._conform(answer, {"$ref": "CalendarList"})
        return web.json_response(answer)

    async def _vacation(self, request, owner):
        if request.method == "PUT":
            self.auto_reply = await request.json()
            validator("gmail.v1", "VacationSettings").validate(self.auto_reply)
        return web.json_response(self.auto_reply)

    def throttle(self):
        error = {"error": {"code": 403, "errors": [{"reason": "rateLimitExceeded"}]}}
        self.upsets.append(web.json_response(error, status=403, headers={"Retry-After": "0"}))

    def receive(self, owner, title, start, end, organizer, weekly):
        guests = [{"email": organizer, "responseStatus": "accepted"}, {"email": owner}]
        event = {"id": "invited", "summary": title, "attendees": guests}
        event |= {"organizer": {"email": organizer}}
        for edge, moment in (("start", start), ("end", end)):
            event[edge] = {"dateTime": moment.isoformat(), "timeZone": "UTC"}
        event |= {"recurrence": ["RRULE:FREQ=WEEKLY"]} if weekly else {}
        self.events[owner]["invited"] = self._completed(event, owner)

    def says(self, owner, guest, answer):
        for event in self.events[owner].values():
            next(e for e in event["attendees"] if e["email"] == guest)["responseStatus"] = answer

    def span(self, event):
        return _moment(event["start"]), _moment(event["end"])

    def guests(self, event):
        return [each["email"] for each in event.get("attendees", []) if not each.get("self")]

    def starts(self, series):
        first, rule = _moment(series["start"]), "\n".join(series["recurrence"])
        if "date" in series["start"]:
            days = rrulestr(rule.replace(";VALUE=DATE", ""), dtstart=first.replace(tzinfo=None))
            return (each.replace(tzinfo=_CALENDARS_ZONE) for each in days)
        zone = ZoneInfo(series["start"]["timeZone"])
        return (each.astimezone(zone) for each in rrulestr(rule, dtstart=first.astimezone(zone)))

    def occurrence(self, series, start):
        first, last = self.span(series)
        all_day = "date" in series["start"]
        begins, ends = (
            {"date": str(t.date())} if all_day else series["start"] | {"dateTime": t.isoformat()}
            for t in (start, start + (last - first))
        )
        stamp = f"{start:%Y%m%d}" if all_day else f"{start.astimezone(UTC):%Y%m%dT%H%M%SZ}"
        own = {
            "id": f"{series['id']}_{stamp}",
            "recurringEventId": series["id"],
            "recurrence": None,
        }
        rest = {name: value for name, value in (series | own).items() if value is not None}
        return rest | {"start": begins, "end": ends, "originalStartTime": begins}

    def _route(self, resource, name):
        method = description(_API)["resources"][resource]["methods"][name]

        async def handle(request, owner):
            if (calendar := request.match_info.get("calendarId", "primary")) != "primary":
                self.require(calendar.startswith(f"{owner}/"), "calendar")
                owner = calendar
            for key, value in request.query.items():
                allowed = method["parameters"].get(key)
                self.require(allowed and value in allowed.get("enum", [value]), f"{key}={value}")
            body = await request.json() if "request" in method else None
            if body is not None:
                self._conform(_patched({}, body) if name == "patch" else body, method["request"])
            answer = getattr(self, f"_{name}")(request, owner, body)
            if "response" not in method:
                return web.Response(status=204)
            self._conform(answer, method["response"])
            return web.json_response(answer)

        path = description(_API)["basePath"] + method["path"]
        return web.route(method["httpMethod"], path, handle)

    def _conform(self, value, schema):
        faults = [each.message for each in validator(_API, schema["$ref"]).iter_errors(value)]
        self.require(not faults, str(faults))

    def _window(self, asked):
        edges = [datetime.fromisoformat(asked[name]) for name in ("timeMin", "timeMax")]
        self.require(all(each.tzinfo for each in edges), "a bound has no offset")
        return edges

    def _list(self, request, owner, _):
        asked = request.query
        found = list(self.events[owner].values())
        if asked.get("singleEvents") == "true":
            found = self.view(owner, *self._window(asked))
        else:
            self.require("orderBy" not in asked, "only single events can be ordered by start")
        if "pageToken" not in asked and len(found) > self.page_size:
            return {"items": [], "nextPageToken": "0"}  # a page may be empty, with more to come
        first = int(asked.get("pageToken", 0))
        last = first + min(self.page_size, int(asked.get("maxResults", 250)))
        return {"items": found[first:last]} | ({"nextPageToken": str(last)} if found[last:] else {})

    def _get(self, request, owner, _):
        event_id = request.match_info["eventId"]
        if event_id in self._deleted:
            return {"id": event_id, "status": "cancelled"}
        return self.find(owner, event_id)

    def _insert(self, request, owner, body):
        self.require(re.fullmatch("[a-v0-9]{5,1024}", body["id"]), "bad id")
        if body["id"] in self.events[owner] or body["id"] in self._deleted:
            raise web.HTTPConflict
        conference = body.pop("conferenceData", None)
        if conference and request.query.get("conferenceDataVersion") == "1":
            self.require(conference["createRequest"]["requestId"], "no requestId")
            body["hangoutLink"] = "https://meet.google.com/abc-defg-hij"
        event = self._completed(body | {"organizer": {"email": owner, "self": True}}, owner)
        self.events[owner][event["id"]] = event
        if request.query.get("sendUpdates") == "all":
            self.notify(None, event)
        return {name: value for name, value in event.items() if name != "hangoutLink"}  # pending

    def _patch(self, request, owner, body):
        if body == {"status": "confirmed"}:
            event = self._deleted.pop(request.match_info["eventId"])
            (self.keep if "recurringEventId" in event else self._put_back)(
                owner, event["id"], event
            )
            self.notify(None, event)
            return event
        self.notes += [each["comment"] for each in body.get("attendees", ()) if "comment" in each]
        old = self._current(request, owner)
        new = self._completed(_patched(old, body), owner)
        self.keep(owner, old["id"], new)
        if request.query.get("sendUpdates") == "all" and old["organizer"].get("self"):
            self.notify(old, new)
        elif request.query.get("sendUpdates") == "all":
            self.require(
                set(body) == {"attendees"} or old.get("guestsCanModify"), "a guest may only answer"
            )
            self.told.append(("REPLY", old["organizer"]["email"]))
        return new

    def _put_back(self, owner, event_id, event):
        self.events[owner][event_id] = event

    def _delete(self, request, owner, _):
        old = self._current(request, owner)
        self.keep(owner, old["id"], None)
        self._deleted[old["id"]] = old
        if request.query.get("sendUpdates") == "all":
            self.notify(old, None)
            self.notes += old.get("description", "").splitlines()[:1]

    def _query(self, request, owner, body):
        self.require(len(body["items"]) <= 50, "too many calendars")

        def entry(address):
            if address not in self.events:
                return {"busy": [], "errors": [{"domain": "global", "reason": "notFound"}]}
            spans = map(self.span, self.view(address, *self._window(body)))
            return {"busy": [{"start": a.isoformat(), "end": b.isoformat()} for a, b in spans]}

        return {"calendars": {each["id"]: entry(each["id"]) for each in body["items"]}}

    def _current(self, request, owner):
        if request.match_info["eventId"] in self._deleted:
            raise web.HTTPGone
        event = self.find(owner, request.match_info["eventId"])
        if request.headers.get("If-Match", event["etag"]) != event["etag"]:
            raise web.HTTPPreconditionFailed
        return event

    def _completed(self, event, owner):
        for time in (event["start"], event["end"]):
            self.require(("date" in time) != ("dateTime" in time), "a date or a time, not both")
            zoned = "date" in time or "timeZone" in time
            self.require(zoned or not event.get("recurrence"), "a series needs a time zone")
        for guest in event.get("attendees", []):
            guest.setdefault("responseStatus", "needsAction")
            guest |= {"self": True} if guest["email"] == owner else {}
        return event | {"etag": self.next_etag(), "status": "confirmed"}
