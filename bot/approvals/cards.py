"""What a card says about its actions, and the buttons that it offers."""

from collections.abc import Sequence

from bot.approvals.action import Action
from bot.chat.views import Button, Card, Field, Notice
from bot.toolbox.outcome import OPEN, UNSETTLED, State
from integrations.wording import Text
from tools.context import Person
from tools.when.spelling import spell

_APPROVED = Text("⏳ Approved by {approvers}.", "⏳ {approvers} 님이 승인했습니다.")
_STATUS = {
    State.PENDING: Text(
        "Waiting for {name} until {expiry}.", "{name} 님의 승인 대기 중. {expiry}까지."
    ),
    State.APPROVED: _APPROVED,
    State.WAITING: Text(
        "🕒 Approved by {approvers}. {detail}", "🕒 {approvers} 님이 승인했습니다. {detail}"
    ),
    State.CANCELLED: Text(
        "🚫 Cancelled by {name}. Nothing more will happen.",
        "🚫 {name} 님이 취소하여 더 진행하지 않습니다.",
    ),
    State.DROPPED: Text("⏹ Ended. {detail}", "⏹ 종료했습니다. {detail}"),
    State.RUNNING: _APPROVED,
    State.DONE: Text("✅ Done. {detail}", "✅ 완료. {detail}"),
    State.FAILED: Text("❌ Failed. {detail}", "❌ 실패. {detail}"),
    State.UNKNOWN: Text(
        "⚠️ Outcome unknown. {detail} Check before you retry, or it may happen twice.",
        "⚠️ 결과를 알 수 없습니다. {detail} 두 번 실행될 수 있으니 확인한 뒤 다시 시도하세요.",
    ),
    State.DENIED: Text(
        "🚫 Denied by {name}. Nothing was done. {detail}",
        "🚫 {name} 님이 거절하여 실행하지 않았습니다. {detail}",
    ),
    State.EXPIRED: Text(
        "⌛ This card has expired. Nothing was done.", "⌛ 기한이 만료되어 실행하지 않았습니다."
    ),
    State.SKIPPED: Text("⏭ Skipped. {detail}", "⏭ 건너뛰었습니다. {detail}"),
    State.UNDONE: Text("↩️ Undone by {name}.", "↩️ {name} 님이 되돌렸습니다."),
    State.WITHDRAWN: Text(
        "↪️ Withdrawn, because the request was edited or deleted. Nothing was done.",
        "↪️ 요청 메시지가 수정 또는 삭제되어 철회했으며, 실행하지 않았습니다.",
    ),
    State.SUPERSEDED: Text(
        "↪️ Withdrawn for a newer card. Nothing was done.",
        "↪️ 새 카드로 대체되어 실행하지 않았습니다.",
    ),
}
TIME_PASSED = Text(
    "⌛ Its time has passed since this card was shown. Nothing was done.",
    "⌛ 카드를 보여 드린 뒤 예정 시각이 지나 실행하지 않았습니다.",
)
_WITH_OTHERS = Text(
    "Approved by {approvers}. Policy needs more, so I have asked {awaited}, until {expiry}.",
    "{approvers} 님이 승인했습니다. 정책에 따라 {awaited} 님의 승인을 기다립니다. {expiry}까지.",
)
_REST_NOT_DONE = Text(
    "⏹ Ended, as this wasn't approved. What was done before stays done.",
    "⏹ 승인되지 않아 종료했습니다. 앞서 실행한 것은 그대로입니다.",
)
_ASKED_BY = Text("Asked by", "요청한 사람")
_SEVERAL = Text("{count} actions", "작업 {count}건")
_LEFT_OUT = Text("🚫 Left out.", "🚫 제외했습니다.")
_ALL_DONE = Text("✅ {done} of {count} done.", "✅ {count}건 모두 완료.")
_MIXED = Text(
    "{done} of {count} done. Each says above how it ended.",
    "{count}건 중 {done}건 완료. 각각의 결과는 위에 있습니다.",
)
_WHICH = Text("Which do you want to change?", "어느 항목을 바꿀까요?")
_EDIT_ONE = Text("Edit {number}", "{number}번 수정")
_LEAVE_ONE = Text("Leave out {number}", "{number}번 제외")
_EDITED = Text("✏️ Edited. ", "✏️ 수정됨. ")
LABELS = {
    "approve": Text("Approve", "승인"),
    "edit": Text("Edit", "수정"),
    "items": Text("Edit", "수정"),
    "deny": Text("Deny", "거절"),
    "explain": Text("Deny with reason", "사유와 함께 거절"),
    "stop_waiting": Text("Cancel", "취소"),
    "retry": Text("Retry", "다시 시도"),
    "undo": Text("Undo", "되돌리기"),
    "change": Text("Change time", "시각 변경"),
}
"""Buttons, by verb."""
REVIEWERS_VERBS = ("approve", "deny", "explain")
_MAX_DETAIL = 500
_CHOICES_AT_ONCE = 10  # two items to a row of buttons
_GIVE_A_REMINDER = ("set_reminder", "schedule_task", "update_reminder")


def version_of(items: Sequence[Action]) -> str:
    """A card's version. Every edit changes it, so that a stale button can't approve new content."""
    return str(sum(action.revision for action in items))


def items_of(action: Action, current: Sequence[Action]) -> list[Action]:
    """Those of the current actions that are on its card."""
    return [each for each in current if each.card == action.card]


def card_for(items: Sequence[Action]) -> Card:
    """The asker's card, for the current revisions of all that it holds."""
    first, person = items[0], items[0].person
    if first.proposal:
        return _proposal_card(items)
    buttons = [_button(verb, first.id, person) for verb in _verbs(items)]
    if first.state is State.DONE and first.tool in _GIVE_A_REMINDER and first.result:
        buttons.append(_button("change", str(first.result["id"]), person))
    return Card(
        id=first.card,
        title=first.title,
        fields=list(first.fields),
        status=_edited(first) + status_of(first, person),
        buttons=buttons,
    )


def _proposal_card(items: Sequence[Action]) -> Card:
    first, person = items[0], items[0].person
    status, fields = _overall_status(items), []
    for number, action in enumerate(items, 1):
        state = status_of(action, person)
        if action.state is State.DENIED and action.denier is None:
            state = _LEFT_OUT[person.language]
        elif state == status or _awaits_asker(action):
            state = _edited(action).strip()
        fields += [Field(label=f"{number}. {action.title}", value=state, heading=True)]
        fields += action.fields
    alike = len({action.title for action in items}) == 1
    title = _SEVERAL.format(count=len(items))[person.language]
    target = f"{first.card}.{version_of(items)}"
    return Card(
        id=first.card,
        title=f"{first.title} × {len(items)}" if alike else title,
        fields=fields,
        status=status,
        buttons=[_button(verb, target, person) for verb in _verbs(items)],
    )


def _overall_status(items: Sequence[Action]) -> str:
    person = items[0].person
    going = [
        *filter(_awaits_asker, items),
        *(a for a in items if a.state in (*UNSETTLED, State.WAITING)),
    ]
    if going or len({status_of(action, person) for action in items}) == 1:
        return status_of((going or items)[0], person)
    done = sum(action.state is State.DONE for action in items)
    text = _ALL_DONE if done == len(items) else _MIXED
    return text.format(done=done, count=len(items))[person.language]


def item_choices(items: Sequence[Action]) -> list[Notice]:
    """What a proposal's Edit shows: buttons to change or leave out each item that waits."""
    language = items[0].person.language
    waiting = [(n, each) for n, each in enumerate(items, 1) if each.state in OPEN]
    notices = []
    for start in range(0, len(waiting), _CHOICES_AT_ONCE):
        lines, buttons = [_WHICH[language]], []
        for at, (number, action) in enumerate(waiting[start : start + _CHOICES_AT_ONCE]):
            lines.append(" · ".join([f"{number}. {action.title}", *glimpse_of(action)]))
            offered = {"edit_item": _EDIT_ONE} if action.editable else {}
            for verb, text in (offered | {"leave_out": _LEAVE_ONE}).items():
                label = text.format(number=number)[language]
                buttons.append(Button(label=label, verb=verb, target=action.id, row=at // 2))
        notices.append(Notice(text="\n".join(lines), buttons=buttons, untrusted=True))
    return notices


def glimpse_of(action: Action) -> list[str]:
    """The start of its first fields, which is enough to tell it from others."""
    return [" ".join(field.value.split())[:40] for field in action.fields[:2]]


def card_for_reviewer(action: Action, reviewer: Person) -> Card:
    """Another approver's card. It belongs to one revision, so an edit withdraws it."""
    undecided = action.state is State.PENDING and reviewer.id not in action.approvals
    asker = Field(label=_ASKED_BY[reviewer.language], value=action.person.name)
    return Card(
        id=action.id,
        title=action.title,
        fields=[asker, *action.fields],
        status=status_of(action, reviewer),
        buttons=[_button(v, action.id, reviewer) for v in REVIEWERS_VERBS if undecided],
    )


def status_of(action: Action, reader: Person) -> str:
    reason, asker = action.reason, action.person.name
    reason = f"“{reason}”" if reason and action.state is State.DENIED else reason
    awaited = [each.name for each in action.reviewers if each.id not in action.approvals]
    text = (
        _WITH_OTHERS
        if action.state is State.PENDING and action.approvals
        else _STATUS[action.state]
    )
    if action.state is State.EXPIRED and action.ends_at == action.expires_at:
        text = TIME_PASSED
    if action.wait and action.wait.progress and action.state in (State.DENIED, State.EXPIRED):
        text = _REST_NOT_DONE
    status = text.format(
        name=action.denier or asker,
        approvers=", ".join(action.approvals.values()) or asker,
        awaited=", ".join(awaited)[:_MAX_DETAIL],
        expiry=spell(action.expires_at.astimezone(reader.zone).replace(second=0)),
        detail=(reason or action.outcome.note)[:_MAX_DETAIL],
    )
    return status[reader.language].strip()


def _button(verb: str, target: str, reader: Person) -> Button:
    return Button(
        label=LABELS[verb][reader.language],
        verb=verb,
        target=target,
        style="primary" if verb == "approve" else "danger" if verb == "deny" else None,
    )


def _awaits_asker(action: Action) -> bool:
    return action.state is State.PENDING and not action.approvals


def _edited(action: Action) -> str:
    return _EDITED[action.person.language] if action.edits and action.state is State.PENDING else ""


def _verbs(items: Sequence[Action]) -> list[str]:
    """The buttons that a card has, in order."""
    first, states = items[0], {action.state for action in items}
    undecided, is_open = any(map(_awaits_asker, items)), not states.isdisjoint(OPEN)
    undoable = any(action.state is State.DONE and action.undoable for action in items)
    shown = {
        "approve": undecided,
        "items": is_open and first.proposal,
        "edit": is_open and not first.proposal and first.editable,
        "deny": State.PENDING in states,
        "explain": undecided,
        "stop_waiting": not undecided and State.WAITING in states,
        "retry": not undecided and first.gated and states & {State.FAILED, State.UNKNOWN},
        "undo": not undecided and undoable and State.RUNNING not in states,
    }
    return [verb for verb, applies in shown.items() if applies]
