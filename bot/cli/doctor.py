"""`nodbot doctor`: try everything that is configured, and say how to mend what fails."""

import asyncio
from argparse import Namespace
from collections.abc import AsyncIterator
from difflib import get_close_matches

from bot import extensions
from bot.app import open_app
from bot.chat.platform import Unavailable, Undeliverable
from bot.cli.checks import accounts, host, models, policy, public_url, services
from bot.cli.dotenv_faults import dotenv_faults
from bot.cli.startup import operator_settings
from bot.config.environment import read_dotenv
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from integrations.failures import Failure

_PLATFORM_SECONDS = 180
_NO_PLATFORM = (
    "No platform is set, so `nodbot run` won't start and only the terminal works. Run "
    "`nodbot init`, or put SLACK_BOT_TOKEN or DISCORD_TOKEN in .env in this folder."
)


async def main(options: Namespace) -> int:
    # First, since a setting that was lost may be why the others don't load.
    for fault in (faults := list(dotenv_faults())):
        print(CheckResult(False, fault), flush=True)
    settings = operator_settings()
    passed = [
        not faults,
        await _report(_spelling(settings)),
        await _report(_app(settings)),
        await _report(_slack(settings), _PLATFORM_SECONDS),
        await _report(_discord(settings), _PLATFORM_SECONDS),
        await _report(models.examine(settings)),
        await _report(services.examine_smtp(settings)),
        await _report(extensions.examine(settings)),
    ]
    if not (settings.uses_slack or settings.uses_discord):
        print(CheckResult.warning(_NO_PLATFORM))
    return 0 if all(passed) else 1


async def _report(results: AsyncIterator[CheckResult], seconds: float | None = None) -> bool:
    """Print each result as it comes, and return whether all were healthy."""
    healthy = True
    try:
        async with asyncio.timeout(seconds):
            async for result in results:
                print(result, flush=True)
                healthy &= result.healthy
        return healthy
    except Failure as failure:
        fault = str(failure)
    except (Unavailable, Undeliverable, TimeoutError) as error:
        fault = f"The platform stopped answering ({str(error) or 'timed out'}). Try again."
    print(CheckResult(False, fault), flush=True)
    return False


async def _spelling(settings: Settings) -> AsyncIterator[CheckResult]:
    """Find misspelt settings. Other programs share .env, so only a near miss counts."""
    known = {name: field.alias or "" for name, field in Settings.model_fields.items()}
    unset = [alias for name, alias in known.items() if name not in settings.model_fields_set]
    for name, value in read_dotenv().items():
        if value and name not in known.values() and value not in settings.config.secrets:
            for meant in get_close_matches(name.upper(), unset, 1, cutoff=0.85):
                yield CheckResult(False, f"{name} in .env is no setting. Did you mean {meant}?")


async def _app(settings: Settings) -> AsyncIterator[CheckResult]:
    """Run the checks that need the store. The app has no platform, so it can't post."""
    async with open_app(settings, [], None) as app:
        for examine in (host.examine, public_url.examine, accounts.examine, services.examine):
            async for result in examine(app):
                yield result


async def _slack(settings: Settings) -> AsyncIterator[CheckResult]:
    if settings.uses_slack:
        from bot.platforms.slack.setup import examine, open_slack

        async for result in examine(settings, policy.channels_named(settings.config, "slack")):
            yield result
        async for result in policy.examine(settings, open_slack):
            yield result


async def _discord(settings: Settings) -> AsyncIterator[CheckResult]:
    if settings.uses_discord:
        from bot.platforms.discord.setup import examine, open_discord

        async for result in examine(settings, policy.channels_named(settings.config, "discord")):
            yield result
        async for result in policy.examine(settings, open_discord):
            yield result
