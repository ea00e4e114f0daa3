"""Works out the next thing that one request needs: a lookup, a question, or its call."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.agent.guided import items, times
from bot.agent.guided.money import Money
from bot.agent.guided.phrasing import Phrasing
from bot.agent.guided.questions import Questioner
from bot.agent.guided.reading import Reading
from bot.agent.guided.words import words_of
from bot.approvals.fields import label_of
from bot.toolbox.outcome import Outcome, State
from integrations.json_data import Json
from integrations.llm.messages import ToolCall
from integrations.wording import Language, Text, shortened
from tools import Effect
from tools.examples.finders import CURRENCY_NAMES, NUMBERS, numbers_in
from tools.examples.markup import PEOPLE, TIME, FoundBy
from tools.examples.sums import possible_sums
from tools.registry import EXCLUSIVE

_FIND_PERSON = "find_person"
_MAX_LISTED = 5
_AHEAD = re.compile(r"\b(?:when|next|coming|upcoming|time|slot)|언제|다음|앞으로|시간", re.I)
_YES = re.compile(r"\W*(?:yes|yeah|yep|that one|네|예|응|맞)", re.I)

_WHEN = Text("For what day and time?", "언제로 할까요?")
_WHO = Text("Who is it for? Give a name or an address.", "누구에게요? 이름이나 주소를 알려 주세요.")
_WHAT = Text("I need one more thing. {label}?", "{label}을(를) 알려 주세요.")
_WHICH = Text("Which one do you mean?\n{lines}", "어느 것을 말씀하시나요?\n{lines}")
_NONE_FITS = Text(
    "I found none that fits. Do you mean one of these?\n{lines}",
    "맞는 것을 찾지 못했습니다. 다음 중에 있나요?\n{lines}",
)
_NONE = Text("I found none that fits. {note}", "맞는 것을 찾지 못했습니다. {note}")
_NEEDS_A_RATE = Text(
    "That sum needs an exchange rate. Convert the amount first, or ask again with the rate.",
    "그 계산에는 환율이 필요합니다. 먼저 환산하시거나 환율을 넣어 다시 요청해 주세요.",
)
_LEFT_OUT = Text(
    "I haven't added {name}, since I'm not sure of their address.",
    "{name} 님은 주소가 확실하지 않아 넣지 않았습니다.",
)


@dataclass(frozen=True)
class Intent:
    """One thing that is asked for, with the answers to Nodbot's questions about it."""

    request: str
    tool: str
    answers: Mapping[str, str]
    """By the parameter that was asked about."""


class AskPerson(Exception):
    """The person has to be asked. With no parameter, there is only something to tell them."""

    def __init__(self, text: Text, parameter: str = "") -> None:
        self.text, self.parameter = text, parameter


class LookUpFirst(Exception):
    """These reads have to run first."""

    def __init__(self, *calls: ToolCall) -> None:
        self.calls = calls


class Planner:
    """Builds one intent's call, anew at each step, with the lookups that have run since."""

    def __init__(
        self,
        intent: Intent,
        phrasing: Phrasing,
        now: datetime,
        language: Language,
        looked_up: Sequence[tuple[ToolCall, Outcome]],
        earlier: Sequence[Outcome],
    ) -> None:
        """`earlier` holds the results of past turns in the tool's category, the latest first."""
        self._intent, self._phrasing, self._tool = intent, phrasing, phrasing.tool
        self._now, self._language = now, language
        self._looked_up, self._earlier = looked_up, earlier
        self._reading = Reading(phrasing, intent.request)
        self._arguments = dict(self._reading.arguments)
        self.warnings: list[Text] = []

    async def calls(self, questioner: Questioner) -> list[ToolCall]:
        """Raise `LookUpFirst` or `AskPerson` if the call can't be made yet."""
        phrasing, arguments = self._phrasing, self._arguments
        said = " ".join([self._intent.request, *self._intent.answers.values()])
        if phrasing.sum_parameter and Money(said).needs_a_rate:
            raise AskPerson(_NEEDS_A_RATE)
        item = self._item() if phrasing.item else None
        self._add_people()
        self._add_times(item)
        for name, answer in self._intent.answers.items():
            if name not in (*phrasing.marked(TIME), *phrasing.marked(PEOPLE), *self._item_name()):
                finder = self._tool.annotation_on(name, FoundBy)
                found = Reading(phrasing, answer).arguments if name not in phrasing.texts else {}
                recognised = [each.value for each in finder.find(answer)] if finder else []
                arguments[name] = next(iter(recognised), found.get(name, answer.strip()))
        if shapes := self._left_to_the_model():
            arguments |= self._supported(
                await questioner.fill(self._intent.request, self._tool.name, shapes)
            )
        # A mail's subject, where none was given, is how its text begins.
        if phrasing.main_text and (opening := arguments.get(phrasing.main_text)):
            for name in set(phrasing.texts) & set(phrasing.required) - set(arguments):
                arguments[name] = shortened(re.split(r"(?<=[.?!])\s|\n", opening)[0], 60)
        missing = [name for name in phrasing.required if name not in arguments]
        if missing[1:2] == [phrasing.main_text] and missing[0] in phrasing.texts:
            raise self._question(missing[1])  # the body, which gives the subject too
        if missing:
            raise self._question(missing[0])
        return [ToolCall(self._tool.name, arguments | each) for each in self._variants() or [{}]]

    def _variants(self) -> list[Json]:
        """The arguments that differ, where one request asks for several lookups."""
        phrasing, main = self._phrasing, self._phrasing.main_text
        if self._tool.effect is not Effect.READ:
            return []
        if main and main in self._arguments and phrasing.is_name(main):
            return [{main: each} for each in self._reading.listed_with(self._arguments[main])]
        amounts, currencies = phrasing.found_by(NUMBERS), phrasing.found_by(CURRENCY_NAMES)
        if len(amounts) == 1 and len(currencies) == 2:
            conversions = Money(self._intent.request).conversions
            return [dict(zip(amounts + currencies, each, strict=True)) for each in conversions]
        return []

    def _item_name(self) -> list[str]:
        return [self._phrasing.item[0]] if self._phrasing.item else []

    def _question(self, name: str) -> AskPerson:
        if self._tool.is_marked(name, TIME):
            return AskPerson(_WHEN, name)
        if self._tool.is_marked(name, PEOPLE):
            return AskPerson(_WHO, name)
        label = label_of(self._tool, name)
        return AskPerson(_WHAT.format(label=label), name)

    def _result_of(self, call: ToolCall) -> Outcome:
        outcome = next((outcome for made, outcome in self._looked_up if made == call), None)
        if outcome is None:
            raise LookUpFirst(call)
        return outcome

    def _item(self) -> Json:
        """Find the item that is meant. In doubt, ask, and list the likely ones."""
        assert self._phrasing.item
        (name, source), reading = self._phrasing.item, self._reading
        words = [word for word in reading.item_words if not items.is_ordinal(word)]
        answer = self._intent.answers.get(name, "")
        listed = next(filter(None, (items.items_in(each.result) for each in self._earlier)), [])
        if words or reading.other_times or not listed:
            outcome = self._result_of(ToolCall(source.tool, dict(source.arguments)))
            if outcome.status is not State.DONE:
                raise AskPerson(Text(outcome.note, outcome.note))
            listed = items.items_in(outcome.result)
            if not listed:
                raise AskPerson(_NONE.format(note=outcome.note))
        best, sure = items.best_matches(listed, words, reading.other_times, self._now)
        offered = (best or listed)[:_MAX_LISTED]
        chosen = items.by_position(answer, offered)
        if answer and not chosen:
            words = [word for word in words_of(answer) if not word.is_filler]
            best, sure = items.best_matches(listed, words, times.times_in(answer), self._now)
            chosen = offered[0] if len(offered) == 1 and _YES.match(answer) else None
        if sure and best and not chosen:
            # No card comes between a wrong match and its effect.
            unchecked = self._tool.effect is Effect.OWN and words
            if not unchecked or items.is_plainly_named(best[0], words):
                chosen = (
                    best[0] if items.are_alike(best) else items.by_position(reading.request, best)
                )
        if not chosen:
            lines = (items.line_for(each, self._language, self._now.tzinfo) for each in offered)
            numbered = "\n".join(f"({n}) {line}" for n, line in enumerate(lines, 1))
            raise AskPerson((_WHICH if sure else _NONE_FITS).format(lines=numbered), name)
        self._arguments[name] = chosen["id"]
        return chosen

    def _add_people(self) -> None:
        wanted = {name: list(names) for name, names in self._reading.names.items()}
        for name in set(self._phrasing.marked(PEOPLE)) & set(self._intent.answers):
            given = Reading(self._phrasing, answer := self._intent.answers[name])
            self._arguments |= {name: given.arguments[name]} if name in given.arguments else {}
            wanted[name] = [] if name in given.arguments else given.names.get(name, [answer])
        calls = {
            who: ToolCall(_FIND_PERSON, {"name": who}) for each in wanted.values() for who in each
        }
        if new := [call for call in calls.values() if call not in (c for c, _ in self._looked_up)]:
            raise LookUpFirst(*new)
        for name, people in wanted.items():
            for who in people:
                outcome = self._result_of(calls[who])
                if outcome.status is State.DONE:
                    self._arguments[name] = [
                        *self._arguments.get(name, ()),
                        outcome.result["address"],
                    ]
                elif name in self._phrasing.required:
                    raise AskPerson(Text(outcome.note, outcome.note), name)
                elif not who.islower():
                    self.warnings.append(_LEFT_OUT.format(name=who))

    def _add_times(self, item: Json | None) -> None:
        tool, chosen, names = self._tool, self._reading.time, self._phrasing.marked(TIME)
        if not names:
            return
        name, ends = names[0], [each for each in tool.parameters if tool.is_marked(each, EXCLUSIVE)]
        value, end = times.phrase_of(chosen) or None, None
        if item and (was := items.time_of(item, self._now.tzinfo)):
            value = times.moved(was, self._intent.request, chosen, self._now)
        elif ends and chosen:
            value, end = times.start_and_end(chosen, self._now)
        if name in self._intent.answers:
            value = times.with_answer(chosen, self._intent.answers[name], self._now)
        if value is None and name in self._phrasing.required and tool.effect is Effect.READ:
            looks_ahead = _AHEAD.search(self._intent.request) and "end" in tool.parameters
            value, ends, end = "today", ["end"], "in 14 days" if looks_ahead else None
        if value is None and item and len(self._arguments) == 1:
            raise self._question(name)
        for each in ends:
            if str(length := self._arguments.get(each, "")).isdigit():
                self._arguments[each] = f"{length} minutes"
        self._arguments |= {name: value} if value else {}
        self._arguments |= {ends[0]: end} if end else {}

    def _left_to_the_model(self) -> Json:
        """The schemas of what code couldn't settle, each as narrow as the request allows."""
        phrasing, request, shapes = self._phrasing, self._intent.request, {}
        if phrasing.main_text and phrasing.main_text not in self._arguments:
            candidates = self._reading.candidates(phrasing.main_text)
            if len(candidates) == 1:
                self._arguments[phrasing.main_text] = candidates[0]
            elif candidates:
                shapes[phrasing.main_text] = {"type": "string", "enum": candidates}
        for name in set(phrasing.required) - set(self._arguments) - set(shapes):
            shape = self._tool.parameters[name]
            if not self._tool.examples:
                shapes[name] = shape
            elif name == phrasing.sum_parameter and (sums := possible_sums(request)):
                shapes[name] = {"type": "string", "enum": sums}
        return shapes

    def _supported(self, filled: Json) -> Json:
        """Drop each value that holds a number or an address that the person didn't give."""
        request = self._intent.request
        said = " ".join([request.casefold(), *(each.value for each in numbers_in(request))])
        return {
            name: value
            for name, value in filled.items()
            if all(
                re.search(rf"(?<!\d){re.escape(each)}(?!\d)", said)
                for each in re.findall(r"[\w.+-]+@[\w.-]+|\d+", str(value).casefold())
            )
        }
