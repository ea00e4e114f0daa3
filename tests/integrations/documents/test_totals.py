"""However a table is grouped, titled and totalled, its sum is the true one or is refused."""

import csv
import io
import random
import sqlite3
from contextlib import closing

from integrations.documents.formats import kind_of
from integrations.documents.sheets import sheets_of
from integrations.sql.attached import image_of
from tests.integrations.documents.files import workbook

SUBTOTALS = ["Subtotal", "소계", "{} 계", "{} total", "Zwischensumme", "小計", "Σ", "{}", ""]
TOTALS = ["Total", "합계", "총 계", "Gesamt", "Итого", "All teams", ""]
TITLES = [["2027년 지출 내역"], ["Expenses, Q1"], ["(단위: 천원)"], ["in thousands of USD"], []]
GROUPS = ["영업", "개발", "Ops", "Legal", "총무"]
ITEMS = ["교통비", "식대", "Hotel", "Total Quality course", "문구", "Taxi"]


def random_table(rng):
    """Its rows as a person would write them, and the true sum of its amounts."""
    rows, true = [*rng.sample(TITLES, rng.randint(0, 2)), ["팀", "Item", "amount"]], 0
    step, label = rng.choice([1, 10, 100, 1000]), rng.choice([None, *SUBTOTALS])
    above, left = rng.random() < 0.2, rng.random() < 0.5
    for group in rng.sample(GROUPS, rng.randint(1, 4)):
        amounts = [step * rng.randint(1, 99) for _ in range(rng.randint(2, 5))]
        items = [[group, rng.choice(ITEMS), amount] for amount in amounts]
        true += sum(amounts)
        if label is not None:
            words = [label.format(group), ""] if left else [group, label.format("").strip()]
            items.insert(0 if above else len(items), [*words, sum(amounts)])
        rows += items
    if rng.random() < 0.7:
        rows.append([rng.choice(TOTALS), "", true])
    return rows, true


def saved_somehow(rng, rows):
    if rng.random() < 0.3:
        return "a.xlsx", workbook(t=[[None if v == "" else v for v in row] for row in rows])
    spelt = rng.choice(["{}", "{:,}", "{:,}원", "${:,}"])
    file = io.StringIO()
    csv.writer(file).writerows(
        [spelt.format(v) if isinstance(v, int) else v for v in r] for r in rows
    )
    return "t.csv", file.getvalue().encode()


def sum_of(name, content):
    """None if a query would be refused until it says what to do with doubtful rows."""
    (sheet,) = sheets_of(name, content, kind_of(name, content, 1_000_000), 1_000_000)
    with closing(sqlite3.connect(":memory:")) as connection:
        connection.deserialize(image_of([sheet]))
        ((total,),) = connection.execute("SELECT sum(amount) FROM t")
    return None if sheet.possible_totals else total


def test_a_sum_is_true_or_refused():
    refused = 0
    for seed in range(400):
        rng = random.Random(seed)
        rows, true = random_table(rng)
        found = sum_of(*saved_somehow(rng, rows))
        assert found in (true, None), (seed, rows)
        refused += found is None
    assert refused < 40
