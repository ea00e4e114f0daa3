import json

import pytest

from bot.config.settings import read_settings
from bot.evaluation.patterns import example
from bot.models.catalog import NamedModel
from integrations.llm.entry import ModelEntry
from integrations.llm.messages import AssistantMessage
from integrations.llm.model import Completion, Usage
from integrations.llm.text_calling import completion_of

USAGE = Usage(model_calls=1, input_tokens=100, output_tokens=10)


class Player:
    """A model in this process. Each step is a text, or a list of tools with their arguments."""

    vendor = "player"

    def __init__(self, steps):
        self.steps = list(steps)

    async def complete(self, ask):
        step = self.steps.pop(0) if self.steps else "Done."
        text, calls = (step, []) if isinstance(step, str) else ("", step)
        written = [(name, json.dumps(arguments)) for name, arguments in calls]
        return completion_of(Completion(AssistantMessage(""), usage=USAGE), text, written)


def playing(*steps):
    return NamedModel(
        "player", Player(steps), ModelEntry(url="http://127.0.0.1/v1", model="player")
    )


def right_steps(question):
    def made(wanted):
        return wanted.outcome.tool, example(wanted.arguments)

    steps = [*([made(each)] for each in question.first), list(map(made, question.calls))]
    return [*filter(None, steps), example({"has": question.case.says})]


@pytest.fixture(scope="session")
def settings():
    return read_settings({"NODBOT_TZ": "UTC"})
