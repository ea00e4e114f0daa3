"""Markdown as Slack's `rich_text`, where text is only ever text and styles need no spaces."""

import re
from collections.abc import Iterator

from markdown_it.tree import SyntaxTreeNode

from bot.chat.emoji import with_emoji
from bot.chat.markdown import parse
from integrations.json_data import Json

_STYLES = {"strong": "bold", "em": "italic", "s": "strike"}
# Brackets count in pairs. Hangul counts after a / or =, since elsewhere it is a particle.
_BARE_URL = re.compile(
    r"(https?://(?:[!#-'*-;=?-~]|\([^\s()<>]*\)|(?<=[/=_#+-])[^\W\x00-\x7f]+)+"
    r"(?<![.,;:!?'*\]}`]))"
)
_DEEPEST_LIST = 4


def from_markdown(markdown: str) -> Json:
    elements: list[Json] = []
    for element in _blocks(parse(markdown), depth=0):
        if elements and elements[-1]["type"] == element["type"] == "rich_text_section":
            elements[-1]["elements"] += [*literal("\n\n"), *element["elements"]]
        else:
            elements.append(element)
    # An answer such as "42." reads as a list with nothing in it.
    drawn = rich_text(*elements)
    return drawn if plain(drawn).strip() else rich_text(section(*literal(markdown)))


def rich_text(*elements: Json) -> Json:
    return {"type": "rich_text", "elements": list(elements)}


def section(*elements: Json, kind: str = "section") -> Json:
    return {"type": f"rich_text_{kind}", "elements": list(elements) or literal(" ")}


def literal(text: str, *styles: str) -> list[Json]:
    """Each `<` ends its element, so that not even a careless reader finds `<!channel>` in one."""
    style = {"style": dict.fromkeys(styles, True)} if styles else {}
    pieces = re.split(r"(?<=<)(?=[!@#])", text)
    return [{"type": "text", "text": piece} | style for piece in pieces if piece]


def linked(text: str, *styles: str) -> list[Json]:
    """Plain text whose web addresses can be clicked."""
    return [
        element
        for number, piece in enumerate(_BARE_URL.split(text))
        for element in (
            [{"type": "link", "url": piece}] if number % 2 else literal(with_emoji(piece), *styles)
        )
    ]


def plain(element: Json) -> str:
    """The words of a block or element, without their styles."""
    if "elements" not in element:
        return str(element.get("text") or element.get("url") or "")
    joint = "\n" if element["type"] in ("rich_text", "rich_text_list") else ""
    return joint.join(map(plain, element["elements"]))


def _blocks(parent: SyntaxTreeNode, depth: int) -> Iterator[Json]:
    for node in parent.children:
        match node.type:
            case "bullet_list" | "ordered_list":
                yield from _list(node, depth)
            case "fence" | "code_block":
                yield section(*literal(node.content.removesuffix("\n")), kind="preformatted")
            case "blockquote":
                for inner in _blocks(node, depth):
                    quoted = inner["type"] == "rich_text_section"
                    yield inner | ({"type": "rich_text_quote"} if quoted else {"border": 1})
            case "hr":
                yield section(*literal("───"))  # no longer than its source, which was measured
            case "table" | "thead" | "tbody":
                yield from _blocks(node, depth)
            case _:
                yield section(*_inline(node, ("bold",) if node.type == "heading" else ()))


def _list(node: SyntaxTreeNode, depth: int) -> Iterator[Json]:
    """Slack's lists don't nest: an inner one follows, indented, and the outer one resumes."""
    ordered = node.type == "ordered_list"
    run: Json | None = None
    for offset, item in enumerate(node.children, start=int(node.attrs.get("start", 1)) - 1):
        inner = list(_blocks(item, depth + 1))
        first = inner.pop(0) if inner and inner[0]["type"] == "rich_text_section" else section()
        if run is None:
            run = section(first, kind="list") | {
                "style": "ordered" if ordered else "bullet",
                "indent": min(depth, _DEEPEST_LIST),
            }
            run |= {"offset": offset} if ordered and offset > 0 else {}
        else:
            run["elements"].append(first)
        if inner or item.next_sibling is None:
            yield run
            yield from inner
            run = None


def _inline(node: SyntaxTreeNode, styles: tuple[str, ...]) -> list[Json]:
    match node.type:
        case "text":
            return linked(node.content, *styles)
        case "code_inline":
            return literal(node.content, *styles, "code")
        case "softbreak" | "hardbreak":
            return literal("\n")
    styles += (_STYLES[node.type],) if node.type in _STYLES else ()
    inner = [element for child in node.children for element in _inline(child, styles)]
    if node.type not in ("link", "image"):
        return inner + (literal("  ") if node.type in ("th", "td") else [])
    url, label = str(node.attrs.get("href") or node.attrs.get("src")), "".join(map(plain, inner))
    if url.startswith(("http://", "https://", "mailto:")) and "<" not in label:
        return [{"type": "link", "url": url, "text": label or url}]
    return inner + literal(f" ({url})")
