"""Ends the reminders, nudges, waiting cards and sign-ins of people who have left the team."""

import asyncio
import logging
from dataclasses import dataclass

from sqlalchemy import delete, func, select, union, update

from bot.approvals.action_store import NODBOT, ActionStore
from bot.approvals.follow_ups import FollowUpRunner
from bot.chat.platform import Unavailable
from bot.people.accounts import LinkedAccounts
from bot.people.profiles import People
from bot.people.unlinking import unlink
from bot.records.halting import halt_requests
from bot.schedule.reminder_store import OPEN
from bot.schedule.surveys import Surveys
from integrations.store.database import Store
from integrations.store.tables import (
    consents,
    delegates,
    logins,
    nudges,
    reminders,
    respondents,
    surveys,
)
from integrations.wording import Text

log = logging.getLogger(__name__)

_LEFT = Text("Its owner has left the team.", "요청한 사람이 팀을 떠났습니다.")
_MAX_PAUSE = 60  # seconds


@dataclass(frozen=True)
class Departures:
    """Finds who has left, and ends what runs in their name."""

    store: Store
    people: People
    actions: ActionStore
    accounts: LinkedAccounts
    surveys: Surveys
    follow_ups: FollowUpRunner

    async def check(self, person_id: str) -> bool:
        """Ask their platform whether they have left, and if so end what runs in their name."""
        if not await self.people.has_left(person_id):
            return False
        log.info("%s has left, so their reminders and sign-ins end.", person_id)
        await self.follow_ups.end_all(person_id, _LEFT)
        theirs = reminders.c.owner == person_id, reminders.c.state.in_(OPEN)
        async with self.store.write() as tx:
            await tx.execute(update(reminders).where(*theirs).values(state="cancelled"))
            for table in nudges, consents:
                await tx.execute(delete(table).where(table.c.owner == person_id))
            await self.surveys.cancel_in(tx, surveys.c.owner == person_id)
            await tx.execute(delete(respondents).where(respondents.c.person_id == person_id))
            involved = (delegates.c.owner == person_id) | (delegates.c.delegate == person_id)
            await tx.execute(delete(delegates).where(involved))
            await halt_requests(tx, self.actions, person_id, NODBOT)
        await unlink(self.accounts, person_id)
        return True

    async def check_everyone(self) -> None:
        """Find those whose leaving no event told of, as when Nodbot was down."""
        reminding = select(reminders.c.owner).where(reminders.c.state.in_(OPEN))
        asking = select(surveys.c.owner).where(surveys.c.phase != "over")
        owners = union(reminding, asking, select(nudges.c.owner), select(logins.c.owner)).subquery()
        # In any order, so that a rate limit doesn't pass over the same people every time.
        for row in await self.store.rows(select(owners.c.owner).order_by(func.random())):
            try:
                await self.check(row.owner)
            except Unavailable as error:
                log.warning("Couldn't ask whether %s has left (%s).", row.owner, error)
                await asyncio.sleep(min(error.retry_after or 0, _MAX_PAUSE))
