"""Reading and searching the team's channels."""

import re
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic_core import to_json

from integrations.calendar.events import DAY, instant
from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.wording import Language, Text, begins_a_word, folded, shortened
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples import chat as examples
from tools.examples.finders import CHANNELS
from tools.examples.markup import TIME
from tools.naming import names_a_private_channel, readable, readable_channels
from tools.when.past import past_period
from tools.when.spelling import spell
from tools.workspace import ChannelInfo, ChatMessage, Excerpt

_ALL = "all"
"""A channel of that name is `#all`."""
_MAX_MESSAGES = 2000
_MAX_BYTES = 60_000
_MAX_TEXT = 4000
_MAX_CHANNELS = 20
_MAX_HITS = 20
_READ_BACK, _SEARCHED_BACK = timedelta(days=1), timedelta(days=90)
_THREAD = re.compile(
    r"thread_ts=([\d.]+)|/p(\d{10})(\d{6})|^([\d.]+)$|/channels/\d+/(\d+)(?:/(\d+))?"
)

_BACKWARDS = Text("“until” must come after “since”.", "끝 시각은 시작 시각보다 뒤여야 합니다.")
_NO_THREAD = Text(
    "A thread is named by a message's `thread`, or by its link.",
    "스레드는 메시지의 링크로 지정해 주세요.",
)
_NOTHING = Text("I found no messages.", "메시지를 찾지 못했습니다.")
_BACK_TO = Text(
    "I read {channel} only back to {time}.", "{channel}은(는) {time}까지만 거슬러 읽었습니다."
)
_THREADS = Text(
    "{count} threads in {channel} weren't read.", "{channel}의 스레드 {count}개는 읽지 못했습니다."
)
_REFUSED = Text(
    "The chat service stopped answering for {channel}, so some may be missing.",
    "{channel}을(를) 읽는 중에 채팅 서비스가 응답하지 않아 빠진 내용이 있을 수 있습니다.",
)
_HIDDEN = Text(
    "I can't see the words of {count} messages in {channel}: the app lacks Message Content.",
    "앱에 Message Content 권한이 없어 {channel}의 메시지 {count}개는 내용을 볼 수 없습니다.",
)
_LEFT_OUT = Text(
    "{count} of {total} messages are left out, from {first} to {last}. Those that mention you or "
    "start a thread were kept first. Ask about a shorter time to see the rest.",
    "메시지 {total}개 중 {count}개({first}~{last})는 생략했습니다. 나를 멘션했거나 스레드를 시작한 "
    "메시지를 먼저 남겼습니다. 나머지는 기간을 좁혀서 요청해 주세요.",
)
_SEARCHED = Text(
    "I searched {channels}, since {time}. Direct messages, files and channels that I'm not in "
    "weren't searched.",
    "{time} 이후의 {channels}에서 찾았습니다. DM, 파일, 제가 없는 채널은 찾지 않았습니다.",
)
_NOT_SEARCHED = Text("Not searched: {channels}.", "찾지 않은 채널: {channels}.")
_NOT_READ = Text("Not read: {channels}.", "읽지 않은 채널: {channels}.")
_NOT_PRIVATE = Text(
    "To cover other private channels too, ask me in direct messages.",
    "다른 비공개 채널도 보려면 다이렉트 메시지로 요청해 주세요.",
)
_MORE_HITS = Text("{count} more messages match.", "일치하는 메시지가 {count}개 더 있습니다.")

Since = Annotated[Line | None, TIME]


def _show(language: Language, _: Json, found: Json) -> str:
    latest = found["messages"][-_MAX_HITS:]
    lines = [f"• {m['time'][5:]} {m['author']}: {shortened(m['text'], 120)}" for m in latest]
    earlier = ["…"] if len(found["messages"]) > _MAX_HITS else []
    return "\n".join([found.get("note", ""), *earlier, *(lines or [_NOTHING[language]])]).strip()


@tool(
    category="chat",
    effect=Effect.READ,
    needs="chat",
    untrusted=True,
    transient=True,
    private_if=names_a_private_channel,
    examples=examples.READ,
    show=_show,
)
async def read_channel(
    ctx: Context,
    channel: Annotated[Line, "Its name or id, here, or all", CHANNELS],
    since: Annotated[Since, "Such as Monday; else the last day"] = None,
    until: Since = None,
    thread: Annotated[Line | None, "A message's thread or link, to read only that"] = None,
) -> Json:
    """Read a channel with its threads, to catch up on it. Cite messages by their links."""
    if channel.casefold() == _ALL and not thread:
        return await _read_all(ctx, *_span(ctx, since, until, _READ_BACK))
    found = await readable(ctx, channel)
    back = ctx.now - datetime.fromtimestamp(0, UTC) if thread else _READ_BACK
    first, last = _span(ctx, since, until, back)
    excerpt = await ctx.workspace.read(found, first, last, _MAX_MESSAGES, _thread_id(thread, found))
    kept, left_out = _fitting(ctx, excerpt.messages)
    notes = [*_notes_on_gaps(ctx, found, excerpt), *left_out]
    result: Json = {"channel": f"#{found.name}"} | ({} if thread else {"since": _time(ctx, first)})
    result |= {"note": " ".join(map(ctx.say, notes))} if notes else {}
    return result | {"messages": [_row(ctx, each) for each in excerpt.messages if each in kept]}


@tool(
    category="chat",
    effect=Effect.READ,
    needs="chat",
    untrusted=True,
    transient=True,
    private_if=names_a_private_channel,
    examples=examples.SEARCH,
    show=_show,
)
async def search_chat(
    ctx: Context,
    query: Annotated[Line, "A few words that the message would hold"],
    channel: Annotated[Line | None, CHANNELS] = None,
    since: Since = None,
) -> Json:
    """Search the team's channels for messages."""
    first, last = _span(ctx, since, None, _SEARCHED_BACK)
    words = [_stem(each) for each in re.findall(r"\w+", folded(query))]
    channels = [await readable(ctx, channel)] if channel else await readable_channels(ctx)
    channels.sort(key=lambda c: (c.id != ctx.workspace.here, -_score(words, f"{c.name} {c.topic}")))
    searched = channels[:_MAX_CHANNELS]
    messages, notes = await _read_each(ctx, searched, first, last)
    hits = [(n, said, name) for said, name in messages.items() if (n := _score(words, said.text))]
    hits.sort(key=lambda hit: (hit[0], hit[1].at), reverse=True)
    notes.insert(0, _SEARCHED.format(channels=_listed(searched) or "-", time=_spelled(ctx, first)))
    if skipped := channels[_MAX_CHANNELS:]:
        notes.append(_NOT_SEARCHED.format(channels=_listed(skipped)))
    if not channel and not ctx.chat.private:
        notes.append(_NOT_PRIVATE)
    if len(hits) > _MAX_HITS:
        notes.append(_MORE_HITS.format(count=len(hits) - _MAX_HITS))
    rows = [{"channel": f"#{name}"} | _row(ctx, said) for _, said, name in hits[:_MAX_HITS]]
    return {"note": " ".join(map(ctx.say, notes)), "messages": rows}


async def _read_all(ctx: Context, first: datetime, last: datetime) -> Json:
    channels = await readable_channels(ctx)
    read = channels[:_MAX_CHANNELS]
    messages, notes = await _read_each(ctx, read, first, last)
    kept, left_out = _fitting(ctx, sorted(messages, key=lambda each: each.at))
    if skipped := channels[_MAX_CHANNELS:]:
        notes.append(_NOT_READ.format(channels=_listed(skipped)))
    if not ctx.chat.private:
        notes.append(_NOT_PRIVATE)
    result: Json = {"channel": _listed(read), "since": _time(ctx, first)}
    result |= {"note": " ".join(map(ctx.say, [*notes, *left_out]))} if notes or left_out else {}
    rows = [{"channel": f"#{name}"} | _row(ctx, m) for m, name in messages.items() if m in kept]
    return result | {"messages": rows}


async def _read_each(
    ctx: Context, channels: Sequence[ChannelInfo], first: datetime, last: datetime
) -> tuple[dict[ChatMessage, str], list[Text]]:
    """The messages, each with its channel's name, and notes on gaps. The channels share a limit."""
    messages, notes, room = dict[ChatMessage, str](), list[Text](), _MAX_MESSAGES
    for number, each in enumerate(channels):
        excerpt = await ctx.workspace.read(each, first, last, room // (len(channels) - number))
        room -= len(excerpt.messages)
        notes += _notes_on_gaps(ctx, each, excerpt)
        messages |= dict.fromkeys(excerpt.messages, each.name)
    return messages, notes


def _span(
    ctx: Context, since: str | None, until: str | None, back: timedelta
) -> tuple[datetime, datetime]:
    """The start and end of the time to read. A day as `until` is read to its end."""
    zone, language = ctx.asker.zone, ctx.asker.language
    last = ctx.now + timedelta(minutes=1)
    if until:
        period = past_period(until, ctx.now, language)
        end = period.start if isinstance(period.start, datetime) else period.start + DAY
        last = instant(period.end or end, zone)
    first = (
        instant(past_period(since, ctx.now, language).start, zone)
        if since
        else min(last, ctx.now) - back
    )
    if last <= first:
        raise BadInput(_BACKWARDS)
    return first, last


def _thread_id(thread: str | None, parent: ChannelInfo) -> str:
    if thread is None:
        return ""
    found = list(_THREAD.finditer(thread))
    if not found:
        raise BadInput(_NO_THREAD)
    named, seconds, micro, bare, channel, message = found[-1].groups()
    if channel:  # on Discord a thread has the id of the message that it starts from
        return (message or channel) if channel == parent.id else channel
    return named or bare or f"{seconds}.{micro}"


def _fitting(ctx: Context, messages: Sequence[ChatMessage]) -> tuple[set[ChatMessage], list[Text]]:
    """As many as fit a prompt, and a note on any others.

    Mentions of the asker come first, then what began a thread, then the latest.
    """
    openers = {each.thread: each for each in reversed(messages) if each.thread}
    ranked = sorted(messages, key=lambda m: (m.mentions_asker, openers.get(m.thread) is m))
    kept, room = set(), _MAX_BYTES
    while ranked and (room := room - len(to_json(_row(ctx, ranked[-1])))) > 0:
        kept.add(ranked.pop())
    if not (left := [each for each in messages if each not in kept]):
        return kept, []
    span = {"first": _spelled(ctx, left[0].at), "last": _spelled(ctx, left[-1].at)}
    return kept, [_LEFT_OUT.format(count=len(left), total=len(messages), **span)]


def _notes_on_gaps(ctx: Context, channel: ChannelInfo, excerpt: Excerpt) -> Iterator[Text]:
    name = f"#{channel.name}"
    if excerpt.refused:
        yield _REFUSED.format(channel=name)
    if excerpt.back_to:
        yield _BACK_TO.format(channel=name, time=_spelled(ctx, excerpt.back_to))
    if excerpt.unread_threads:
        yield _THREADS.format(channel=name, count=excerpt.unread_threads)
    if excerpt.hidden:
        yield _HIDDEN.format(channel=name, count=excerpt.hidden)


def _row(ctx: Context, said: ChatMessage) -> Json:
    row = {
        "author": said.author,
        "time": _time(ctx, said.at),
        "text": shortened(said.text, _MAX_TEXT),
    }
    return row | {"link": said.link} | ({"thread": said.thread} if said.thread else {})


def _time(ctx: Context, moment: datetime) -> str:
    return f"{moment.astimezone(ctx.asker.zone):%Y-%m-%d %H:%M}"


def _spelled(ctx: Context, moment: datetime) -> Text:
    return spell(moment.astimezone(ctx.asker.zone).replace(second=0, microsecond=0))


def _listed(channels: Sequence[ChannelInfo]) -> str:
    return shortened(", ".join(f"#{each.name}" for each in channels), 1000)


def _stem(word: str) -> str:
    """Cut a word's ending, so that "price" finds "pricing", and 가격은 finds 가격을."""
    if word.isascii() and word.isalpha():
        return word[: max(4, len(word) - 3)]
    return re.sub(r"(?<=\w\w)[은는이가을를에의]$", "", word)


def _score(stems: Sequence[str], text: str) -> int:
    """The total length of the stems that the text holds, so that a longer word counts for more."""
    plain = folded(text)
    return sum(len(each.encode()) for each in stems if begins_a_word(each, plain))
