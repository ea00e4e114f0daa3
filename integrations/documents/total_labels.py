"""Tells whether a label sounds like a total. This only supports what arithmetic shows."""

import re
from enum import IntEnum

_WORDS = (
    r"(?:grand|sub|running)?[- ]?totals?|sum|totale[ns]?|totaal|totalt|totaux|sous[- ]total"
    r"|subtotale"
    r"|(?:gesamt|zwischen|end)?summe|(?:ins)?gesamt|summa|suma|soma|razem|celkem|toplam|yhteensä"
    r"|jumlah|tổng(?: cộng)?|итого|всего|σύνολο|المجموع|รวม"
)
_ENDINGS = r"[합총소누]계|총합계?|총액|[合小総總总累][計计]"
_TOTAL = re.compile(rf"{_WORDS}|(?:{_ENDINGS})|총?합계|[계計计]", re.I)
_MENTION = re.compile(
    rf"\b(?:{_WORDS})\b|{_ENDINGS}|(?:^|\W)(?:[계計]|[일월연년]계|요약|전체)(?:\W|$)", re.I
)
_AVERAGE = re.compile(r"average|avg|mean|평균|平均|durchschnitt|mittelwert|moyenne|promedio", re.I)
_ASIDE = re.compile(r"(?<=\S)\s*\(.*\)|[\[\]<>()【】*:.]")
_LETTER_SPACING = re.compile(r"(?<=[가-힣一-鿿])\s+(?=[가-힣一-鿿]\b)")
_MAX_LENGTH = 60


class Label(IntEnum):
    """What a label suggests about its row, from least to most."""

    OTHER = 0
    AVERAGE = 1
    MENTIONS_TOTAL = 2
    TOTAL = 3


def label_of(text: str) -> Label:
    if len(text) > _MAX_LENGTH:
        return Label.OTHER
    bare = _LETTER_SPACING.sub("", _ASIDE.sub("", text)).strip()
    if _TOTAL.fullmatch(bare):
        return Label.TOTAL
    if _MENTION.search(text) or _MENTION.search(bare):
        return Label.MENTIONS_TOTAL
    return Label.AVERAGE if _AVERAGE.fullmatch(bare) else Label.OTHER
