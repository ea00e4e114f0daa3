"""Tells what a mail's writer wrote from what they only quoted."""

import re
from collections.abc import Sequence

_SNIPPET_LENGTH = 160
_ATTRIBUTION = re.compile(r"(?:On .{5,200}wrote|.{5,200}(?:작성|썼습니다))\s*:\s*$", re.S)
# Outlook, Naver and others put the earlier mail under a rule or its headers, with no marks.
_ORIGINAL = re.compile(
    r"^(?:-{3,} ?(?:Original Message|원본 메시지|원본 메일) ?-{3,}\s*$"
    r"|(?:_{10,}\s+)?\**(?:From|보낸 ?사람) ?:.*\n\**(?:Sent|Date|보낸 ?날짜|날짜) ?:)",
    re.M | re.I,
)
_HEADER = re.compile(r"\**[\w ]{2,12} ?:|[-_]{3,}")


def without_repeats(body: str, earlier: Sequence[str]) -> str:
    """Leave out quoted lines that an earlier mail holds. Any other quote may be its only copy."""
    known, kept, in_unmarked_quote = _bare("".join(earlier)), list[str](), False
    if not known:
        return body
    original = _ORIGINAL.search(body)
    own, below = (body[: original.start()], body[original.start() :]) if original else (body, "")
    for line in own.split("\n"):
        if line.startswith(">"):
            in_unmarked_quote = False  # so an unmarked line is the writer's own
        if in_unmarked_quote or line.startswith(">"):
            if _bare(line) not in known and not _ATTRIBUTION.match(line.lstrip("> ")):
                kept.append(line)
        elif _ATTRIBUTION.match(line):
            in_unmarked_quote = True
        else:
            kept.append(line)
    unmarked = (line for line in below.split("\n") if not _HEADER.match(line))
    kept += [line for line in unmarked if _bare(line) not in known]
    return re.sub(r"\n{3,}", "\n\n", "\n".join(kept)).strip()


def own_words(body: str) -> str:
    """A mail's text without anything that it quotes. A bare forward stays whole."""
    text = _ORIGINAL.split(body, maxsplit=1)[0].split("\n")
    marks_quotes = any(line.startswith(">") for line in text)
    lines: list[str] = []
    for line in text:
        if _ATTRIBUTION.match(line) and not marks_quotes and any(map(str.strip, lines)):
            break
        if not (line.startswith(">") or _ATTRIBUTION.match(line)):
            lines.append(line)
    return "\n".join(lines).strip() or body


def snippet_of(body: str) -> str:
    """The opening words, without the invisible characters that pad a newsletter's preview."""
    words = " ".join(
        re.sub("[\u034f\u00ad\u200b-\u200d\ufeff]", "", own_words(body[:5000])).split()
    )
    return words if len(words) <= _SNIPPET_LENGTH else f"{words[:_SNIPPET_LENGTH].rstrip()}…"


def _bare(text: str) -> str:
    """The text without spaces or quote marks, since a quote may have been wrapped anew."""
    return re.sub(r"[\s>]+", "", text)
