"""The pages that link an account: the return from Google or Microsoft, and a password form."""

from collections.abc import Mapping
from html import escape

from aiohttp import web

from bot.chat.views import PASSWORD
from bot.commands.server_linking import link_server, server_form
from bot.commands.web_linking import CALLBACK, FORM, Attempt, WebLinking
from bot.people.profiles import People
from integrations.accounts.oauth import refusal
from integrations.failures import Failure
from integrations.wording import Text

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Nodbot</title>
{body}"""
_FORM = """<form method="post"><input type="hidden" name="state" value="{state}">
<button>{label}</button></form>"""
_INPUT = """<p><label>{label}<br><input name="{name}" type="{kind}" value="{value}" size="36"
autocapitalize="off" spellcheck="false"{required}></label></p>"""

_IS_IT_YOU = Text(
    "{name} on {platform} will be able to read and send as {address}. "
    "If you aren't {name}, or someone sent you this link, close this page.",
    "{platform}의 {name} 님이 {address} 계정의 메일과 일정을 읽고 보낼 수 있게 됩니다. "
    "{name} 님 본인이 아니거나 다른 사람에게 받은 링크라면 이 페이지를 닫아 주세요.",
)
_FOR_WHOM = Text(
    "This links an account for {name} on {platform}. If you aren't {name}, or someone sent you "
    "this link, close this page.",
    "{platform}의 {name} 님에게 계정을 연결합니다. {name} 님 본인이 아니거나 다른 사람에게 받은 "
    "링크라면 이 페이지를 닫아 주세요.",
)
_IT_IS = Text("That is me", "본인입니다")


def routes(linking: WebLinking, people: People, seconds: float) -> list[web.RouteDef]:
    async def returned(request: web.Request) -> web.Response:
        attempt = None
        try:
            given = await request.post() if request.method == "POST" else request.query
            attempt = await linking.take(str(given.get("state", "")))
            return _page(await carry_on(attempt, {k: str(v) for k, v in given.items()}))
        except Failure as failure:
            return _failure_page(failure, attempt)

    async def carry_on(attempt: Attempt, given: Mapping[str, str]) -> str:
        person, login = attempt.person, attempt.login
        if login is None:
            if not (code := given.get("code")):
                raise refusal(
                    attempt.kind, given.get("error", ""), given.get("error_description", "")
                )
            login = await linking.redeem(attempt, code)
            # Whoever opens a link that a colleague sent them would hand over their mailbox.
            if not await people.is_known_by(person, login.address):
                state = await linking.hold(attempt.model_copy(update={"login": login}))
                question = _IS_IT_YOU.format(
                    name=person.name, platform=person.platform.title(), address=login.address
                )
                form = _FORM.format(state=state, label=_IT_IS[person.language])
                return f"<p>{escape(question[person.language])}</p>{form}"
        login = await linking.accounts.link(person, login)
        return f"<p>{escape((await linking.finish(attempt, login))[person.language])}</p>"

    async def form(request: web.Request) -> web.Response:
        sent, state = request.method == "POST", request.query.get("state", "")
        try:
            attempt = await linking.take(state, use_up=False)
        except Failure as failure:
            return _failure_page(failure, None)
        person, kind = attempt.person, attempt.kind
        if kind not in ("caldav", "imap"):
            raise web.HTTPNotFound
        if not sent:
            return _page(_password_form(attempt, {}, ""))
        typed = {name: str(value) for name, value in (await request.post()).items()}
        try:
            login = await link_server(linking.accounts, person, kind, typed, seconds)
            await linking.take(state)
        except Failure as failure:
            return _page(_password_form(attempt, typed, failure.text[person.language]), 400)
        return _page(f"<p>{escape((await linking.finish(attempt, login))[person.language])}</p>")

    returns = [web.get(CALLBACK, returned, allow_head=False), web.post(CALLBACK, returned)]
    return [*returns, web.get(FORM, form), web.post(FORM, form)]


def _password_form(attempt: Attempt, typed: Mapping[str, str], fault: str) -> str:
    person = attempt.person
    form = server_form(person, attempt.kind)
    whose = _FOR_WHOM.format(name=person.name, platform=person.platform.title())[person.language]
    inputs = (
        _INPUT.format(
            label=escape(each.label),
            name=each.name,
            kind="password" if each.name == PASSWORD else "text",
            value="" if each.name == PASSWORD else escape(typed.get(each.name, each.value)),
            required=" required" if each.required else "",
        )
        for each in form.inputs
    )
    alert = f'<p role="alert"><strong>{escape(fault)}</strong></p>' if fault else ""
    ending = f"<p>{escape(form.note)}</p><button>{form.submit}</button></form>"
    opening = f'<h1>{form.title}</h1><p>{escape(whose)}</p>{alert}<form method="post">'
    return "".join([opening, *inputs, ending])


def _failure_page(failure: Failure, attempt: Attempt | None) -> web.Response:
    words = (
        [failure.text[attempt.person.language]] if attempt else [failure.text.en, failure.text.ko]
    )
    return _page("".join(f"<p>{escape(each)}</p>" for each in words), 400)


def _page(body: str, status: int = 200) -> web.Response:
    html = _PAGE.format(body=body)
    return web.Response(text=html, content_type="text/html", status=status, headers=_HEADERS)
