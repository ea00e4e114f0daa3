"""Checks that each model answers and can call a tool."""

from collections.abc import AsyncIterator

from bot.agent.guided.questions import Questioner
from bot.approvals.gate import tool_schema
from bot.config.settings import Settings
from bot.diagnostics.checks import CheckResult
from bot.models.catalog import NamedModel, configured_models, open_catalog
from bot.toolbox.executor import NO_MODEL
from integrations.failures import Failure
from integrations.llm.messages import ModelMessage, ToolResult, UserMessage
from integrations.llm.model import ModelRequest
from tools.builtin import BUILTIN


async def examine(settings: Settings) -> AsyncIterator[CheckResult]:
    """Make real requests, since a key can be right and the model, quota or tools missing."""
    if not (entries := configured_models(settings)):
        raise Failure(NO_MODEL)
    for name, entry in entries.items():
        try:
            async with open_catalog(settings, {name: entry}) as catalog:
                assert catalog
                (named,) = catalog.models.values()
                yield await _answer_of(named, settings)
        except Failure as failure:
            yield CheckResult(False, str(failure))


async def _answer_of(named: NamedModel, settings: Settings) -> CheckResult:
    try:
        return await _conversation_with(named)
    except Failure as failure:
        own = "OPENAI_BASE_URL, OPENAI_API_KEY and NODBOT_MODEL"
        where = f"models.{named.name} in nodbot.toml" if settings.config.models else own
        return CheckResult(False, f"{named.name} didn't answer. {failure} Check {where}.")


async def _conversation_with(named: NamedModel) -> CheckResult:
    """Have it call a tool and take the result: some servers refuse only the second request."""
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
