"""What each of a card's buttons does. Handling a click again, after a crash, finishes it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from bot.approvals import forms
from bot.approvals.actions import NODBOT, Actions
from bot.approvals.cards import LABELS, TIME_PASSED, edition_of
from bot.approvals.gate import Draft, Gate
from bot.chat.events import Click
from bot.chat.platform import Limits
from bot.chat.views import Button, Form, FormError, Notice
from bot.toolbox.executor import Status
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.llm.model import Json
from integrations.store.database import Record, Store, derive_id
from integrations.wording import Text
from tools.context import Person

_GONE = Text(
    "I no longer have that request, so nothing was done. Please ask again.",
    "해당 요청을 찾을 수 없어 실행하지 않았습니다. 다시 요청해 주세요.",
)
_NOT_YOURS = Text(
    "Only {name}, who asked for this, can decide it.", "요청한 {name} 님만 결정할 수 있습니다."
)
_HANDLED = Text("That card was already handled.", "이미 처리된 카드입니다.")
_EXPIRED = Text(
    "That card has expired (NODBOT_APPROVAL_MINUTES), so nothing was done. Please ask again.",
    "카드의 기한(NODBOT_APPROVAL_MINUTES)이 만료되어 실행하지 않았습니다. 다시 요청해 주세요.",
)
_CHANGED = Text(
    "One of those cards has changed since. Look again, then approve.",
    "그 사이에 바뀐 카드가 있습니다. 다시 확인한 뒤 승인해 주세요.",
)
_KEPT = Text("{fault} What you typed is kept.", "{fault} 입력하신 내용은 그대로 남아 있습니다.")


@dataclass(frozen=True)
class Decisions:
    store: Store
    clock: Clock
    actions: Actions
    gate: Gate

    async def form_for(self, click: Click, limits: Limits | None) -> Form | None:
        action = await self._open_action(click) if click.verb in ("edit", "explain") else None
        if action is None or action.tool not in self.gate.toolbox.tools:
            return None
        ctx = await self.gate.runner.context_of(action)
        if click.verb == "explain":
            return forms.reason_form(ctx)
        tool = self.gate.toolbox.get(action.tool)
        return forms.edit_form(ctx, tool, action, limits)

    async def form_error(self, click: Click) -> FormError | None:
        action = await self._open_action(click) if click.verb == "edit" else None
        checked = await self._check(action, click.values or {}) if action else None
        return checked if isinstance(checked, FormError) else None

    async def decide(self, click: Click) -> Notice | None:
        """Return what the clicker must be told, beyond what the card shows."""
        action = await self.action_of(click)
        if action is None or click.verb not in LABELS:
            raise Failure(_GONE)
        if not _may(click, action):
            raise Failure(_NOT_YOURS.format(name=action.person["name"]))
        match click.verb:
            case "approve":
                await self._approve([action], click)
            case "deny" | "explain":
                await self._deny(action, click)
            case "approve_all":
                await self._approve_all(action, click)
            case "edit":
                return await self._edit(action, click)
            case "retry":
                await self._retry(action, click)
            case "undo":
                await self._undo(action, click)
        await self.gate.runner.run(action.batch)
        return None

    async def action_of(self, click: Click) -> Record | None:
        return await self.actions.get(click.target.partition(".")[0])

    async def _open_action(self, click: Click) -> Record | None:
        action = await self.action_of(click)
        mine = action and _may(click, action) and action.state == "pending"
        return action if action and mine and action.expires_at > self.clock() else None

    async def _require_pending(self, action: Record) -> None:
        expired = TIME_PASSED if action.ends_at == action.expires_at else _EXPIRED
        if action.state == "pending" and action.expires_at <= self.clock():
            async with self.store.write() as tx:
                await self.actions.move(tx, action, "expired", NODBOT)
            raise Failure(expired)
        if action.state != "pending":
            raise Failure(expired if action.state == "expired" else _HANDLED)

    async def _approve(self, batch: Sequence[Record], click: Click) -> None:
        """The last one is the one that was clicked."""
        if batch[-1].decision == click.key:
            return
        await self._require_pending(batch[-1])
        open_ones = [a for a in batch if a.state == "pending" and click.sender not in a.nods]
        changes = [await self._with_nod(action, click) for action in open_ones]
        async with self.store.write() as tx:
            moved = [
                await self.actions.move(tx, action, state, click.sender, decision=click.key, **more)
                for action, (state, more) in zip(open_ones, changes, strict=True)
            ]
        if not any(moved):
            raise Failure(_HANDLED)

    async def _with_nod(self, action: Record, click: Click) -> tuple[Status, Json]:
        """The asker nods first. Only then do any others whom policy wants get the card."""
        policy, asker = self.gate.policy, Person.model_validate(action.person)
        nods = action.nods | {click.sender: _name(click, action)}
        tool = self.gate.toolbox.tools.get(action.tool)
        rules = await policy.review(asker, tool, action.arguments) if tool else []
        if await policy.satisfied(rules, set(nods) - {asker.id}):
            return "approved", {"nods": nods}
        reviewers = {each["id"]: each for each in action.reviewers}
        reviewers |= {p.id: p.model_dump(mode="json") for p in await policy.approvers(asker, rules)}
        return "pending", {"nods": nods, "reviewers": list(reviewers.values())}

    async def _deny(self, action: Record, click: Click) -> None:
        if action.decision == click.key:
            return
        await self._require_pending(action)
        reason = " ".join((click.values or {}).get("reason", "").split()) or None
        denial = {"decision": click.key, "reason": reason, "denier": _name(click, action)}
        async with self.store.write() as tx:
            if not await self.actions.move(tx, action, "denied", click.sender, **denial):
                raise Failure(_HANDLED)

    async def _approve_all(self, last: Record, click: Click) -> None:
        batch = await self.actions.current([last.batch])
        if last.state == "pending" and click.target.partition(".")[2] != edition_of(batch):
            raise Failure(_CHANGED)
        await self._approve([*(each for each in batch if each.id != last.id), last], click)

    async def _edit(self, action: Record, click: Click) -> Notice | None:
        """An edit is a new action on the same card, and needs its own approval."""
        if action.decision == click.key:
            return None
        await self._require_pending(action)
        typed = click.values or {}
        draft = await self._check(action, typed)
        if isinstance(draft, FormError):
            await self.actions.keep_typed(action, typed)
            language = action.person["language"]
            again = Button(label=LABELS["edit"][language], verb="edit", target=action.id)
            return Notice(text=_KEPT.format(fault=draft.text)[language], buttons=[again])
        old, new = action.arguments, draft.arguments
        changes = {name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
        revised = action._asdict() | {
            "revision": action.revision + 1,
            "arguments": new,
            "fields": [field.model_dump() for field in draft.fields],
            "ends_at": draft.ends_at,
            "expires_at": self.gate.expiry(draft.ends_at),
            "edits": (action.edits or {}) | changes,
        }
        async with self.store.write() as tx:
            if not await self.actions.move(
                tx, action, "superseded", click.sender, decision=click.key
            ):
                raise Failure(_HANDLED)
            await self.actions.create(tx, click.sender, **revised)
        return None

    async def _check(self, action: Record, typed: dict[str, str]) -> Draft | FormError:
        tool = self.gate.toolbox.get(action.tool)
        ctx = await self.gate.runner.context_of(action, action.arguments | typed)
        return await forms.read_edit(self.gate, ctx, tool, action, typed)

    async def _retry(self, action: Record, click: Click) -> None:
        """A retry is a new action, so the old button can't start a third try."""
        if action.state not in ("failed", "unknown"):
            raise Failure(_HANDLED)
        if action.ends_at and action.ends_at <= self.clock():
            raise Failure(TIME_PASSED)
        revision = action.revision + 1
        fresh = {"revision": revision, "expires_at": self.gate.expiry(action.ends_at)}
        async with self.store.write() as tx:
            await self.actions.create(tx, click.sender, **action._asdict() | fresh)
        again = await self.actions.get(derive_id(action.batch, action.position, revision))
        assert again
        await self._approve([again], click)

    async def _undo(self, action: Record, click: Click) -> None:
        toolbox = self.gate.toolbox
        undo = toolbox.get(action.tool).undo
        if action.decision == click.key:
            return
        if action.state != "done" or undo is None:
            raise Failure(_HANDLED)
        async with asyncio.timeout(toolbox.settings.tool_seconds):
            await undo(await self.gate.runner.context_of(action), action.result)
        async with self.store.write() as tx:
            await self.actions.move(tx, action, "undone", click.sender, decision=click.key)


def _may(click: Click, action: Record) -> bool:
    reviewing = any(each["id"] == click.sender for each in action.reviewers)
    return click.sender == action.asker or (
        reviewing and click.verb in ("approve", "deny", "explain")
    )


def _name(click: Click, action: Record) -> str:
    return str(
        next(p["name"] for p in (action.person, *action.reviewers) if p["id"] == click.sender)
    )
