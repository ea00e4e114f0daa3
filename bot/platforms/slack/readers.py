"""Who can read a Slack channel."""

import logging
from collections.abc import Collection
from dataclasses import dataclass

from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.platform import Undeliverable
from bot.platforms.cache import Cache
from bot.platforms.slack.api import listed, translated_errors
from bot.platforms.slack.members import Members
from integrations.clock import Clock

log = logging.getLogger(__name__)

MAX_PAGES = 1000
_SECONDS = 20  # Slack describes fifty channels a minute
_CONNECTED = ("is_ext_shared", "is_pending_ext_shared", "pending_shared")


@dataclass(frozen=True)
class _Channel:
    public: bool
    """Every full member can read it without joining."""
    members: Collection[str]


class Readers:
    """Finds out whether a channel has outsiders."""

    def __init__(self, client: AsyncWebClient, members: Members, clock: Clock) -> None:
        self._client = client
        self._members = members
        self.channels = Cache(self._read, _SECONDS, clock)

    async def has_outsiders(self, channel: str, served: Collection[str] | None) -> bool:
        """`served` holds Slack's ids, if the policy serves only some full members."""
        if (found := await self.channels.get(channel)) is None:
            return True
        try:
            readers = dict(await self._members.these(found.members))
            if found.public and served is not None:
                everyone = await self._members.everyone()
                readers |= {who: account for who, account in everyone.items() if account.member}
        except Undeliverable:
            return True
        return any(
            account.person and not (account.member and (served is None or who in served))
            for who, account in readers.items()
        )

    async def members_of(self, channel: str) -> list[str]:
        method, query = self._client.conversations_members, {"channel": channel, "limit": 1000}
        with translated_errors():
            return [each async for each in listed(method, "members", MAX_PAGES, **query)]

    async def _read(self, channel: str) -> _Channel | None:
        """None if people beyond the workspace can read it, or Slack won't say."""
        try:
            with translated_errors():
                about = (await self._client.conversations_info(channel=channel))["channel"]
            public = not any(about.get(flag) for flag in ("is_private", "is_mpim", "is_im"))
            if any(about.get(flag) for flag in _CONNECTED) or (public and about.get("is_shared")):
                return None
            return _Channel(public, await self.members_of(channel))
        except Undeliverable as error:
            log.warning("Who reads %s is unknown (%s), so outsiders are assumed.", channel, error)
            return None
