"""The authorisation-code flow with PKCE, at Google and at Microsoft."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pydantic import AliasChoices, BaseModel, Field

from integrations.accounts.login import NAMES, Kind, Login, Tokens
from integrations.clock import Clock
from integrations.failures import Failure
from integrations.http.client import Http, Response, down
from integrations.wording import Text

if TYPE_CHECKING:
    from oauthlib.oauth2 import WebApplicationClient

GOOGLE_CALENDAR = "https://www.googleapis.com/calendar/v3"
GMAIL = "https://gmail.googleapis.com/gmail/v1/users/me"
_GOOGLE_REVOKE = "https://oauth2.googleapis.com/revoke"
GRAPH = "https://graph.microsoft.com/v1.0"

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
    "Some permissions were left unticked, so nothing was linked. Try again and allow them all.",
    "일부 권한이 허용되지 않아 연결하지 않았습니다. 모든 권한을 허용하여 다시 시도해 주세요.",
)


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


GOOGLE = Provider(
    "google",
    "https://accounts.google.com/o/oauth2/v2/auth",
    "https://oauth2.googleapis.com/token",
    f"{GMAIL}/profile",
    tuple(
        f"https://www.googleapis.com/auth/{name}"
        for name in ("calendar.events", "calendar.freebusy", "gmail.modify")
    ),
    {"access_type": "offline", "prompt": "consent"},  # or no refresh token comes
)


def microsoft(tenant: str) -> Provider:
    base = f"https://login.microsoftonline.com/{tenant}/oauth2/v2.0"
    scopes = "offline_access", "User.Read", "Calendars.ReadWrite", "Mail.ReadWrite", "Mail.Send"
    extras = {"prompt": "select_account"}
    return Provider(
        "microsoft", f"{base}/authorize", f"{base}/token", f"{GRAPH}/me", scopes, extras
    )


class _Grant(BaseModel):
    access_token: str
    refresh_token: str = ""
    expires_in: int = 3600
    scope: str = ""


class _Profile(BaseModel):
    mail: str | None = None
    name: str = Field(validation_alias=AliasChoices("emailAddress", "userPrincipalName"))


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
        granted = grant.scope.casefold()
        wanted = (each.casefold() for each in self.provider.scopes if each != "offline_access")
        if not grant.refresh_token or (granted and not all(each in granted for each in wanted)):
            raise Failure(_TOO_LITTLE)
        kind, bearer = self.provider.kind, {"Authorization": f"Bearer {grant.access_token}"}
        url = self.locate(self.provider.profile)
        answer = await self.http.request(NAMES[kind], "GET", url, headers=bearer)
        me = with_api_on(answer).read(_Profile)
        return Login(kind=kind, address=me.mail or me.name, tokens=self._tokens(grant, ""))

    async def refreshed(self, old: Tokens) -> Tokens:
        body = self._client().prepare_refresh_body(
            refresh_token=old.refresh, client_id=self.client_id, client_secret=self.client_secret
        )
        return self._tokens(await self._grant(body), old.refresh)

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

    async def _grant(self, form: str) -> _Grant:
        kind, url = self.provider.kind, self.locate(self.provider.token)
        headers = {"Content-Type": "application/x-www-form-urlencoded"}
        answer = await self.http.request(NAMES[kind], "POST", url, data=form, headers=headers)
        if answer.status in (400, 401) and b"temporarily_unavailable" not in answer.body:
            if b"_client" in answer.body:  # invalid_client or unauthorized_client
                raise Failure(_WRONG_CLIENT.format(service=NAMES[kind]))
            raise Revoked(kind)
        return answer.read(_Grant)

    def _tokens(self, grant: _Grant, refresh: str) -> Tokens:
        """Microsoft gives a new refresh token each time, and Google none."""
        return Tokens(
            access=grant.access_token,
            refresh=grant.refresh_token or refresh,
            expires_at=self.clock() + timedelta(seconds=grant.expires_in),
        )
