"""The times that follow-ups take, and the wait of a call that is only put off."""

from datetime import date, datetime, time, timedelta
from typing import Annotated

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Text
from tools.arguments import Moment
from tools.context import Context
from tools.waits import Wait
from tools.when.spelling import spell

SendAt = Annotated[Moment | None, Text("Send at", "보낼 시각"), "To send it later"]

MAX_WAIT = timedelta(days=90)
MAX_WAITING = 100
_PAST = Text(
    "{time} has passed. Give a time that is still to come.",
    "{time}은(는) 지났습니다. 앞으로의 시각을 알려 주세요.",
)
_TOO_FAR = Text(
    "I can wait up to {days} days. Give an earlier time.",
    "{days}일까지만 기다릴 수 있습니다. 더 이른 시각을 알려 주세요.",
)
_TOO_MANY = Text(
    "You have {limit} follow-ups and watches, which is the limit. Cancel one with /nod pending.",
    "후속 작업과 메일 감시가 한도인 {limit}개입니다. /nod pending에서 하나를 취소해 주세요.",
)
_GOES_AT = Text("It goes on {time}.", "{time}에 보냅니다.")


async def time_to_wait_for(ctx: Context, moment: date | None) -> datetime | None:
    """Check a follow-up's time and the asker's limit. A day alone means nine in the morning."""
    if moment is None:
        return None
    zone = ctx.asker.zone
    at = moment if isinstance(moment, datetime) else datetime.combine(moment, time(9), zone)
    if at.timestamp() <= ctx.now.timestamp():
        raise BadInput(_PAST.format(time=spell(at)))
    if at > ctx.now + MAX_WAIT:
        raise BadInput(_TOO_FAR.format(days=MAX_WAIT.days))
    if not ctx.wait:  # one that already waits is counted
        waiting = [each for each in await ctx.follow_ups.pending() if each.waits_for]
        if len(waiting) >= MAX_WAITING:
            raise BadInput(_TOO_MANY.format(limit=MAX_WAITING))
    return at


def until_send_at(ctx: Context, call: Json) -> Wait | None:
    if not call["send_at"]:
        return None
    about = ctx.say(_GOES_AT.format(time=spell(call["send_at"])))
    return Wait(until=call["send_at"], about=about, punctual=True)
