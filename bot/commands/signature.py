"""The signature under a person's mail."""

from collections.abc import Sequence

from bot.chat.events import Click
from bot.chat.menu import Option
from bot.chat.views import Button, Form, Input, Notice, View
from bot.commands.buttons import button
from bot.commands.registry import Request, command
from integrations.failures import BadInput
from integrations.wording import Text
from tools.mail.common import for_card

_MAX_LENGTH = 1000
_WORDS = {"off": "", "none": "", "없음": "", "끄기": "", "auto": None, "자동": None}
_SIGNATURE = Text("Signature", "서명")
_SAVE = Text("Save", "저장")
_EDIT = Text("Edit", "수정")
_IS = Text("Your mail ends with:\n{signature}", "메일 끝에 다음 서명을 넣습니다:\n{signature}")
_NONE = Text("I put no signature under your mail.", "메일에 서명을 넣지 않습니다.")
_TOO_LONG = Text(
    "A signature takes up to {limit} characters.", "서명은 {limit}자까지 쓸 수 있습니다."
)


async def _form(request: Request, click: Click) -> Form:
    title = request.say(_SIGNATURE)
    current = await request.services.accounts.signature(request.person)
    text = Input(name="text", label=title, value=current[:_MAX_LENGTH], long=True, required=False)
    return Form(title=title, submit=request.say(_SAVE), inputs=[text])


@button("signature", form=_form)
async def edit_signature(request: Request, click: Click) -> Sequence[View]:
    return await signature.handler(request, (click.values or {}).get("text", "").strip() or "off")


@command(
    "signature",
    Text("Show or set the signature under your mail", "메일 서명 보기와 바꾸기"),
    Option(
        "text",
        Text("The signature, off, or auto for Gmail's own", "서명, off, 또는 Gmail 서명은 auto"),
        required=False,
    ),
    example=Text("Ana Silva, Design", "김민지 드림"),
    rare=True,
)
async def signature(request: Request, text: str = "") -> list[Notice]:
    accounts, person = request.services.accounts, request.person
    if len(text) > _MAX_LENGTH:
        raise BadInput(_TOO_LONG.format(limit=_MAX_LENGTH))
    if text:
        await accounts.choose_signature(person, _WORDS.get(text.lower(), for_card(text)))
    current = await accounts.signature(person)
    edit = Button(label=request.say(_EDIT), verb="signature", target="-")
    shown = _IS.format(signature=current) if current else _NONE
    return [Notice(text=request.say(shown), buttons=[edit])]
