"""The tools through the gate, on a named database and on attached files."""

import io
from pathlib import Path

import openpyxl
import pytest

from bot.app import open_app
from bot.approvals.gate import Batch
from bot.chat.places import Place
from bot.config.settings import read_settings
from bot.platforms.local import LOCAL_PERSON, Script
from integrations.sql.statements import quoted
from tests.integrations.sql.conftest import run_sqlite

NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n LIMIT {})"


@pytest.fixture
async def user(environment, pets, tmp_path, clock):
    config = tmp_path / "nodbot.toml"
    config.write_text("[databases.pets]\nurl = 'sqlite:///data/pets.db'\nmax_rows = 500")
    settings = read_settings(environment | {"NODBOT_CONFIG": str(config)})
    script = Script(settings.home)
    async with open_app(settings, [script], None, clock=clock, yes=True) as app:
        person = await app.people.get(script.name, LOCAL_PERSON)

        class User:
            files, place, calls = script.files, script.place, 0

            async def attach(self, name, content):
                await app.toolbox.library(script.place).add(name, content, clock())

            async def __call__(self, tool, **arguments):
                self.calls += 1
                batch = Batch(f"call {self.calls}", person, self.place, clock())
                outcome = await app.gate.call(batch, tool, arguments)
                await app.idle()
                return outcome.result_as_json()

        yield User()


def lines(path):
    return Path(path).read_text(encoding="utf-8-sig").splitlines()


async def test_a_large_result_is_a_safe_file_and_a_cut_one_says_so(user):
    result = await user(
        "query_database", sql=f"{NUMBERS.format(500)} SELECT i, '=' || i AS f FROM n"
    )
    assert (result["row_count"], result["truncated"], len(result["rows"])) == (500, False, 10)
    assert lines(user.files[0]) == ["i,f", *(f"{at},'={at}" for at in range(1, 501))]
    result = await user("query_database", sql=f"```sql\n{NUMBERS.format(501)} SELECT i FROM n\n```")
    assert result["truncated"]
    assert "limit of 500 rows (max_rows)" in result["note"]
    result = await user("query_database", sql="SELECT hex(zeroblob(9000)) AS long")
    assert len(str(result)) < 500
    assert lines(user.files[-1])[1] == "0" * 18000


async def test_describing_a_large_database_goes_by_steps(user, pets):
    whole = await user("describe_database")
    assert "ON DELETE CASCADE" in whole["tables"]["pets"]
    one = await user("describe_database", database="PETS", table="Owners")
    assert one["sample_rows"][0] == [1, "홍길동", 30]
    columns = ", ".join(f"column_{at} TEXT" for at in range(200))
    run_sqlite(pets, "".join(f"CREATE TABLE {name} ({columns});" for name in "abc"))
    assert (await user("describe_database"))["tables"] == ["a", "b", "c", "owners", "pets"]
    assert "There are:" in (await user("describe_database", table="nope"))["error"]


async def test_an_attached_file_is_queried_like_a_database_and_never_changed(user):
    saved = "Sales 2026\r\n\r\n지점;Net sales\r\n서울;1.200,50\r\n부산;99,50\r\n합계;1.300,00\r\n"
    await user.attach("Q1 sales.csv", saved.encode("utf-8-sig"))
    sql = 'SELECT sum("Net sales"), max(지점) FROM "Q1 sales"'
    result = await user("query_database", sql=sql, database="Q1 sales.csv")
    assert result["rows"] == [[1300, "서울"]]
    assert "Lines left out" in result["note"]
    for tool, why in [("query_database", "only reads"), ("change_database", "can't be changed")]:
        result = await user(tool, sql='DELETE FROM "Q1 sales"', database="Q1 sales.csv")
        assert why in result["error"]
    missing = await user("query_database", sql="SELECT 1", database="other.csv")
    assert "The databases are: pets" in missing["error"]


async def test_the_sheets_of_a_workbook_can_be_joined(user):
    book, content = openpyxl.Workbook(), io.BytesIO()
    sheets = {
        "people": [("id", "name"), (1, "Bo")],
        'the "pay"': [("id", "won"), (1, 700), (1, 50)],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(content)
    await user.attach("book.xlsx", content.getvalue())
    people, pay = map(quoted, (await user("describe_database", database="book.xlsx"))["tables"])
    sql = f"SELECT name, sum(won) FROM {people} JOIN {pay} USING (id)"
    assert (await user("query_database", sql=sql, database="book.xlsx"))["rows"] == [["Bo", 750]]


async def test_the_model_cannot_set_the_count(user):
    result = await user("change_database", sql="DELETE FROM pets", reach={"rows": 1})
    assert result["rows_changed"] == 3


async def test_a_missing_extra_is_named(user, monkeypatch):
    monkeypatch.setattr("tools.data.charts.find_spec", lambda _: None)
    assert "`charts` extra" in (await user("make_chart", sql="SELECT 1, 2"))["error"]


async def test_a_file_shared_elsewhere_stays_hidden_once_it_has_been_read(user):
    await user.attach("pay.csv", b"name,won\nBo,700\n")
    asked = {"sql": "SELECT won FROM pay", "database": "pay.csv"}
    assert (await user("query_database", **asked))["rows"] == [[700]]
    user.place = Place.direct("terminal:someone-else")
    assert "The databases are: pets" in (await user("query_database", **asked))["error"]
