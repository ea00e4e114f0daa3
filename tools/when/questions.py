"""What Nodbot asks when it can't be sure of a time."""

from datetime import UTC, date, datetime

from integrations.failures import BadInput
from integrations.wording import Text, shortened
from tools.when.schedule import Reading
from tools.when.spelling import spell

MAX_READINGS = 4
_QUOTED = 100
_LONG_AGO = datetime(1900, 1, 1, tzinfo=UTC)

UNREADABLE = Text(
    "I can't read the time in “{text}”. When do you mean? Write it like “in 20 minutes”,"
    " “tomorrow at 3pm” or “every Monday at 9am”.",
    "“{text}”에서 시간을 읽지 못했습니다. 언제인가요? “20분 뒤”, “내일 오후 3시”,"
    " “매주 월요일 오전 9시”처럼 적어 주세요.",
)
IMPOSSIBLE = Text(
    "“{text}” isn't a date and time between 1900 and 2200. Which did you mean?",
    "“{text}”은(는) 1900년부터 2200년 사이에 있는 날짜와 시각이 아닙니다. 언제를 말씀하신 건가요?",
)
SEVERAL = Text(
    "“{text}” has more than one time in it. Which one do you mean?",
    "“{text}”에 시간이 여러 개 있습니다. 어느 것을 말씀하신 건가요?",
)
TOO_OPEN = Text(
    "“{text}” can be read in many ways. Can you name the month, and am or pm?",
    "“{text}”은(는) 여러 가지로 읽힙니다. 몇 월인지, 오전인지 오후인지 적어 주시겠어요?",
)
NEVER = Text(
    "“{text}” would never come up from now on. When do you mean?",
    "“{text}”에 해당하는 때가 앞으로는 없습니다. 언제를 말씀하신 건가요?",
)
TOO_OFTEN = Text(
    "“{text}” doesn't repeat in whole minutes. How many minutes apart do you mean?",
    "반복은 분 단위로만 할 수 있습니다. “{text}”은(는) 몇 분마다인가요?",
)
TOO_MANY_TIMES = Text(
    "I count from 1 to {most} times. When should “{{text}}” end?",
    "횟수는 1번부터 {most}번까지 셀 수 있습니다. “{{text}}”은(는) 언제까지인가요?",
)
BAD_CRON = Text(
    "“{text}” isn't a valid cron rule. What are its minute, hour, day, month and weekday?",
    "“{text}”은(는) 올바른 cron 규칙이 아닙니다. 분, 시, 일, 월, 요일 순서로 적어 주시겠어요?",
)
NOT_ONCE = Text(
    "“{text}” repeats, and a single time is needed here. Which one do you mean?",
    "“{text}”은(는) 반복되는 시간인데, 여기에는 시각 하나가 필요합니다. 언제인가요?",
)
NO_ANCHOR = Text(
    "“{text}” counts from something whose time I don't know. When is that, or when do you mean?",
    "“{text}”에서 기준이 되는 때를 알 수 없습니다. 날짜와 시각을 적어 주시겠어요?",
)
UNKNOWN_HOLIDAY = Text(
    "I don't know when the holiday in “{text}” falls where you are. What is its date?",
    "“{text}”에 나온 기념일이 계신 곳에서 언제인지 모릅니다. 날짜를 적어 주시겠어요?",
)
NO_LUNAR_DATE = Text(
    "I can't find the lunar date in “{text}”. I know those up to 2050. Which day do you mean?",
    "“{text}”의 음력 날짜를 찾지 못했습니다. 음력은 2050년까지 압니다. 양력으로 언제인가요?",
)
_LEFT_OVER = Text(
    "I can't read the time in “{{text}}”, since “{words}” may be part of it. When do you mean?"
    " If those words are only the text, put them in double quotes.",
    "“{{text}}”에서 “{words}” 부분도 시간일 수 있어 읽지 못했습니다. 언제인가요?"
    " 시간이 아니라면 그 부분을 큰따옴표로 묶어 주세요.",
)
_PAST = Text(
    "{time} has already passed. When do you mean?",
    "{time}은(는) 이미 지났습니다. 언제를 말씀하신 건가요?",
)
_SKIPPED = Text(
    "{clock} doesn't exist in {zone}, because the clocks go forward. Which time did you mean?",
    "{zone}에서는 서머타임 때문에 {clock}이(가) 없습니다. 언제를 말씀하신 건가요?",
)
_OTHER_WEEKDAY = Text(
    "That date is {day}, which isn't the day you named. Which do you mean?",
    "그 날짜는 {day}이어서 말씀하신 날과 다릅니다. 언제를 말씀하신 건가요?",
)
_MISSPELT = Text(
    "I can't read “{typo}”. If you mean “{meant}”, write it again that way.",
    "“{typo}”을(를) 읽지 못했습니다. “{meant}”을(를) 뜻하셨다면 고쳐서 다시 적어 주세요.",
)
_WHICH = Text("Which do you mean?", "어느 쪽을 말씀하신 건가요?")
_FIRST = Text("{rule}, first on {first}", "{rule}, 처음은 {first}")


class Unclear(Exception):
    """A question that quotes the phrase as `{text}`, from code that never saw the phrase."""

    def __init__(self, question: Text = UNREADABLE) -> None:
        self.question = question

    def about(self, phrase: str) -> BadInput:
        return BadInput(self.question.format(text=_shortened(phrase)))


class Ambiguous(BadInput):
    """The phrase has two to four readings, and the person must choose."""

    def __init__(self, readings: list[Reading]) -> None:
        self.readings = readings
        with_text = len({reading.text for reading in readings}) > 1
        choices = [_choice(reading, with_text) for reading in readings]
        super().__init__(
            Text(
                "\n".join([_WHICH.en, *(f"{n}. {each.en}" for n, each in enumerate(choices, 1))]),
                "\n".join([_WHICH.ko, *(f"{n}. {each.ko}" for n, each in enumerate(choices, 1))]),
            )
        )


def past(moment: datetime) -> Unclear:
    return Unclear(_PAST.format(time=spell(moment)))


def skipped(moment: datetime) -> Unclear:
    return Unclear(_SKIPPED.format(clock=f"{moment:%Y-%m-%d %H:%M}", zone=moment.tzinfo))


def left_over(words: str) -> Unclear:
    plain = words.strip(" ,\0").replace("{", "{{").replace("}", "}}")
    return Unclear(_LEFT_OVER.format(words=_shortened(plain)))


def misspelt(typo: str, meant: str) -> Unclear:
    return Unclear(_MISSPELT.format(typo=typo, meant=meant))


def other_day(day: date) -> Unclear:
    return Unclear(_OTHER_WEEKDAY.format(day=spell(day)))


def _choice(reading: Reading, with_text: bool) -> Text:
    words = reading.schedule.describe()
    if reading.schedule.repeats and (first := reading.schedule.after(_LONG_AGO)):
        words = _FIRST.format(rule=words, first=spell(first))
    if not with_text:
        return words
    text = _shortened(reading.text)
    return Text(f"{words.en}: “{text}”", f"{words.ko}: “{text}”")


def _shortened(text: str) -> str:
    return shortened(text.strip(), _QUOTED)
