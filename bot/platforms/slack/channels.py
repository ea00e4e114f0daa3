"""Slack's channels and their history."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime

from slack_sdk.web.async_client import AsyncWebClient

from bot.chat.platform import Channels, ThreadMessage, Undeliverable
from bot.platforms.slack import content, payloads
from bot.platforms.slack.api import listed, translated_errors
from bot.platforms.slack.blocks import user_id
from bot.platforms.slack.members import Members
from bot.platforms.slack.readers import Readers
from integrations.json_data import Json
from tools.workspace import ChannelInfo

_MAX_PAGES = 50
_OLDER_THREADS = 200
"""Slack lists a thread under its first message, so this many earlier ones are looked through."""


class SlackChannels(Channels):
    """The Slack channels that Nodbot has been invited to."""

    def __init__(
        self, client: AsyncWebClient, me: payloads.Identity, members: Members, readers: Readers
    ) -> None:
        self._client, self._me, self._members, self._readers = client, me, members, readers

    async def readable(self, person_id: str) -> list[ChannelInfo]:
        """All the public channels, and the private ones that the person is in."""
        user = user_id(person_id)
        public = await self._joined("public_channel")
        private = await self._joined("private_channel", user=user)
        return [
            ChannelInfo(
                each["id"],
                each["name"],
                public=not each.get("is_private"),
                topic=content.plain((each.get("topic") or {}).get("value") or ""),
            )
            for each in (*public, *private)
        ]

    async def _joined(self, kind: str, **whose: str) -> list[Json]:
        """Nodbot's channels of one kind, or with a user those that the two share."""
        query: Json = {"types": kind, "exclude_archived": True, "limit": 999, **whose}
        try:
            with translated_errors():
                method = self._client.users_conversations
                return [each async for each in listed(method, "channels", _MAX_PAGES, **query)]
        except Undeliverable:
            if whose:  # an app without groups:read still has its public channels
                return []
            raise

    async def messages(
        self, channel: str, thread: str | None, since: datetime, until: datetime
    ) -> AsyncIterator[ThreadMessage]:
        span = {"oldest": f"{since.timestamp():.6f}", "latest": f"{until.timestamp():.6f}"}
        query: Json = {"channel": channel, "limit": 500, **span}
        if thread:
            query["ts"] = thread
        api = self._client
        method = api.conversations_replies if thread else api.conversations_history
        with translated_errors():
            found = listed(method, "messages", 1000, **query)
            if thread:  # which Slack gives the oldest first
                for said in filter(payloads.is_said, [each async for each in found][::-1]):
                    yield payloads.earlier(said, self._me, channel)
                return
            async for said in found:
                if payloads.is_said(said) or said.get("latest_reply"):
                    yield payloads.earlier(said, self._me, channel)

    async def threads(
        self, channel: str, since: datetime, seen: Sequence[ThreadMessage]
    ) -> list[str]:
        with translated_errors():
            page = await self._client.conversations_history(
                channel=channel, latest=f"{since.timestamp():.6f}", limit=_OLDER_THREADS
            )
        older = [payloads.earlier(each, self._me, channel) for each in page["messages"]]
        active = {
            m.thread: m.last_reply for m in (*seen, *older) if m.last_reply and m.last_reply > since
        }
        return sorted(active, key=active.__getitem__, reverse=True)

    async def members(self, channel: str) -> list[str] | None:
        with suppress(Undeliverable):
            accounts = await self._members.these(await self._readers.members_of(channel))
            return [f"slack:{who}" for who, account in accounts.items() if account.person]
        return None

    async def groups(self) -> Mapping[str, str]:
        with suppress(Undeliverable), translated_errors():
            groups = (await self._client.usergroups_list())["usergroups"]
            return {each["id"]: each.get("handle") or each["name"] for each in groups}
        return {}
