"""Builds a step's request: what the model may see, what it may call, and which model it is."""

import asyncio
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial

from bot.agent.context_window import fit, tokens_in, with_short_results
from bot.agent.guided.guide import Guide
from bot.agent.history import EarlierTurns, History
from bot.agent.pictures import pictures_of, with_pictures
from bot.agent.prompt import (
    INSTRUCTIONS,
    briefing_for,
    messages_of,
    summary_messages,
    visible_steps,
)
from bot.agent.taint import taint_of
from bot.agent.toolset import HAND_BACK, HAND_OFF, MORE, Toolset
from bot.agent.turns import Step, Turn
from bot.approvals.taint import Taint
from bot.chat.audience import Audience
from bot.chat.platform import Progress
from bot.config.toml_file import ChannelEntry, Config, Specialist
from bot.models.catalog import NamedModel
from bot.models.preferences import ModelPreferences
from bot.models.router import Purpose, Router, is_small_talk
from bot.toolbox.executor import Toolbox
from bot.toolbox.notes import NoteStore
from bot.toolbox.outcome import Outcome, State
from integrations.documents.finding import any_files
from integrations.documents.library import TEAM
from integrations.llm.messages import ModelMessage, Picture, SystemMessage, ToolCall
from integrations.llm.model import Completion, ModelRequest
from integrations.store.database import Store
from tools import Effect
from tools.context import Note
from tools.registry import Needs


@dataclass(frozen=True)
class StepContext:
    """All that one step's request is built from."""

    turn: Turn
    readers: Audience
    past: EarlierTurns
    earlier: Callable[[Audience, str], Sequence[list[ModelMessage]]]
    """The messages of each past turn, for some readers and a vendor. They are worked out once."""
    notes: Sequence[Note]
    available: frozenset[Needs]
    pictures: Mapping[str, Picture]
    taint: Taint
    allowed: frozenset[str]
    asked_for: Sequence[str]
    """The categories of tools that the model has loaded."""
    specialist: Specialist | None
    preferred: Sequence[str | None]
    """Models, by who has the most say."""


@dataclass(frozen=True)
class RequestBuilder:
    """Builds each step's request, and sends it through the router."""

    store: Store
    history: History
    toolset: Toolset
    router: Router
    preferences: ModelPreferences
    config: Config
    guide: Guide
    toolbox: Toolbox

    async def context(self, turn: Turn, readers: Audience, last: StepContext | None) -> StepContext:
        """Gather a step's context. After a step that only read, `last` is partly reused."""
        toolset = self.toolset
        if last and last.turn.place == turn.place and self._only_read(turn.steps[-1]):
            past, earlier, notes, available = last.past, last.earlier, last.notes, last.available
        else:
            note_store = NoteStore(self.store, turn.person.id, turn.place)
            past, notes, files = await asyncio.gather(
                self.history.before(turn),
                note_store.visible(),
                any_files(self.store, [*turn.place.rooms, TEAM]),
            )
            available = toolset.available_to(turn.person, files=files)
            earlier = cache(partial(self._messages, past))
        turns = [*past.turns, turn]
        steps = [step for each in turns for step in visible_steps(each, readers)]
        done = [
            outcome for step in steps for outcome in step.outcomes if outcome.status is State.DONE
        ]
        specialist = self.config.specialists.get(_current_specialist(done))
        channel = self.config.channel(turn.place) or ChannelEntry()
        own = specialist.tools if specialist else None
        several = len(self.router.models) > 1
        chosen = await self.preferences.of(turn.person.id, turn.place) if several else []
        return StepContext(
            turn,
            readers,
            past,
            earlier,
            notes,
            available,
            last.pictures if last else await pictures_of(turns, self.toolbox.library(turn.place)),
            taint_of(
                turns,
                past.summary_for(readers),
                readers,
                toolset.tools,
                notes=[note.text for note in notes],
            ),
            toolset.chosen(channel.tools, turn.tools, own),
            [outcome.arguments["category"] for outcome in done if outcome.tool == MORE],
            specialist,
            [specialist.model if specialist else None, *chosen, channel.model],
        )

    async def ask(
        self, context: StepContext, progress: Progress, on_call: Callable[[int, ToolCall], None]
    ) -> tuple[Completion, str]:
        turn, specialist, toolset = context.turn, context.specialist, self.toolset
        readers, tools = context.readers, toolset.tools
        guide = partial(
            self.guide.step, turn, context.past.turns, readers, context.allowed, progress
        )

        def build(named: NamedModel, tokens: int) -> ModelRequest:
            progress.start_again()
            vendor = named.model.vendor
            rules = [INSTRUCTIONS, *([specialist.instructions] if specialist else [])]
            system = SystemMessage("\n\n".join(rules))
            schemas = toolset.schemas(
                context.allowed,
                context.asked_for,
                context.available,
                small=named.entry.small,
                specialist=bool(specialist),
            )
            current = messages_of(
                turn, readers, vendor, tools, briefing_for(turn, readers, context.notes)
            )
            opening = [system, *summary_messages(context.past.summary_for(readers))]
            room = tokens - tokens_in(opening, schemas)
            fitting = fit(context.earlier(readers, vendor), current, room)
            return ModelRequest(
                [*opening, *with_pictures(fitting, context.pictures)],
                schemas,
                progress.text,
                on_call,
                guide=guide,
            )

        return await self.router.complete(
            turn.person, self._purpose(context), context.preferred, build
        )

    def _messages(
        self, past: EarlierTurns, readers: Audience, vendor: str
    ) -> list[list[ModelMessage]]:
        tools = self.toolset.tools
        return with_short_results(
            [messages_of(each, readers, vendor, tools) for each in past.turns]
        )

    def _only_read(self, step: Step) -> bool:
        tools = self.toolset.tools
        reads = all(tools[o.tool].effect is Effect.READ for o in step.outcomes if o.tool in tools)
        # A mail's attachment becomes a file once it is read.
        return reads and not any("attachment" in each.arguments for each in step.outcomes)

    def _purpose(self, context: StepContext) -> Purpose:
        turn = context.turn
        if len(turn.steps) == 1 and is_small_talk(turn.request.text):
            return "quick"
        if self.config.routing.long:
            whole = messages_of(turn, context.readers, "", self.toolset.tools)
            if tokens_in(whole) > self.router.usual.entry.context // 2:
                return "long"
        return "tools"


def _current_specialist(done: Sequence[Outcome]) -> str:
    """The specialist who has the conversation, if one does."""
    handoffs = [each for each in done if each.tool in (HAND_OFF, HAND_BACK)]
    return handoffs[-1].arguments.get("to", "") if handoffs else ""
