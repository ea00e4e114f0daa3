"""What the people who are asked a question see, and the report that its asker gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from pydantic import BaseModel

from bot.chat.places import Place
from bot.chat.views import Button, Notice
from integrations.json_data import Json
from integrations.wording import Text, folded
from tools.context import Person
from tools.when.schedule import Schedule
from tools.when.spelling import spell, weekday

_MAX_WORDS_BESIDE_BUTTONS = 5

_ASKS = Text("{name} asks:\n{question}", "{name} 님의 질문입니다:\n{question}")
_HOW = Text(
    "{readers} will see your answer, with your name. Press a button or reply here by {time}.",
    "답변은 이름과 함께 {readers}에게 전달됩니다. {time}까지 버튼을 누르거나 여기에 답해 주세요.",
)
_IN_A_CHANNEL = Text("Everyone in {channel}", "{channel}의 모든 사람")
_ASKER = Text("{name}", "{name} 님")
_EVERY_TIME = Text("Press every time that suits you.", "가능한 시간을 모두 눌러 주세요.")
_YOURS = Text("Your answer: {answer}", "내 답변: {answer}")
_CLOSED = Text("This question is closed.", "마감된 질문입니다.")
_STILL = Text(
    "{name} is still waiting for your answer, until {time}:\n{question}",
    "{name} 님이 {time}까지 답변을 기다리고 있습니다:\n{question}",
)
_REPORT = Text("Answers to “{question}”", "“{question}”에 대한 답변")
_SILENT = Text("No answer from {names}.", "답변하지 않은 사람: {names}")
_NONE_SUITS = Text("None of these", "모두 안 됨")
_ANY_SUITS = Text("Any of these", "모두 가능")
IN_WORDS = Text("Answer in words", "직접 입력")
_LEAVE = Text("Stop asking me", "그만 받기")
_STOP = Text("Stop asking", "반복 중지")


class Content(BaseModel, frozen=True):
    """What a survey asks, as it is stored."""

    question: str
    choices: list[str]
    times: list[datetime]
    minutes: int
    title: str
    open_for: timedelta
    repeat: Schedule | None
    channel: str
    """The name of the channel that its report goes to, if it is one."""

    def may_be_answered_by(self, text: str) -> bool:
        """Whether a message that replies to nothing may be taken as an answer.

        Beside buttons, only a few words may, or what begins with a choice. A request that
        was mistaken for an answer would be shown to others.
        """
        names_a_choice = folded(text).startswith(tuple(map(folded, self.choices)))
        brief = len(text.split()) <= _MAX_WORDS_BESIDE_BUTTONS and "?" not in text
        return not (self.choices or self.times) or brief or names_a_choice


class Respondent(BaseModel, frozen=True):
    """Someone who is asked, and their answer in this round."""

    person: Person
    picked: list[int] | None
    words: str | None

    @property
    def answered(self) -> bool:
        return self.picked is not None or self.words is not None


@dataclass(frozen=True)
class Round:
    """One asking of a survey."""

    survey: int
    number: int
    asker: Person
    place: Place
    content: Content
    closes_at: datetime

    def __str__(self) -> str:
        return f"{self.survey}.{self.number}"

    def question_for(self, respondent: Respondent, *, closed: bool = False) -> Notice:
        person, content = respondent.person, self.content
        readers = _IN_A_CHANNEL if content.channel else _ASKER
        readers = readers.format(channel=content.channel, name=self.asker.name)
        how = _HOW.format(readers=readers, time=self._deadline(person))
        lines = [_ASKS.format(name=self.asker.name, question=content.question)[person.language]]
        lines += [f"• {spell(t.astimezone(person.zone))[person.language]}" for t in content.times]
        ending = [_CLOSED if closed else how]
        if content.times and not closed:
            ending.insert(0, _EVERY_TIME)
        if respondent.answered:
            ending.append(_YOURS.format(answer=self._answer(respondent, person)))
        text = "\n".join([*lines, *(each[person.language] for each in ending)])
        return Notice(text=text, buttons=self._buttons(respondent, closed=closed))

    def reminder_for(self, person: Person) -> Notice:
        facts = {"name": self.asker.name, "question": self.content.question}
        return Notice(text=_STILL.format(time=self._deadline(person), **facts)[person.language])

    def report(self, respondents: Sequence[Respondent], *, goes_on: bool) -> Notice:
        asker, lines = self.asker, []
        tallied = len(respondents) > 1
        for number, label in enumerate(self._labels(asker) if tallied else ()):
            names = [r.person.name for r in respondents if number in (r.picked or ())]
            count = f"{len(names)} ({', '.join(names)})" if names else "0"
            lines.append(f"• {label}: {count}")
        for each in respondents:
            said = each.words or (_NONE_SUITS[asker.language] if each.picked == [] else "")
            if each.answered and not tallied:
                said = self._answer(each, asker)
            if said:
                lines.append(f"• {each.person.name}: " + said.replace("\n", "\n   "))
        if silent := [each.person.name for each in respondents if not each.answered]:
            lines.append(_SILENT.format(names=", ".join(silent))[asker.language])
        heading = _REPORT.format(question=self.content.question)[asker.language]
        stop = Button(label=_STOP[asker.language], verb="stop_survey", target=str(self))
        buttons = [stop] if goes_on else []
        return Notice(text="\n".join([heading, *lines]), untrusted=True, buttons=buttons)

    def bookings(self, respondents: Sequence[Respondent]) -> dict[str, Json]:
        """The arguments of `create_event` for the times that suit the most, by label."""
        content, labels = self.content, self._labels(self.asker)
        votes = [sum(n in (r.picked or ()) for r in respondents) for n in range(len(content.times))]
        guests = [
            r.person.email for r in respondents if r.person.email and r.person.id != self.asker.id
        ]
        meeting = {"title": content.title, "end": f"{content.minutes} minutes", "attendees": guests}
        best = (n for n, count in enumerate(votes) if count and count == max(votes))
        return {labels[n]: meeting | {"start": content.times[n]} for n in best}

    def _deadline(self, reader: Person) -> Text:
        return spell(self.closes_at.astimezone(reader.zone).replace(second=0, microsecond=0))

    def _labels(self, reader: Person) -> list[str]:
        local = (each.astimezone(reader.zone) for each in self.content.times)
        times = [f"{weekday(t)[reader.language]} {t:%m-%d %H:%M}" for t in local]
        return times or self.content.choices

    def _answer(self, respondent: Respondent, reader: Person) -> str:
        picked = [self._labels(reader)[number] for number in respondent.picked or ()]
        return "; ".join(filter(None, [*picked, respondent.words])) or _NONE_SUITS[reader.language]

    def _buttons(self, respondent: Respondent, *, closed: bool) -> list[Button]:
        def button(label: str, verb: str, detail: str = "", row: int = 2) -> Button:
            return Button(label=label, verb=verb, target=f"{self}{detail}", row=row)

        language, buttons = respondent.person.language, []
        if not closed:
            labels = enumerate(self._labels(respondent.person))
            buttons += [button(label, "pick", f".{n}", row=n // 5) for n, label in labels]
            if self.content.times:
                buttons.append(button(_ANY_SUITS[language], "pick", ".all"))
                buttons.append(button(_NONE_SUITS[language], "pick", ".none"))
            buttons.append(button(IN_WORDS[language], "answer"))
        if self.content.repeat:
            buttons.append(button(_LEAVE[language], "leave_survey"))
        return buttons
