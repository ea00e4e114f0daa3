"""Sets the automatic reply of a mailbox at Google or Microsoft."""

from dataclasses import dataclass
from datetime import UTC, datetime
from html import escape

from pydantic import RootModel

from integrations.accounts.account import Account
from integrations.accounts.oauth import GMAIL, GRAPH
from integrations.json_data import Json

_VACATION = f"{GMAIL}/settings/vacation"
_SETTINGS = f"{GRAPH}/me/mailboxSettings"
_SCOPES = {"google": "gmail.settings.basic", "microsoft": "MailboxSettings.ReadWrite"}


@dataclass(frozen=True)
class AutoReply:
    """One account's automatic reply. A setting is in its service's own terms."""

    account: Account

    @classmethod
    def of(cls, account: Account | None) -> "AutoReply | None":
        """The account's automatic reply, or None if it has none that Nodbot may set."""
        # A sign-in that recorded no scopes was never asked for this one.
        if not (account and account.login.tokens and account.login.tokens.scopes):
            return None
        scope = _SCOPES.get(account.login.kind)
        return cls(account) if scope and account.allows(scope) else None

    async def current(self) -> Json:
        url = _VACATION if self._at_google else f"{_SETTINGS}/automaticRepliesSetting"
        setting = (await self.account.request("GET", url)).read(RootModel[Json]).root
        return {name: value for name, value in setting.items() if not name.startswith("@")}

    async def put(self, setting: Json) -> None:
        if self._at_google:
            await self.account.request("PUT", _VACATION, json=setting)
        else:
            await self.account.request(
                "PATCH", _SETTINGS, json={"automaticRepliesSetting": setting}
            )

    def setting_for(self, start: datetime, end: datetime, text: str) -> Json:
        if self._at_google:
            return self._on_for(start, end) | {"responseBodyPlainText": text}
        html = escape(text).replace("\n", "<br>")
        messages = {"internalReplyMessage": html, "externalReplyMessage": html}
        return self._on_for(start, end) | messages | {"externalAudience": "all"}

    async def is_set_for(self, start: datetime, end: datetime) -> bool:
        """Whether it has just these dates, on or off."""
        current, wanted = await self.current(), self._on_for(start, end)
        if self._at_google:
            return all(current.get(edge) == wanted[edge] for edge in ("startTime", "endTime"))
        return all(
            str(current.get(edge, {}).get("dateTime")).startswith(wanted[edge]["dateTime"])
            for edge in ("scheduledStartDateTime", "scheduledEndDateTime")
        )

    async def turn_on(self, start: datetime, end: datetime) -> None:
        """Give it these dates, and keep its words."""
        await self.put(await self.current() | self._on_for(start, end))

    async def turn_off(self) -> None:
        off = {"enableAutoReply": False} if self._at_google else {"status": "disabled"}
        await self.put(await self.current() | off)

    def _on_for(self, start: datetime, end: datetime) -> Json:
        if self._at_google:
            first, last = (f"{each.timestamp():.0f}000" for each in (start, end))
            return {"enableAutoReply": True, "startTime": first, "endTime": last}
        begins, ends = (
            {"dateTime": f"{each.astimezone(UTC):%Y-%m-%dT%H:%M:%S}", "timeZone": "UTC"}
            for each in (start, end)
        )
        return {
            "status": "scheduled",
            "scheduledStartDateTime": begins,
            "scheduledEndDateTime": ends,
        }

    @property
    def _at_google(self) -> bool:
        return self.account.login.kind == "google"
