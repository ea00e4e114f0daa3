"""The page that a browser comes back to from Google or Microsoft."""

from html import escape

from aiohttp import web

from bot.commands.oauth_linking import CALLBACK, Attempt, OAuthLinking
from bot.people.profiles import People
from integrations.failures import BadInput, Failure
from integrations.wording import Text

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'",
    "Cache-Control": "no-store",
    "Referrer-Policy": "no-referrer",
}
_PAGE = """<!doctype html><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<title>Nodbot</title>
{body}"""
_FORM = """<form method="post"><input type="hidden" name="state" value="{state}">
<button>{label}</button></form>"""

_DECLINED = Text(
    "Access wasn't given, so nothing was linked.", "권한을 받지 못해 연결하지 않았습니다."
)
_IS_IT_YOU = Text(
    "{name} on {platform} will be able to read and send as {address}. "
    "If you aren't {name}, or someone sent you this link, close this page.",
    "{platform}의 {name} 님이 {address} 계정의 메일과 일정을 읽고 보낼 수 있게 됩니다. "
    "{name} 님 본인이 아니거나 다른 사람에게 받은 링크라면 이 페이지를 닫아 주세요.",
)
_IT_IS = Text("That is me", "본인입니다")


def routes(consent: OAuthLinking, people: People) -> list[web.RouteDef]:
    async def returned(request: web.Request) -> web.Response:
        attempt = None
        try:
            given = await request.post() if request.method == "POST" else request.query
            attempt = await consent.take(str(given.get("state", "")))
            return _page(await carry_on(attempt, str(given.get("code", ""))))
        except Failure as failure:
            languages = [attempt.person.language] if attempt else ["en", "ko"]
            words = (failure.text["ko" if each == "ko" else "en"] for each in languages)
            return _page("".join(f"<p>{escape(each)}</p>" for each in words), 400)

    async def carry_on(attempt: Attempt, code: str) -> str:
        person, login = attempt.person, attempt.login
        if login is None:
            if not code:
                raise BadInput(_DECLINED)
            login = await consent.redeem(attempt, code)
            # Whoever opens a link that a colleague sent them would hand over their mailbox.
            if not await people.is_known_by(person, login.address):
                state = await consent.hold(attempt.model_copy(update={"login": login}))
                question = _IS_IT_YOU.format(
                    name=person.name, platform=person.platform.title(), address=login.address
                )
                form = _FORM.format(state=state, label=_IT_IS[person.language])
                return f"<p>{escape(question[person.language])}</p>{form}"
        return f"<p>{escape((await consent.finish(attempt, login))[person.language])}</p>"

    return [web.get(CALLBACK, returned, allow_head=False), web.post(CALLBACK, returned)]


def _page(body: str, status: int = 200) -> web.Response:
    html = _PAGE.format(body=body)
    return web.Response(text=html, content_type="text/html", status=status, headers=_HEADERS)
