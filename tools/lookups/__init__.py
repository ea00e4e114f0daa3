"""Rates, prices, weather, the web and translation. Each answer names its source and its date."""

from tools.lookups.rates import get_exchange_rate
from tools.lookups.stocks import get_stock_price
from tools.lookups.translation import translate
from tools.lookups.weather import get_weather
from tools.lookups.web import read_url, search_web

__all__ = [
    "get_exchange_rate",
    "get_stock_price",
    "get_weather",
    "read_url",
    "search_web",
    "translate",
]
