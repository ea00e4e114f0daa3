"""Sentences that exist in both of Nodbot's languages."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from integrations.particles import UNDECIDED, particle_after

Language = Literal["en", "ko"]

_BEFORE_A_PARTICLE = re.compile(r"(?<!\{)(\{[^{}]+\})([”’\"'`*」』》〉>)\]]*)" + f"({UNDECIDED})")


@dataclass(frozen=True)
class Text:
    """One sentence in English and Korean. Index it by language: `text["ko"]`."""

    en: str
    ko: str

    def __getitem__(self, language: Language) -> str:
        return self.ko if language == "ko" else self.en

    def format(self, **values: object) -> "Text":
        """Fill the placeholders. A value that is itself a `Text` follows each language.

        A particle that is written both ways after one, as in "{name}을(를)", gets the right form.
        """

        def fill(language: Language) -> str:
            chosen = {k: v[language] if isinstance(v, Text) else v for k, v in values.items()}

            def decide(found: re.Match[str]) -> str:
                return found[1] + found[2] + particle_after(found[1].format(**chosen), found[3])

            return _BEFORE_A_PARTICLE.sub(decide, self[language]).format(**chosen)

        return Text(fill("en"), fill("ko"))


def well_formed(text: str) -> str:
    """Join split surrogate pairs and replace lone ones, which can't be stored or sent."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def folded(*texts: str) -> str:
    """Join texts in a form for matching, where case and character width don't count."""
    return unicodedata.normalize("NFKC", " ".join(texts)).casefold()


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def without_honorifics(name: str) -> str:
    """A name without the 님 or 씨 after it."""
    return re.sub(r"(?<=\S\S)[님씨](?!\S)|\s[님씨](?!\S)", "", unicodedata.normalize("NFC", name))


def begins_a_word(start: str, text: str) -> bool:
    """Whether a word of the text begins so, as Benjamin does with Ben and Ruben doesn't.

    Both are in lower case. Hangul fits anywhere, since a given name follows the family name.
    """
    return start in text and bool(re.search(f"(?<![a-z]){re.escape(start)}", text))
