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
        words: Json = {"responseBodyPlainText": text}
        if not self._at_google:
            html = escape(text).replace("\n", "<br>")
            words = {"internalReplyMessage": html, "externalReplyMessage": html}
            words["externalAudience"] = "all"
        return self.switch(on=True) | self.dates(start, end) | words

    def switch(self, *, on: bool) -> Json:
        """The part of a setting that turns it on or off."""
        if self._at_google:
            return {"enableAutoReply": on}
        return {"status": "scheduled" if on else "disabled"}

    def dates(self, start: datetime, end: datetime) -> Json:
        """The part of a setting that gives its span."""
        if self._at_google:
            first, last = (f"{each.timestamp():.0f}000" for each in (start, end))
            return {"startTime": first, "endTime": last}
        begins, ends = (
            {"dateTime": f"{each.astimezone(UTC):%Y-%m-%dT%H:%M:%S}", "timeZone": "UTC"}
            for each in (start, end)
        )
        return {"scheduledStartDateTime": begins, "scheduledEndDateTime": ends}

    def is_set_for(self, setting: Json, start: datetime, end: datetime, *, on: bool) -> bool:
        """Whether a setting has just these dates, and is on or off."""

        def plain(value: object) -> object:  # Graph adds fractions of a second
            return value.get("dateTime", "")[:19] if isinstance(value, dict) else value

        wanted = self.switch(on=on) | self.dates(start, end)
        return all(plain(setting.get(name)) == plain(value) for name, value in wanted.items())

    @property
    def _at_google(self) -> bool:
        return self.account.login.kind == "google"
