"""The authorisation-code flow with PKCE, at Google and at Microsoft."""

import logging
import re
from base64 import urlsafe_b64decode
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from pydantic import AliasChoices, BaseModel, Field

from integrations.accounts.login import NAMES, Kind, Login, Purpose, Tokens
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.http.client import Http, Response, down
from integrations.wording import Text

if TYPE_CHECKING:
    from oauthlib.oauth2 import WebApplicationClient

log = logging.getLogger(__name__)

GOOGLE_CALENDAR = "https://www.googleapis.com/calendar/v3"
GMAIL = "https://gmail.googleapis.com/gmail/v1/users/me"
_GOOGLE_REVOKE = "https://oauth2.googleapis.com/revoke"
GRAPH = "https://graph.microsoft.com/v1.0"
_GOOGLE_SCOPES = (
    "calendar.events",
    "calendar.freebusy",
    "calendar.calendarlist.readonly",
    "gmail.modify",
    "gmail.settings.basic",
)

_RECONNECT = Text(
    "{service} no longer accepts your sign-in. Link it again with /nod connect.",
    "{service} 로그인이 더 이상 유효하지 않습니다. /nod connect로 다시 연결해 주세요.",
)
_WRONG_CLIENT = Text(
    "{service} refuses Nodbot's own client id or secret. Ask whoever runs Nodbot to check them.",
    "{service}에서 Nodbot의 클라이언트 ID 또는 비밀 키를 거부했습니다. 운영자에게 문의해 주세요.",
)
_API_OFF = Text(
    "Whoever runs Nodbot must enable the Gmail API and the Google Calendar API in its Google Cloud "
    "project.",
    "운영자가 Google Cloud 프로젝트에서 Gmail API와 Google Calendar API를 사용 설정해야 합니다.",
)
_TOO_LITTLE = Text(
    "Neither mail nor the calendar was allowed, so nothing was linked. Try again, and tick one.",
    "메일과 캘린더 모두 허용되지 않아 연결하지 않았습니다. 권한을 선택하여 다시 시도해 주세요.",
)
_NOT_GRANTED = Text(
    "{service} wasn't told to allow that ({scope}). Link it again with /nod connect, and allow it.",
    "{service}에서 이 권한({scope})이 허용되지 않았습니다. /nod connect로 다시 연결해 주세요.",
)
_DECLINED = Text(
    "Access wasn't given, so nothing was linked.", "권한을 받지 못해 연결하지 않았습니다."
)
_ADMIN_CONSENT = Text(
    "Your organisation lets only an administrator allow this ({code}). Ask one to grant admin "
    "consent to Nodbot's app in Microsoft Entra, and then link again.",
    "조직에서 관리자만 이 권한을 허용할 수 있습니다({code}). 관리자에게 Microsoft Entra에서 Nodbot "
    "앱에 관리자 동의를 부여해 달라고 요청한 뒤 다시 연결해 주세요.",
)
_REFUSED = Text(
    "{service} refused the sign-in ({code}). Tell whoever runs Nodbot that code.",
    "{service}에서 로그인을 거부했습니다({code}). 운영자에게 이 코드를 알려 주세요.",
)
_NEEDS_AN_ADMIN = re.compile(r"AADSTS(65001|9009[45]|900941)\b|consent_required")


class NotOffered(Failure):
    """The account has no mail, or no calendar, though it may have the other."""


class NotGranted(Failure):
    """The person, or their organisation, didn't grant a scope that this needs."""

    def __init__(self, kind: Kind, scope: str) -> None:
        super().__init__(_NOT_GRANTED.format(service=NAMES[kind], scope=scope))


def refusal(kind: Kind, error: str, description: str) -> Failure:
    """Log why a sign-in was refused, and put that into words. A description may name a person."""
    codes = [*re.findall(r"^\w{1,40}", error), *re.findall(r"AADSTS\d+", description)[:1]]
    code = " ".join(codes) or "-"
    log.warning("%s refused a sign-in: %s", NAMES[kind], code)
    if _NEEDS_AN_ADMIN.search(code):
        return Failure(_ADMIN_CONSENT.format(code=code))
    if error in ("", "access_denied"):
        return Failure(_DECLINED)
    if error.endswith("_client"):  # invalid_client or unauthorized_client
        return Failure(_WRONG_CLIENT.format(service=NAMES[kind]))
    return Failure(_REFUSED.format(service=NAMES[kind], code=code))


class Revoked(Failure):
    """The service refuses the sign-in, so its owner must link the account again."""

    def __init__(self, kind: Kind) -> None:
        super().__init__(_RECONNECT.format(service=NAMES[kind]))


def with_api_on(answer: Response) -> Response:
    """Google lets people consent to an API that the operator has yet to enable."""
    if answer.status == 403 and b"accessNotConfigured" in answer.body:
        raise Failure(_API_OFF)
    return answer


@dataclass(frozen=True)
class Provider:
    """The addresses and scopes of one OAuth service."""

    kind: Kind
    authorize: str
    token: str
    profile: str
    scopes: tuple[str, ...]
    extras: Mapping[str, str]
    essential: Mapping[Purpose, str]
    """The scope without which each is of no use."""


GOOGLE = Provider(
    "google",
    "https://accounts.google.com/o/oauth2/v2/auth",
    "https://oauth2.googleapis.com/token",
    f"{GMAIL}/profile",
    ("openid", "email", *(f"https://www.googleapis.com/auth/{name}" for name in _GOOGLE_SCOPES)),
    {"access_type": "offline", "prompt": "consent"},  # or no refresh token comes
    {"calendar": "calendar.events", "mail": "gmail.modify"},
)


def microsoft(tenant: str) -> Provider:
    base = f"https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
    scopes = (
        "offline_access",
        "User.Read",
        "Calendars.ReadWrite",
        "Mail.ReadWrite",
        "Mail.Send",
        "MailboxSettings.ReadWrite",
    )
    extras = {"prompt": "select_account"}
    return Provider(
        "microsoft",
        f"{base}/authorize",
        f"{base}/token",
        f"{GRAPH}/me",
        scopes,
        extras,
        {"calendar": "Calendars.ReadWrite", "mail": "Mail.ReadWrite"},
    )


class _Grant(BaseModel):
    access_token: str
    refresh_token: str = ""
    expires_in: int = 3600
    scope: str = ""
    id_token: str = ""


class _Refusal(BaseModel):
    error: str = ""
    error_description: str = ""


class _Profile(BaseModel):
    mail: str | None = None
    name: str = Field(validation_alias=AliasChoices("email", "emailAddress", "userPrincipalName"))


@dataclass(frozen=True)
class OAuthApp:
    """Nodbot, as the operator registered it with a provider."""

    provider: Provider
    client_id: str
    client_secret: str
    proxy: str
    """If set, it takes the place of the scheme and host in all of the provider's addresses."""
    http: Http
    clock: Clock

    def locate(self, url: str) -> str:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        return self.proxy.rstrip("/") + url.removeprefix(origin) if self.proxy else url

    def consent_url(self, redirect: str, state: str, verifier: str) -> str:
        client = self._client()
        url = client.prepare_request_uri(
            self.provider.authorize,
            redirect_uri=redirect,
            scope=list(self.provider.scopes),
            state=state,
            code_challenge=client.create_code_challenge(verifier, "S256"),
            code_challenge_method="S256",
            **self.provider.extras,
        )
        return self.locate(url)

    async def redeem(self, code: str, redirect: str, verifier: str) -> Login:
        grant = await self._grant(
            self._client().prepare_request_body(
                code, redirect, code_verifier=verifier, client_secret=self.client_secret
            )
        )
        tokens, essential = self._tokens(grant, None), self.provider.essential
        lacks = tuple(purpose for purpose, scope in essential.items() if not tokens.allow(scope))
        if not grant.refresh_token or len(lacks) == len(essential):
            raise Failure(_TOO_LITTLE)
        me = await self._profile(grant)
        return Login(
            kind=self.provider.kind, address=me.mail or me.name, tokens=tokens, lacks=lacks
        )

    async def _profile(self, grant: _Grant) -> _Profile:
        """An ID token straight from the token endpoint needs no check of its signature."""
        if grant.id_token:
            with suppress(ValueError, IndexError):
                claims = urlsafe_b64decode(grant.id_token.split(".")[1] + "==")
                return _Profile.model_validate_json(claims)
        url, name = self.locate(self.provider.profile), NAMES[self.provider.kind]
        bearer = {"Authorization": f"Bearer {grant.access_token}"}
        return with_api_on(await self.http.request(name, "GET", url, headers=bearer)).read(_Profile)

    async def refreshed(self, old: Tokens) -> Tokens:
        body = self._client().prepare_refresh_body(
            refresh_token=old.refresh, client_id=self.client_id, client_secret=self.client_secret
        )
        return self._tokens(await self._grant(body, renewing=True), old)

    async def revoke(self, tokens: Tokens) -> None:
        """Only Google offers this. A token that is invalid already counts as revoked."""
        assert self.provider.kind == "google"
        service, url = NAMES["google"], self.locate(_GOOGLE_REVOKE)
        answer = await self.http.request(service, "POST", url, data={"token": tokens.refresh})
        if answer.status != 200 and not (answer.status == 400 and b"invalid_token" in answer.body):
            raise Failure(down(service))

    def _client(self) -> "WebApplicationClient":
        from oauthlib.oauth2 import WebApplicationClient

        return WebApplicationClient(self.client_id)

    async def _grant(self, form: str, *, renewing: bool = False) -> _Grant:
        kind, url = self.provider.kind, self.locate(self.provider.token)
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        answer = await self.http.request(NAMES[kind], "POST", url, data=form, headers=headers)
        if answer.status in (400, 401) and b"temporarily_unavailable" not in answer.body:
            said = replace(answer, status=200).read(_Refusal)
            failure = refusal(kind, said.error, said.error_description)
            ended = said.error in ("invalid_grant", "interaction_required")
            raise Revoked(kind) if renewing and ended else failure
        return answer.read(_Grant)

    def _tokens(self, grant: _Grant, old: Tokens | None) -> Tokens:
        """Microsoft gives a new refresh token each time, and Google none."""
        granted = tuple(each.rpartition("/")[2].lower() for each in unquote(grant.scope).split())
        return Tokens(
            access=grant.access_token,
            refresh=grant.refresh_token or (old.refresh if old else ""),
            scopes=granted or (old.scopes if old else None),
            expires_at=self.clock() + timedelta(seconds=grant.expires_in),
        )
