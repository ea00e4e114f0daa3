"""Turns that went well, as examples in OpenAI's fine-tuning format."""

from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, func, select, true

from bot.agent.history import History
from bot.agent.prompt import INSTRUCTIONS, briefing_for, messages_of
from bot.agent.toolset import MORE, Toolset
from bot.agent.turns import Step, Turn, TurnState
from bot.approvals.gate import tool_schema
from bot.chat.audience import Audience
from bot.records.export_filter import ExportFilter
from bot.toolbox.outcome import Outcome, State
from integrations.json_data import Json
from integrations.llm.chat_format import to_chat, tool_to_chat
from integrations.llm.messages import AssistantMessage, ToolCall
from integrations.store.database import Record, Store
from integrations.store.paging import pages
from integrations.store.tables import marks, turns

_EARLIER = 5


@dataclass(frozen=True)
class TrainingExport:
    """Writes out turns as fine-tuning examples."""

    store: Store
    history: History
    toolset: Toolset
    selection: ExportFilter
    private: bool

    async def examples(self) -> AsyncIterator[Json]:
        """One for each turn, after the turns that led up to it, which have no weight."""
        wanted = self.selection.on(turns.c.asked_at, turns.c.person_id, turns.c.id)
        chosen = select(*turns.c["number", "id", "origin"]).where(*wanted, self._allowed)
        async for page in pages(
            self.store, chosen.where(turns.c.state == TurnState.DONE), turns.c.number
        ):
            for row in page:
                turn = await self.history.get(row.id)
                if turn and self._teaches(turn):
                    yield self._example(turn, await self._before(row))

    @property
    def _allowed(self) -> ColumnElement[bool]:
        """Discord's developer policy bars training on its messages."""
        usable = ~turns.c.origin.startswith("discord/")
        # A turn that has moved to direct messages has its reader in its place too.
        return usable if self.private else usable & turns.c.place["reader"].as_string().is_(None)

    def _teaches(self, turn: Turn) -> bool:
        """The model itself answered, and all that it called was done and stayed so."""
        last, outcomes = turn.steps[-1], _outcomes([turn])
        answered = turn.state is TurnState.DONE and last.vendor is not None and not last.outcomes
        tools = self.toolset.tools
        return answered and all(
            each.status is State.DONE and each.tool in tools for each in outcomes
        )

    async def _before(self, row: Record) -> list[Turn]:
        """Of a turn that teaches nothing, only the person's words are kept."""
        mark = select(func.max(marks.c.upto)).where(
            marks.c.conversation == row.origin, marks.c.upto < row.number, marks.c.summary.is_(None)
        )
        earlier = select(turns.c.id).where(
            (turns.c.origin == row.origin) | (turns.c.conversation == row.origin),
            turns.c.number > func.coalesce(mark.scalar_subquery(), 0),
            turns.c.number < row.number,
            turns.c.person_id.in_(self.selection.people) if self.selection.people else true(),
            self._allowed,
        )
        ids = await self.store.rows(earlier.order_by(turns.c.number.desc()).limit(_EARLIER))
        found = filter(None, [await self.history.get(each.id) for each in reversed(ids)])
        return [t if self._teaches(t) else replace(t, steps=t.steps[:1]) for t in found]

    def _example(self, turn: Turn, earlier: Sequence[Turn]) -> Json:
        reader = turn.place.reader
        context = [
            message | {"weight": 0} if message["role"] == "assistant" else message
            for each in earlier
            for message in self._messages(each, reader)
        ]
        briefing = briefing_for(turn, Audience(reader), ())
        system = {"role": "system", "content": INSTRUCTIONS}
        messages = [system, *context, *self._messages(turn, reader, briefing)]
        return {"messages": messages, "tools": self._tools(turn, _outcomes([*earlier, turn]))}

    def _messages(self, turn: Turn, reader: str | None, briefing: Sequence[str] = ()) -> list[Json]:
        approved = replace(turn, steps=[self._as_approved(step) for step in turn.steps])
        return list(
            map(to_chat, messages_of(approved, Audience(reader), "", self.toolset.tools, briefing))
        )

    def _as_approved(self, step: Step) -> Step:
        """As if the model had asked for what the person made of it on the card."""
        if not step.outcomes:
            return step
        message = AssistantMessage(step.message.text, [self._call(*each) for each in step.calls])
        return replace(
            step, message=message, outcomes=[replace(o, edits=None) for o in step.outcomes]
        )

    def _call(self, call: ToolCall, outcome: Outcome) -> ToolCall:
        given = call.arguments | (outcome.edits or {})
        # This leaves out `replaces`, and what a tool pins for itself.
        known = self.toolset.tools[outcome.tool].parameters
        arguments = {name: v for name, v in given.items() if name in known and v is not None}
        return ToolCall(outcome.tool, arguments, id=call.id)

    def _tools(self, turn: Turn, outcomes: Sequence[Outcome]) -> list[Json]:
        """What would be offered today, and whatever else was called."""
        toolset = self.toolset
        loaded = [each.arguments["category"] for each in outcomes if each.tool == MORE]
        offered = toolset.schemas(
            toolset.chosen(turn.tools), loaded, toolset.available_to(turn.person, files=False)
        )
        known = {each["name"]: {*each["parameters"]["properties"]} for each in offered}
        beyond = (o for o in outcomes if o.tool not in known or o.arguments.keys() - known[o.tool])
        called = [tool_schema(toolset.tools[each.tool]) for each in beyond]
        return list({each["name"]: tool_to_chat(each) for each in (*offered, *called)}.values())


def _outcomes(among: Sequence[Turn]) -> list[Outcome]:
    return [outcome for turn in among for step in turn.steps for outcome in step.outcomes]
