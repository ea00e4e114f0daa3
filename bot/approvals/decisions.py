"""What each of a card's buttons does. Handling a click again, after a crash, finishes it."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.approvals import forms
from bot.approvals.action import Action
from bot.approvals.action_store import NODBOT, ActionStore
from bot.approvals.cards import (
    LABELS,
    REVIEWERS_VERBS,
    TIME_PASSED,
    item_choices,
    items_of,
    version_of,
)
from bot.approvals.gate import Draft, Gate
from bot.approvals.policy import Policy
from bot.approvals.recipients import with_flags_kept
from bot.approvals.runner import Runner
from bot.chat.events import Click
from bot.chat.platform import Limits
from bot.chat.views import Button, Card, Form, FormError, Notice
from bot.toolbox.executor import Toolbox
from bot.toolbox.outcome import OPEN, State
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.store.database import Store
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
    "That card has changed since. Look again, then decide.",
    "그 사이에 카드가 바뀌었습니다. 다시 확인한 뒤 결정해 주세요.",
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
        items = await self._items_of(click)
        if not _decided_by(click, items):
            waiting = [a for a in await self._pending(items) if click.sender not in a.approvals]
            self._check_version(click, items)
            changes = [(action, await self._with_approval(action, click)) for action in waiting]
            await self._move_any(changes, click)
        await self.runner.run(items[0].batch)

    async def reason_form(self, click: Click) -> Form:
        action, *_ = await self._pending(await self._items_of(click))
        return forms.reason_form(await self.runner.context_of(action))

    async def deny(self, click: Click, *, leave_out: bool = False) -> None:
        """Deny what is pending. An item that is left out of a proposal gets no denier's name."""
        items = await self._items_of(click)
        if not _decided_by(click, items):
            reason = " ".join((click.values or {}).get("reason", "").split()) or None
            denier = None if leave_out else _name(click, items[0])
            changes = [
                (each, replace(each, state=State.CANCELLED))
                if each.state is State.WAITING
                else (each, replace(each, state=State.DENIED, reason=reason, denier=denier))
                for each in await self._pending(items, waiting=leave_out)
            ]
            await self._move_any(changes, click)
        await self.runner.run(items[0].batch)

    async def cancel(self, click: Click) -> None:
        """Cancel the card's follow-ups that are waiting."""
        items = await self._items_of(click)
        if not _decided_by(click, items):
            waiting = [each for each in items if each.state is State.WAITING]
            await self._move_any([(a, replace(a, state=State.CANCELLED)) for a in waiting], click)

    async def choices(self, click: Click) -> list[Notice]:
        """The items of the click's proposal that can still be edited or left out."""
        action = await self._action_of(click)
        items = items_of(action, await self.actions.current([action.batch]))
        if click.verb == "items":
            await self._pending(items, waiting=True)
        return item_choices(items)

    async def edit_form(self, click: Click, limits: Limits | None) -> Form:
        action = await self._action_of(click)
        await self._pending([action], waiting=True)
        ctx = await self.runner.context_of(action)
        return forms.edit_form(ctx, self.toolbox.get(action.tool), action, limits)

    async def edit_error(self, click: Click) -> FormError | None:
        """What is wrong with an edit, while its form is still open."""
        action = await self._action_of(click)
        checked = await self._check(action, click) if action.state in OPEN else None
        return checked if isinstance(checked, FormError) else None

    async def edit(self, click: Click) -> Notice | None:
        """Make a new revision on the same card, which needs its own approval. Or say why not."""
        action = await self._action_of(click)
        if action.decision == click.key:
            return None
        await self._pending([action], waiting=True)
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
            title=draft.title[language],
            fields=with_flags_kept(draft.fields, action.fields, new),
            ends_at=draft.ends_at,
            wait=action.wait if action.wait and action.wait.progress else None,
            edits=(action.edits or {}) | changes,
        )
        async with self.store.write() as tx:
            superseded = replace(action, state=State.SUPERSEDED, decision=click.key)
            if not await self.actions.move(tx, action, superseded, click.sender):
                raise Failure(_HANDLED)
            await self.actions.create(tx, revised, click.sender)
        return None

    async def retry(self, click: Click) -> None:
        """Run what failed as a new revision, so that the old button can't start a third try.

        What may have happened isn't tried again along with what surely didn't.
        """
        items = await self._items_of(click)
        if not _decided_by(click, await self.actions.current([items[0].batch])):
            self._check_version(click, items)
            failed = [a for a in items if a.state is State.FAILED]
            failed = failed or [a for a in items if a.state is State.UNKNOWN]
            timely = [a for a in failed if not (a.ends_at and a.ends_at <= self.clock())]
            if not timely:
                raise Failure(TIME_PASSED if failed else _HANDLED)
            again = [action.next_revision(self.gate.expiry(action.ends_at)) for action in timely]
            approved = [await self._with_approval(action, click) for action in again]
            async with self.store.write() as tx:
                for old, new in zip(again, approved, strict=True):
                    if not await self.actions.create(tx, old, click.sender):
                        raise Failure(_HANDLED)
                    await self.actions.move(tx, old, new, click.sender)
        await self.runner.run(items[0].batch)

    async def undo(self, click: Click) -> None:
        """Undo the card's actions, the last first. One that fails doesn't stop the others."""
        items, failures = await self._items_of(click), []
        done = [each for each in items if each.state is State.DONE and each.undoable]
        if not (done or _decided_by(click, items)):
            raise Failure(_HANDLED)
        for action in reversed(done):
            try:
                await self._undo(action, click)
            except Failure as failure:
                failures.append(failure)
        if failures:
            raise failures[0]

    async def _undo(self, action: Action, click: Click) -> None:
        if (undo := self.toolbox.get(action.tool).undo) is None:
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
        """The clicked action, if the clicker may do this. A reviewer only approves or denies."""
        action = await self.actions.get(click.target.partition(".")[0])
        if action is None:
            raise Failure(_GONE)
        reviewers = action.reviewers if click.verb in REVIEWERS_VERBS else ()
        if not any(each.id == click.sender for each in (action.person, *reviewers)):
            raise Failure(_NOT_YOURS.format(name=action.person.name))
        return action

    async def _items_of(self, click: Click) -> list[Action]:
        """The revision that a button names. A proposal's own buttons name all its items."""
        action = await self._action_of(click)
        if not _version_in(click):
            return [action]
        if click.sender != action.person.id:
            raise Failure(_NOT_YOURS.format(name=action.person.name))
        return items_of(action, await self.actions.current([action.batch]))

    def _check_version(self, click: Click, items: Sequence[Action]) -> None:
        if _version_in(click) not in ("", version_of(items)):
            raise Failure(_CHANGED)

    async def _pending(self, items: Sequence[Action], *, waiting: bool = False) -> list[Action]:
        """The items that can still be decided, with any `waiting`. Raise if there are none."""
        follow_ups = [each for each in items if waiting and each.state is State.WAITING]
        pending = [each for each in items if each.state is State.PENDING]
        if overdue := [each for each in pending if each.expires_at <= self.clock()]:
            async with self.store.write() as tx:
                for each in overdue:
                    await self.actions.move(tx, each, replace(each, state=State.EXPIRED), NODBOT)
        if found := [each for each in pending if each not in overdue] + follow_ups:
            return found
        if expired := overdue or [each for each in items if each.state is State.EXPIRED]:
            raise Failure(TIME_PASSED if expired[0].ends_at == expired[0].expires_at else _EXPIRED)
        raise Failure(_HANDLED)

    async def _move_any(self, changes: Sequence[tuple[Action, Action]], click: Click) -> None:
        """Store the changes. Raise if someone else has moved them all first."""
        async with self.store.write() as tx:
            moved = [
                await self.actions.move(tx, old, replace(new, decision=click.key), click.sender)
                for old, new in changes
            ]
        if not any(moved):
            raise Failure(_HANDLED)

    async def _with_approval(self, action: Action, click: Click) -> Action:
        """Add the clicker's approval. After the asker's, any others whom policy wants are asked."""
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


def _version_in(click: Click) -> str:
    return click.target.partition(".")[2]


def _decided_by(click: Click, items: Sequence[Action]) -> bool:
    """Whether this click was being handled when the process ended."""
    return any(action.decision == click.key for action in items)
