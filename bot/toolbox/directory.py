"""The team's members and channels, as one asker can look them up."""

from dataclasses import dataclass

from bot.chat.places import Place
from bot.people.profiles import People
from integrations.wording import without_honorifics
from tools.context import Channel, Person

_MAX_MATCHES = 25


@dataclass(frozen=True)
class TeamDirectory:
    """The `Directory` of one asker."""

    people: People
    asker: str
    place: Place

    async def named(self, words: str) -> list[Person]:
        ids = await self.people.platforms[self.place.platform].members_called(
            without_honorifics(words)
        )
        return [person for each in ids[:_MAX_MATCHES] if (person := await self.member(each))]

    async def with_address(self, address: str) -> Person | None:
        """The platform's word comes first: people type a server login's address themselves."""
        platform = self.place.platform
        found = await self.people.platforms[platform].member_with_address(address)
        return await self.member(found or await self.people.who_linked(platform, address) or "")

    async def member(self, person_id: str) -> Person | None:
        platform = self.place.platform
        if person_id.startswith(f"{platform}:") and await self.people.is_member(
            platform, person_id
        ):
            return await self.people.get(platform, person_id)
        return None

    async def channel(self, channel_id: str | None) -> Channel | None:
        platform, here = self.place.platform, (self.place.via or self.place).channel
        channel = channel_id.removeprefix(f"{platform}:#") if channel_id else here
        if not (channel and channel.isalnum()):
            return None
        name = await self.people.platforms[platform].channel_name(channel, self.asker)
        return Channel(f"{platform}:#{channel}", f"#{name}") if name else None
