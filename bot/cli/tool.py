"""`nodbot tool`: one call through the gate, with no model."""

import json
import sys
from argparse import Namespace
from contextlib import AsyncExitStack

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.cli.script_io import STILL_PENDING, print_json
from bot.cli.startup import settings_and_clock
from bot.extensions import extended
from bot.models.catalog import open_catalog
from bot.platforms.local import LOCAL_PERSON, Script
from bot.toolbox.outcome import State
from integrations.failures import BadInput, Failure
from integrations.wording import well_formed
from tools.builtin import BUILTIN

_EXAMPLE = """nodbot tool calculate '{"expression": "2 + 2"}'"""


async def main(options: Namespace) -> int:
    settings, clock = settings_and_clock(options)
    try:
        arguments = json.loads(well_formed(options.arguments).strip() or "{}", strict=False)
    except (ValueError, RecursionError) as error:
        raise BadInput(f"The arguments aren't JSON ({error}). For example: {_EXAMPLE}") from error
    if not isinstance(arguments, dict):
        raise BadInput(f"The arguments must be a JSON object. For example: {_EXAMPLE}")
    script = Script(settings.home)
    async with AsyncExitStack() as stack:
        enter = stack.enter_async_context
        tools = await enter(extended(BUILTIN, settings))
        thinks = options.name in tools and tools[options.name].needs == "model"
        catalog = await enter(open_catalog(settings)) if thinks else None
        app = await enter(
            open_app(settings, [script], catalog, clock=clock, tools=tools, yes=options.yes)
        )
        app.people.pinned_zone = settings.tz if options.tz else None
        person = await app.people.get(script.name, LOCAL_PERSON)
        batch = Batch(script.name, person, script.place, clock())
        outcome = await app.gate.call(batch, options.name, arguments)
        await app.idle()
    if outcome.status in (State.FAILED, State.UNKNOWN):
        raise (BadInput if outcome.bad_input else Failure)(outcome.error)
    if outcome.status is State.PENDING:
        print_json({"tool": outcome.tool, "arguments": outcome.arguments, "status": outcome.status})
        print(STILL_PENDING, file=sys.stderr)
    else:
        print_json(outcome.result | {"files": script.files} if script.files else outcome.result)
    return 0
