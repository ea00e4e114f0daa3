"""Reads Markdown the way models and people mean it."""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit
from markdown_it.rules_inline import StateInline
from markdown_it.tree import SyntaxTreeNode

_BOLD = re.compile(r"\*\*(?=[^\s*])([^*`\n]{0,300}[^\s*`])\*\*(?=[^\x00-\x7f])")
PRODUCT = re.compile(r"(?<=[\d)])\*{1,2}(?=[\d(])")
_SPAN_OF_THREE = re.compile(r"(?<!`)```([^`]+)```(?!`)")
_SET_APART = ("table", "fence", "code_block")
_MAYBE_SET_APART = re.compile(r"[|\t]|```|~~~|    ")
_LABELLED_LINK = re.compile(r"!?\[([^\[\]]{0,500})\]\(<?(https?://[^\s<>()]+)>?\)")
# Any other link needs a scheme too, whose colon may be written as an entity or an escape.
_LINK_TARGET = re.compile(r"\]\((?=[\s>]*<?[^\s)]{0,200}[:&\\])")
_USER_IN_URL = re.compile(r"(https?://)[^\s/?#]*@", re.I)
_WIDEST_COLUMN = 40
FENCE = re.compile(r"^```.*$", re.M)


def _bold_before_a_particle(state: StateInline, silent: bool) -> bool:
    """CommonMark leaves `**회의(3시)**는` as asterisks, because a letter follows the bracket."""
    found = _BOLD.match(state.src, state.pos, state.posMax)
    if not found or state.src[: state.pos].count("**") % 2:
        return False
    if not silent:
        state.push("strong_open", "strong", 1)
        end, state.pos, state.posMax = state.posMax, found.start(1), found.end(1)
        state.md.inline.tokenize(state)
        state.posMax = end
        state.push("strong_close", "strong", -1)
    state.pos = found.end()
    return True


def _times_sign(state: StateInline, silent: bool) -> bool:
    """`2*3*4` is a product, and would read as 234 in italics."""
    found = PRODUCT.match(state.src, state.pos, state.posMax)
    if found and not silent:
        state.pending += found[0]
    if found:
        state.pos = found.end()
    return bool(found)


# With HTML and link references off, no text disappears into a tag or a definition.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
PARSER.disable("reference")
PARSER.inline.ruler.before("emphasis", "bold_before_a_particle", _bold_before_a_particle)
PARSER.inline.ruler.before("emphasis", "times_sign", _times_sign)


def parse(markdown: str) -> SyntaxTreeNode:
    return SyntaxTreeNode(PARSER.parse(markdown))


def with_visible_links(markdown: str) -> str:
    """Write each link as its label and then its address, so that no label can hide a host."""
    labelled = _LABELLED_LINK.sub(r"\1 (\2)", markdown)
    return _USER_IN_URL.sub(r"\1", _LINK_TARGET.sub("] (", labelled))


def escaped(text: str) -> str:
    """Markdown that shows this plain text, line for line."""
    text = re.sub(
        r"[\\*`\[\]<>~|]|(?<=\])\(|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|^ *[#=+-]",
        _with_backslash,
        text,
        flags=re.M,
    )
    return re.sub(r"(?<=[^\n])\n(?=[^\n])", "  \n", text)


def _with_backslash(found: re.Match[str]) -> str:
    return f"{found[0][:-1]}\\{found[0][-1]}"


def flatten(markdown: str) -> str:
    """Chat has no tables and no code inside lists, so both become fences at the margin.

    Afterwards three backticks occur only as a `FENCE`, because Discord ends code at any three.
    """
    source = re.split(r"\r\n?|\n", markdown)
    lines = [
        _defused(_SPAN_OF_THREE.sub(r"`\1`", line)).replace("~~~", "~\\~\\~") for line in source
    ]
    nodes = parse(markdown).walk() if _MAYBE_SET_APART.search(markdown) else ()
    for node in reversed([each for each in nodes if each.type in _SET_APART]):
        assert node.map
        table = node.type == "table"
        code, language = (_grid(node, source), "") if table else (node.content, node.info)
        first, last = node.map
        lead = source[first].partition(node.markup)[0] if node.type == "fence" else ""
        bullet = [lead.rstrip()] if lead.strip(" \t>") else []
        lines[first:last] = [*bullet, _fenced(code, language)]
    return "\n".join(lines)


def _fenced(code: str, info: str) -> str:
    info = info.strip()
    is_language = code.strip() and re.fullmatch(r"[\w+#.-]{0,20}", info, re.A)
    if info and not is_language:
        code, info = f"{info}\n{code}", ""
    return "\n".join([f"```{info}", _defused(code.removesuffix("\n")), "```"])


def _defused(text: str) -> str:
    return re.sub("``(?=`)", "``\N{ZERO WIDTH SPACE}", text)


def _grid(table: SyntaxTreeNode, source: list[str]) -> str:
    from wcwidth import wcswidth

    header, *body = (row for row in table.walk() if row.type == "tr")
    rows = [[_plain(cell) for cell in row.children] for row in (header, *body)]
    for cells, row in zip(rows[1:], body, strict=True):
        assert row.map
        # The parser drops the cells that have no heading, as in `| a || b | c |`.
        written = escapedSplit(source[row.map[0]].strip(" \t>").removeprefix("|"))
        cells[-1] = " |".join([cells[-1], *written[len(cells) :]]).removesuffix(" |")
    columns = zip(*rows, strict=True)
    widths = [min(max(map(wcswidth, column)), _WIDEST_COLUMN) for column in columns]
    rows.insert(1, ["-" * width for width in widths])
    padded = (
        [cell + " " * (width - wcswidth(cell)) for cell, width in zip(row, widths, strict=True)]
        for row in rows
    )
    return "\n".join("  ".join(cells).rstrip() for cells in padded)


def _plain(node: SyntaxTreeNode) -> str:
    if node.type in ("text", "code_inline"):
        return node.content
    text = "".join(map(_plain, node.children))
    url = node.attrs.get("href") or node.attrs.get("src")
    return f"{text} ({url})" if url and url != text else text
