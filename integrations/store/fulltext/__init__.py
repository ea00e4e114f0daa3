"""Full-text search. Only this file knows how: by FTS5 on SQLite, and by a GIN index on PostgreSQL.

An index is a table of integer keys and their terms, kept beside the table that it serves:

    create_index(op.get_bind(), "mailbox_fts")                  # in a migration
    index = FullText("mailbox_fts")
    await index.add(tx, {number: terms(text)})                  # see terms.py
    select(mailbox).where(index.has_all(mailbox.c.number, "계약서를 invoice"))
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Float,
    Integer,
    Select,
    Text,
    and_,
    cast,
    column,
    delete,
    false,
    func,
    insert,
    literal,
    literal_column,
    or_,
    select,
    table,
    true,
    union_all,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

from integrations.store.database import Store, Transaction
from integrations.store.fulltext.terms import Phrase, phrases
from integrations.store.sqlite_log import empty_log

_MAX_MERGED_PAGES = 500
_USUAL_BYTES = 1000  # of a row's terms
_SPACE = literal_column("' '", Text)

Query = Sequence[Sequence[Phrase]]
"""A row matches if it has one phrase of each group."""


def create_index(connection: Connection, name: str) -> None:
    """End the name with `_fts`."""
    if connection.dialect.name == "postgresql":
        # Not tsvector, whose parser follows the server's locale and drops positions past 16,383.
        connection.exec_driver_sql(f"CREATE TABLE {name} (rowid integer PRIMARY KEY, terms text)")
        connection.exec_driver_sql(
            f"CREATE INDEX ON {name} USING gin (string_to_array(terms, ' '))"
        )
        return
    # The `ascii` tokenizer splits at spaces and leaves our terms as they are.
    connection.exec_driver_sql(
        f"CREATE VIRTUAL TABLE {name} USING fts5(terms, tokenize=ascii, columnsize=0)"
    )


class FullText:
    """One full-text index."""

    def __init__(self, name: str) -> None:
        self._table = table(name, column("rowid", Integer), column("terms", Text))
        self.key, self.terms = self._table.c

    async def add(self, tx: Transaction, terms_by_key: Mapping[int, str]) -> None:
        if terms_by_key:
            await tx.execute(insert(self._table).values(list(terms_by_key.items())))

    async def remove(self, tx: Transaction, keys: Iterable[int]) -> None:
        await tx.execute(delete(self._table).where(self.key.in_(list(keys))))

    async def purge(self, store: Store) -> None:
        """Leave no trace of deleted rows in a SQLite store's files.

        FTS5 keeps their terms until its segments are merged. That is done a little at a time.
        """
        if store.shared:
            return
        command = table(self._table.name, column(self._table.name), column("rank"))
        changes, pages, merging = select(func.total_changes()), -_MAX_MERGED_PAGES, True
        while merging:  # a negative number starts to merge all segments, and a positive goes on
            async with store.write() as tx:
                [(before,)] = await tx.rows(changes)
                await tx.execute(insert(command).values([("merge", pages)]))
                [(after,)] = await tx.rows(changes)
            pages, merging = _MAX_MERGED_PAGES, after - before > 1
        await empty_log(store)

    def has_all(self, key: ColumnElement[int], words: str) -> ColumnElement[bool]:
        """A condition: the row has every word. Nothing in `words` is read as an operator."""
        if wanted := phrases(words):
            return key.in_(self._matching([[phrase] for phrase in wanted]))
        return false() if words.strip() else true()

    async def counts(
        self, store: Store, wanted: Sequence[Phrase], tags: Sequence[Phrase]
    ) -> list[int]:
        """For each phrase, how many rows hold it and one of the tags."""
        each = [
            self._matching([[phrase], tags]).with_only_columns(func.count()) for phrase in wanted
        ]
        counted = select(*(query.select_from(self._table).scalar_subquery() for query in each))
        return list((await store.rows(counted))[0]) if wanted else []

    async def best(
        self, store: Store, weights: Mapping[Phrase, float], tags: Sequence[Phrase], limit: int
    ) -> list[int]:
        """The keys that score highest of all the rows with one of the tags.

        A row's score is the weighted sum of its phrases' BM25 scores, times the root of their
        weights, so that holding more of them beats repeating one.
        """
        each = []
        for phrase, weight in weights.items():
            scored = self._scored(phrase, tags, postgres=store.shared).subquery()
            share = scored.c.score / func.max(scored.c.score).over()
            each.append(
                select(scored.c.rowid, share.label("share"), literal(weight).label("weight"))
            )
        held = union_all(*each).subquery().c
        total = func.sum(held.weight * held.share)
        squared = total * total * func.sum(held.weight)
        ranked = select(held.rowid).group_by(held.rowid).order_by(squared.desc(), held.rowid.desc())
        return [key for (key,) in await store.rows(ranked.limit(limit))]

    def _scored(
        self, phrase: Phrase, tags: Sequence[Phrase], *, postgres: bool
    ) -> Select[int, float]:
        score: ColumnElement[float]
        if postgres:  # which ranks only a tsvector
            words, size = f" {' '.join(phrase)} ", func.octet_length(self.terms)
            rest = func.octet_length(func.replace(_SPACE + self.terms + _SPACE, words, " "))
            count = cast(size + 2 - rest, Float) / (len(words.encode()) - 1)
            score = count / (count + 0.6 + cast(size, Float) / _USUAL_BYTES * 0.6)
            return self._matching([[phrase], tags]).add_columns(score.label("score"))
        # In the query, a tag would be scored as a word.
        tagged = or_(*(func.instr(self.terms + _SPACE, f" {each} ") > 0 for (each,) in tags))
        score = -column("rank", Float)
        return self._matching([[phrase]]).where(tagged).add_columns(score.label("score"))

    def _matching(self, query: Query) -> Select[int]:
        # Terms hold no ASCII but letters and digits, so none can close its quotes.
        groups = [" OR ".join(f'"{" ".join(phrase)}"' for phrase in group) for group in query]
        on_sqlite = self.terms.match(" AND ".join(f"({group})" for group in groups))
        on_postgres = and_(*(or_(*map(self._holds, group)) for group in query))
        return select(self.key).where(_ByDialect(on_sqlite, on_postgres))

    def _holds(self, phrase: Phrase) -> ColumnElement[bool]:
        words = " ".join(phrase)
        each = func.string_to_array(self.terms, _SPACE).bool_op("@>")(
            func.string_to_array(words, _SPACE)
        )
        in_order = func.strpos(_SPACE + self.terms + _SPACE, f" {words} ") > 0
        return each & in_order if len(phrase) > 1 else each


class _ByDialect(FunctionElement[bool]):
    """SQLite's form of a condition, and PostgreSQL's."""

    inherit_cache = True


@compiles(_ByDialect)
def _choose(element: _ByDialect, compiler: SQLCompiler, **options: Any) -> str:
    on_sqlite, on_postgres = element.clauses
    chosen = on_postgres if compiler.dialect.name == "postgresql" else on_sqlite
    return f"({compiler.process(chosen, **options)})"
