"""The one way to a tool. Reads run at once; all else is stored as an action before it acts."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta

from pydantic_core import to_jsonable_python

from bot.approvals.action import Action, slot_of
from bot.approvals.action_store import NODBOT, WAIVED, ActionStore
from bot.approvals.expiry import end_of
from bot.approvals.fields import fields_for
from bot.approvals.policy import Policy, approvals_wanted
from bot.approvals.recipients import recipient_flags
from bot.approvals.runner import Runner
from bot.approvals.taint import Taint
from bot.chat.audience import ANYONE, TEAM, Audience
from bot.chat.places import Place
from bot.chat.platform import Unavailable
from bot.chat.views import Field, Notice
from bot.config.settings import Settings
from bot.queues.keys import Topic
from bot.queues.outbox import Outbox
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import OPEN, Outcome, State
from integrations.clock import Clock
from integrations.failures import BadInput, Failure, StoreDown
from integrations.json_data import Json
from integrations.llm.messages import ToolCall
from integrations.store.database import Store, Transaction
from integrations.wording import Text
from tools import Context, Effect
from tools.context import Choose, Person, ZoneNeeded
from tools.registry import Tool
from tools.waits import Wait

_MAX_CALLS = 32
_UNTAINTED = Taint()
_REPLACES = {"type": "string"}  # the instructions explain it once, for all tools
_ALSO = Text("Also needs", "추가 승인")
_SEEN_BY = Text("{needs}, who will see this card", "{needs} (이 카드를 보게 됩니다)")
_WHY = Text("⚠️ Why a card", "⚠️ 승인이 필요한 이유")
_PLANTED = Text(
    "This conversation holds mail, pages, files or others' words, in which a request can be "
    "planted. If you asked for this, approve it.",
    "이 대화에 있는 메일, 웹 페이지, 파일이나 다른 사람의 글에는 요청이 심어져 있을 수 있습니다. "
    "직접 요청하신 일이면 승인해 주세요.",
)
_IN_DIRECT_MESSAGES = Text(
    "That needs your approval. Its card is in our direct messages.",
    "승인이 필요합니다. 카드는 다이렉트 메시지로 보내 드렸습니다.",
)


@dataclass(frozen=True)
class Batch:
    """The calls of one step, or the one call of a command."""

    id: str
    person: Person
    place: Place
    now: datetime
    turn_id: str | None = None
    in_task: bool = False
    taint: Taint = field(default_factory=Taint)
    allowed: Collection[str] | None = None
    """The only tools that may be called."""
    done: Sequence[ToolCall] = ()
    """The changes that the turn's earlier steps have made."""
    changing: Collection[object] = ()
    """The ids of the things that this step's calls would change."""


@dataclass(frozen=True)
class Draft:
    """A checked call that has yet to be stored."""

    tool: Tool
    arguments: Json
    fields: list[Field]
    gated: bool
    waived: bool
    ends_at: datetime | None
    """When the time that it is about will have passed."""
    wait: Wait | None
    """The wait of the follow-up that it carries on."""
    replaces: Action | None = None
    depends_on: Sequence[int] = ()
    companions: Sequence["Draft"] = ()

    @property
    def title(self) -> Text:
        return (self.tool.title_if and self.tool.title_if(self.arguments)) or self.tool.title


def _correctable(tool: Tool) -> bool:
    return tool.effect is Effect.WRITE or tool.reaches_others is not None


def tool_schema(tool: Tool) -> Json:
    """A tool as the model sees it. A write may name the waiting card that it corrects."""
    schema = tool.schema
    if _correctable(tool):
        properties = tool.parameters | {"replaces": _REPLACES}
        schema = schema | {"parameters": schema["parameters"] | {"properties": properties}}
    return schema


@dataclass(frozen=True)
class Gate:
    """Checks every tool call, and decides whether it runs now or waits for approval."""

    store: Store
    clock: Clock
    settings: Settings
    toolbox: Toolbox
    outbox: Outbox
    actions: ActionStore
    runner: Runner
    policy: Policy
    yes: bool = False
    """The person at the command line has approved in advance, with `--yes`."""

    async def call(self, batch: Batch, name: str, arguments: Json) -> Outcome:
        """Take one call all the way, for callers that have nothing to store beside it."""
        if not await self.actions.current([batch.id]):
            call = ToolCall(name, to_jsonable_python(arguments))
            batch = await self.placed_for(batch, await self.readers_of(batch.place), [call])
            screened = await self.screen(batch, 0, call)
            if isinstance(screened, Outcome):
                return screened
            async with self.store.write() as tx:
                await self.hold(tx, batch, [screened])
        action, *_ = await self.runner.run(batch.id)
        return action.outcome

    async def readers_of(self, place: Place) -> Audience:
        if place.reader:
            return Audience(place.reader)
        return ANYONE if await self.policy.has_outsiders(place) else TEAM

    def placed(self, batch: Batch, readers: Audience, names: Sequence[str]) -> Batch:
        """Move to direct messages if the place's readers may not see what these tools give."""
        if all(self._audience_of(name, batch.person).covers(readers) for name in names):
            return batch
        return replace(batch, place=Place.direct(batch.person.id, via=batch.place))

    async def placed_for(self, batch: Batch, readers: Audience, calls: Sequence[ToolCall]) -> Batch:
        """As `placed`, and with a look at the arguments of the tools that ask for one."""
        batch = self.placed(batch, readers, [each.name for each in calls])
        for call in calls:
            tool = self.toolbox.tools.get(call.name)
            if tool and tool.private_if and not batch.place.reader:
                ctx = await self.toolbox.context(batch.person, batch.place, batch.now, batch.id, {})
                with suppress(Failure):  # the call itself will fail, and say why
                    if await tool.private_if(ctx, call.arguments):
                        return replace(batch, place=Place.direct(batch.person.id, via=batch.place))
        return batch

    def _audience_of(self, name: str, asker: Person) -> Audience:
        if (tool := self.toolbox.tools.get(name)) is None:
            return TEAM  # the refusal lists the team's tools
        rules = self.settings.config.policy.rules
        for_some = any(rule.callers is not None and rule.covers(tool) for rule in rules)
        if tool.private or (for_some and tool.effect is Effect.READ and not tool.public):
            return Audience(asker.id)
        return ANYONE if tool.public else TEAM

    def expiry(self, ends_at: datetime | None) -> datetime:
        """When a card that is shown now can no longer be approved."""
        usual = self.clock() + timedelta(minutes=self.settings.approval_minutes)
        return min(usual, ends_at or usual)

    def shows_a_card(self, name: str) -> bool:
        return name in self.toolbox.tools and self.toolbox.tools[name].effect is not Effect.READ

    async def draft(
        self,
        ctx: Context,
        tool: Tool,
        given: Json,
        taint: Taint = _UNTAINTED,
        *,
        stored: bool = True,
    ) -> Draft:
        """Check a call against its tool and policy. It gets fields if it is `stored` or gated."""
        settings = self.settings
        async with asyncio.timeout(settings.tool_seconds):
            values = await tool.prepare(ctx, given)
            before = await tool.before(ctx, values) if tool.before else {}
            remarks = await tool.remarks(ctx, values) if tool.remarks else {}
        reaches_others = bool(tool.reaches_others and tool.reaches_others(ctx, values))
        arguments = to_jsonable_python(values)
        try:
            rules = await self.policy.review(ctx.asker, tool, arguments)
            await self.policy.approvers(ctx.asker, rules)
        except Failure as refusal:
            await self.actions.record_refusal(ctx.key, ctx.asker, tool.name, str(refusal))
            raise
        gated = tool.effect is Effect.WRITE or reaches_others or bool(rules)
        domains = settings.own_domains
        fields = fields_for(ctx, tool, values, before, remarks, domains) if stored or gated else []
        flags = await recipient_flags(ctx, tool, arguments, before, taint) if gated else []
        fields = sorted([*fields, *flags], key=lambda field: field.long)
        if rules:
            fields.append(
                Field(
                    label=ctx.say(_ALSO),
                    value=ctx.say(_SEEN_BY.format(needs=approvals_wanted(rules))),
                )
            )
        waived = self.policy.waives(tool) and not (rules or flags)
        ends_at = end_of(tool, before | values, self.clock().astimezone(ctx.asker.zone))
        return Draft(tool, arguments, fields, gated, waived, ends_at, ctx.wait)

    async def hold(
        self, tx: Transaction, batch: Batch, screened: Sequence[Outcome | Draft]
    ) -> None:
        """Store the drafts as actions. Those that need approval share one card."""
        drafts = {at: each for at, each in enumerate(screened) if isinstance(each, Draft)}
        named = [each.arguments["id"] for each in drafts.values() if "id" in each.arguments]
        further = [
            replace(companion, depends_on=[at])
            for at, each in drafts.items()
            for companion in each.companions
            if companion.arguments.get("id") not in named  # the model has seen to that one
        ]
        drafts |= dict(enumerate(further, max(len(screened), _MAX_CALLS)))
        shared = [position for position, draft in drafts.items() if draft.gated]
        proposal = slot_of(batch.id, shared[0]) if len(shared) > 1 else None
        for position, draft in drafts.items():
            gated, lost = draft.gated, False
            # A waiver is for what a person asks, and a planted request isn't that.
            waived = gated and draft.waived and not batch.taint.untrusted
            waits = gated and not (self.yes or waived)
            place = batch.place.persistent if waits else batch.place
            if place.via and place != batch.place:
                pointer = Notice(text=_IN_DIRECT_MESSAGES[batch.person.language])
                self.outbox.put(
                    tx, Topic.CARD_POINTER.key(batch.id), batch.person.id, batch.place, pointer
                )
            if draft.replaces:
                superseded = replace(draft.replaces, state=State.SUPERSEDED)
                moved = await self.actions.move(tx, draft.replaces, superseded, batch.person.id)
                lost = not moved and draft.replaces.state is State.WAITING
            action = Action(
                batch=batch.id,
                position=position,
                turn_id=batch.turn_id,
                person=batch.person,
                place=place,
                tool=draft.tool.name,
                arguments=draft.arguments,
                gated=gated,
                shown=gated or draft.tool.effect is not Effect.READ,
                depends_on=draft.depends_on,
                editable=bool(draft.tool.parameters.keys() - {"id", "ids"}),
                undoable=draft.tool.undo is not None,
                proposal=proposal if gated else None,
                title=draft.title[batch.person.language],
                fields=draft.fields,
                wait=draft.wait,
                ends_at=draft.ends_at if waits else None,
                expires_at=self.expiry(draft.ends_at if waits else None),
            )
            created = await self.actions.create(tx, action, batch.person.id)
            if created and lost:  # what it corrects has just run, and mustn't run twice
                await self.actions.move(tx, action, replace(action, state=State.EXPIRED), NODBOT)
            elif created and not waits:
                actor = WAIVED if waived else "--yes" if gated else NODBOT
                approved = replace(action, state=State.APPROVED, decision=actor)
                await self.actions.move(tx, action, approved, actor)

    async def screen(
        self, batch: Batch, position: int, call: ToolCall, depends_on: Sequence[int] = ()
    ) -> Outcome | Draft:
        """Check a call, and run it if it is a read that has nothing to wait for."""
        key = slot_of(batch.id, position)
        given = dict(call.arguments)
        ctx = await self.toolbox.context(batch.person, batch.place, batch.now, key, given)
        ctx = replace(
            ctx, in_task=batch.in_task, said=batch.taint.typed or None, changing=batch.changing
        )
        try:
            if position >= _MAX_CALLS:
                raise BadInput(f"One step may make {_MAX_CALLS} calls. Make this one in the next.")
            if call.defect:
                raise BadInput(call.defect)
            tool = self.toolbox.get(call.name)
            if batch.allowed is not None and tool.name not in batch.allowed:
                raise BadInput(f"{tool.name} isn't available here.")
            if tool.effect is Effect.OWN and call in batch.done:  # no card would stop a loop
                raise BadInput("This very call is done already, and was not repeated. Say so.")
            named = given.pop("replaces", None) if _correctable(tool) else None
            replaces = await self._replaced(batch.person, str(named)) if named else None
            if replaces and replaces.wait and replaces.wait.progress and replaces.tool == tool.name:
                ctx = replace(ctx, wait=replaces.wait)
                given = replaces.arguments | {
                    k: v for k, v in given.items() if replaces.can_change(k)
                }
            stored = tool.effect is not Effect.READ or bool(depends_on) or batch.taint.untrusted
            draft = await self.draft(ctx, tool, given, batch.taint, stored=stored)
            draft = replace(draft, companions=await self._companions(ctx, draft))
        except (ZoneNeeded, StoreDown, Unavailable):
            raise
        except Exception as error:
            if isinstance(error, Choose):
                calls = {label: given | choice for label, choice in error.choices.items()}
                await ctx.chat.show_choices(ctx.say(error.text), call.name, calls)
            failed = self.toolbox.failed(ctx, call.name, call.arguments, error)
            return replace(failed, asked=isinstance(error, Choose))
        if not draft.gated and batch.taint.calls_for_a_card(tool, draft.arguments):
            why = Field(label=ctx.say(_WHY), value=ctx.say(_PLANTED))
            draft = replace(draft, gated=True, fields=[*draft.fields, why])
        if tool.effect is Effect.READ and not (draft.gated or depends_on):
            return await self.toolbox.run(ctx, tool.name, draft.arguments)
        return replace(draft, replaces=replaces, depends_on=depends_on)

    async def _companions(self, ctx: Context, draft: Draft) -> list[Draft]:
        """Further calls that the tool proposes. None is waived, and any that fails is dropped."""
        tool, found = draft.tool, list[Draft]()
        if tool.companions and not self.yes:
            with suppress(Failure, TimeoutError):
                async with asyncio.timeout(self.settings.tool_seconds):
                    for name, given in await tool.companions(
                        ctx, tool.validate(ctx, draft.arguments)
                    ):
                        with suppress(Failure):
                            other = await self.draft(ctx, self.toolbox.get(name), given)
                            found.append(replace(other, waived=False))
        return found

    async def _replaced(self, person: Person, action_id: str) -> Action:
        action = await self.actions.get(action_id)
        if not action or action.person.id != person.id or action.state not in OPEN:
            raise BadInput(
                "`replaces` names no pending action of the asker's. "
                "Leave it out if this is a new request."
            )
        return action
