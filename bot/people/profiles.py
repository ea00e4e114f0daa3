"""Who a sender is: their name, zone and language, and whether Nodbot serves them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from zoneinfo import ZoneInfo

from cachetools import TTLCache
from sqlalchemy import bindparam, literal, select

from bot.chat.platform import Platform, Profile, Unavailable
from integrations.clock import Clock
from integrations.failures import BadInput
from integrations.store.database import Store
from integrations.store.tables import logins, people
from integrations.wording import Language
from tools.context import Hours, Person, PersonId
from tools.when.zones import read_zone

_MAX_MENTIONS = 50
_CHANNEL = re.compile(r"<#(\w+):(\w+)\|([^>]*)>")
_HANGUL = re.compile("[가-힣ㄱ-ㅣ]")
_CHOSEN = (  # a row for each login, the mailbox's first
    select(logins.c.purpose, logins.c.address, logins.c.kind, logins.c.shared, people)
    .outerjoin_from(select(literal(1)).subquery(), people, people.c.id == bindparam("who"))
    .outerjoin(logins, logins.c.owner == bindparam("who"))
    .order_by(logins.c.purpose.desc())
)


class People:
    """Combines a platform's profiles with what people have chosen for themselves."""

    def __init__(
        self, store: Store, platforms: Mapping[str, Platform], clock: Clock, zone: ZoneInfo
    ) -> None:
        self._store = store
        self.platforms = platforms
        self._zone = zone
        self._profiles: TTLCache[str, Profile] = TTLCache(10_000, 60, lambda: clock().timestamp())
        self.pinned_zone: ZoneInfo | None = None
        """From `--tz`, which outranks what the person has chosen."""

    async def get(self, platform: str, person_id: str, wrote: str = "") -> Person:
        """A person, with their own settings over their profile's. `wrote` hints at a language."""
        profile = await self._profile(platform, person_id)
        rows = await self._store.rows(_CHOSEN, who=person_id)
        chosen, linked = rows[0], [row for row in rows if row.address]
        alone = self.platforms[platform].local
        shared = next((row.address for row in linked if row.shared or alone), None)
        zone = self.pinned_zone
        with suppress(BadInput):
            zone = zone or read_zone(chosen.zone or profile.zone or "")
        korean = profile.locale.startswith("ko") or _HANGUL.search(wrote)
        return Person(
            id=PersonId(person_id),
            name=" ".join(profile.name.split()),
            zone=zone or self._zone,
            zone_known=zone is not None or alone,
            language=chosen.language or ("ko" if korean else "en"),
            email=profile.email or shared,
            email_verified=bool(profile.email)
            or any(row.kind == "google" and row.address == shared for row in linked),
            linked_addresses=tuple(dict.fromkeys(row.address for row in linked)),
            mailbox=chosen.address if chosen.purpose == "mail" else "",
            linked={row.purpose: row.kind for row in rows if row.purpose},
            real_name=" ".join(profile.real_name.split()),
            hours=Hours.model_validate(chosen.hours or {}),
        )

    async def choose_zone(self, person_id: str, zone: ZoneInfo | None) -> None:
        """Store their time zone. None goes back to their profile's."""
        async with self._store.write() as tx:
            tx.upsert(people, id=person_id, zone=zone and zone.key)

    async def choose_language(self, person_id: str, language: Language | None) -> None:
        async with self._store.write() as tx:
            tx.upsert(people, id=person_id, language=language)

    async def choose_hours(self, person_id: str, hours: Hours) -> None:
        async with self._store.write() as tx:
            tx.upsert(people, id=person_id, hours=hours.model_dump(mode="json"))

    async def is_known_by(self, person: Person, address: str) -> bool:
        """Whether their platform vouches for the address, or they sit at this machine."""
        if (platform := self.platforms.get(person.platform)) is None or platform.local:
            return platform is not None
        with suppress(Unavailable):
            known = (await self._profile(person.platform, person.id)).email or ""
            return known.lower() == address.lower()
        return False

    async def name_of(self, person_id: str) -> str:
        return " ".join((await self._profile(PersonId(person_id).platform, person_id)).name.split())

    async def is_member(self, platform: str, person_id: str) -> bool:
        return (await self._profile(platform, person_id)).member

    async def has_left(self, person_id: str) -> bool:
        platform = PersonId(person_id).platform
        return platform in self.platforms and (await self._profile(platform, person_id)).left

    async def lacks_work_address(self, person: Person) -> bool:
        """Whether colleagues can reach them only at an address that they link and share."""
        platform = self.platforms.get(person.platform)
        if platform is None or platform.local:
            return False
        return not (await self._profile(person.platform, person.id)).email

    async def who_linked(self, platform: str, address: str) -> str | None:
        """The one person there for whom this linked address stands in."""
        theirs = logins.c.address == address.lower(), logins.c.owner.startswith(f"{platform}:")
        sharing = select(logins.c.owner).where(*theirs, logins.c.shared).distinct()
        owners = await self._store.rows(sharing)
        if len(owners) != 1:
            return None
        person = await self.get(platform, owners[0].owner)
        return person.id if person.email == address.lower() else None

    def forget_profile(self, person_id: str) -> None:
        self._profiles.pop(person_id, None)

    async def named_in(self, platform: str, text: str) -> list[Person]:
        """The people whose ids the text holds."""
        ids = list(dict.fromkeys(PersonId.all_in(text, platform)))
        return [await self.get(platform, person_id) for person_id in ids[:_MAX_MENTIONS]]

    async def spell_mentions(self, platform: str, text: str, *, for_tools: bool) -> str:
        """Replace each mention by a name and, `for_tools`, by the address and id that they take."""
        for person in await self.named_in(platform, text):
            address = f" <{person.email}>" if person.email else ""
            details = f"{address} ({person.id})" if for_tools else ""
            text = text.replace(f"<@{person.id}>", f"@{person.name}{details}")
        for _, channel, name in set(_CHANNEL.findall(text)[:_MAX_MENTIONS]):
            if name == channel and (
                known := await self.platforms[platform].name_of_channel(channel)
            ):
                text = text.replace(f"{channel}|{channel}>", f"{channel}|{known}>")
        return _CHANNEL.sub(r"#\3 (\1:#\2)" if for_tools else r"#\3", text)

    async def _profile(self, platform: str, person_id: str) -> Profile:
        profile = self._profiles.get(person_id)
        if profile is None:
            profile = self._profiles[person_id] = await self.platforms[platform].profile(person_id)
        return profile
