"""Turns Korean reported speech into a plain text: "보고서 내라고" becomes "보고서 내기"."""

import re

_IRREGULAR = {
    "들으": "듣",
    "걸으": "걷",
    "물으": "묻",
    "실으": "싣",
    "도우": "돕",
    "구우": "굽",
    "누우": "눕",
}
# Before 라고 a verb's stem and a noun look alike: 사라고 is "buy", and 검사라고 "it's the test".
_STEM = re.compile(
    r"(?:[하내두끄켜쓰빼꾸우르추들열걸팔풀말놀]|(?<![정홍통예])보|[챙옮맡남넘숨잠즐]기"
    r"|[올돌알버드빌말살늘내다열날]리|[마고합부]치|[마모]시|[붙먹줄끓모보높녹]이|일어나|만나|떠나"
    r"|(?:^|[어아여와워해져러려서나])[가오주]|다녀[가오]|사[가오]|^[사자타재개깨매]|갈아타)$"
)
_NOUNS = re.compile("(?:안내|시내|사내|국내|축하|인하|모두|만두)$")


def unquoted(text: str) -> str:
    """Any other text comes back as it is."""
    quoted = re.search(r"([가-힣]+?)([라다자])고[,.]?$", text[-40:])
    if not quoted:
        return text
    before, (stem, ending) = text.removesuffix(quoted[0]), quoted.groups()
    if ending != "라":
        return f"{before}{stem}{ending}"
    if stem.endswith("달"):
        return f"{before}{stem}라고 하기"
    if stem[-2:] in _IRREGULAR:
        return f"{before}{stem[:-2]}{_IRREGULAR[stem[-2:]]}기"
    if stem.endswith("으") or (_STEM.search(stem) and not _NOUNS.search(stem)):
        return f"{before}{stem.removesuffix('으')}기"
    return f"{before}{stem.removesuffix('이')}".strip()
