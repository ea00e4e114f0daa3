"""`nodbot doctor`: try everything that is configured, and say how to mend what fails."""

from argparse import Namespace
from collections.abc import AsyncIterator
from difflib import get_close_matches

from bot import extensions
from bot.agent.guided.questions import Questioner
from bot.app import open_app, smtp_server
from bot.approvals.gate import tool_schema
from bot.chat.platform import Unavailable, Undeliverable
from bot.cli.dotenv_faults import dotenv_faults
from bot.cli.startup import operator_settings
from bot.config.environment import read_dotenv
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.diagnostics.hosting import wipe_warning
from bot.models.catalog import NamedModel, open_catalog
from bot.toolbox.executor import NO_MODEL
from integrations.failures import Failure
from integrations.llm.messages import ModelMessage, ToolResult, UserMessage
from integrations.llm.model import ModelRequest
from tools.builtin import BUILTIN
from tools.context import Person, PersonId

_NO_PLATFORM = (
    "No platform is set, so `nodbot run` won't start and only the terminal works. Run "
    "`nodbot init`, or put SLACK_BOT_TOKEN or DISCORD_TOKEN in .env in this folder."
)
_WEATHER_SETTINGS = {"weather_url", "geocoding_url", "weather_key"}


async def main(options: Namespace) -> int:
    # First, since a setting that was lost may be why the others don't load.
    for fault in (faults := list(dotenv_faults())):
        print("FAIL", fault, flush=True)
    settings, healthy = operator_settings(), not faults
    for examination in (
        _spelling,
        _store,
        _slack,
        _discord,
        _model,
        _mail,
        _team_calendar,
        extensions.examine,
    ):
        async for finding in _caught(examination(settings)):
            print("ok  " if finding.healthy else "FAIL", finding.text, flush=True)
            healthy &= finding.healthy
    if not (settings.uses_slack or settings.uses_discord):
        print("warn", _NO_PLATFORM)
    return 0 if healthy else 1


async def _caught(findings: AsyncIterator[CheckResult]) -> AsyncIterator[CheckResult]:
    try:
        async for finding in findings:
            yield finding
    except Failure as failure:
        yield CheckResult(False, str(failure))
    except (Unavailable, Undeliverable) as error:
        yield CheckResult(False, f"The platform stopped answering ({error}). Try again.")


async def _spelling(settings: Settings) -> AsyncIterator[CheckResult]:
    """.env may hold other programs' settings, so only a near miss of an unset one counts."""
    known = {name: field.alias or "" for name, field in Settings.model_fields.items()}
    unset = [alias for name, alias in known.items() if name not in settings.model_fields_set]
    for name, value in read_dotenv().items():
        if value and name not in known.values() and value not in settings.config.secrets:
            for meant in get_close_matches(name.upper(), unset, 1, cutoff=0.85):
                yield CheckResult(False, f"{name} in .env is no setting. Did you mean {meant}?")


async def _store(settings: Settings) -> AsyncIterator[CheckResult]:
    async with open_app(settings, [], None) as app:
        where = "DATABASE_URL" if app.store.shared else settings.store_url
        warning = wipe_warning(settings.store_url)
        yield CheckResult(not warning, warning or f"The store opens, at {where}.")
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


async def _slack(settings: Settings) -> AsyncIterator[CheckResult]:
    if settings.uses_slack:
        from bot.platforms.slack.setup import examine

        async for finding in examine(settings):
            yield finding


async def _discord(settings: Settings) -> AsyncIterator[CheckResult]:
    if settings.uses_discord:
        from bot.platforms.discord.setup import examine

        async for finding in examine(settings):
            yield finding


async def _model(settings: Settings) -> AsyncIterator[CheckResult]:
    """Real requests, since a key can be right and its model, quota or tool support missing."""
    async with open_catalog(settings) as catalog:
        if catalog is None:
            raise Failure(NO_MODEL)
        for name, each in catalog.models.items():
            try:
                yield await _conversation_with(each)
            except Failure as failure:
                own = "OPENAI_BASE_URL, OPENAI_API_KEY and NODBOT_MODEL"
                where = f"models.{name} in nodbot.toml" if settings.config.models else own
                yield CheckResult(False, f"{name} didn't answer. {failure} Check {where}.")


async def _conversation_with(named: NamedModel) -> CheckResult:
    """Some servers take a first request, and refuse their own fields when those come back."""
    name, model = named.name, named.model
    if named.entry.calling == "guided":
        questioner = Questioner(model, [], lambda _: None)
        if await questioner.fill("Say OK.", "chat", {"reply": {"type": "string", "enum": ["OK"]}}):
            return CheckResult(True, f"The model {name} answers.")
        return CheckResult(False, f"{name} ignores JSON schemas. Set its `calling` to native.")
    schemas = [tool_schema(BUILTIN["calculate"])]
    said: list[ModelMessage] = [UserMessage.of("Use the calculate tool for 389 * 27.")]
    first = (await model.complete(ModelRequest(said, schemas))).message
    if not first.calls:
        advice = "Check that its server has tool calls on, or set its `calling` to json."
        return CheckResult(False, f"{name} answers, but called no tool. {advice}")
    said += [first, *(ToolResult(call, {"result": "10503"}) for call in first.calls)]
    await model.complete(ModelRequest(said, schemas))
    return CheckResult(True, f"The model {name} answers, calls a tool and takes its result.")


async def _team_calendar(settings: Settings) -> AsyncIterator[CheckResult]:
    if settings.team_calendar:
        async with open_app(settings, [], None) as app:
            nobody = Person(id=PersonId(""), name="", zone=settings.tz, language="en")
            calendar = app.accounts.team_calendar(nobody)
            assert calendar
            try:
                await calendar.check()
                yield CheckResult(True, "The team's calendar opens.")
            except Failure:
                yield CheckResult(
                    False, "The team's calendar didn't open. Check NODBOT_TEAM_CALENDAR_URL."
                )


async def _mail(settings: Settings) -> AsyncIterator[CheckResult]:
    if (smtp := smtp_server(settings)) is None:
        yield CheckResult(True, "SMTP_URL isn't set, so mail is saved and not delivered.")
    elif await smtp.check():
        yield CheckResult(True, "The mail server lets Nodbot in.")
    else:
        yield CheckResult(
            False, "The mail server can't be reached. Check SMTP_URL's scheme, host and port."
        )
