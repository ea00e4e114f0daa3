"""What the last turn did and cost, and what all of them have cost."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import timedelta
from importlib.util import find_spec

from bot.agent.turns import Step
from bot.chat.views import File, Notice, View
from bot.commands.registry import Request, command
from integrations.llm.model import Usage
from integrations.store.database import Record
from integrations.wording import Text

_DAYS = 30
_MAX_LINES = 10
_EXCERPT = 300

_NO_TURN = Text("You haven't asked me anything yet.", "아직 요청하신 내용이 없습니다.")
_TOKENS = Text(
    "{input_tokens:,} tokens in, {output_tokens:,} out, {money}",
    "입력 {input_tokens:,}토큰, 출력 {output_tokens:,}토큰, {money}",
)
_UNPRICED = Text("free or unpriced", "무료 또는 가격 미설정")
_TOTAL = Text("In all: {seconds:.1f} s, {tokens}", "합계: {seconds:.1f}초, {tokens}")
_NOTHING_SPENT = Text("No model was used in the last 30 days.", "최근 30일간 모델 사용이 없습니다.")
_YOURS = Text("You, in the last 30 days: {tokens}", "최근 30일 본인 사용량: {tokens}")
_TEAM = Text("The team, in the last 30 days: {tokens}", "최근 30일 팀 사용량: {tokens}")
_BY_DAY = Text("By day", "날짜별")
_GROUPINGS = {
    "day": _BY_DAY,
    "person_id": Text("By person", "사람별"),
    "model": Text("By model", "모델별"),
}


@command(
    "trace",
    Text("Show what your last request did and cost", "마지막 요청의 과정과 비용 보기"),
    rare=True,
)
async def trace(request: Request) -> list[Notice]:
    turn = await request.services.history.last_of(request.person.id)
    if turn is None:
        return [Notice(text=request.say(_NO_TURN))]
    lines = [f"› {_excerpt(turn.steps[0].message.text)}"]
    for number, step in enumerate(turn.steps[1:], start=1):
        lines += _step_lines(request, number, step)
    usages = [step.usage for step in turn.steps if step.usage]
    waits = [max((each.ms for each in step.outcomes), default=0) for step in turn.steps]
    seconds = (sum(usage.ms for usage in usages) + sum(waits)) / 1000
    total = _TOTAL.format(seconds=seconds, tokens=_tokens(usages))
    return [Notice(text="\n".join([*lines, request.say(total)]))]


def _step_lines(request: Request, number: int, step: Step) -> list[str]:
    usage = step.usage
    about = (
        f"{usage.model} · {usage.ms} ms · {request.say(_tokens([usage]))}" if usage else "Nodbot"
    )
    calls = [
        f"  → {each.tool} {_excerpt(each.arguments)} · {each.status} · {each.ms} ms\n"
        f"  ← {_excerpt(each.result_as_json())}"
        for each in step.outcomes
    ]
    said = [f"  {_excerpt(step.message.text)}"] if step.message.text else []
    return [f"{number}. {about}", *said, *calls]


def _excerpt(value: object) -> str:
    text = (
        " ".join(value.split()) if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    )
    return text if len(text) <= _EXCERPT else f"{text[:_EXCERPT]}… (+{len(text) - _EXCERPT:,})"


def _tokens(usages: Iterable[Usage]) -> Text:
    total = sum(usages, Usage())
    money = f"${total.cost:.4f}" if total.cost else _UNPRICED
    return _TOKENS.format(
        money=money, input_tokens=total.input_tokens, output_tokens=total.output_tokens
    )


def _usage(row: Record) -> Usage:
    return Usage(row.model_calls, row.input_tokens, row.output_tokens, cost=row.cost)


@command(
    "usage",
    Text("Show spend by day, person and model", "날짜, 사람, 모델별 사용량 보기"),
    rare=True,
)
async def usage(request: Request) -> list[View]:
    spending = request.services.spending
    admin = await request.services.policy.is_admin(request.person)
    since = spending.today - timedelta(days=_DAYS - 1)
    everyones = await spending.rows(since)
    if not everyones:
        return [Notice(text=request.say(_NOTHING_SPENT))]
    rows = [row for row in everyones if admin or row.person_id == request.person.id]
    totals = [(_TEAM, everyones)] if admin else [(_YOURS, rows), (_TEAM, everyones)]
    lines = [
        request.say(whose.format(tokens=_tokens(map(_usage, counted)))) for whose, counted in totals
    ]
    for column, heading in _GROUPINGS.items():
        if rows and (admin or column != "person_id"):
            lines += ["", request.say(heading), *_lines_by(request, rows, column)]
    chart = [await _chart(request, rows)] if rows and find_spec("matplotlib") else []
    return [Notice(text="\n".join(lines)), *chart]


def _lines_by(request: Request, rows: Sequence[Record], column: str) -> list[str]:
    """The latest days come first, and otherwise what cost most."""
    groups = defaultdict[str, list[Record]](list)
    for row in reversed(rows):
        groups[getattr(row, column)].append(row)
    labels = list(groups)
    if column != "day":
        labels.sort(key=lambda label: _size(groups[label]), reverse=True)
    shown = "name" if column == "person_id" else column  # namesakes are two people
    lines = [
        f"• {getattr(groups[each][0], shown)}: {request.say(_tokens(map(_usage, groups[each])))}"
        for each in labels[:_MAX_LINES]
    ]
    more = len(labels) - _MAX_LINES
    return [*lines, f"• … (+{more})"] if more > 0 else lines


def _size(rows: Sequence[Record]) -> tuple[float, int]:
    return sum(each.cost for each in rows), sum(each.input_tokens for each in rows)


async def _chart(request: Request, rows: Sequence[Record]) -> File:
    from integrations.charts.data import Chart, Point
    from integrations.charts.picture import picture

    priced, days = any(row.cost for row in rows), defaultdict[str, float](float)
    for row in rows:
        days[row.day] += row.cost if priced else row.input_tokens + row.output_tokens
    unit, heading = "$" if priced else "tokens", request.say(_BY_DAY)
    points: list[Point] = list(enumerate(days.values()))
    chart = Chart("bar", heading, "", unit, [(unit, points)], [day[5:] for day in days])
    databases = request.services.databases
    return File(
        name="usage.png", content=await databases.children.run(databases.seconds, picture, chart)
    )
