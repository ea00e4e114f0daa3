"""Clicks, edits, expiry, changes of policy and crashes, in any order, against what people saw.

Every draft has an amount of its own, so a payment shows which card it came from.
"""

import asyncio
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pytest
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from bot.app import open_app
from bot.approvals.gate import Batch, Draft
from bot.chat.events import Click
from bot.chat.places import Place
from bot.chat.platform import Platform, Profile
from bot.chat.views import Button, Card
from bot.config.settings import read_settings
from integrations.failures import Unconfirmed
from integrations.llm.messages import ToolCall
from integrations.store.opening import open_store
from tests.fakes.base import Clock
from tools import Context, Effect, tool

ANA, BEN = "chat:ana", "chat:ben"
LIFETIME = timedelta(days=1)
CHANGES = ["edit_item", "leave_out", "expiry", "policy", "hands"]
ROLES = '[roles.ben]\npeople = ["chat:ben"]\n'
POLICIES = {
    "open": "",
    "ben must agree": '[[policy.rules]]\ntools = ["pay"]\napprovers = ["ben"]',
    "only ben may pay": '[[policy.rules]]\ntools = ["pay"]\ncallers = ["ben"]',
    "only ben is served": '[policy]\nusers = ["ben"]',
}


class Fuse:
    """Ends the process at a chosen step: a write to the store, a post or a payment."""

    def __init__(self):
        self.left = None
        self.work = None

    def step(self):
        if self.left == 0:
            self.work.cancel()
            raise asyncio.CancelledError
        self.left = self.left and self.left - 1

    def guard(self, write):
        @asynccontextmanager
        async def guarded(**options):
            self.step()
            async with write(**options) as tx:
                yield tx

        return guarded


@dataclass
class Sight:
    """One item of a card, as it once stood in front of someone."""

    reader: str
    card: Card
    draft: tuple
    """To whom, and how much."""
    status: str


def sights_of(reader, card):
    states = [field.value for field in card.fields if field.heading] or [""]
    values = [field.value for field in card.fields if field.label in ("To", "Amount")]
    return [
        Sight(
            reader,
            card,
            tuple(values[2 * at :][:2]),
            state.removeprefix("✏️ Edited.") or card.status,
        )
        for at, state in enumerate(states)
    ]


class Chat(Platform):
    name = "chat"

    def __init__(self, fuse):
        self._fuse = fuse
        self.posts = []
        self.cards = {}
        self.sights = []
        self.notices = []

    async def profile(self, person_id):
        return Profile(name=person_id[5:], member=True, zone="UTC")

    async def post(self, place, view, tag):
        await self.update(place, tag, view, tag)
        self.posts.append(tag)
        return tag

    async def update(self, place, reference, view, tag):
        self._fuse.step()
        if isinstance(view, Card):
            seen = sights_of(place.reader, view)
            self.cards |= {(reference, at): sight for at, sight in enumerate(seen)}
            self.sights += seen if view.buttons else []
        else:
            self.notices.append(view.text)

    async def find(self, place, view, tag, since, others):
        return tag if tag in self.posts else None


@cache
def empty_store():
    """Migrating takes longer than a whole run."""

    async def migrate(path):
        async with open_store(path):
            pass

    with TemporaryDirectory() as folder:
        asyncio.run(migrate(path := Path(folder) / "nodbot.db"))
        return path.read_bytes()


picks = st.integers(0, 5)
crashes = st.none() | st.integers(0, 9)
policies = st.sampled_from(["open", *POLICIES])


class Approvals(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder, self.loop, self.open = TemporaryDirectory(), asyncio.Runner(), AsyncExitStack()
        self.clock, self.fuse, self.numbers = Clock(), Fuse(), count(100)
        self.chat = Chat(self.fuse)
        self.paid, self.silent = Counter(), set()
        self.nods = defaultdict(set)
        """By draft, who pressed a button in time that approves it."""
        self.retries = defaultdict(set)
        self.deadlines, self.closed, self.faults = {}, {}, []
        self.was_barred = False

        @tool(category="money", effect=Effect.WRITE)
        async def pay(ctx: Context, to: str, amount: int):
            """Stands for a service that can't say afterwards what happened."""
            self.fuse.step()
            self.judge(to, str(amount))
            if to in self.silent:
                self.silent.remove(to)
                raise Unconfirmed("The bank went silent.")

        self.tools = {"pay": pay}

    def teardown(self):
        self.loop.run(self.open.aclose())
        self.loop.close()
        self.folder.cleanup()

    def judge(self, to, amount):
        self.paid[to] += 1
        needed = {"open": {ANA}, "ben must agree": {ANA, BEN}}.get(self.policy)
        if needed is None or not needed <= self.nods[to, amount]:
            self.faults.append(f"{amount} went to {to} unapproved, while {self.policy}")

    async def start(self, policy):
        await self.open.aclose()
        self.was_barred |= policy == "only ben is served"
        self.policy, self.fuse.left, home = policy, None, Path(self.folder.name)
        (home / "nodbot.toml").write_text(ROLES + POLICIES[policy])
        given = {"NODBOT_HOME": str(home), "NODBOT_CONFIG": str(home / "nodbot.toml")}
        chosen = read_settings(given | {"NODBOT_TZ": "UTC"})
        opening = open_app(chosen, [self.chat], None, clock=self.clock, tools=self.tools)
        self.app = await self.open.enter_async_context(opening)
        self.app.store.write = self.fuse.guard(self.app.store.write)
        await self.app.idle()

    async def settle(self, crash=None, policy=None):
        others = asyncio.all_tasks()
        self.fuse.left, self.fuse.work = crash, asyncio.create_task(self.app.idle())
        while tasks := asyncio.all_tasks() - others:
            await asyncio.wait(tasks)
        self.fuse.left = None
        if self.fuse.work.cancelled():
            await self.start(policy or self.policy)
        else:
            self.fuse.work.result()

    async def press(self, who, sight, button, values=None, deliveries=1):
        for item in sights_of(who, sight.card):
            to = item.draft[0]
            again = button.verb == "retry" and item.status[0] in "❌⚠"
            if again and who == ANA and button.target not in self.retries[to]:
                self.retries[to].add(button.target)
                self.deadlines[to] = self.clock() + LIFETIME
            if button.verb in ("approve", "retry") and self.clock() < self.deadlines[to]:
                self.nods[item.draft].add(who)
        where = {"key": f"click{next(self.numbers)}", "sender": who, "place": Place.direct(who)}
        for _ in range(deliveries):
            click = Click(verb=button.verb, target=button.target, values=values, **where)
            await self.app.intake.accept(click)

    async def change(self, sight, verb):
        """Edit or leave out one item, as the buttons behind a proposal's Edit do."""
        for action in await self.app.actions.waiting_for(ANA):
            if action.arguments["to"] == sight.draft[0]:
                values = {"amount": str(next(self.numbers))} if verb == "edit_item" else None
                await self.press(ANA, sight, Button(label="", verb=verb, target=action.id), values)

    def pick(self, number, *verbs):
        """Counted back from the newest, so that stale cards get pressed too."""
        offered = [
            (sight, button)
            for sight in reversed(self.chat.sights)
            for button in sight.card.buttons
            if button.verb in verbs
        ]
        return offered[number % len(offered)] if offered else None

    @initialize(policy=st.sampled_from(["open", "ben must agree"]), cards=st.integers(1, 2))
    def begin(self, policy, cards):
        (Path(self.folder.name) / "nodbot.db").write_bytes(empty_store())
        self.loop.run(self.start(policy))
        self.ask(cards, False, None)

    @rule(cards=st.integers(1, 3), silent=st.booleans(), crash=crashes)
    def ask(self, cards, silent, crash):
        async def act():
            gate, person = self.app.gate, await self.app.people.get("chat", ANA)
            batch = Batch(f"batch{next(self.numbers)}", person, Place.direct(ANA), self.clock())
            drafts = []
            for position in range(cards):
                to, amount = f"payee{next(self.numbers)}", next(self.numbers)
                self.silent |= {to} if silent else set()
                call = ToolCall("pay", {"to": to, "amount": amount})
                drafts.append(await gate.screen(batch, position, call))
                if isinstance(drafts[-1], Draft):
                    self.deadlines[to] = self.clock() + LIFETIME
            async with self.app.store.write() as tx:
                await gate.hold(tx, batch, drafts)
            await self.settle(crash)

        self.loop.run(act())

    @rule(number=picks, clicks=st.integers(1, 2), crash=crashes, policy=st.none() | policies)
    def approve(self, number, clicks, crash, policy):
        """Each click is delivered twice, and the policy may change while the process is down."""

        async def act(sight, button):
            for _ in range(clicks):
                await self.press(sight.reader, sight, button, deliveries=2)
            await self.settle(crash, policy)

        if picked := self.pick(number, "approve", "retry"):
            self.loop.run(act(*picked))

    @rule(crash=crashes)
    def approve_what_waits(self, crash):
        """Under a policy that allows it, that must come to an end."""

        async def act():
            for reader in (ANA, BEN):
                for sight in [each for each in self.chat.cards.values() if each.reader == reader]:
                    if sight.card.buttons and sight.card.buttons[0].verb == "approve":
                        await self.press(reader, sight, sight.card.buttons[0])
                await self.settle(crash)

        self.loop.run(act())
        if self.policy in ("open", "ben must agree"):
            assert not any("Waiting for" in each.status for each in self.chat.cards.values())

    @rule(first=picks, second=picks, who=st.sampled_from([ANA, BEN, "chat:eve"]), crash=crashes)
    def press_two_at_once(self, first, second, who, crash):
        async def act():
            if picked := self.pick(first, "deny"):
                await self.press(picked[0].reader, *picked)
            if picked := self.pick(second, "approve", "retry"):
                await self.press(who, *picked)
            await self.settle(crash)

        self.loop.run(act())

    @rule(number=picks, verb=st.sampled_from(CHANGES[:2]), crash=crashes)
    def edit(self, number, verb, crash):
        async def act(sight, _):
            await self.change(sight, verb)
            await self.settle(crash)

        if picked := self.pick(number, "edit", "items"):
            self.loop.run(act(*picked))

    @rule(change=st.sampled_from(CHANGES), crash=crashes)
    def press_after_a_change(self, change, crash):
        """Chance alone seldom lines these up: two items, a change, and then the old button."""
        self.restart("open")
        self.ask(2, False, crash and crash % 4)
        self.each_card_is_shown_once_and_tells_the_truth()
        first, last = list(self.chat.cards.values())[-2:]

        async def act():
            if change in CHANGES[:2]:
                await self.change(first, change)
                await self.settle()
            if change == "policy":
                await self.start("only ben may pay")
            self.clock.advance(hours=24 * (change == "expiry"))
            await self.press("chat:eve" if change == "hands" else ANA, last, last.card.buttons[0])
            with patch.object(self.app.scheduler, "fire_due"):  # the click comes before the alarm
                await self.settle(crash)

        self.loop.run(act())

    @rule(hours=st.sampled_from([1, 13, 24]), noticed=st.booleans())
    def wait(self, hours, noticed):
        self.clock.advance(hours=hours)
        if noticed:
            self.loop.run(self.settle())
            for sight in self.chat.cards.values():
                overdue = self.clock() >= self.deadlines[sight.draft[0]]
                assert not (overdue and "⏳" in sight.status)
                assert not (overdue and "Waiting" in sight.status)

    @rule(policy=policies)
    def restart(self, policy):
        self.loop.run(self.start(policy))

    @invariant()
    def nothing_runs_unapproved_or_twice(self):
        assert not self.faults
        assert all(times <= 1 + len(self.retries[to]) for to, times in self.paid.items())
        assert all(self.paid[to] == times for to, times in self.closed.items())

    @invariant()
    def each_card_is_shown_once_and_tells_the_truth(self):
        assert not any("went wrong" in each for each in self.chat.notices)
        assert len(set(self.chat.posts)) == len(self.chat.posts)
        own = [each for each in self.chat.cards.values() if each.reader == ANA]
        assert sorted(each.draft[0] for each in own) == sorted(self.deadlines)
        for sight in own:
            to, mark = sight.draft[0], sight.status[0]
            if mark in "✅🚫⌛":
                self.closed.setdefault(to, self.paid[to])
            assert self.paid[to] or mark != "✅"
            # If its asker is barred after a crash, only expiry can end what was running.
            told = "✅⚠⏳" if self.was_barred else "✅⚠"
            assert mark in told or not self.paid[to] or self.retries[to]


TestApprovals = Approvals.TestCase
TestApprovals.settings = settings(
    max_examples=12, stateful_step_count=20, suppress_health_check=list(HealthCheck)
)


@pytest.mark.parametrize(
    ("change", "crash"), [*product(CHANGES, [None]), *product([None], range(1, 16))]
)
def test_each_change_and_each_crash_before_a_press(change, crash):
    """A dozen random runs can miss any one of these."""
    machine = Approvals()
    try:
        machine.begin("open", 1)
        machine.press_after_a_change(change, crash)
        machine.nothing_runs_unapproved_or_twice()
        machine.each_card_is_shown_once_and_tells_the_truth()
    finally:
        machine.teardown()
