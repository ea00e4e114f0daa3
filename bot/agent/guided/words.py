"""Splits a request into words, and reduces each to the form by which words are compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from integrations.wording import Language

TAKEN = "\0"
"""Replaces each character that has gone into an argument, so that positions stay as they are."""

_WORD = re.compile(r"[^\W_]+(?:(?:['’&/+-]|(?<=\d)[:.,](?=\d)|\.(?=[a-z]{2}))[^\W_]+)*[%+#]*")
_HANGUL = re.compile("[가-힣]")
_PARTICLE = re.compile(
    r"(?<=\w\w)(?:에서는?|에게서?|한테서?|이랑|하고|으로|부터|까지|이면|[을를은는에의께랑와과로이가도])$"
    r"|(?<=\w)(?:[을를]|에서|에게|한테|께)$"
)
_SURE_PARTICLE = re.compile(r"(?<=\w\w)(?:에서|으로|이랑|[을를은는에랑])$")
_VERB_ENDING = re.compile(
    r"(?<=\w\w)(?:[해하할했줘놔둬봐]|주[세실시라]|줄래|부탁|드[려립]|ㄱ|좀).*"
)
_ENGLISH_ENDING = re.compile(r"['’]s$|(?<=\w{3})(?:ing|ed|(?<!s)s)$")
_FILLERS = """
    a an the my our your his her their its me us you i i'm i'd i've i'll we it it's this that these
    those is are am was be do does did have has had got can could would will should may must to of
    in on at for from with by about as and or but so if then there here what what's whats when where
    which how how's please pls plz thanks thank hey hi hello ok okay oh just also now too any some
    sure can't don't already instead anyway someone something thing actually sorry
    one up out off like want need let let's kindly quickly again really nodbot
    좀 나 내 저 제 난 우리 내가 제가 나한테 저한테 그 이 그거 이거 거 것 건 걸 게 수 하나 한
    님 씨 요 또 혹시 그리고 지금 이제 다시 그냥 온 있어 있는 있어요 있나요 있습니다 있을까요
    같은데 같아 당분간 벌써 이미 저는 나는 있는데 입니다 돼 될까
    을 를 은 는 에 로 으로 랑 과 와 도 의 께 에게 한테 이랑 하고 가 에서
"""
_AUXILIARY = re.compile(
    r"(?:해|줘|주[세실시라]|줄래|부탁|드[려립]|놔|놓아|둬|봐)"
    r"[요줘주줄실시세드려립니다겠어래까라고해]*|[ㄱ-ㅣ]+"
    r"|[있없같][는나니어었지을습던아은]\w{0,3}"
)


@dataclass(frozen=True)
class Word:
    """A word, and where it stands."""

    start: int
    end: int
    text: str

    @property
    def stem(self) -> str:
        return stem(self.text)

    @property
    def is_filler(self) -> bool:
        """Whether it is a word that any request may hold."""
        return self.stem in _FILLER_STEMS or bool(_AUXILIARY.fullmatch(self.text))


def words_of(text: str, start: int = 0, end: int | None = None) -> Iterator[Word]:
    for found in _WORD.finditer(text, start, len(text) if end is None else end):
        yield Word(*found.span(), found[0])


@lru_cache(5000)
def stem(word: str) -> str:
    word = word.casefold().replace("’", "'")
    if _HANGUL.search(word):
        word = re.sub(r"(?<=\d)번$", "", word)
        return _PARTICLE.sub("", _VERB_ENDING.sub("", word))
    return _ENGLISH_ENDING.sub("", word)


def without_particle(text: str) -> str:
    """Drop a final Korean particle, unless it could be a noun's last syllable."""
    return _SURE_PARTICLE.sub("", text)


def abridged(request: str) -> str:
    """Cut a long request's middle. English asks at the start, and Korean at the end."""
    return request if len(request) <= 600 else f"{request[:400]} … {request[-200:]}"


def language_of(text: str) -> Language:
    return "ko" if _HANGUL.search(text) else "en"


_FILLER_STEMS = frozenset(map(stem, _FILLERS.split()))
