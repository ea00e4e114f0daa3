"""Archives, trashes, marks, stars and labels mail, and undoes that."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Literal

from pydantic import BeforeValidator

from integrations.failures import BadInput, Failure
from integrations.json_data import Json
from integrations.mail.mailbox import READ, STAR, Bookmarked, NoSuchMail
from integrations.wording import Text, shortened
from tools import Context, Effect, tool
from tools.arguments import Line, as_list
from tools.examples import mail as examples
from tools.mail.common import A_MAIL, MailId, for_card, origin
from tools.registry import FOR_UNDO, PINNED

Change = Literal["archive", "trash", "mark_read", "mark_unread", "star", "label"]

MAX_MAILS = 200
_MAX_LABEL = 100
_FLAGS = {"mark_read": READ, "mark_unread": READ, "star": STAR}
TITLES = {
    "archive": Text("Archive email", "메일 보관"),
    "trash": Text("Delete email", "메일 삭제"),
    "mark_read": Text("Mark email as read", "메일 읽음 표시"),
    "mark_unread": Text("Mark email as unread", "메일 안 읽음 표시"),
    "star": Text("Star email", "메일 별표 표시"),
    "label": Text("Label email", "메일 라벨 지정"),
}
_SUBJECT = Text("Subject", "제목")
_FROM = Text("From", "보낸 사람")
_MAILS = Text("Mails ({count})", "메일 {count}통")
_SKIPPED = Text("Left as they are", "그대로 두는 메일")
_WHY_SKIPPED = Text(
    "{same} already so, {gone} no longer there", "이미 그 상태 {same}통, 찾을 수 없음 {gone}통"
)
_TOO_MANY = Text(
    "One tidy-up takes up to {limit} mails. Split it.",
    "한 번에 {limit}통까지 정리할 수 있습니다. 나누어 요청해 주세요.",
)
_WHICH_LABEL = Text(
    "Give the label's name, in up to {limit} characters and with no backslash or angle bracket.",
    "라벨 이름을 역슬래시와 꺾쇠 없이 {limit}자 이내로 알려 주세요.",
)
_ALREADY = Text("Those mails are like that already.", "이미 그렇게 되어 있는 메일입니다.")
_IN_THE_TRASH = Text("That mail is already in the trash.", "이미 휴지통에 있는 메일입니다.")
_MOVED = Text("It is in the trash.", "휴지통으로 옮겼습니다.")
_CHANGED = Text("Mails changed: {count}.", "메일 {count}통을 처리했습니다.")
_PARTLY = Text(
    "Mails changed: {count}. Another {left} had moved, or the service wouldn't change them.",
    "메일 {count}통을 처리했습니다. {left}통은 이동되었거나 서비스가 처리하지 않았습니다.",
)
_NONE = Text(
    "Those mails have moved, or the service won't change them, so nothing was done.",
    "메일이 이동되었거나 서비스가 변경을 허용하지 않아 실행하지 못했습니다.",
)
_NOT_ALL_BACK = Text(
    "{left} of those mails couldn't be put back, as they have moved since. The others were.",
    "{left}통은 그 뒤에 이동되어 되돌리지 못했습니다. 나머지는 되돌렸습니다.",
)


async def _select(ctx: Context, given: Json) -> Json:
    """Pin only the mails that would change, so that Undo puts each back as it was."""
    ids, action = list(dict.fromkeys(given["ids"])), given["action"]
    label = checked_label(action, given["label"])
    if len(ids) > MAX_MAILS:
        raise BadInput(_TOO_MANY.format(limit=MAX_MAILS))
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    if not (found := await mailbox.bookmarks(ids, _FLAGS.get(action, label))):
        raise NoSuchMail
    if not (chosen := [each for each in found if _would_change(each, action)]):
        raise BadInput(_ALREADY)
    skipped = _WHY_SKIPPED.format(same=len(found) - len(chosen), gone=len(ids) - len(found))
    return given | {
        "ids": ids,
        "label": label,
        "bookmarks": {each.mail.id: each.bookmark for each in chosen},
        "listing": _by_sender(chosen),
        "skipped": ctx.say(skipped) if len(chosen) < len(ids) else "",
    }


def checked_label(action: Change | None, label: str | None) -> str | None:
    if action != "label":
        return None
    if not label or len(label) > _MAX_LABEL or set(label) & set("\\<>"):
        raise BadInput(_WHICH_LABEL.format(limit=_MAX_LABEL))
    return label


def _would_change(each: Bookmarked, action: Change) -> bool:
    if action in ("archive", "trash"):
        return each.mail.folder == "inbox" if action == "archive" else each.mail.folder != "trash"
    return each.flagged == (action == "mark_unread")


def _by_sender(chosen: Sequence[Bookmarked]) -> str:
    """List the subjects under their senders, the most frequent sender first."""
    subjects, names = defaultdict(list), dict[str, str]()
    for envelope in (each.mail.envelope for each in chosen):
        name = names.setdefault(envelope.sender.address.lower(), str(envelope.sender))
        subjects[name].append(shortened(envelope.subject, 80) or "–")
    lines = []
    for name, own in sorted(subjects.items(), key=lambda pair: -len(pair[1])):
        lines.append(f"{name} ({len(own)})")
        lines += [f"  • {s} × {n}" if n > 1 else f"  • {s}" for s, n in Counter(own).items()]
    return for_card("\n".join(lines))


async def _remarks(ctx: Context, given: Json) -> Mapping[Text, str]:
    skipped = {_SKIPPED: given["skipped"]} if given["skipped"] else {}
    return skipped | {_MAILS.format(count=len(given["bookmarks"])): given["listing"]}


async def _change(ctx: Context, given: Json, *, forward: bool) -> list[str]:
    """Make a change or reverse it, and give the ids that weren't changed."""
    mailbox = await ctx.accounts.mailbox(ctx.asker)
    action, marks = given["action"], given["bookmarks"]
    if action in ("archive", "trash"):
        return await (mailbox.move if forward else mailbox.move_back)(marks, action)
    on = forward != (action == "mark_unread")
    return await mailbox.flag(list(marks), _FLAGS.get(action) or given["label"], on=on)


async def _apply(ctx: Context, given: Json) -> Json:
    """Make the change. It is idempotent, so it also confirms a try whose outcome is unknown."""
    left = await _change(ctx, given, forward=True)
    if not (done := {each: mark for each, mark in given["bookmarks"].items() if each not in left}):
        raise Failure(_NONE)
    note = (_PARTLY if left else _CHANGED).format(count=len(done), left=len(left))
    result = {"note": ctx.say(note), "changed": len(done)} | ({"unchanged": left} if left else {})
    change = {"action": given["action"], "label": given.get("label"), "bookmarks": done}
    return result | {FOR_UNDO: change}


async def organize(ctx: Context, ids: Sequence[str], action: Change, label: str | None) -> int:
    """Make a change that the caller's own card approved. Give how many mails stayed unchanged."""
    found = await (await ctx.accounts.mailbox(ctx.asker)).bookmarks(ids, _FLAGS.get(action, label))
    marks = {each.mail.id: each.bookmark for each in found if _would_change(each, action)}
    change = {"action": action, "label": label, "bookmarks": marks}
    return len(await _change(ctx, change, forward=True)) if marks else 0


async def _revert(ctx: Context, change: Json) -> None:
    if left := await _change(ctx, change, forward=False):
        everything = len(left) == len(change["bookmarks"])
        raise NoSuchMail if everything else Failure(_NOT_ALL_BACK.format(left=len(left)))


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=Text("Organize email", "메일 정리"),
    title_if=lambda given: TITLES[given["action"]],
    private=True,
    repeatable=True,
    resolve=_select,
    remarks=_remarks,
    confirm=_apply,
    undo=lambda ctx, result: _revert(ctx, result[FOR_UNDO]),
    examples=examples.ORGANIZE,
)
async def organize_email(
    ctx: Context,
    *,
    ids: Annotated[list[Line], BeforeValidator(as_list), A_MAIL],
    action: Annotated[Change, Text("Action", "작업")],
    label: Annotated[Line | None, Text("Label", "라벨")] = None,
    bookmarks: Annotated[dict[str, str] | None, PINNED] = None,
    listing: Annotated[str, PINNED] = "",
    skipped: Annotated[str, PINNED] = "",
) -> Json:
    """Archive, trash, mark, star or label up to 200 emails at once."""
    return await _apply(ctx, {"action": action, "label": label, "bookmarks": bookmarks})


async def _identify(ctx: Context, given: Json) -> Json:
    for each in await (await ctx.accounts.mailbox(ctx.asker)).bookmarks([given["id"]], None):
        if each.mail.folder == "trash":
            raise BadInput(_IN_THE_TRASH)
        envelope = each.mail.envelope
        pinned = {
            "subject": for_card(envelope.subject),
            "sender": origin(ctx, envelope, each.mail.date),
        }
        return given | pinned | {"bookmark": each.bookmark}
    raise NoSuchMail


async def _one_remarks(ctx: Context, mail: Json) -> Mapping[Text, str]:
    return {_SUBJECT: mail["subject"] or "–", _FROM: mail["sender"]}


def _as_many(mail: Json) -> Json:
    return {"action": "trash", "bookmarks": {mail["id"]: mail["bookmark"]}}


async def _trash(ctx: Context, mail: Json) -> Json:
    if await _change(ctx, _as_many(mail), forward=True):
        raise NoSuchMail
    return {"id": mail["id"], "bookmark": mail["bookmark"], "note": ctx.say(_MOVED)}


@tool(
    category="mail",
    effect=Effect.WRITE,
    title=TITLES["trash"],
    private=True,
    repeatable=True,
    resolve=_identify,
    remarks=_one_remarks,
    confirm=_trash,
    undo=lambda ctx, result: _revert(ctx, _as_many(result)),
    examples=examples.DELETE,
)
async def delete_email(
    ctx: Context,
    *,
    id: MailId,  # noqa: A002
    bookmark: Annotated[str, PINNED] = "",
    subject: Annotated[str, PINNED] = "",
    sender: Annotated[str, PINNED] = "",
) -> Json:
    """Move one email to the trash, such as a draft whose text you send."""
    return await _trash(ctx, {"id": id, "bookmark": bookmark})
