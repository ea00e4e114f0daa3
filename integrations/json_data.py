"""JSON as Python holds it: a tool's arguments and results, and what outside services send."""

from collections.abc import Iterator
from typing import Any

Json = dict[str, Any]


def texts_in(value: object) -> Iterator[str]:
    """Every string, number and boolean inside a value, as text."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            yield from texts_in(each)
    elif value is not None:
        yield str(value)
