"""The workspace's people and user groups."""

import asyncio
import logging
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta

from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.platform import Undeliverable
from bot.platforms.cache import Cache
from bot.platforms.slack import payloads
from bot.platforms.slack.api import TooLong, next_cursor, translated_errors
from integrations.clock import Clock
from integrations.json_data import Json

log = logging.getLogger(__name__)

MAX_PAGES = 1000
MAX_ASKED_SINGLY = 20
_KEPT = timedelta(minutes=10)
_GROUP_SECONDS = 10  # Slack allows twenty such reads a minute


@dataclass(frozen=True, slots=True)
class Account:
    """What is kept of a Slack user. Names and address are in lower case, to search by."""

    names: str
    address: str
    person: bool
    """Neither a bot nor deactivated."""
    member: bool


class Members:
    """Reads users singly or all at once. Slack can't search them, and lists them slowly."""

    def __init__(self, client: AsyncWebClient, team: str, clock: Clock) -> None:
        self._client = client
        self._team = team
        self._clock = clock
        self._singly = Cache(self._read_one, _KEPT.total_seconds(), clock)
        self.groups = Cache(self._read_group, _GROUP_SECONDS, clock)
        self._listing = asyncio.Lock()
        self._listed: dict[str, Account] = {}
        self._listed_at: datetime | None = None
        self._partial: dict[str, Account] = {}
        self._cursor: str | None = None

    async def everyone(self) -> Mapping[str, Account]:
        """All accounts by id. A listing that meets the rate limit resumes the next time."""
        async with self._listing:
            if self._listed_at and abs(self._clock() - self._listed_at) < _KEPT:
                return self._listed
            for _ in range(MAX_PAGES):
                cursor, self._cursor = self._cursor, None
                try:
                    with translated_errors():
                        page = await self._client.users_list(limit=1000, cursor=cursor)
                except Undeliverable:  # such as a cursor that has expired
                    self._partial = {}
                    raise
                except BaseException:
                    self._cursor = cursor
                    raise
                self._partial |= {user["id"]: self._account(user) for user in page["members"]}
                self._cursor = next_cursor(page)
                if not self._cursor:
                    self._listed, self._partial = self._partial, {}
                    self._listed_at = self._clock()
                    return self._listed
            self._partial, self._cursor = {}, None
            raise TooLong

    async def these(self, ids: Collection[str]) -> Mapping[str, Account]:
        listed = await self.everyone() if len(ids) > MAX_ASKED_SINGLY else {}
        others = [each for each in ids if each not in listed]
        if len(others) > MAX_ASKED_SINGLY:  # so many aren't newcomers, but another workspace's
            raise Undeliverable("users who aren't listed")
        read = await asyncio.gather(*map(self._singly.get, others))
        known = {each: listed[each] for each in ids if each in listed}
        return known | dict(zip(others, read, strict=True))

    def update(self, user: Json) -> None:
        """Take in a user who is new or has changed."""
        who = user["id"]
        self._singly.drop(who)
        if user.get("team_id") == self._team or who in self._listed:
            self._listed[who] = self._partial[who] = self._account(user)

    async def _read_one(self, user: str) -> Account:
        with translated_errors():
            return self._account((await self._client.users_info(user=user))["user"])

    async def _read_group(self, group: str) -> list[str]:
        try:
            with translated_errors():
                return list((await self._client.usergroups_users_list(usergroup=group))["users"])
        except Undeliverable as error:
            log.warning("The user group %s can't be read (%s).", group, error)
            return []

    def _account(self, user: Json) -> Account:
        details = user.get("profile", {})
        names = details.get("display_name"), details.get("real_name"), user.get("name")
        return Account(
            names=" ".join(filter(None, names)).casefold(),
            address=(details.get("email") or "").lower(),
            person=not (user.get("deleted") or user.get("is_bot") or user["id"] in payloads.SLACK),
            member=payloads.profile(user, self._team).member,
        )
