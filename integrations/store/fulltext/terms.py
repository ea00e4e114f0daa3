"""Text as index terms, and a person's words as the terms to look for.

The database only stores and matches these, so every database finds the same things.
Korean joins particles to words and words to each other, so it is indexed by pairs of syllables.
"""

import hashlib
import re
import unicodedata
from functools import lru_cache

Phrase = tuple[str, ...]
"""Terms that must stand side by side."""

MAX_WORDS = 24
_TAG = "¶"  # no word holds it

_SYLLABLE = "[가-힣\u3041-\u30fa\u30fc\u3400-\u9fff]"
_LETTERS = f"[^\\W_{_SYLLABLE[1:-1]}]+"
_RUN = re.compile(f"({_SYLLABLE}+)|({_LETTERS})")
_WORD = re.compile(f"({_SYLLABLE}+)|({_LETTERS}(?:[-_.@/:]{_LETTERS})*)")
_UNHEARD = re.compile(
    r"[\u0300-\u036f\u00ad\u200b-\u200d\u2060\ufeff]|(?<=\d),(?=\d{3})|['’](?:s|t|ll|re|ve)\b"
)
_WRAPPED = re.compile(f"(?<={_SYLLABLE})\r?\n(?={_SYLLABLE})")  # Korean wraps inside words

_INFLECTION = re.compile(r"(?<=..[^su])s$|(?<=..[aeiouy].)ings?$|(?<=..[^e])ed$|(?<=...)ing$")
_DERIVATION = re.compile(r"(?<=....)(?:ation|ate?|(?<=[st])ion|ly|al)$|(?<=...)ment$")
_ENDING = re.compile(r"(?<=...)e$|(?<=..([b-df-hj-np-tv-z]))\1$")

_PARTICLE = re.compile(
    "(?:에서|에게|한테|께서|으로|로|부터|까지|보다|처럼|마다|에|과|와|만)(?:서|써|부터)?[은는도의만]?$"
    "|(?:이?(?:란|랑|라는|라고)|인가요?|인지|입니까|입니다|이에요|예요|이야|[은는]요)$"
    "|(?:하|되)(?:려면|는지|나요|는|면|기|고|여|다)$|[은는이가을를의도]$"
)
_AFTER_CONSONANT, _AFTER_VOWEL = "은이을과", "는가를와"
_ASKING = re.compile(
    "a|about|an|and|any|are|as|at|be|by|can|could|did|do|does|find|for|from|has|have|how|i|if|in"
    "|is|it|many|me|much|my|of|on|or|our|please|say|says|should|show|tell|that|the|there|this|to"
    "|us|was|we|were|what|when|where|which|who|why|will|with|would|you|your"
    "|(?:찾아|알려|보여|말해|검색해|설명해|어떻게|어디|언제|얼마|무엇|뭐|뭔|무슨|어떤|있는|있나|있어)"
    "[가-힣]*|줘|줄래|주세요|좀|몇|대해|대해서|대한|관한|관련|관련된|우리|돼|돼요|되나요|해|해요"
)


def terms(text: str) -> str:
    """What to index for `text`. It takes about a second for five megabytes."""
    found: list[str] = []
    for syllables, letters in _RUN.findall(_WRAPPED.sub("", _plain(text))):
        if letters:
            found.append(_stem(letters))
        else:
            found += [syllables[0], *_pairs(syllables)]  # the first, for one-syllable words
    return " ".join(found)


def tag(label: str) -> str:
    """A term that narrows a search to the rows given it. No text can produce it."""
    return _TAG + hashlib.sha256(label.encode()).hexdigest()[:12]


def phrases(words: str) -> list[Phrase]:
    """One for each word, less its particle."""
    return [_phrase(word) for word in _words(words)[:MAX_WORDS]]


def weighted_phrases(question: str) -> dict[Phrase, float]:
    """What a question is about. A compound's parts count too, for less than the whole."""
    words = _words(question)
    topics = [word for word in words if not _ASKING.fullmatch(word)] or words
    weights = {_phrase(word): 1.0 for word in topics}
    for whole in list(weights):
        paired = re.match(_SYLLABLE, whole[0])
        for part in (whole[0], whole[-1] if len(whole) > 2 else whole[0]) if paired else whole:
            weights.setdefault((part,), 0.4)
    return dict(list(weights.items())[:MAX_WORDS])


def _plain(text: str) -> str:
    decomposed = unicodedata.normalize("NFKD", text).casefold()
    return unicodedata.normalize("NFC", _UNHEARD.sub("", decomposed))


def _words(text: str) -> list[str]:
    plain, words = _plain(text[:2000]), []
    for match in _WORD.finditer(plain):
        follows_a_word = plain[: match.start()][-1:].strip(" \t\n([\"'“‘")
        if not (follows_a_word and _PARTICLE.fullmatch(match[0])):  # the 를 of “API를”
            words.append(match[0])
    return list(dict.fromkeys(words))


def _phrase(word: str) -> Phrase:
    if not re.match(_SYLLABLE, word):
        return tuple(terms(word).split())
    stem = _without_particle(word)
    return tuple(_pairs(stem)) or (stem,)


def _without_particle(word: str) -> str:
    """What is left is the word's beginning, so a wrong cut finds more, never less."""
    for cut in range(1, len(word)):
        stem, ending = word[:cut], word[cut:]
        closed = (ord(stem[-1]) - ord("가")) % 28 != 0
        agrees = ending[0] not in (_AFTER_VOWEL if closed else _AFTER_CONSONANT)
        # 회의, 휴가 and 결과 only look like one syllable and a particle.
        plausible = cut > 1 or ending in ("은", "는", "을", "를", "에", "에서", "으로")
        if agrees and plausible and _PARTICLE.fullmatch(ending):
            return stem.removesuffix("들") if cut > 2 else stem
    return word


def _pairs(syllables: str) -> list[str]:
    return [syllables[at : at + 2] for at in range(len(syllables) - 1)]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    """The same for the common forms of an English word: terminate, terminated, termination."""
    if not word.isalpha():
        return word[:64]
    stem = _ENDING.sub("", _DERIVATION.sub("", _INFLECTION.sub("", word[:64])))
    return stem[:-1] + "i" if len(stem) > 2 and stem.endswith("y") else stem
