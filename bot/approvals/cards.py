"""What a card says about its action, and the buttons that it offers."""

from collections.abc import Sequence

from bot.approvals.action import Action
from bot.chat.views import Button, Card, Field
from bot.toolbox.outcome import State
from integrations.wording import Text
from tools.context import Person
from tools.when.spelling import spell

_APPROVED = Text(
    "⏳ Approved by {nodded}. Cards run in the order shown.",
    "⏳ {nodded} 님이 승인했습니다. 카드 순서대로 실행합니다.",
)
_STATUS = {
    State.PENDING: Text(
        "Waiting for {name} until {expiry}.", "{name} 님의 승인 대기 중. {expiry}까지."
    ),
    State.APPROVED: _APPROVED,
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
    "Approved by {nodded}. Policy needs more, so I have asked {awaited}, until {expiry}.",
    "{nodded} 님이 승인했습니다. 정책에 따라 {awaited} 님의 승인을 기다립니다. {expiry}까지.",
)
_ASKED_BY = Text("Asked by", "요청한 사람")
_EDITED = Text("✏️ Edited. ", "✏️ 수정됨. ")
LABELS = {
    "approve": Text("Approve", "승인"),
    "approve_all": Text("Approve all", "모두 승인"),
    "edit": Text("Edit", "수정"),
    "deny": Text("Deny", "거절"),
    "explain": Text("Deny with reason", "사유와 함께 거절"),
    "retry": Text("Retry", "다시 시도"),
    "undo": Text("Undo", "되돌리기"),
    "change": Text("Change time", "시각 변경"),
}
"""Buttons, by verb."""
REVIEWERS_VERBS = ("approve", "deny", "explain")
_MAX_DETAIL = 500
_GIVE_A_REMINDER = ("set_reminder", "schedule_task", "update_reminder")


def edition_of(batch: Sequence[Action]) -> str:
    """Changes with every edit, so that a stale "Approve all" can't approve new content."""
    return str(sum(action.revision for action in batch))


def card_for(action: Action, others: Sequence[Action]) -> Card:
    """The asker's card. `others` holds the current actions of its batch."""
    person = action.person
    edited = _EDITED[person.language] if action.edits and action.state is State.PENDING else ""
    batch = [other for other in others if other.batch == action.batch]
    everything = f"{action.id}.{edition_of(batch)}"
    buttons = [
        _button(verb, everything if verb == "approve_all" else action.id, person)
        for verb in _verbs(action, batch)
    ]
    if action.state is State.DONE and action.tool in _GIVE_A_REMINDER and action.result:
        buttons.append(_button("change", str(action.result["id"]), person))
    return Card(
        id=action.slot,
        group=action.batch,
        title=action.title,
        fields=list(action.fields),
        status=edited + _status(action, person),
        buttons=buttons,
    )


def card_for_reviewer(action: Action, reviewer: Person) -> Card:
    """Another approver's card. It belongs to one revision, so an edit withdraws it."""
    undecided = action.state is State.PENDING and reviewer.id not in action.approvals
    asker = Field(label=_ASKED_BY[reviewer.language], value=action.person.name)
    return Card(
        id=action.id,
        title=action.title,
        fields=[asker, *action.fields],
        status=_status(action, reviewer),
        buttons=[_button(v, action.id, reviewer) for v in REVIEWERS_VERBS if undecided],
    )


def _status(action: Action, reader: Person) -> str:
    reason, asker = action.reason and f"“{action.reason}”", action.person.name
    awaited = [each.name for each in action.reviewers if each.id not in action.approvals]
    text = (
        _WITH_OTHERS
        if action.state is State.PENDING and action.approvals
        else _STATUS[action.state]
    )
    if action.state is State.EXPIRED and action.ends_at == action.expires_at:
        text = TIME_PASSED
    status = text.format(
        name=action.denier or asker,
        nodded=", ".join(action.approvals.values()) or asker,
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


def _verbs(action: Action, batch: Sequence[Action]) -> list[str]:
    edit = ["edit"] * action.editable
    if action.state is State.PENDING and action.approvals:
        return [*edit, "deny"]
    if action.state is State.PENDING:
        # On the last card only: by the time that it is shown, so are the others.
        waiting = [other.id for other in batch if other.state is State.PENDING]
        together = ["approve_all"] if len(waiting) > 1 and waiting[-1] == action.id else []
        return ["approve", *together, *edit, "deny", "explain"]
    if action.state in (State.FAILED, State.UNKNOWN) and action.gated:
        return ["retry"]
    return ["undo"] if action.state is State.DONE and action.undoable else []
