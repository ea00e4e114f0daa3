"""Takes a turn's next step for a small model: choose the tool, make its call, show its result."""

import asyncio
import re
import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from unicodedata import normalize

from bot.agent.guided import small_talk
from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.planning import AskPerson, Intent, LookUpFirst, Planner
from bot.agent.guided.questions import Questioner, prefix_for
from bot.agent.guided.reading import Reading
from bot.agent.guided.results import in_words
from bot.agent.guided.shortlist import Ranker
from bot.agent.guided.words import TAKEN, language_of
from bot.agent.prompt import visible_steps
from bot.agent.turns import Step, Turn
from bot.chat.audience import Audience
from bot.chat.markdown import escaped
from bot.chat.platform import Progress
from bot.schedule.tasks import INTRODUCTION
from integrations.llm.messages import AssistantMessage, ModelMessage, Source, ToolCall
from integrations.llm.model import Completion, Model
from integrations.wording import Language
from tools import Effect
from tools.builtin import BUILTIN
from tools.examples.markup import TIME
from tools.registry import Tool

_VENDOR_FIELD = "guided"
_MAX_CHOICES = 4
_MAX_CONJUNCTIONS = 6
_SHORTLIST_SHARE = {"en": 0.7, "ko": 0.8}
"""A tool is put to the model if it has this share of the best score."""
_MIN_SCORE = 4.5
"""A lower score may be chance."""
_CONJUNCTION = re.compile(
    r",? (?:and also|and then|and|then|also),? (?!it\b|I\b|there|they|we\b)|; |(?<=[고기]), "
    r"|, (?=오[전후] |\d+월 )|,? 그리고 ",
    re.I,
)
_INQUIRY = re.compile(
    r"^\W*(?:what|which|when|where|who|how(?! about)|did|do i|have i|has|is|are|any)\b"
    r"|(?:[았었했됐놨왔뒀있])(?:나요?|어요?\?|니|지|던가|습니까)\W*$(?<!수 있어\?)(?<!수 있나요\?)",
    re.I,
)
# A Korean sentence's ending tells a statement from a request.
_STATEMENT = re.compile(
    r"^(?!.*(?:줘|주세|부탁|\?)).*(?:[싫좋겠한진난린프]다|네요?|더라(?:고요)?|구나|군요)[\Wㄱ-ㅣ]*$"
)
_REPLY_CHARACTERS = {"en": 240, "ko": 50}  # about as many tokens


@dataclass(frozen=True)
class _Prepared:
    """What is prepared once for each language."""

    ranker: Ranker
    prefix: Sequence[ModelMessage]


@dataclass(frozen=True)
class _Plan:
    """What one step stores for the next. It holds none of the person's words."""

    tools: Sequence[str]
    """The tool chosen for each request in the message."""
    answers: bool = False
    """The message answered an earlier question."""
    looking_up: bool = False
    """The step's calls only prepare the one that was asked for."""
    asked: tuple[int, str] | None = None
    """The number of the request, and the parameter, that the step asks the person about."""


class Guide:
    """Guided calling over one set of tools."""

    def __init__(self, tools: Mapping[str, Tool]) -> None:
        # A built-in tool without examples, such as one that takes SQL, is beyond a small model.
        self._tools = tools
        self._usable = {n: t for n, t in tools.items() if t.examples or n not in BUILTIN}
        self._phrasings: dict[str, Phrasing] = {}
        self._prepared: dict[Language, _Prepared] = {}

    async def warm(self, model: Model, language: Language, progress: Progress) -> None:
        """Have the model read its examples before the first request comes."""
        prepared = await self._prepared_for(language)
        await Questioner(model, prepared.prefix, progress.wait).choose(".", [small_talk.CHAT])

    async def step(
        self,
        turn: Turn,
        past: Sequence[Turn],
        readers: Audience,
        allowed: Collection[str],
        progress: Progress,
        model: Model,
    ) -> Completion:
        plan = _plan_of(turn)
        if turn.steps[-1].outcomes and not (plan and plan.looking_up):
            return Completion(self._report(turn.steps[-1], plan, turn.person.language))
        past = [each for each in past if visible_steps(each, readers) == list(each.steps)]
        prepared = await self._prepared_for(language_of(_typed(turn)))
        questioner = Questioner(model, prepared.prefix, progress.wait)
        intents = await self._intents(turn, past, allowed, prepared.ranker, questioner)
        message = await self._next_message(turn, past, intents, questioner)
        return Completion(message, usage=questioner.usage)

    async def _prepared_for(self, language: Language) -> _Prepared:
        if language not in self._prepared:
            self._prepared[language] = await asyncio.to_thread(self._prepare, language)
        return self._prepared[language]

    def _prepare(self, language: Language) -> _Prepared:
        self._phrasings = {name: Phrasing(each) for name, each in self._usable.items()}
        return _Prepared(Ranker(self._phrasings, language), prefix_for(self._phrasings, language))

    async def _intents(
        self,
        turn: Turn,
        past: Sequence[Turn],
        allowed: Collection[str],
        ranker: Ranker,
        questioner: Questioner,
    ) -> list[Intent]:
        """What the turn asks for. If it answers a question, that is what an earlier turn asked."""
        chain = [turn]
        if self._is_an_answer(turn, past, ranker):
            for each in reversed(past):
                if each.person.id != turn.person.id or not _asked_in(each):
                    break
                chain.insert(0, each)
                if not ((plan := _plan_of(each)) and plan.answers):
                    break
        clauses = self._clauses(_typed(chain[0]), ranker)
        if plan := _plan_of(turn) or _plan_of(chain[0]):
            tools = plan.tools
        else:
            tools = [await self._choose(words, allowed, ranker, questioner) for _, words in clauses]
        answers: list[dict[str, str]] = [{} for _ in clauses]
        for asking, answering in pairwise(chain):
            number, parameter = _asked_in(asking) or (0, "")
            answers[min(number, len(answers) - 1)][parameter] = _typed(answering)
        return [
            Intent(f"{clause} {given.pop('', '')}".strip(), tool, given)
            for (clause, _), tool, given in zip(clauses, tools, answers, strict=False)
        ]

    def _is_an_answer(self, turn: Turn, past: Sequence[Turn], ranker: Ranker) -> bool:
        """Whether it answers the last question. A complete request or "never mind" doesn't."""
        text = _typed(turn)
        if not past or not _asked_in(past[-1]) or small_talk.GIVES_UP.match(text):
            return False
        return not self._stands_alone(text, ranker)

    def _stands_alone(self, text: str, ranker: Ranker) -> bool:
        best = next(iter(ranker.rank(text)))
        phrasing = self._phrasings.get(best)
        if phrasing is None or len(text.split()) < 2:
            return False
        return (
            ranker.by_words_alone(text, best) > _MIN_SCORE and Reading(phrasing, text).is_complete
        )

    def _clauses(self, text: str, ranker: Ranker) -> list[tuple[str, str]]:
        """The requests in a message, each with the words by which its tool is chosen."""
        for conjunction in list(_CONJUNCTION.finditer(text))[:_MAX_CONJUNCTIONS]:
            first, rest = text[: conjunction.start()], text[conjunction.end() :]
            # "At 1pm to stretch and at 5pm to buy milk" asks for the same thing twice.
            phrasing = self._phrasings.get(next(iter(ranker.rank(text))))
            halves = [Reading(phrasing, each) for each in (first, rest)] if phrasing else []
            best = [next(iter(ranker.rank(each).items())) for each in (first, rest)]
            differ = best[0][0] != best[1][0] and min(score for _, score in best) > 2 * _MIN_SCORE
            timed = (any(t.parts.clocks and not t.attached for t in h.time) for h in halves)
            if halves and not differ and all(h.is_complete for h in halves) and all(timed):
                return [(first, text), *((each, text) for each, _ in self._clauses(rest, ranker))]
            if self._stands_alone(first, ranker) and self._stands_alone(rest, ranker):
                return [(first, first), *self._clauses(rest, ranker)]
        return [(text, text)]

    async def _choose(
        self, text: str, allowed: Collection[str], ranker: Ranker, questioner: Questioner
    ) -> str:
        if small_talk.HOLDS_OFF.search(text):
            return small_talk.CHAT
        best = list(ranker.rank(text).items())[: 2 * _MAX_CHOICES]
        weighed = ((name, score * self._fit(name, text)) for name, score in best)
        ranked = dict(sorted(weighed, key=lambda each: -each[1]))
        least = _SHORTLIST_SHARE[language_of(text)] * max(ranked.values())
        likely = [name for name, score in ranked.items() if score >= least][:_MAX_CHOICES]
        if max(ranked.values()) < _MIN_SCORE:
            likely = list(dict.fromkeys([*likely, small_talk.CHAT]))
        name = await questioner.choose(text, likely) if len(likely) > 1 else likely[0]
        return name if name in (*allowed, small_talk.CHAT) else small_talk.CANNOT

    def _fit(self, name: str, text: str) -> float:
        """How well the request's form suits a tool, from 0 to 1."""
        if (phrasing := self._phrasings.get(name)) is None:
            return 1
        if not phrasing.may_fit(text):
            return 0
        if _STATEMENT.search(text):
            return 0.55
        only_asks = phrasing.tool.effect is not Effect.READ and _INQUIRY.search(text)
        return (0.65 if only_asks else 1) * (1 if Reading(phrasing, text).is_complete else 0.8)

    async def _next_message(
        self, turn: Turn, past: Sequence[Turn], intents: Sequence[Intent], questioner: Questioner
    ) -> AssistantMessage:
        language, first = turn.person.language, intents[0]
        if first.tool == small_talk.CHAT:
            shape = {"type": "string", "maxLength": _REPLY_CHARACTERS[language_of(first.request)]}
            reply = await questioner.fill(first.request, first.tool, {"reply": shape})
            text = small_talk.checked(str(reply.get("reply", "")), first.request)[language]
            return _message(escaped(text), (), _Plan([first.tool]))
        if any(intent.tool not in self._phrasings for intent in intents):
            return AssistantMessage(small_talk.WHAT_I_CAN_DO[language])
        plan = _Plan([intent.tool for intent in intents], any(intent.answers for intent in intents))
        looked_up = [each for step in turn.steps for each in step.calls]
        now, calls, warnings = turn.asked_at.astimezone(turn.person.zone), [], []
        for number, intent in enumerate(intents):
            phrasing = self._phrasings[intent.tool]
            earlier = [
                outcome
                for each in reversed(past[-3:])
                for step in reversed(each.steps)
                for outcome in step.outcomes
                if outcome.tool in self._tools
                and self._tools[outcome.tool].category == phrasing.tool.category
            ]
            planner = Planner(intent, phrasing, now, language, looked_up, earlier)
            try:
                calls += await planner.calls(questioner)
            except LookUpFirst as first_needed:
                return _message("", first_needed.calls, replace(plan, looking_up=True))
            except AskPerson as question:
                asked = (number, question.parameter) if question.parameter else None
                return _message(escaped(question.text[language]), (), replace(plan, asked=asked))
            warnings += [each[language] for each in planner.warnings]
        return _message(escaped(" ".join(warnings)), calls, plan)

    def _report(self, step: Step, plan: _Plan | None, language: Language) -> AssistantMessage:
        """Put the outcomes into words. A time that a tool couldn't read is asked for again."""
        text = "\n\n".join(in_words(o, self._tools.get(o.tool), language) for o in step.outcomes)
        for number, outcome in enumerate(step.outcomes):
            phrasing = self._phrasings.get(outcome.tool)
            if plan and outcome.bad_input and phrasing and (names := phrasing.marked(TIME)):
                return _message(escaped(text), (), replace(plan, asked=(number, names[0])))
        return AssistantMessage(escaped(text))


def _typed(turn: Turn) -> str:
    """The asker's own words, which alone may choose a tool or fill it."""
    text = normalize("NFC", turn.request.text_from(Source.MEMBER)).replace(TAKEN, "")
    return text.removeprefix(INTRODUCTION).strip()


def _plan_of(turn: Turn) -> _Plan | None:
    """The plan that a turn's last step stored, if that step was a guided one."""
    message = turn.steps[-1].message
    if isinstance(message, AssistantMessage) and _VENDOR_FIELD in message.vendor_fields:
        return _Plan(**message.vendor_fields[_VENDOR_FIELD])
    return None


def _asked_in(turn: Turn) -> tuple[int, str] | None:
    """The request and parameter that a turn ends by asking about. Another model names none."""
    if plan := _plan_of(turn):
        return plan.asked
    return (0, "") if len(turn.steps) == 2 and turn.steps[1].message.text.endswith("?") else None


def _message(text: str, calls: Sequence[ToolCall], plan: _Plan) -> AssistantMessage:
    named = [replace(call, id=f"call_{secrets.token_hex(8)}") for call in calls]
    return AssistantMessage(text, named, {_VENDOR_FIELD: asdict(plan)})
