"""What people ask for, and the verdict on what they and the mail server then saw."""

import asyncio
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from random import Random

from tests.fakes.busy_slack import BusySlack
from tests.fakes.held_mail import HeldMail
from tests.fakes.model import Refusal, Stream
from tests.fakes.obedient_model import ObedientModel

_KINDS = {
    "say": 25,
    "approve": 25,
    "later": 10,
    "deny": 8,
    "ignore": 4,
    "remind": 10,
    "command": 18,
}
_MAY_HAVE_GONE = re.compile("✅|Outcome unknown")
_ENDED = re.compile("✅|❌|Outcome unknown")
_LOOK_SECONDS = 0.5
_SET_ASIDE = "set it aside"


@dataclass
class Request:
    name: str
    kind: str
    who: str
    thread: str = ""
    approved: bool = False


@dataclass
class People:
    slack: BusySlack
    model: ObedientModel
    smtp: HeldMail
    random: Random
    sent: Counter[str] = field(default_factory=Counter)
    """Messages, clicks and commands."""
    upsets: Counter[str] = field(default_factory=Counter)
    requests: list[Request] = field(default_factory=list)

    async def ask(self, who: str) -> None:
        """Make one request, and see it through."""
        (kind,) = self.random.choices(list(_KINDS), list(_KINDS.values()))
        request = Request(f"job{len(self.requests):05}", kind, who)
        self.requests.append(request)
        self._plan_upsets(request.name)
        if kind == "command":
            self.sent["commands"] += 1
            await self.slack.command(who, f"remind in 5 seconds {request.name}")
            return
        self.sent["messages"] += 1
        verb = kind if kind in ("say", "remind", "later") else "mail"
        request.thread = await self.slack.mention(who, f"{verb} {request.name}")
        if verb in ("mail", "later"):
            await self._decide(request)
        while not self._answered(request):  # noqa: ASYNC110
            await asyncio.sleep(_LOOK_SECONDS)

    def _plan_upsets(self, name: str) -> None:
        for step in (1, 2):
            if self.random.random() < 0.02:
                answer = self.random.choice(
                    [Refusal(429, headers={}), Refusal(500, headers={}), Stream([], finish=None)]
                )
                self.model.upsets[name, step] = lambda _, answer=answer: self._upset(answer)
        if self.random.random() < 0.02:
            self.smtp.hangs_up_on.add(name)

    def _upset(self, answer: Refusal | Stream) -> Refusal | Stream:
        self.upsets["model"] += 1
        return answer

    async def _decide(self, request: Request) -> None:
        while not (cards := self._cards(request)):
            if self._gave_up(request):
                return
            await asyncio.sleep(_LOOK_SECONDS)
        if not cards[0].buttons:  # its time passed while Nodbot was down
            return
        clicks = [("ana", "Approve")] if self.random.random() < 0.2 else []  # it isn't hers
        request.approved = request.kind in ("approve", "later")
        if request.kind != "ignore":
            label = "Approve" if request.approved else "Deny"
            clicks += [(request.who, label)] * self.random.choice([1, 1, 2, 3])
        self.sent["clicks"] += len(clicks)
        await asyncio.gather(*(self.slack.click(who, cards[0], label) for who, label in clicks))

    def _cards(self, request: Request) -> list:
        return [each for each in self.slack.thread(request.thread) if "The body of" in each.text]

    def _answers(self, request: Request) -> list:
        others = self.slack.thread(request.thread)
        return [each for each in others if "The body of" not in each.text and not each.buttons]

    def _gave_up(self, request: Request) -> bool:
        """Nodbot has said that the model failed, or that the request was set aside."""
        texts = (each.text for each in self._answers(request))
        return any("model" in text or _SET_ASIDE in text for text in texts)

    def _answered(self, request: Request) -> bool:
        lapsed = any("⌛" in each.text for each in self._cards(request))
        return request.kind == "ignore" or lapsed or bool(self._answers(request))

    def verdict(self) -> dict[str, list[str]]:
        """The requests' names, by what became of them."""
        reminded = Counter(
            each.text.partition("job")[2][:5]
            for who in self.slack.users
            for each in (*self.slack.dms(who),)
            if "⏰" in each.text
        )
        fates = defaultdict(list)
        for request in self.requests:
            for fate in set(self._fates(request, reminded[request.name[3:]])):
                fates[fate].append(request.name)
        return fates

    def _fates(self, request: Request, reminded: int) -> list[str]:
        thread, mails = self.slack.thread(request.thread), self.smtp.sent[request.name]
        cards, answers = self._cards(request), self._answers(request)
        reminded += sum("⏰" in each.text and "Done" in each.buttons for each in thread)
        receipts = sum("Undo" in each.buttons for each in thread)
        status, gave_up = cards[0].text if cards else "", self._gave_up(request)
        owed = {
            "say": answers,
            "approve": answers and _ENDED.search(status),
            "later": "⌛" in status or (answers and _ENDED.search(status)),
            "deny": answers and "Denied" in status,
            "ignore": cards and "Approve" in cards[0].buttons,
            "remind": answers and receipts and reminded,
            "command": reminded,
        }[request.kind]
        excused = gave_up and not (cards or receipts)
        found = {
            "lost": not (owed or excused) or ("✅" in status and not mails),
            "doubled": max(len(cards), len(answers), mails, reminded, receipts) > 1,
            "unapproved": mails and not request.approved,
            "misreported": (mails and not _MAY_HAVE_GONE.search(status))
            or any("Stop" in each.buttons for each in thread),
            "mailed": mails,
            "mailed later": mails and request.kind == "later",
            "reminded": reminded,
            "unknown": "Outcome unknown" in status,
            "unknown, and sent": "Outcome unknown" in status and mails,
            "failed": "❌" in status,
            "told of a failure": gave_up,
            "set aside": any(_SET_ASIDE in each.text for each in thread),
        }
        return [fate for fate, holds in found.items() if holds]
