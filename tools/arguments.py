"""Types for tools' parameters. Each accepts what models really send, and gives one clean form."""

import re
from datetime import date, datetime, timedelta
from email.utils import getaddresses
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, PlainValidator, ValidationInfo

from integrations.failures import BadInput
from integrations.mail.message import parse_address
from integrations.wording import Text
from tools.context import Context, ZoneNeeded
from tools.examples.markup import PEOPLE, TIME
from tools.registry import MULTILINE
from tools.when.phrases import read_moment, read_period

_NO_ADDRESS = Text(
    "I don't know {name}'s email address. What is it?",
    "{name} 님의 이메일 주소를 모릅니다. 주소를 알려 주세요.",
)
_TOO_MANY = Text(
    "That is more than {limit} recipients, the limit for one action (NODBOT_MAX_RECIPIENTS).",
    "한 번에 보낼 수 있는 수신자 {limit}명(NODBOT_MAX_RECIPIENTS)을 넘었습니다.",
)


HIDDEN = dict.fromkeys(
    [*range(9), *range(10, 32), *range(127, 160), *range(0x202A, 0x202F), *range(0x2066, 0x206A)]
)
"""Control characters and direction overrides, which could make a card lie."""


def _one_line(text: str) -> str:
    return " ".join(_printable(text).split())


def _printable(text: str) -> str:
    return "\n".join(line.translate(HIDDEN) for line in text.splitlines())


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("must not be empty")
    return text


def _as_addresses(value: Any, info: ValidationInfo) -> Any:
    """One address, or several joined by commas, still means a list."""
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        return value
    assert isinstance(info.context, Context)
    texts = [_with_addresses(info.context, item) for item in items]
    return list(dict.fromkeys(address for text in texts for address in _addresses_in(text)))


def _with_addresses(ctx: Context, text: str) -> str:
    """A mentioned person stands for their address."""
    people = ctx.mentioned_in(text)
    for person in people:
        if person.email is None:
            raise BadInput(_NO_ADDRESS.format(name=person.name))
    return ", ".join(str(person.email) for person in people) or text.removeprefix("@")


def _addresses_in(text: str) -> list[str]:
    if text.count("@") < 2:
        return [parse_address(text.strip("[]'\" ")).addr_spec] if text.strip() else []
    unnamed = re.sub(r'(?:^|(?<=[,;]))(?:"[^"]*"|[^<>@"])*(?=<)', "", text.strip("[] ,;"))
    listed = getaddresses([unnamed.replace(";", ",")])
    return [parse_address(address.strip("'") or text).addr_spec for _, address in listed]


def _as_moment(value: Any, info: ValidationInfo) -> datetime | date:
    assert isinstance(info.context, Context)
    text, now = str(value), info.context.now
    if not info.context.asker.zone_known and not _is_delay(text, now):
        raise ZoneNeeded
    return read_moment(text, now, info.context.asker.language)


def _as_moment_or_span(value: Any, info: ValidationInfo) -> datetime | date | str:
    assert isinstance(info.context, Context)
    if not info.context.asker.zone_known:
        return _as_moment(value, info)
    period = read_period(str(value), info.context.now, info.context.asker.language)
    return str(value) if period.end else period.start


def _is_delay(text: str, now: datetime) -> bool:
    """Only a delay moves when the clock does, and so means the same in every zone."""
    try:
        return read_moment(text, now) != read_moment(text, now + timedelta(seconds=1))
    except BadInput:
        return False


def as_list(value: Any) -> Any:
    """Wrap a lone string, which models give in the place of a list."""
    return [value] if isinstance(value, str) else value


def check_recipients(ctx: Context, addresses: list[str]) -> None:
    if len(set(addresses)) > ctx.max_recipients:
        raise BadInput(_TOO_MANY.format(limit=ctx.max_recipients))


Line = Annotated[str, AfterValidator(_one_line), AfterValidator(_filled)]
LongText = Annotated[str, AfterValidator(_printable), MULTILINE]
Addresses = Annotated[list[str], BeforeValidator(_as_addresses), PEOPLE]
Moment = Annotated[datetime | date, PlainValidator(_as_moment, json_schema_input_type=str), TIME]
"""An instant in the asker's zone, or a whole day."""
MomentOrSpan = Annotated[
    datetime | date | str,
    PlainValidator(_as_moment_or_span, json_schema_input_type=str),
    TIME,
]
"""A `Moment`, or a phrase for a span such as "this week". A calendar's `window` resolves it."""
