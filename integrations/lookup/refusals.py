"""What it means when a service says no."""

from integrations.failures import Failure
from integrations.http.client import Response
from integrations.wording import Text

_BAD_KEY = Text(
    "{service} refused Nodbot's key. Whoever runs Nodbot should check {setting}.",
    "{service}에서 Nodbot의 키를 거부했습니다. 운영자가 {setting} 설정을 확인해야 합니다.",
)
_USED_UP = Text(
    "{service} says that Nodbot has reached its usage limit, so please try again later.",
    "{service}의 사용 한도에 도달했습니다. 나중에 다시 시도해 주세요.",
)
_LIMIT_STATUSES = (402, 429, 432, 433)  # the last two are Tavily's own
# Brave refuses a key with 422, and Open-Meteo with 400.
_SAYS_BAD_KEY = (b"SUBSCRIPTION_TOKEN_INVALID", b"API key is invalid")


def accepted(response: Response, setting: str) -> Response:
    """The response, unless it refuses the key that `setting` holds, or names a limit."""
    in_words = response.status in (400, 422) and any(s in response.body for s in _SAYS_BAD_KEY)
    if response.status in (401, 403) or in_words:
        raise Failure(_BAD_KEY.format(service=response.service, setting=setting))
    return within_limit(response)


def within_limit(response: Response) -> Response:
    if response.status in _LIMIT_STATUSES:
        raise Failure(_USED_UP.format(service=response.service))
    return response
