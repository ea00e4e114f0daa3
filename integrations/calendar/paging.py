"""Takes the first events from a service that lists them by start, a page at a time."""

from collections.abc import Awaitable, Callable
from datetime import datetime

from integrations.calendar.events import MARGIN, Event, Listing, earliest
from integrations.failures import BadInput
from integrations.wording import Text

Page = tuple[list[Event], str | None]
"""Its events, and what gets the next page."""

_MAX_PAGES = 60
_TOO_MANY = Text(
    "That span holds more events than I read at once. Ask for a shorter one.",
    "그 기간에는 한 번에 읽을 수 있는 것보다 많은 일정이 있습니다. 기간을 줄여 주세요.",
)


async def first_events(
    page: Callable[[str | None], Awaitable[Page]],
    start: datetime,
    end: datetime,
    query: str,
    limit: int,
) -> Listing:
    """Words are matched here, since the services' own searches miss parts of Korean words."""
    found: list[Event] = []
    zone, following = start.tzinfo, None
    for _ in range(_MAX_PAGES):
        events, following = await page(following)
        wanted = [each for each in events if each.overlaps(start, end) and each.matches(query)]
        found = earliest(found + wanted, zone, limit)
        # The service sorts all-day events by its own zone, so a later page may still hold one.
        full = events and len(found) == limit
        if not following or (full and events[-1].span(zone)[0] > found[-1].span(zone)[0] + MARGIN):
            return Listing(found)
    raise BadInput(_TOO_MANY)
