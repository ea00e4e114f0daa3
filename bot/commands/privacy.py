"""A person's own data: a copy of it, or its deletion."""

from bot.chat.events import Click
from bot.chat.views import Button, File, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from bot.queues.keys import Topic
from bot.records.erasure import Erasure
from bot.records.personal_export import personal_lines
from integrations.failures import Failure
from integrations.wording import Text

_MAX_FILE = 8_000_000  # Discord takes 10 MB

_NOTHING = Text("I keep nothing about you.", "보관 중인 본인의 데이터가 없습니다.")
_SENT = Text(
    "Your data comes as a file in our direct messages, one record a line. Passwords and what "
    "others wrote are left out.",
    "본인의 데이터를 한 줄에 한 건씩 담은 파일을 다이렉트 메시지로 보내 드립니다. 비밀번호와 다른 "
    "사람이 쓴 내용은 들어 있지 않습니다.",
)
_CUT = Text(
    "It is too large for chat, so the file holds only the first {count:,} records. Whoever runs "
    "Nodbot can give you all of it with: nodbot export --data-of {id}",
    "채팅으로 보내기에는 너무 커서 처음 {count:,}건만 담았습니다. 전체는 운영자가 다음 명령으로 "
    "받을 수 있습니다: nodbot export --data-of {id}",
)
_WHAT_STAYS = Text(
    "These stay: the audit of your actions, with your name, and the content of those that ran; "
    "your model spend, without your name; the chat's own messages; and any backups.",
    "다음은 남습니다: 이름과 실행된 작업의 내용을 포함한 감사 기록, 이름을 뺀 모델 사용량, "
    "채팅에 올라간 메시지, 백업.",
)
_SURE = Text(
    "This deletes our conversations, your cards, reminders, tasks, notes, settings, sign-ins and "
    "files, and your built-in calendar and mailbox. It can't be undone, and /nod export "
    "gives you a copy first.\n{stays}",
    "대화, 카드, 알림, 예약 작업, 메모, 설정, 로그인 정보, 파일, 내장 캘린더와 메일함을 "
    "삭제합니다. 되돌릴 수 없으며, /nod export로 먼저 사본을 받을 수 있습니다.\n{stays}",
)
_CONFIRM = Text("Delete my data", "내 데이터 삭제")
_FORGOTTEN = Text("I have deleted your data.", "본인의 데이터를 삭제했습니다.")
_ERASED = Text("Its owner's data was deleted.", "요청한 사람의 데이터가 삭제되었습니다.")
_NOT_YOURS = Text("That button is someone else's.", "다른 분의 버튼입니다.")


@command("export", Text("Get a copy of your data", "내 데이터 사본 받기"), rare=True)
async def export(request: Request) -> list[View]:
    person, services = request.person, request.services
    lines, size, told = list[bytes](), 0, [_SENT]
    async for line in personal_lines(services.store, person.id):
        if (size := size + len(line)) > _MAX_FILE:
            told.append(_CUT.format(count=len(lines), id=person.id))
            break
        lines.append(line)
    if not size:
        return [Notice(text=request.say(_NOTHING))]
    file = File(name=f"nodbot-{request.now:%F}.jsonl", content=b"".join(lines))
    await services.outbox.send(
        Topic.EXPORT.key(request.event.key), person.id, request.place.persistent, file
    )
    return [Notice(text=" ".join(map(request.say, told)))]


@command("forget-me", Text("Delete your data", "내 데이터 삭제"))
async def forget_me(request: Request) -> list[View]:
    label, target = request.say(_CONFIRM), request.person.id
    confirm = Button(label=label, verb="erase", target=target, style="danger")
    return [Notice(text=request.say(_SURE.format(stays=_WHAT_STAYS)), buttons=[confirm])]


@button("erase")
async def erase(request: Request, click: Click) -> list[View]:
    if click.target != click.sender:
        raise Failure(_NOT_YOURS)
    services = request.services
    await services.follow_ups.end_all(click.sender, _ERASED)
    erasure = Erasure(
        services.store, services.actions, services.cancellation, services.accounts, click
    )
    unlinked = await erasure.run(patience=services.settings.tool_seconds)
    done = Notice(text="\n".join(map(request.say, [_FORGOTTEN, *unlinked, _WHAT_STAYS])))
    return await request.redraw_or_answer(click, done)
