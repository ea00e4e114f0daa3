"""Open-Meteo's two endpoints, as its documentation describes them."""

from contextlib import asynccontextmanager
from datetime import timedelta
from zoneinfo import ZoneInfo

from aiohttp import web

from tests.fakes.base import loopback
from tests.fakes.lookups import KEY

_PLACES = [
    ({"Seoul", "서울특별시"}, "Seoul", 37.57, "Asia/Seoul", "South Korea", 10_000_000),
    ({"Suwon", "수원시"}, "Suwon", 37.29, "Asia/Seoul", "South Korea", 1_200_000),
    ({"Paris", "파리"}, "Paris", 33.66, "America/Chicago", "United States", 25_000),
    ({"Paris", "파리"}, "Paris", 48.85, "Europe/Paris", "France", 2_100_000),
    ({"Oslo"}, "Oslo", 59.91, "Europe/Oslo", "Norway", 580_000),
]
_CURRENT = {
    "temperature_2m": 5.0,
    "apparent_temperature": 2.0,
    "relative_humidity_2m": 40,
    "weather_code": 0,
    "wind_speed_10m": 8.0,
}
_DAILY = {
    "weather_code": 0,
    "temperature_2m_max": 10.0,
    "temperature_2m_min": 0.0,
    "apparent_temperature_max": 7.0,
    "relative_humidity_2m_mean": 45,
    "precipitation_probability_max": 5,
}


class WeatherService:
    def __init__(self, clock):
        self._clock = clock
        self.broken = None
        """A response to give instead."""

    @asynccontextmanager
    async def serving(self):
        routes = web.get("/v1/search", self._search), web.get("/v1/forecast", self._forecast)
        async with loopback(*routes) as url:
            self.settings = {"OPEN_METEO_URL": url, "OPEN_METEO_GEOCODING_URL": url}
            yield self

    async def _search(self, request):
        if self.broken:
            return self.broken()
        if request.query.get("apikey", KEY) != KEY:
            refusal = {"error": True, "reason": "The supplied API key is invalid."}
            return web.json_response(refusal, status=400)
        name, _, country = (part.strip() for part in request.query["name"].partition(","))
        korean = request.query["language"] == "ko"
        results = [
            {
                "name": max(names) if korean else label,
                "latitude": latitude,
                "longitude": 0,
                "country": land,
            }
            | {"population": population}
            for names, label, latitude, _, land, population in _PLACES
            if name.title() in names and country in ("", land)
        ]
        return web.json_response({"results": results} if results else {})

    async def _forecast(self, request):
        query = request.query
        current, daily = query["current"].split(","), query["daily"].split(",")
        days = int(query["forecast_days"])
        if set(current) - set(_CURRENT) or set(daily) - set(_DAILY) or days > 16:
            return web.json_response({"error": True, "reason": "invalid"}, status=400)
        zone = next(place[3] for place in _PLACES if place[2] == float(query["latitude"]))
        now = self._clock().astimezone(ZoneInfo(zone))

        def value(name, celsius):
            convert = "temperature" in name and query["temperature_unit"] == "fahrenheit"
            return celsius * 9 / 5 + 32 if convert else celsius

        dates = [str(now.date() + timedelta(days=n)) for n in range(days)]
        return web.json_response(
            {
                "timezone": zone,
                "current": {"time": f"{now:%Y-%m-%dT%H:%M}"}
                | {name: value(name, _CURRENT[name]) for name in current},
                "daily": {"time": dates} | {n: [value(n, _DAILY[n])] * days for n in daily},
            }
        )
