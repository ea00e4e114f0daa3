"""Reading a statement's outline, to count its rows and to word errors. No guarantee rests on it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from integrations.failures import BadInput
from integrations.sql.backend import ROWS_ONLY

_CHANGES = ("INSERT", "UPDATE", "DELETE")
_VERBS = (*_CHANGES, "SELECT", "VALUES", "TABLE", "MERGE", "REPLACE")
_TOKEN = re.compile(
    r"""--[^\n\r]* | /\* | [eE]'(?:[^'\\]|\\.|'')*+'? | '(?:[^']|'')*+'? | "(?:[^"]|"")*+"?
    | `[^`]*`? | (\$(?:[^\W\d]\w*)?\$).*?(?:\1|\Z) | \w[\w$]* | \S""",
    re.X | re.S,
)
_COMMENT_EDGE = re.compile(r"/\*|\*/|\Z")


def tokens(sql: str) -> Iterator[re.Match[str]]:
    at = 0
    while token := _TOKEN.search(sql, at):
        at, depth = token.end(), int(token[0] == "/*")
        while depth and (edge := _COMMENT_EDGE.search(sql, at)):  # PostgreSQL's comments nest
            at, depth = edge.end(), depth + {"/*": 1, "*/": -1, "": -depth}[edge[0]]
        if not token[0].startswith(("--", "/*")):
            yield token


def quoted(name: str) -> str:
    return '"{}"'.format(name.replace('"', '""'))


def with_strict_names(sql: str) -> str:
    """SQLite reads a misspelt "name" as text, but never a `name`."""
    pieces, at = [], 0
    for token in tokens(sql):
        if token[0].startswith('"'):
            name = token[0][1:-1].replace('""', '"').replace("`", "``")
            pieces += [sql[at : token.start()], f"`{name}`"]
            at = token.end()
    return "".join([*pieces, sql[at:]])


@dataclass(frozen=True)
class Counting:
    """The query that counts the rows that a change would touch."""

    query: str
    """A SELECT that gives the number of rows."""
    table: str
    at_most: bool = False


class Change:
    """An INSERT, UPDATE or DELETE, as the words that stand outside all brackets."""

    def __init__(self, sql: str) -> None:
        self._sql, self._words, self._starts = sql, list[str](), list[int]()
        depth, end = 0, len(sql)
        for token in tokens(sql):
            if token[0] == ";":
                end = min(end, token.start())
            elif token.start() > end:
                raise BadInput(ROWS_ONLY)
            elif depth == 0:
                # After a dot, a keyword is a name.
                self._words.append("name" if self._words[-1:] == ["."] else token[0].upper())
                self._starts.append(token.start())
            depth += (token[0] in "([") - (token[0] in ")]")
        self._end = len(self._words)
        self._words.append("")
        self._starts.append(end)
        self._verb = self._find(0, *_VERBS) if self._words[0] == "WITH" else 0
        self.verb = self._words[self._verb]
        if self.verb not in _CHANGES:
            raise BadInput(ROWS_ONLY)
        self._end = self._find(self._verb, "RETURNING")

    def counting(self) -> Counting:
        """For a statement that PostgreSQL has parsed, whose grammar this follows."""
        target = self._verb + (1 if self.verb == "UPDATE" else 2)
        first = last = target + (self._words[target] == "ONLY")
        while self._words[last + 1] == ".":
            last += 2
        if self.verb == "INSERT":
            query, at_most = self._inserted(last + 1)
        else:
            query, at_most = self._matched(target, last + 1), False
        return Counting(self._text(0, self._verb) + query, self._token_text(first, last), at_most)

    def _matched(self, target: int, at: int) -> str:
        where = self._find(at, "WHERE")
        joined = self._find(at, "FROM" if self.verb == "UPDATE" else "USING")
        while self._words[joined - 1 : joined + 1] == ["DISTINCT", "FROM"]:
            joined = self._find(joined + 1, "FROM")
        table = self._text(target, min(self._find(at, "SET"), joined, where))
        condition = self._text(where, self._end)
        if joined < where:  # a row that joins twice is changed once
            condition = f"WHERE EXISTS (SELECT FROM {self._text(joined + 1, where)} {condition})"
        return f"SELECT count(*) FROM {table} {condition}"  # noqa: S608

    def _inserted(self, at: int) -> tuple[str, bool]:
        words = self._words
        ends = [i for i in range(at, self._end) if words[i : i + 2] == ["ON", "CONFLICT"]]
        end = min(ends, default=self._end)
        action = words[self._find(end, "DO") : self._end]
        at_most = "NOTHING" in action or "WHERE" in action
        at += 2 if words[at] == "AS" else 0
        if words[at] == "(" and at + 1 < end:
            opening = next(tokens(self._text(at, at + 1)[1:]))[0].upper()
            at += opening not in ("SELECT", "VALUES", "WITH", "TABLE", "(")  # the columns
        at += 3 if words[at] == "OVERRIDING" else 0
        # These may hold DEFAULT or nextval(), which no query can.
        if {*words[at:end]} <= {"DEFAULT", "VALUES", "(", ","} and words[at] != "(":
            return f"SELECT {words[at:end].count(',') + 1}", at_most
        return f"SELECT count(*) FROM ({self._text(at, end)}) AS inserted", at_most  # noqa: S608

    def _find(self, start: int, *words: str) -> int:
        return next((at for at in range(start, self._end) if self._words[at] in words), self._end)

    def _text(self, start: int, end: int) -> str:
        return self._sql[self._starts[start] : self._starts[end]] + "\n"  # ends any comment

    def _token_text(self, first: int, last: int) -> str:
        return "".join(token[0] for token in tokens(self._text(first, last + 1)))
