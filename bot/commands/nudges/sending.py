"""Sends the morning agenda and the note before each meeting, for those who ask for them."""

from datetime import UTC, datetime, time, timedelta

from bot.chat.events import Nudge
from bot.chat.views import Notice
from bot.commands.lookups import agenda_for
from bot.commands.registry import Request
from bot.queues.keys import Topic
from bot.queues.outbox import OutboxEntry
from integrations.accounts.oauth import Revoked
from integrations.failures import Failure
from integrations.wording import Text
from tools.calendar.agenda import read_agenda, warnings_about
from tools.when.spelling import spell

_LOOK_EVERY = timedelta(minutes=5)
MAX_EVENTS = 1000
_TOO_LATE = timedelta(hours=6)

_SOON = Text("📅 In {minutes} min: {title}\n{time}", "📅 {minutes}분 뒤: {title}\n{time}")
_MAY_MISS = Text("You may miss a nudge. {reason}", "회의 알림이 빠질 수 있습니다. {reason}")
_UNSEEN = Text(
    "I couldn't read your calendar for your nudges. {reason}",
    "알림을 위해 캘린더를 읽지 못했습니다. {reason}",
)


def next_morning(now: datetime, minutes: int) -> datetime:
    """When it is next so many minutes past midnight."""
    today = datetime.combine(now.date(), time(*divmod(minutes, 60)), now.tzinfo)
    return today if today.timestamp() > now.timestamp() else today + timedelta(days=1)


async def send_nudge(request: Request, nudge: Nudge) -> None:
    """Send what is due. The calendar is read afresh, so a note follows a moved meeting."""
    services, owner = request.services, request.person.id
    minutes = (await services.nudges.of(owner)).get(nudge.topic)
    if minutes is None:
        return
    look = _morning if nudge.topic == "agenda" else _meetings
    try:
        notices, due = await look(request, minutes)
    except Failure as failure:
        # A passing outage is tried again in silence, unless something was due.
        silent = nudge.topic == "meetings" and not isinstance(failure, Revoked)
        unseen = request.say(_UNSEEN.format(reason=failure.text))
        notices = {} if silent else {f"unseen/{request.now.date()}": Notice(text=unseen)}
        due = request.now.astimezone(UTC) + _LOOK_EVERY
    entries = [
        OutboxEntry(Topic.NUDGE.key(owner, key), owner, nudge.place, notice)
        for key, notice in notices.items()
    ]
    async with services.store.write() as tx:
        await services.outbox.put_new(tx, entries)
        await services.nudges.postpone(tx, owner, nudge.topic, due)


async def _morning(request: Request, minutes: int) -> tuple[dict[str, Notice], datetime]:
    """What to say now, by a key that keeps it from being said twice, and when to look again."""
    today, due = request.now.date(), next_morning(request.now, minutes)
    if due.date() == today or request.now - (due - timedelta(days=1)) > _TOO_LATE:
        return {}, due
    agenda, eventful = await agenda_for(request, today)
    wanted = eventful or today.weekday() in request.person.hours.weekdays
    return {f"agenda/{today}": agenda} if wanted else {}, due


async def _meetings(request: Request, minutes: int) -> tuple[dict[str, Notice], datetime]:
    now, lead = request.now.astimezone(UTC), timedelta(minutes=minutes)
    notices, due = {}, now + min(_LOOK_EVERY, lead)
    accounts, person = request.services.accounts, request.person
    horizon = (due + lead).astimezone(person.zone) + timedelta(seconds=1)
    agenda = await read_agenda(accounts, person, request.now, horizon, "", MAX_EVENTS)
    if warnings := warnings_about(agenda):
        reason = " ".join(map(request.say, warnings))
        notices[f"incomplete/{request.now.date()}"] = Notice(
            text=request.say(_MAY_MISS.format(reason=reason))
        )
    for event in agenda.events:
        if not (isinstance(event.start, datetime) and event.busy and event.start >= now):
            continue
        start = event.start.astimezone(UTC)
        if start - lead > now:
            due = min(due, start - lead)
            continue
        left, when = round((start - now) / timedelta(minutes=1)), spell(event.start)
        soon = request.say(_SOON.format(minutes=left, title=event.title, time=when))
        text = "\n".join(filter(None, [soon, event.location, event.link]))
        notices[f"{event.id}/{start}"] = Notice(text=text, untrusted=bool(event.organizer))
    return notices, due
