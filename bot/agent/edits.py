"""Makes what is stored follow the messages and files that people edit or delete."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from sqlalchemy import ColumnElement

from bot.agent.cancellation import Cancellation
from bot.agent.history import History
from bot.agent.turn_start import TurnStarter
from bot.agent.turns import Step, Turn, turn_id
from bot.approvals.action_store import ActionStore
from bot.chat.events import FileDeleted, MessageChanged
from bot.people.profiles import People
from bot.queues.inbox import Inbox
from bot.schedule.surveys import Surveys
from bot.toolbox.outcome import Outcome
from integrations.documents.removal import of_attachment, of_message, remove
from integrations.documents.shares import SHARES
from integrations.json_data import texts_in
from integrations.llm.messages import AssistantMessage, Source, ToolCall
from integrations.store.database import Record, Store

_REMOVED = "(Removed: it drew on a message or file that has since been edited or deleted.)"
_WORD = re.compile(r"[a-z0-9]+(?:[,.:/@_-][a-z0-9]+)*|[^\W\x00-\x7f]+")
# In UTF-8 bytes, so that a Korean word needs fewer letters. A word with a digit always counts.
_MEANINGFUL, _RARE = 4, 10


@dataclass(frozen=True)
class Edits:
    """Handles edits and deletions. Each method can be run again after a crash."""

    store: Store
    inbox: Inbox
    history: History
    starter: TurnStarter
    actions: ActionStore
    cancellation: Cancellation
    surveys: Surveys
    people: People

    async def apply(self, event: MessageChanged | FileDeleted) -> None:
        if isinstance(event, FileDeleted):
            await self._remove_files(of_attachment(event.attachment_id))
        else:
            await (self._rewrite if event.queued else self._interrupt)(event)

    async def _interrupt(self, change: MessageChanged) -> None:
        """Do what can't wait for the conversation to be free."""
        await self.inbox.amend(change)
        words = change.text and await self.people.spell_mentions(
            change.place.platform, change.text, for_tools=False
        )
        await self.surveys.revise(change.message_key, words)
        turn = await self.history.get(turn_id(change.message_key))
        if turn and await self.starter.revised(turn, change):
            await self.actions.withdraw(turn.id)
            if change.text is None:
                await self.cancellation.stop(turn.person.id, turn.id)

    async def _rewrite(self, change: MessageChanged) -> None:
        """Change the message in history, and remove what the model made of its lost words."""
        turn = await self.history.get(turn_id(change.message_key))
        await self._remove_files(of_message(change.message_key, change.files))
        if turn is None or (said := await self.starter.revised(turn, change)) is None:
            return
        await self.actions.withdraw(turn.id)
        lost = _words(turn.request.text) - _words(said.message.text)
        if change.text is None or _uses(turn, _at_least(_MEANINGFUL, lost)):
            await self._blank_answer(turn)
        await self._blank_echoes(turn, _at_least(_RARE, lost), set())
        await self.history.rewrite(turn, {0: said})  # last, since a second try needs the old words

    async def _remove_files(self, which: ColumnElement[bool]) -> None:
        for share in await self.store.rows(SHARES.where(which)):
            await self._forget_file(share)
        await remove(self.store, which)  # last, since a second try needs the shares

    async def _forget_file(self, file: Record) -> None:
        """Remove the answers of the turns that read it."""
        sharing = await self.history.get(file.turn_id)
        stem = re.escape(PurePath(file.name).stem.casefold())
        named = re.compile(rf"{file.document}|(?<!\w){stem}(?!\w)")
        if sharing is None:
            return
        async for turn in self.history.after(sharing, in_channel=True):
            read = " ".join(text for step in turn.steps for text in _results(step)).casefold()
            if named.search(read):
                await self.actions.withdraw(turn.id)
                await self._blank_answer(turn)

    async def _blank_echoes(self, turn: Turn, words: set[str], searched: set[str]) -> None:
        """Remove later answers that repeat the words, wherever a turn has carried them."""
        searched |= {turn.origin, turn.place.conversation}
        async for later in self.history.after(turn):
            if later.id != turn.id and _uses(
                later, words - _words(later.request.text_from(Source.MEMBER))
            ):
                if later.place.conversation not in searched:
                    await self._blank_echoes(later, words, searched)
                await self._blank_answer(later)

    async def _blank_answer(self, turn: Turn) -> None:
        await self.history.rewrite(turn, dict(enumerate(map(_blank, turn.steps[1:]), start=1)))


def _blank(step: Step) -> Step:
    """A step without its content. Its tools and their states stay, so that none runs again."""
    calls = [ToolCall(call.name, {}, id=call.id) for call, _ in step.calls]
    outcomes = [
        Outcome(o.tool, {}, o.status, {"removed": _REMOVED}, ms=o.ms) for o in step.outcomes
    ]
    message = AssistantMessage(step.message.text and _REMOVED, calls)
    return replace(step, message=message, outcomes=outcomes, vendor=None)


def _uses(turn: Turn, words: set[str]) -> bool:
    """Whether the model's steps hold any of them."""
    texts = (text for step in turn.steps[1:] for text in (step.message.text, *_results(step)))
    return bool(words & _words(" ".join(filter(None, texts))))


def _results(step: Step) -> Iterator[str]:
    for outcome in step.outcomes:
        yield from texts_in([outcome.arguments, outcome.result, outcome.error])


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.casefold()))


def _at_least(length: int, words: set[str]) -> set[str]:
    return {w for w in words if len(w.encode()) >= length or (len(w) > 2 and re.search(r"\d", w))}
