"""Rewrites a SQLite query so that each value that it treats as a number is checked first.

SQLite reads any text as a number: '3억' is 3, and 'n/a' is 0.
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

from integrations.sql.statements import tokens

AS_NUMBER = "nodbot_number"
AS_ORDERED = "nodbot_ordered"
"""The SQL functions that the rewritten query calls, each on one value, which it must return."""

_OPERATORS = {*"+-*/%"}
_NUMERIC_FUNCTIONS = {
    *("SUM", "TOTAL", "AVG", "ROUND", "ABS", "CEIL", "CEILING", "FLOOR", "SQRT", "POW", "POWER"),
    *("MEDIAN", "STDDEV", "STDEV", "STDDEV_SAMP", "STDDEV_POP", "VARIANCE", "VAR_SAMP", "VAR_POP"),
    *("CORR", "PERCENTILE", "PERCENTILE_CONT"),
}
_TEXT_TYPES = ("CHAR", "CLOB", "TEXT", "BLOB")
_KEYWORDS = {
    *("SELECT", "DISTINCT", "ALL", "FROM", "WHERE", "BY", "HAVING", "LIMIT", "OFFSET", "ON", "AS"),
    *("AND", "OR", "NOT", "IN", "IS", "LIKE", "GLOB", "BETWEEN", "WHEN", "THEN", "ELSE", "JOIN"),
    *("USING", "VALUES", "UNION", "EXCEPT", "INTERSECT", "ORDER", "GROUP", "WITH", "MATERIALIZED"),
}


@dataclass
class _Term:
    """An operand, keyword or operator, with its SQL already rewritten."""

    sql: str
    is_operand: bool = False

    @property
    def word(self) -> str:
        return self.sql.upper()

    @property
    def column(self) -> str:
        """Give its name without quotes and table, if it is a column."""
        return [*tokens(self.sql)][-1][0].strip('"`[]').replace('""', '"').casefold()


def with_checks(sql: str, unordered: Collection[str]) -> str:
    """Wrap each number that is calculated with, and `unordered` columns that are compared."""
    return _joined(_terms(_words(sql), None, unordered))


def _words(sql: str) -> Iterator[str]:
    """Give SQLite's tokens. Those that touch, as in `<=`, `1.5` and `[a b]`, stay together."""
    word, end = "", 0
    for token in tokens(sql):
        if token.start() < end:
            continue
        text, touches = token[0], token.start() == end
        if text == "[":
            text = sql[token.start() : sql.find("]", token.start()) + 1 or len(sql)]
        is_operator = word + text in ("<=", ">=", "<>", "!=", "==", "||", "<<", ">>", "->", "->>")
        is_literal = (
            (word in ("x", "X") and text[0] == "'")
            or (word[:1].isdigit() and word[-1] in "eE" and text in "+-")
            or (word[:1].isdigit() and word[-1] in "+-")
        )
        is_dotted = (text == "." and _is_value(word)) or word.endswith(".")
        if is_dotted or (touches and (is_operator or is_literal)):
            word += text
        else:
            yield from [word] if word else []
            word = text
        end = token.start() + len(text)
    yield from [word] if word else []


def _is_value(word: str) -> bool:
    return (
        bool(word) and (word[0].isalnum() or word[0] in "_.'\"`[") and word.upper() not in _KEYWORDS
    )


def _terms(words: Iterator[str], closing: str | None, unordered: Collection[str]) -> list[_Term]:
    terms: list[_Term] = []
    for word in words:
        last = terms[-1] if terms else _Term("")
        if word.upper() == closing and (closing == ")" or last.is_operand):
            break
        if word.upper() == "CASE":
            terms.append(_Term(f"CASE {_joined(_terms(words, 'END', unordered))} END", True))
        elif word == "(":
            inside = _terms(words, ")", unordered)
            if last.is_operand:
                last.sql += f" ({_arguments(last.word, inside, unordered)})"
            else:
                terms.append(_Term(f"({_joined(inside)})", True))
        elif last.is_operand and (
            word.upper() in ("OVER", "FILTER") or last.word.endswith(" OVER")
        ):
            last.sql += f" {word}"
        else:
            terms.append(_Term(word, _is_value(word) and not word.endswith("*")))
    return _checked(terms, unordered)


def _checked(terms: list[_Term], unordered: Collection[str]) -> list[_Term]:
    words, is_sorting = ["", *(term.word for term in terms), "", ""], False
    checked = []
    for at, term in enumerate(terms):
        before, after = words[at], words[at + 2]
        is_sorting = words[at + 1] == "ORDER" or (is_sorting and words[at + 1] != "LIMIT")
        is_compared = {before, after} & {"<", ">", "<=", ">="} or after == "BETWEEN"
        if (
            term.is_operand
            and {before, after} & _OPERATORS
            and not (before == "*" and words[at - 1] in ("SELECT", ","))
        ):
            term = _Term(f"{AS_NUMBER}({term.sql})", True)
        elif (
            term.is_operand
            and term.column in unordered
            and (is_compared or (is_sorting and before in ("BY", ",")))
        ):
            term = _Term(f"{AS_ORDERED}({term.sql})", True)
        checked.append(term)
    return checked


def _arguments(function: str, inside: list[_Term], unordered: Collection[str]) -> str:
    words = [term.word for term in inside]
    start = 1 if words[:1] in (["DISTINCT"], ["ALL"]) else 0
    end = next((at for at, word in enumerate(words) if word in (",", "AS")), len(words))
    if function in _NUMERIC_FUNCTIONS or (
        function == "CAST" and not any(t in "".join(words[end:]) for t in _TEXT_TYPES)
    ):
        check = AS_NUMBER
    elif function in ("MIN", "MAX") and end == start + 1 and inside[start].column in unordered:
        check = AS_ORDERED
    else:
        return _joined(inside)
    return (
        f"{_joined(inside[:start])} {check}({_joined(inside[start:end])}) {_joined(inside[end:])}"
    )


def _joined(terms: list[_Term]) -> str:
    return " ".join(term.sql for term in terms)
