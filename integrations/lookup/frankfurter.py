"""Central banks' daily reference rates, from Frankfurter."""

import datetime as dt
from decimal import Decimal
from typing import Annotated

from pydantic import BaseModel, Field

from integrations.http.client import Http

SERVICE = "Frankfurter"

_SMALL = Decimal("0.01")


class Rate(BaseModel):
    """One day's exchange rate."""

    date: dt.date
    rate: Annotated[Decimal, Field(gt=0)]


class Frankfurter:
    """The client of Frankfurter."""

    def __init__(self, http: Http, url: str) -> None:
        self._http = http
        self._url = url.rstrip("/")

    async def rate(self, base: str, quote: str, day: dt.date | None) -> Rate | None:
        """The last rate published by that day, or None if there is none for these codes."""
        direct = await self._published(base, quote, day)
        if direct is None or direct.rate >= _SMALL:
            return direct
        # Rounding can leave a small rate two digits (0.00069), while its inverse keeps six.
        inverse = await self._published(quote, base, day)
        return Rate(date=inverse.date, rate=1 / inverse.rate) if inverse else direct

    async def _published(self, base: str, quote: str, day: dt.date | None) -> Rate | None:
        url, query = f"{self._url}/v2/rate/{base}/{quote}", {"date": str(day)} if day else {}
        response = await self._http.look_up(SERVICE, "GET", url, params=query)
        return None if response.status in (404, 422) else response.read(Rate)
