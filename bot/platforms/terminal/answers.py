"""Tells a line that answers a card from one that is a message."""

import unicodedata
from collections.abc import Mapping

from bot.chat.views import Button

# The first of each is the same key on a Korean keyboard, so that nobody has to switch layout.
_WORDS = {
    "y": ("ㅛ", "yes", "approve", "네", "넵", "예", "응", "ㅇㅇ", "승인", "a", "ㅁ", "all"),
    "n": ("ㅜ", "no", "deny", "아니", "아니요", "아니오", "아뇨", "ㄴㄴ", "거절"),
    "e": ("ㄷ", "edit", "수정"),
    "w": ("ㅈ",),
    "r": ("ㄱ", "retry", "다시 시도"),
}


def button_for(line: str, buttons: Mapping[str, Button]) -> Button | None:
    """The button that the whole line names. "yes?" and "네?" are questions, and name none."""
    said = " ".join(unicodedata.normalize("NFC", line).casefold().split()).rstrip(".!")
    for key, button in buttons.items():
        if said in (key, button.label.casefold(), *_WORDS.get(key, ())):
            return button
    return None
