"""`nodbot ask`: one turn, in a conversation of its own."""

import sys
from argparse import Namespace

from bot.agent.turns import Turn, TurnState, turn_id
from bot.app import open_app
from bot.chat.events import Message
from bot.cli.script_io import STILL_PENDING, print_json
from bot.cli.startup import settings_and_clock
from bot.extensions import extended
from bot.models.catalog import open_catalog
from bot.platforms.local import LOCAL_PERSON, Script
from bot.toolbox.executor import NO_MODEL
from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.llm.model import Usage
from integrations.wording import well_formed
from tools.builtin import BUILTIN
from tools.registry import check_names


async def main(options: Namespace) -> int:
    settings, clock = settings_and_clock(options)
    text = well_formed(" ".join(options.text)).strip()
    if not text:
        raise BadInput('There is nothing to ask. Try: nodbot ask "what is 12% of 250?"')
    script = Script(settings.home)
    async with extended(BUILTIN, settings) as tools, open_catalog(settings) as catalog:
        if catalog is None:
            raise Failure(NO_MODEL)
        only = None if options.tools is None else options.tools.replace(",", " ").split()
        check_names(only or (), tools, "--tools")
        async with open_app(
            settings, [script], catalog, clock=clock, tools=tools, yes=options.yes
        ) as app:
            app.people.pinned_zone = settings.tz if options.tz else None
            message = Message(
                key=script.name, sender=LOCAL_PERSON, place=script.place, text=text, tools=only
            )
            await app.inbox.accept(message)
            await app.idle()
            turn = await app.history.get(turn_id(message.key))
    if turn is None:
        raise BadInput(" ".join(script.notices))
    if turn.state is TurnState.RUNNING:
        raise Failure(" ".join(script.notices))
    report = _report(turn) | ({"files": script.files} if script.files else {})
    if options.json:
        print_json(report)
    else:
        if report["reply"]:
            print(
                report["reply"], file=sys.stderr if turn.state is TurnState.FAILED else sys.stdout
            )
        for path in script.files:
            print(path)
        for step in report["pending"]:
            print_json(step)
    if report["pending"]:
        print(STILL_PENDING, file=sys.stderr)
    return 1 if turn.state is TurnState.FAILED else 0


def _report(turn: Turn) -> Json:
    answers = turn.steps[1:]
    steps = [outcome.to_json() for step in answers for outcome in step.outcomes]
    usage = sum((step.usage for step in answers if step.usage), Usage())
    counts = ("model_calls", "input_tokens", "output_tokens", "cost")
    return {
        "reply": "\n\n".join(filter(None, (step.message.text for step in answers))),
        "steps": steps,
        "pending": [step for step in steps if step["status"] == "pending"],
        "usage": {name: getattr(usage, name) for name in counts},
    }
