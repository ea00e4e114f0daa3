"""Places and forecasts from Open-Meteo."""

import re
from collections.abc import Mapping
from datetime import date
from typing import Literal

from pydantic import BaseModel

from integrations.http.client import Http, Response
from integrations.lookup.refusals import accepted

Unit = Literal["celsius", "fahrenheit"]

_SERVICE = "Open-Meteo"
# The geocoder matches two-letter names exactly, and files these cities under longer names.
_KOREAN_CITIES = {
    "서울": "Seoul", "부산": "Busan", "인천": "Incheon", "대구": "Daegu", "대전": "Daejeon",
    "광주": "Gwangju", "울산": "Ulsan", "세종": "Sejong", "제주": "Jeju", "서귀포": "Seogwipo",
}  # fmt: skip


class City(BaseModel):
    """A place that a name may mean."""

    name: str
    latitude: float
    longitude: float
    admin1: str = ""
    country: str = ""
    population: int = 0

    @property
    def label(self) -> str:
        return ", ".join(dict.fromkeys(filter(None, [self.name, self.admin1, self.country])))


class _Matches(BaseModel):
    results: list[City] = []


class Current(BaseModel):
    """The weather now."""

    time: str
    temperature_2m: float | None = None
    apparent_temperature: float | None = None
    relative_humidity_2m: int | float | None = None
    weather_code: int | None = None
    wind_speed_10m: float | None = None


class Daily(BaseModel):
    """The weather of each coming day."""

    time: list[date]
    weather_code: list[int | None] = []
    temperature_2m_max: list[float | None] = []
    temperature_2m_min: list[float | None] = []
    apparent_temperature_max: list[float | None] = []
    relative_humidity_2m_mean: list[int | float | None] = []
    precipitation_probability_max: list[int | float | None] = []


class Forecast(BaseModel):
    """One place's weather."""

    timezone: str
    current: Current
    daily: Daily


class OpenMeteo:
    """The client of Open-Meteo."""

    def __init__(self, http: Http, url: str, geocoding_url: str, key: str) -> None:
        self._http = http
        self._url = url.rstrip("/")
        self._geocoding_url = geocoding_url.rstrip("/")
        self._key = {"apikey": key} if key else {}

    async def find(self, name: str) -> City | None:
        """The most populous place of that name: the service may rank a hamlet first."""
        for query in _spellings(name):
            response = await self._get(f"{self._geocoding_url}/v1/search", {"count": 10, **query})
            matches = response.read(_Matches)
            wanted = query["name"].partition(",")[0].casefold()
            exact = [city for city in matches.results if city.name.casefold() == wanted]
            if matches.results:
                return max(matches.results[:1] + exact, key=lambda city: city.population)
        return None

    async def forecast(self, city: City, days: int, unit: Unit) -> Forecast:
        query: dict[str, str | float] = {
            "latitude": city.latitude,
            "longitude": city.longitude,
            "timezone": "auto",
            "forecast_days": days,
            "temperature_unit": unit,
            "wind_speed_unit": "mph" if unit == "fahrenheit" else "kmh",
            "current": ",".join(name for name in Current.model_fields if name != "time"),
            "daily": ",".join(name for name in Daily.model_fields if name != "time"),
        }
        return (await self._get(f"{self._url}/v1/forecast", query)).read(Forecast)

    async def _get(self, url: str, query: Mapping[str, str | float]) -> Response:
        response = await self._http.look_up(_SERVICE, "GET", url, params={**query, **self._key})
        return accepted(response, "OPEN_METEO_API_KEY")


def _spellings(name: str) -> list[dict[str, str]]:
    if not re.search("[가-힣]", name):
        return [{"name": name, "language": "en"}]
    stem = re.sub(r"(?<=..)(특별자치[시도]|특별시|광역시|시|도)$", "", name)
    korean = [{"name": form, "language": "ko"} for form in dict.fromkeys([name, stem, f"{stem}시"])]
    if stem in _KOREAN_CITIES:
        return [{"name": _KOREAN_CITIES[stem], "language": "ko", "countryCode": "KR"}, *korean]
    return korean
