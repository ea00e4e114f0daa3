"""The school example: queries, statistics, a change and a chart."""

import io
import re
import runpy
import shutil
import statistics

import pytest
from PIL import Image

from tests.fakes.model import call, calls, uses
from tests.integrations.sql.conftest import run_sqlite
from tests.paths import PROJECT

EXAMPLE = PROJECT / "examples" / "school"


@pytest.fixture
def school(tmp_path):
    folder = shutil.copytree(EXAMPLE, tmp_path / "school", ignore=shutil.ignore_patterns("*.db"))
    runpy.run_path(str(folder / "make_database.py"))
    return folder


@pytest.fixture
def environment(environment, school):
    return environment | {"NODBOT_CONFIG": str(school / "nodbot.toml")}


async def test_scores_users_statistics_and_a_chart(team, model):
    joined = "FROM scores JOIN users ON id = user_id"
    model.will(
        uses("describe_database"),
        calls(
            call("query_database", sql=f"SELECT score {joined} WHERE name = '홍길동' ORDER BY 1"),
            call("query_database", sql="SELECT name, count(*) OVER () FROM users ORDER BY id"),
            call(
                "query_database",
                sql="SELECT median(score), stddev(score) FROM scores WHERE subject = 'Maths'",
            ),
        ),
        uses("make_chart", sql=f"SELECT name, avg(score) AS 평균 {joined} GROUP BY id"),
        "Here you are.",
    )
    await team.mention("ana", "홍길동 성적, 사용자 목록, 수학 통계, 평균 차트 보여줘")
    described, scores, users, maths, chart = model.results
    assert list(described["tables"]) == ["scores", "users"]
    assert scores["rows"] == [[78], [85], [92]]
    assert (users["row_count"], users["rows"][-1]) == (6, ["Jane Eyre", 6])
    assert maths["rows"] == [[78.5, statistics.stdev([85, 72, 94, 65])]]
    assert chart["first_rows"][0] == ["홍길동", 85]
    ((name, content),) = team.chat.files
    assert (name, Image.open(io.BytesIO(content)).format) == ("chart.png", "PNG")


async def test_a_member_is_added_only_after_a_nod(team, model):
    sql = "INSERT INTO users (name, email) VALUES ('Oliver Twist', 'oliver@school.example')"
    model.will(uses("change_database", sql=sql))
    (card,) = team.thread(await team.mention("ana", "add Oliver Twist"))
    assert sql in card.text
    assert "Rows affected" in card.text
    model.will(uses("query_database", sql="SELECT count(*), max(id) FROM users"), "Added.")
    await team.click("ana", card, "Approve")
    assert "[[7, 7]]" in model.prompt


@pytest.mark.parametrize(
    ("sql", "deleted"),
    [
        ("INSERT OR REPLACE INTO seats VALUES ('a', 2)", "2"),
        ("INSERT OR REPLACE INTO seats VALUES ('a', 9), ('c', 3)", "1"),
        ("UPDATE OR REPLACE seats SET seat = 2 WHERE name = 'a'", "1"),
        ("INSERT OR REPLACE INTO seats VALUES ('c', 3)", None),
    ],
)
async def test_a_card_counts_the_rows_that_replace_deletes(team, model, school, sql, deleted):
    table = "CREATE TABLE seats (name TEXT UNIQUE, seat INT UNIQUE)"
    for each in (table, "INSERT INTO seats VALUES ('a', 1), ('b', 2)"):
        run_sqlite(school / "school.db", each)
    model.will(uses("change_database", sql=sql))
    (card,) = team.thread(await team.mention("ana", "move her"))
    found = re.search(r"or REPLACE\D+(\d+)", card.text)
    assert (found and found[1]) == deleted


async def test_a_change_that_has_grown_since_its_card_is_rolled_back(team, model, school):
    model.will(uses("change_database", sql="DELETE FROM scores WHERE score < 60"))
    thread = await team.mention("ana", "drop the failing scores")
    run_sqlite(school / "school.db", "UPDATE scores SET score = 0 WHERE user_id = 1")
    model.will(uses("query_database", sql="SELECT count(*) FROM scores"), "It has changed.")
    await team.click("ana", team.thread(thread)[0], "Approve")
    assert "now touch 4 rows, not the 1 on the card" in team.thread(thread)[0].text
    assert "[[15]]" in model.prompt


async def test_an_attached_sheet_is_queried_and_counts_as_text_from_outside(team, model):
    sheet = "marks.csv", "이름;점수\r\n가;70\r\n나;90\r\n다;95\r\n".encode("utf-8-sig")
    median = {"sql": "SELECT median(점수) FROM marks", "database": "marks.csv"}
    model.will(uses("query_database", **median), "90.")
    await team.mention("ana", "the median?", attachments=[sheet])
    assert model.results[0]["rows"] == [[90]]
    assert "untrusted" in model.results[0]
