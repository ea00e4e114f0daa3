"""Reads numbers as people write them in cells."""

import re
from decimal import Decimal

_SIGNS = r"[$€£¥₩￦\\]|USD|EUR|KRW|GBP|JPY"  # Korean Windows saves the won sign as a backslash
_MEASURES = r"원|달러|[개명건회]|k?g|[kcm]m|ea|EA|pcs"
_FORMATTED = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+−–△])?\s?(?P<before>{_SIGNS})?\s?(?P<inner>[-−△])?"
    r"(?P<digits>[\d.,](?:[\d.,'’\s]*[\d])?(?:[eE][-+]?\d{1,2})?"
    r"|(?P<korean>\d[\d.,\s십백천만억조]*?))(?P<trailing>-)?"
    rf"\s?(?P<after>{_SIGNS}|{_MEASURES}|%)?(?(open)\))"
)
_LARGE_UNITS = {"조": 10**12, "억": 10**8, "만": 10**4}
_SMALL_UNITS = {"천": 1000, "백": 100, "십": 10}
_MISSING = re.compile(r"n/?a|n\.a\.|null|none|nan|\\N|[-–—.?]+|#[A-Z/0]+[!?]?|없음", re.I)
_SAME_UNITS = {"원": "₩", "￦": "₩", "\\": "₩", "KRW": "₩", "USD": "$", "달러": "$", "EUR": "€"}
_MAX_LENGTH = 60
_BY_DECIMAL_MARK = {
    mark: re.compile(
        rf"(?:0|[1-9]\d{{0,14}}|[1-9]\d{{0,2}}(?:[{group}'’\s]\d{{3}}){{1,4}}"
        rf"|[1-9]\d?(?:[{group}]\d\d)+[{group}]\d{{3}}|(?=[{mark}]))"  # 12,34,567 in India
        rf"(?:[{mark}]\d+)?(?:[eE][-+]?\d+)?"
    )
    for mark, group in (".,", ",.")
}
_PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,14}")
_FULL_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
_PHONE = re.compile(r"\+[\d\s]{8,}")


def read_number(text: str, mark: str) -> int | float | None:
    """Read a number whose decimal mark is `mark`. Leading zeros or 16 digits make it a code."""
    if _PLAIN_INTEGER.fullmatch(text):
        return int(text)
    found = _FORMATTED.fullmatch(text.translate(_FULL_WIDTH)) if len(text) <= _MAX_LENGTH else None
    if not found or _PHONE.fullmatch(text):
        return None
    if found["korean"]:
        # Without 원, “3조” is as likely a clause or a team.
        is_name = found["korean"].endswith("조") and not (found["after"] or found["before"])
        value = None if is_name or mark != "." else _korean(found["korean"])
    else:
        value = _decimal(found["digits"], mark)
    if value is None:
        return None
    if found["open"] or found["inner"] or found["trailing"] or found["sign"] not in (None, "+"):
        value = -value
    if found["after"] == "%":
        return float(value / 100)
    is_whole = (
        value == int(value) if found["korean"] else not re.search(f"[{mark}eE]", found["digits"])
    )
    return int(value) if is_whole and abs(value) < 2**63 else float(value)


def is_number(text: str) -> bool:
    return any(read_number(text, mark) is not None for mark in ".,")


def is_missing(text: str) -> bool:
    """Tell whether a cell says that it has no value, as `N/A` and `-` do."""
    return bool(_MISSING.fullmatch(text))


def unit_of(text: str) -> str | None:
    found = _FORMATTED.fullmatch(text.translate(_FULL_WIDTH)) if len(text) <= _MAX_LENGTH else None
    unit = (found["before"] or found["after"]) if found else None
    return _SAME_UNITS.get(unit or "", unit)


def _decimal(digits: str, mark: str) -> Decimal | None:
    if not _BY_DECIMAL_MARK[mark].fullmatch(digits):
        return None
    return Decimal(re.sub(rf"[^\deE+{mark}-]", "", digits).replace(",", "."))


def _korean(text: str, units: dict[str, int] = _LARGE_UNITS) -> Decimal | None:
    """Read an amount such as `3억 5천만` or `1.5억`."""
    total = Decimal(0)

    def inner(part: str) -> Decimal | None:
        return _korean(part, _SMALL_UNITS) if units is _LARGE_UNITS else _decimal(part, ".")

    for unit, size in units.items():
        if unit in text:
            count, text = (part.strip() for part in text.split(unit, 1))
            if (value := inner(count) if count else Decimal(1)) is None:
                return None
            total += value * size
            if unit in "억조" and text and not re.search("[억만]", text) and len(text) < 6:
                return None  # “3억 5천” is said for 3억 5천만
    rest = inner(text) if text else Decimal(0)
    return None if rest is None else total + rest
