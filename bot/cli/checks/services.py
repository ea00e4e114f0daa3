"""Checks the team's databases, calendar, mail server and weather service."""

from collections.abc import AsyncIterator

from bot.app import App, smtp_server
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from integrations.failures import Failure
from tools.context import Person, PersonId

_WEATHER_SETTINGS = {"weather_url", "geocoding_url", "weather_key"}


async def examine(app: App) -> AsyncIterator[CheckResult]:
    settings = app.settings
    for name in settings.config.databases:
        try:
            await app.databases.source(name).reader.tables()
            yield CheckResult(True, f"The database {name} opens.")
        except Failure as failure:
            yield CheckResult(False, f"databases.{name} in nodbot.toml: {failure}")
    if _WEATHER_SETTINGS & settings.model_fields_set:
        try:
            weather = app.lookups.weather
            if city := await weather.find("Seoul"):
                await weather.forecast(city, 1, "celsius")
            yield CheckResult(True, "The weather service answers.")
        except Failure as failure:
            yield CheckResult(False, f"{failure} Check the OPEN_METEO_ settings.")
    nobody = Person(id=PersonId(""), name="", zone=settings.tz, language="en")
    if calendar := app.accounts.team_calendar(nobody):
        try:
            await calendar.check()
            yield CheckResult(True, "The team's calendar opens.")
        except Failure:
            advice = "Check NODBOT_TEAM_CALENDAR_URL."
            yield CheckResult(False, f"The team's calendar didn't open. {advice}")


async def examine_smtp(settings: Settings) -> AsyncIterator[CheckResult]:
    if (smtp := smtp_server(settings)) is None:
        yield CheckResult(
            True, "SMTP_URL isn't set, so only those who link a mailbox can have mail delivered."
        )
    elif await smtp.check():
        yield CheckResult(True, "The mail server lets Nodbot in.")
    else:
        yield CheckResult(
            False, "The mail server can't be reached. Check SMTP_URL's scheme, host and port."
        )
