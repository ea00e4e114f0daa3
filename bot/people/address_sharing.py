"""Asks whether colleagues may see a linked address, where the platform gives them none."""

from dataclasses import dataclass

from bot.chat.views import Button, Notice
from bot.people.profiles import People
from integrations.accounts.vault import Vault
from integrations.failures import BadInput
from integrations.store.database import derive_id
from integrations.wording import Text
from tools.context import Person

SHARE, HIDE = "share_address", "hide_address"

_QUESTION = Text(
    "{platform} gives your colleagues no email address for you. May I use {address} when they "
    "mail or invite you by name? Everyone in that channel would see it.",
    "{platform}에서는 동료에게 이메일 주소를 알려 주지 않습니다. 동료가 이름으로 메일이나 초대를 "
    "보낼 때 {address} 주소를 써도 될까요? 그 채널의 모든 사람이 주소를 보게 됩니다.",
)
_LABELS = {SHARE: Text("Share address", "주소 공개"), HIDE: Text("Keep private", "비공개")}
_STATES = {
    True: Text(
        "Colleagues can see and use {address}.", "동료가 {address} 주소를 보고 쓸 수 있습니다."
    ),
    False: Text("Colleagues can't see {address}.", "동료는 {address} 주소를 볼 수 없습니다."),
}
_NOT_LINKED = Text(
    "That account is no longer linked. See /nod connect.",
    "더 이상 연결되어 있지 않은 계정입니다. /nod connect에서 확인해 주세요.",
)


@dataclass(frozen=True)
class AddressSharing:
    """Makes the notices that ask for, show and withdraw that consent."""

    people: People
    vault: Vault

    async def with_question(self, person: Person, address: str, text: str) -> Notice:
        """The text, and then the question if it applies and has not been answered."""
        answers, address = await self._answers(person), address.lower()
        unanswered = address in answers and answers[address] is None
        if not (unanswered and await self.people.lacks_work_address(person)):
            return Notice(text=text)
        question = _QUESTION.format(platform=person.platform.title(), address=address)
        buttons = [_button(person, address, verb) for verb in (SHARE, HIDE)]
        return Notice(text=f"{text}\n{question[person.language]}", buttons=buttons)

    async def states(self, person: Person) -> list[Notice]:
        """How each linked address stands, with a button that changes it."""
        if not await self.people.lacks_work_address(person):
            return []
        answers = await self._answers(person)
        return [_state(person, address, bool(shared)) for address, shared in answers.items()]

    async def answer(self, person: Person, target: str, *, shared: bool) -> Notice:
        """Record a click on one of the buttons."""
        for address in await self._answers(person):
            if _target(person, address) == target:
                await self.vault.share(person.id, address, shared=shared)
                return _state(person, address, shared)
        raise BadInput(_NOT_LINKED)

    async def _answers(self, person: Person) -> dict[str, bool | None]:
        rows = await self.vault.linked(person.id)
        return {row.address: row.shared for row in rows if row.address}


def _state(person: Person, address: str, shared: bool) -> Notice:
    text = _STATES[shared].format(address=address)[person.language]
    return Notice(text=text, buttons=[_button(person, address, HIDE if shared else SHARE)])


def _button(person: Person, address: str, verb: str) -> Button:
    return Button(label=_LABELS[verb][person.language], verb=verb, target=_target(person, address))


def _target(person: Person, address: str) -> str:
    """A button's target. It names the address, so an old button can't share a newer one."""
    return derive_id(person.id, address)[:16]
