"""The weather now and in the days ahead."""

from collections.abc import Sequence
from typing import Annotated, TypeVar

from pydantic import BeforeValidator, Field

from integrations.failures import BadInput
from integrations.json_data import Json
from integrations.lookup.open_meteo import Daily, Unit
from integrations.wording import Language, Text
from tools import Context, Effect, tool
from tools.arguments import Line
from tools.examples import lookups as examples
from tools.when.spelling import weekday

Value = TypeVar("Value")

_NO_SUCH_CITY = Text(
    "I found no place called “{city}”. Try a nearby city, or add the country: “Paris, France”.",
    "“{city}”(이)라는 곳을 찾지 못했습니다. 가까운 도시나 영어 이름으로 다시 시도해 주세요.",
)
_CONDITIONS = {  # by WMO code
    (0,): Text("clear", "맑음"),
    (1,): Text("mainly clear", "대체로 맑음"),
    (2,): Text("partly cloudy", "구름 조금"),
    (3,): Text("overcast", "흐림"),
    (45, 48): Text("fog", "안개"),
    (51, 53, 55): Text("drizzle", "이슬비"),
    (56, 57, 66, 67): Text("freezing rain", "어는 비"),
    (61, 63): Text("rain", "비"),
    (65,): Text("heavy rain", "강한 비"),
    (71, 73, 77): Text("snow", "눈"),
    (75,): Text("heavy snow", "많은 눈"),
    (80, 81, 82): Text("showers", "소나기"),
    (85, 86): Text("snow showers", "소낙눈"),
    (95,): Text("thunderstorm", "뇌우"),
    (96, 99): Text("thunderstorm with hail", "우박을 동반한 뇌우"),
}
_NOW = Text(
    "{place}: {condition}, {temperature}{unit} (feels like {feels_like}{unit}), "
    "humidity {humidity_percent}%",
    "{place}: {condition}, {temperature}{unit} (체감 {feels_like}{unit}), 습도 {humidity_percent}%",
)
_DAY = Text(
    "{weekday} {date}: {condition}, {low} to {high}{unit}, "
    "{precipitation_chance_percent}% chance of rain or snow",
    "{date} {weekday}: {condition}, {low}~{high}{unit}, 강수 확률 {precipitation_chance_percent}%",
)
_SOURCE = Text("Source: {source}", "출처: {source}")
UNITS = {"celsius": "°C", "fahrenheit": "°F"}


def _unit_name(value: object) -> object:
    word = str(value).lower().lstrip("°")
    names = {"c": "celsius", "섭씨": "celsius", "f": "fahrenheit", "화씨": "fahrenheit"}
    return names.get(word, word)


def _show(language: Language, _: Json, found: Json) -> str:
    def line(text: Text, facts: Json) -> str:
        known = {name: "?" if value is None else value for name, value in facts.items()}
        return text.format(place=found["place"], unit=UNITS[found["unit"]], **known)[language]

    days = [line(_DAY, day) for day in found["forecast"]]
    source = _SOURCE.format(source=found["source"])[language]
    return "\n".join([line(_NOW, found["now"]), *days, source])


@tool(category="lookup", effect=Effect.READ, public=True, examples=examples.WEATHER, show=_show)
async def get_weather(
    ctx: Context,
    city: Annotated[Line, "In any language; add the country if unclear: Paris, France"],
    days: Annotated[int, Field(ge=1, le=16), "Days of forecast, counting today"] = 3,
    unit: Annotated[Unit, BeforeValidator(_unit_name)] = "celsius",
) -> Json:
    """Get a city's weather now and its daily forecast."""
    place = await ctx.lookups.weather.find(city)
    if place is None:
        raise BadInput(_NO_SUCH_CITY.format(city=city))
    forecast = await ctx.lookups.weather.forecast(place, days, unit)
    now = forecast.current
    return {
        "place": place.label,
        "zone": forecast.timezone,
        "unit": unit,
        "now": {
            "time": now.time,
            "condition": _condition(ctx, now.weather_code),
            "temperature": now.temperature_2m,
            "feels_like": now.apparent_temperature,
            "humidity_percent": now.relative_humidity_2m,
            "wind_mph" if unit == "fahrenheit" else "wind_kmh": now.wind_speed_10m,
        },
        "forecast": [_day(ctx, forecast.daily, n) for n in range(len(forecast.daily.time))],
        "source": "Open-Meteo",
    }


def _day(ctx: Context, daily: Daily, number: int) -> Json:
    def of(series: Sequence[Value]) -> Value | None:
        return series[number] if number < len(series) else None

    return {
        "date": daily.time[number],
        "weekday": ctx.say(weekday(daily.time[number])),
        "condition": _condition(ctx, of(daily.weather_code)),
        "high": of(daily.temperature_2m_max),
        "low": of(daily.temperature_2m_min),
        "feels_like_high": of(daily.apparent_temperature_max),
        "humidity_percent": of(daily.relative_humidity_2m_mean),
        "precipitation_chance_percent": of(daily.precipitation_probability_max),
    }


def _condition(ctx: Context, code: int | None) -> str | None:
    return next((ctx.say(name) for codes, name in _CONDITIONS.items() if code in codes), None)
