"""Draws a person's Home page: their agenda, waiting cards and reminders."""

from collections.abc import Sequence
from dataclasses import replace

from bot.chat.views import Card, Home, Notice, View
from bot.commands.conversation import waiting_cards
from bot.commands.lookups import agenda
from bot.commands.registry import Request
from bot.commands.reminders.listing import list_reminders
from integrations.failures import Failure
from integrations.wording import Text

_TODAY = Text("Today", "오늘 일정")
_WAITING = Text("Waiting", "대기 중")
_REMINDERS = Text("Reminders", "알림")


async def home_page(request: Request) -> Home:
    person = request.person.model_copy(update={"zone_known": True})  # the page names its zone
    request = replace(request, person=person)
    sections = {
        _TODAY: await _today(request),
        _WAITING: await waiting_cards(request),
        _REMINDERS: await list_reminders.handler(request),
    }
    return Home(
        sections={
            request.say(heading): [view for view in views if isinstance(view, Notice | Card)]
            for heading, views in sections.items()
        }
    )


async def _today(request: Request) -> Sequence[View]:
    """A calendar that can't be read mustn't hide the cards and reminders."""
    try:
        return await agenda.handler(request)
    except Failure as failure:
        return [Notice(text=request.say(failure.text))]
