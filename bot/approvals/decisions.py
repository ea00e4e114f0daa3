"""What each of a card's buttons does. Handling a click again, after a crash, finishes it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.approvals import forms
from bot.approvals.action import Action
from bot.approvals.action_store import NODBOT, ActionStore
from bot.approvals.cards import LABELS, REVIEWERS_VERBS, TIME_PASSED, edition_of
from bot.approvals.gate import Draft, Gate
from bot.approvals.policy import Policy
from bot.approvals.runner import Runner
from bot.chat.events import Click
from bot.chat.platform import Limits
from bot.chat.views import Button, Card, Form, FormError, Notice
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import State
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.store.database import Store, Transaction
from integrations.wording import Text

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
    """Approves, denies, edits, retries and undoes actions, for those who may."""

    store: Store
    clock: Clock
    actions: ActionStore
    gate: Gate
    policy: Policy
    runner: Runner
    toolbox: Toolbox
    tool_seconds: float

    async def approve(self, click: Click) -> None:
        await self._approve([await self._action_of(click)], click)

    async def approve_all(self, click: Click) -> None:
        last = await self._action_of(click)
        batch = await self.actions.current([last.batch])
        if last.state is State.PENDING and click.target.partition(".")[2] != edition_of(batch):
            raise Failure(_CHANGED)
        await self._approve([*(each for each in batch if each.id != last.id), last], click)

    async def reason_form(self, click: Click) -> Form:
        action = await self._action_of(click)
        await self._require_pending(action)
        return forms.reason_form(await self.runner.context_of(action))

    async def deny(self, click: Click) -> None:
        action = await self._action_of(click)
        if action.decision != click.key:
            await self._require_pending(action)
            reason = " ".join((click.values or {}).get("reason", "").split()) or None
            denied = replace(action, state=State.DENIED, reason=reason, denier=_name(click, action))
            async with self.store.write() as tx:
                await self._move(tx, action, denied, click)
        await self.runner.run(action.batch)

    async def edit_form(self, click: Click, limits: Limits | None) -> Form:
        action = await self._action_of(click)
        await self._require_pending(action)
        ctx = await self.runner.context_of(action)
        return forms.edit_form(ctx, self.toolbox.get(action.tool), action, limits)

    async def edit_error(self, click: Click) -> FormError | None:
        """What is wrong with an edit, while its form is still open."""
        action = await self._action_of(click)
        checked = await self._check(action, click) if action.state is State.PENDING else None
        return checked if isinstance(checked, FormError) else None

    async def edit(self, click: Click) -> Notice | None:
        """Make a new revision on the same card, which needs its own approval. Or say why not."""
        action = await self._action_of(click)
        if action.decision == click.key:
            return None
        await self._require_pending(action)
        draft, language = await self._check(action, click), action.person.language
        if isinstance(draft, FormError):
            await self.actions.keep_typed(action, click.values or {})
            again = Button(label=LABELS["edit"][language], verb="edit", target=action.id)
            return Notice(text=_KEPT.format(fault=draft.text)[language], buttons=[again])
        old, new = action.arguments, draft.arguments
        changes = {name: new.get(name) for name in old | new if old.get(name) != new.get(name)}
        revised = replace(
            action.next_revision(self.gate.expiry(draft.ends_at)),
            arguments=new,
            fields=draft.fields,
            ends_at=draft.ends_at,
            edits=(action.edits or {}) | changes,
        )
        async with self.store.write() as tx:
            await self._move(tx, action, replace(action, state=State.SUPERSEDED), click)
            await self.actions.create(tx, revised, click.sender)
        return None

    async def retry(self, click: Click) -> None:
        """A retry is a new revision, so the old button can't start a third try."""
        action = await self._action_of(click)
        if action.state not in (State.FAILED, State.UNKNOWN):
            raise Failure(_HANDLED)
        if action.ends_at and action.ends_at <= self.clock():
            raise Failure(TIME_PASSED)
        again = action.next_revision(self.gate.expiry(action.ends_at))
        async with self.store.write() as tx:
            await self.actions.create(tx, again, click.sender)
        await self._approve([await self.actions.get(again.id) or again], click)

    async def undo(self, click: Click) -> None:
        action = await self._action_of(click)
        undo = self.toolbox.get(action.tool).undo
        if action.decision == click.key:
            return
        if action.state is not State.DONE or undo is None:
            raise Failure(_HANDLED)
        async with asyncio.timeout(self.tool_seconds):
            await undo(await self.runner.context_of(action), action.result)
        undone = replace(action, state=State.UNDONE, decision=click.key)
        async with self.store.write() as tx:
            await self.actions.move(tx, action, undone, click.sender)

    async def card_of(self, click: Click) -> Card:
        """The card that was clicked, as it stands now."""
        return (await self.actions.cards([await self._action_of(click)]))[0]

    async def _action_of(self, click: Click) -> Action:
        """Raise unless the clicker may do this to it. A reviewer only approves or denies."""
        action = await self.actions.get(click.target.partition(".")[0])
        if action is None:
            raise Failure(_GONE)
        reviewers = action.reviewers if click.verb in REVIEWERS_VERBS else ()
        if not any(each.id == click.sender for each in (action.person, *reviewers)):
            raise Failure(_NOT_YOURS.format(name=action.person.name))
        return action

    async def _require_pending(self, action: Action) -> None:
        expired = TIME_PASSED if action.ends_at == action.expires_at else _EXPIRED
        if action.state is State.PENDING and action.expires_at <= self.clock():
            async with self.store.write() as tx:
                await self.actions.move(tx, action, replace(action, state=State.EXPIRED), NODBOT)
            raise Failure(expired)
        if action.state is not State.PENDING:
            raise Failure(expired if action.state is State.EXPIRED else _HANDLED)

    async def _move(self, tx: Transaction, old: Action, new: Action, click: Click) -> None:
        if not await self.actions.move(tx, old, replace(new, decision=click.key), click.sender):
            raise Failure(_HANDLED)

    async def _approve(self, batch: Sequence[Action], click: Click) -> None:
        """Approve those that wait, and run them. The last is the one that was clicked."""
        if batch[-1].decision != click.key:
            await self._require_pending(batch[-1])
            waiting = [
                a for a in batch if a.state is State.PENDING and click.sender not in a.approvals
            ]
            changes = [(action, await self._with_approval(action, click)) for action in waiting]
            async with self.store.write() as tx:
                moved = [await self.actions.move(tx, *change, click.sender) for change in changes]
            if not any(moved):
                raise Failure(_HANDLED)
        await self.runner.run(batch[-1].batch)

    async def _with_approval(self, action: Action, click: Click) -> Action:
        """The asker approves first. Only then do any others whom policy wants get the card."""
        asker, tool = action.person, self.toolbox.tools.get(action.tool)
        approvals = {**action.approvals, click.sender: _name(click, action)}
        action = replace(action, approvals=approvals, decision=click.key)
        rules = await self.policy.review(asker, tool, action.arguments) if tool else []
        if await self.policy.satisfied(rules, set(approvals) - {asker.id}):
            return replace(action, state=State.APPROVED)
        reviewers = (*action.reviewers, *await self.policy.approvers(asker, rules))
        return replace(action, reviewers=list({each.id: each for each in reviewers}.values()))

    async def _check(self, action: Action, click: Click) -> Draft | FormError:
        tool, typed = self.toolbox.get(action.tool), click.values or {}
        ctx = await self.runner.context_of(action, action.arguments | typed)
        return await forms.read_edit(self.gate, ctx, tool, action, typed)


def _name(click: Click, action: Action) -> str:
    return next(each.name for each in (action.person, *action.reviewers) if each.id == click.sender)
