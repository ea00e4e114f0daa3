import pytest
from aiohttp import web


async def test_now_and_the_forecast_in_either_unit(use):
    celsius = (await use("get_weather", city="Seoul")).result
    fahrenheit = (await use("get_weather", city="Seoul", unit="F", days=7)).result
    now = celsius["now"]
    assert (now["temperature"], now["feels_like"], now["humidity_percent"]) == (5, 2, 40)
    assert (fahrenheit["now"]["temperature"], len(fahrenheit["forecast"])) == (41, 7)


@pytest.mark.parametrize(
    ("city", "place"),
    [
        ("서울", "서울특별시, South Korea"),
        ("서울시", "서울특별시, South Korea"),
        ("수원", "수원시, South Korea"),
        ("파리", "파리, France"),
        ("Paris, United States", "Paris, United States"),
    ],
)
async def test_cities_are_found_as_people_name_them(use, city, place):
    assert (await use("get_weather", city=city)).result["place"] == place


async def test_an_unknown_city_is_never_given_weather(use):
    assert "no place called" in (await use("get_weather", city="Atlantis")).error


@pytest.mark.parametrize(
    "answer", [{"status": 503}, {"text": "<html>"}, {"text": "[]"}, {"text": " " * 3_000_000}]
)
async def test_a_broken_service_is_one_sentence(use, weather, answer):
    weather.broken = lambda: web.Response(**answer)
    assert "Open-Meteo is" in (await use("get_weather", city="Seoul")).error
