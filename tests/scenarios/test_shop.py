"""The example shop, from its own nodbot.toml."""

import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from integrations.store import tables
from tests.fakes.model import call, calls, uses
from tests.paths import PROJECT

ORDER = {"product": "Keyboard", "seller": "sample store", "quantity": 2, "coupon": "demo10"}


@pytest.fixture
def environment(environment, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    example = PROJECT / "examples" / "shop"
    shutil.copytree(example, tmp_path / "shop", ignore=shutil.ignore_patterns("shop.db*"))
    return environment | {"NODBOT_CONFIG": str(tmp_path / "shop" / "nodbot.toml")}


@pytest.fixture
def shop(team, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop" / "shop.db", isolation_level=None)) as db:
        yield lambda sql: db.execute(sql).fetchall()


async def test_from_stock_to_receipt_with_one_payment(team, model, shop):
    model.will(
        calls(
            call("check_stock", product="keyboard"),
            call("compare_prices", product="keyboard"),
            call("check_coupon", code="BYGONE50"),
            call("check_coupon", code="DEMO10"),
        ),
        uses("pay_order", **ORDER, cents=1),
    )
    thread = await team.mention("ana", "buy two keyboards where they are cheapest")
    stock, prices, ended, coupon = model.results
    assert stock == {"Demo Depot": 0, "Sample Store": 3, "Example Mart": 12}
    assert prices[0] == {"seller": "Sample Store", "price": "$45.50"}
    assert ("ended on 2020-01-31" in ended["error"], coupon) == (True, {"percent_off": 10})
    card = team.thread(thread)[-1]
    assert "$81.90" in card.text
    await team.click("ben", card, "Approve")
    assert shop("SELECT * FROM orders") == []

    model.will(uses("confirm_order", number=1), "Order 1 is confirmed.")
    await team.click("ana", card, "Approve")
    await team.click("ana", card, "Approve")
    assert any("Order 1: $81.90 paid." in each.text for each in team.thread(thread))
    assert (model.results[-1]["quantity"], model.results[-1]["paid"]) == (2, "$81.90")
    assert "Order 1 is confirmed." in team.dms("ana")[-1].text

    # As if Nodbot had died after the shop's commit and before its own.
    async with team.app.store.write() as tx:
        await tx.execute(tables.actions.update().values(state="running"))
    (action,) = await team.rows(tables.actions)
    (again,) = await team.app.runner.run(action.batch)
    assert (again.state, again.result["number"]) == ("done", 1)
    assert shop("SELECT quantity, cents FROM orders") == [(2, 8190)]
    assert shop("SELECT stock FROM offers WHERE cents = 4550") == [(1,)]


async def test_only_the_total_on_the_card_is_ever_charged(team, model, shop):
    model.will(uses("pay_order", **ORDER))
    thread = await team.mention("ana", "buy them")
    form = await team.click("ana", team.thread(thread)[-1], "Edit")
    await team.submit("ana", form, Quantity="4")
    form_error, form = await team.reopen("ana")
    assert "only 3 left" in form_error
    await team.submit("ana", form, Quantity="1")
    card = team.thread(thread)[-1]
    assert "$40.95" in card.text

    shop("UPDATE offers SET cents = cents + 100")
    model.will("It costs more now.")
    await team.click("ana", card, "Approve")
    assert "The price has changed" in model.results[0]["result"]["error"]
    assert shop("SELECT * FROM orders") == []
