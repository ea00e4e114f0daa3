import csv
import io
import sys

import pytest
from sqlalchemy import insert

from integrations.failures import BadInput, Failure
from integrations.store.tables import audit
from tests.bot.records.lives import MAIL
from tests.fakes.model import uses
from tests.paths import PROJECT


async def test_the_audit_says_who_asked_what_was_shown_and_who_decided(team, model, nodbot):
    model.will(uses("send_email", **MAIL | {"body": "보고서\u2028입니다"}), "Sent.")
    thread = await team.mention("ana", "mail it")
    await team.click("ana", team.thread(thread)[0], "Approve")
    await team.command("ben", "remind in 5 minutes stretch")
    asked, approved, _, done = (await nodbot("export", "--person", "slack:UANA")).lines
    assert (asked["asker_name"], asked["at"]) == ("Ana", "2027-02-10T01:00:00+00:00")
    assert "보고서" in str(asked["shown"])
    assert (approved["actor"], done["new_state"]) == ("slack:UANA", "done")

    said = [
        each for each in (await nodbot("export", "--data-of", "slack:UANA")).lines if "step" in each
    ]
    assert len((await nodbot("export", "--turn", said[0]["turn_id"])).lines) == 4
    nothing = await nodbot("export", "--turn", "mistyped")
    assert (nothing.out, "No audit entry matches" in nothing.err) == (b"", True)
    with pytest.raises(BadInput, match="Nothing is kept"):
        await nodbot("export", "--data-of", "ana")


async def test_a_long_audit_is_filtered_by_the_teams_days_and_safe_in_a_sheet(team, nodbot):
    rows = []
    for number in range(450):
        team.clock.advance(hours=1)
        facts = dict.fromkeys(("action_id", "asker", "tool", "new_state", "actor"), str(number))
        rows.append(facts | {"asker_name": "=1+1", "detail": '한 줄\n"둘"', "at": team.clock()})
    async with team.app.store.write() as tx:
        await tx.execute_each(insert(audit), rows)
    sheet = (await nodbot("export", "--format", "csv")).out.decode("utf-8-sig")
    read = list(csv.DictReader(io.StringIO(sheet, newline="")))
    assert [row["id"] for row in read] == [str(number) for number in range(1, 451)]
    assert {(row["asker_name"], row["detail"]) for row in read} == {("'=1+1", '한 줄\n"둘"')}

    day = ("--since", "2027-02-12", "--until", "2027-02-12")
    lines = (await nodbot("export", *day, NODBOT_TZ="Asia/Seoul")).lines
    assert (len(lines), lines[0]["at"]) == (24, "2027-02-11T15:00:00+00:00")
    assert len((await nodbot("export", "--until", "2027-02-10T04:00Z")).lines) == 2


@pytest.mark.parametrize(
    ("words", "reason"),
    [
        ("--since yesterday", "--since must be an ISO date"),
        ("--until 9999-12-31", "--until must be an ISO date"),
        ("--since 2027-03-02 --until 2027-03-01", "must come before"),
        ("--person UANA", "with its platform"),
        ("--private", "goes with --training"),
        ("--data-of slack:UANA --since 2027-03-02", "takes no filter"),
    ],
)
async def test_options_that_make_no_sense_are_named(nodbot, words, reason):
    with pytest.raises(BadInput, match=reason):
        await nodbot("export", *words.split())


@pytest.mark.parametrize("words", ["export", "backup copy.db", "rotate-key"])
async def test_a_missing_store_is_not_taken_for_an_empty_one(nodbot, tmp_path, words):
    with pytest.raises(Failure, match="no store at"):
        await nodbot(
            *words.split(), NODBOT_HOME="typo", DATABASE_URL="", NODBOT_SECRET_KEY="k" * 32
        )
    assert {each.name for each in tmp_path.iterdir()} <= {"home"}


async def test_an_empty_database_is_not_backed_up_as_if_it_were_the_store(nodbot, postgres_server):
    settings = {"DATABASE_URL": await postgres_server.new_database(), "NODBOT_SECRET_KEY": "k" * 32}
    for _ in range(2):  # the first try made no tables
        with pytest.raises(Failure, match="no store in that database"):
            await nodbot("backup", "copy.db", **settings)


async def test_a_backup_is_not_named_like_a_folder(nodbot):
    with pytest.raises(BadInput, match="one file"):
        await nodbot("backup", "backups/")


async def test_a_policy_may_name_a_plug_ins_tools(nodbot, model, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    shop = (PROJECT / "examples/shop/shop.py").as_posix()
    (tmp_path / "nodbot.toml").write_text(
        f'plugins = ["{shop}"]\n[policy]\nwaive = ["pay_order"]\n[channels.C1]\ntools = ["shop"]'
    )
    model.will(uses("calculate", expression="389 * 27"), "OK")
    assert b"FAIL" not in (await nodbot("doctor")).out
    assert (await nodbot("export")).lines == []
