"""Shortens a tool's result so that it stays valid JSON, with whole items that keep their ids."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

_MIN_TEXT = 80
_MAIN_FIELDS = 4
_NOTE = "shortened"
_CUT = "… [shortened: {shown} of {whole} characters shown]"


def size_of(value: object) -> int:
    """Its size in bytes as JSON, with the spaces that `json.dumps` puts after separators."""
    encoded = to_json(value)
    return len(encoded) + encoded.count(b'":') + encoded.count(b',"')


def shortened_result(value: Any, size: int) -> Any:
    """Fit a result into `size` bytes: cut long texts, then items' minor fields, then items."""
    whole = size_of(value)
    if whole <= size:
        return value
    if size_of(brief := _texts_cut(value, _MIN_TEXT)) <= size:
        return _largest_fitting(lambda most: _texts_cut(value, most), _MIN_TEXT, whole, size)
    brief = brief if isinstance(brief, dict) else {"result": brief}
    noted = _main_fields(brief) | {_NOTE: "Some is left out. A read gives it all again."}
    fewest = _largest_fitting(lambda most: _lists_cut(noted, most), 0, whole, size)
    if size_of(fewest) <= max(size, 1000):
        return fewest
    return _largest_fitting(lambda most: _fields_cut(fewest, most), 1, whole, size) | {
        _NOTE: noted[_NOTE]
    }


def _largest_fitting(make: Callable[[int], Any], low: int, high: int, size: int) -> Any:
    """What the largest number that fits makes, or else what the lowest does."""
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if size_of(make(middle)) <= size else (low, middle - 1)
    return make(low)


def _texts_cut(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {k: v if k in ("id", "url") else _texts_cut(v, most) for k, v in value.items()}
    if isinstance(value, list):
        return [_texts_cut(each, most) for each in value]
    if isinstance(value, str) and len(value) > most + len(_CUT):
        return value[:most] + _CUT.format(shown=most, whole=len(value))
    return value


def _main_fields(result: dict[str, Any]) -> dict[str, Any]:
    def main(item: Any) -> Any:
        if not (isinstance(item, dict) and "id" in item):
            return item
        return {"id": item["id"]} | dict(list(item.items())[:_MAIN_FIELDS])

    return {k: list(map(main, v)) if isinstance(v, list) else v for k, v in result.items()}


def _lists_cut(value: Any, most: int) -> Any:
    if isinstance(value, dict):
        return {name: _lists_cut(each, most) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    # An item's own short list, such as a table's row, stays whole.
    kept = [each if size_of(each) < 1000 else _lists_cut(each, most) for each in value[:most]]
    return [*kept, f"… {len(value) - most} more left out"] if len(value) > most else kept


def _fields_cut(value: Any, most: int) -> Any:
    """Keep the first fields of a result that is one large mapping, with no list to shorten."""
    if not isinstance(value, dict):
        return value
    return {name: _fields_cut(each, most) for name, each in list(value.items())[:most]}
