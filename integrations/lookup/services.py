"""The lookup services, as the operator has set them up."""

from pydantic import BaseModel, Field

from integrations.fields import Token, Url
from integrations.http.client import Http
from integrations.http.guard import Guard
from integrations.lookup.finnhub import Finnhub
from integrations.lookup.frankfurter import Frankfurter
from integrations.lookup.open_meteo import OpenMeteo
from integrations.lookup.pages import Pages
from integrations.lookup.search import Brave, SearchEngine, Searxng, Tavily, Wikipedia


class LookupSettings(BaseModel, frozen=True):
    """Each field's alias is its setting. A field that is kept out of `repr` is a secret."""

    weather_url: Url = Field("https://api.open-meteo.com", alias="OPEN_METEO_URL")
    geocoding_url: Url = Field(
        "https://geocoding-api.open-meteo.com", alias="OPEN_METEO_GEOCODING_URL"
    )
    weather_key: Token = Field("", alias="OPEN_METEO_API_KEY", repr=False)
    frankfurter_url: Url = Field("https://api.frankfurter.dev", alias="FRANKFURTER_URL")
    finnhub_url: Url = Field("https://api.finnhub.io/api/v1", alias="FINNHUB_URL")
    finnhub_key: Token = Field("", alias="FINNHUB_API_KEY", repr=False)
    wikipedia_url: Url = Field("https://{language}.wikipedia.org", alias="WIKIPEDIA_URL")
    tavily_url: Url = Field("https://api.tavily.com", alias="TAVILY_URL")
    tavily_key: Token = Field("", alias="TAVILY_API_KEY", repr=False)
    brave_url: Url = Field("https://api.search.brave.com", alias="BRAVE_URL")
    brave_key: Token = Field("", alias="BRAVE_API_KEY", repr=False)
    searxng_url: Url = Field("", alias="SEARXNG_URL")


class Lookups:
    """Makes the client of each lookup service."""

    def __init__(self, http: Http, settings: LookupSettings, contact: str = "") -> None:
        self.weather = OpenMeteo(
            http, settings.weather_url, settings.geocoding_url, settings.weather_key
        )
        self.rates = Frankfurter(http, settings.frankfurter_url)
        self.stocks = Finnhub(http, settings.finnhub_url, settings.finnhub_key)
        self.engine = _search_engine(http, settings, contact)
        # The networks that the operator opens are for people's own servers, not for a model.
        self.pages = Pages(http, Guard())


def _search_engine(http: Http, settings: LookupSettings, contact: str) -> SearchEngine:
    if settings.tavily_key:
        return Tavily(http, settings.tavily_url.rstrip("/"), settings.tavily_key)
    if settings.brave_key:
        return Brave(http, settings.brave_url.rstrip("/"), settings.brave_key)
    if settings.searxng_url:
        return Searxng(http, settings.searxng_url.rstrip("/"))
    return Wikipedia(http, settings.wikipedia_url.rstrip("/"), contact)
