import pytest

from integrations.failures import BadInput
from integrations.store import tables
from tests.fakes.model import call, calls, uses

MAIL = {"subject": "Offer", "body": "Ten percent."}
OUTSIDE = """
[[policy.rules]]
tools = ["mail"]
when = {outside = true}
approvers = ["leads"]
"""


@pytest.fixture
def govern(team, configure):
    async def restart(policy, leads=("ana", "ben", "min")):
        team.environment["NODBOT_TEAM_DOMAINS"] = "team.test"
        ana = team.chat.id_of("ana").partition(":")[2]
        roles = f'[roles.leads]\ngroups = ["{team.chat.group(*leads)}"]\n'
        roles += f'[roles.ana]\npeople = ["{ana}"]\n'
        await configure(toml=roles + policy)

    return restart


async def ask(team, model, to="kim@example.com", who="ana"):
    model.will(uses("send_email", to=[to], **MAIL))
    await team.dm(who, "mail it")
    return team.dms(who)[-1]


async def test_mail_to_an_outsider_needs_two_others_and_the_audit_names_them(
    team, model, smtp, govern
):
    await govern('[policy]\nadmins = ["ana"]\n' + OUTSIDE + "approvals = 2")
    card = await ask(team, model)
    assert ("2 of leads" in card.text, team.dms("ben")) == (True, [])
    for _ in range(2):
        await team.click("ana", card, "Approve")
    (theirs,) = team.dms("ben")
    assert all(each in theirs.text for each in ("Asked by: Ana", "kim@example.com", "Ten percent."))
    for _ in range(2):
        await team.click("ben", theirs, "Approve")
    assert (smtp.mails, team.dms("ben")[0].buttons) == ([], [])
    await team.restart()
    model.will("Sent.")
    await team.click("min", team.dms("min")[0], "승인")
    assert len(smtp.mails) == 1
    await team.command("ana", "audit")
    assert (
        "Ana: send_email → nod (Ana) → nod (Ben) → approved (Min) → done"
        in team.asides("ana")[-1].text
    )
    await team.command("ben", "audit")
    assert "Only admins" in team.asides("ben")[-1].text
    assert "Ten percent." in str((await team.rows(tables.audit))[0].shown)


async def test_mail_within_the_team_needs_only_its_asker(team, model, smtp, govern):
    await govern(OUTSIDE)
    card = await ask(team, model, "ben@team.test")
    model.will("Sent.")
    await team.click("ana", card, "Approve")
    assert len(smtp.mails) == 1


async def test_an_edit_withdraws_the_nods_and_an_approver_can_deny(team, model, smtp, govern):
    await govern(OUTSIDE, leads=["ben"])
    await team.click("ana", await ask(team, model), "Approve")
    (stale,) = team.dms("ben")
    await team.submit("ana", await team.click("ana", team.dms("ana")[0], "Edit"), Body="Ninety.")
    await team.click("ben", stale, "Approve")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert [bool(card.buttons) for card in team.dms("ben")] == [False, True]
    model.will("Ben said no.")
    await team.click("ben", team.dms("ben")[1], "Deny")
    assert (smtp.mails, "Denied by Ben" in team.dms("ana")[0].text) == ([], True)


async def test_an_approver_who_lost_the_role_no_longer_counts(team, model, smtp, govern):
    await govern(OUTSIDE, leads=["ben"])
    await team.click("ana", await ask(team, model), "Approve")
    await govern(OUTSIDE, leads=["min"])
    await team.click("ben", team.dms("ben")[0], "Approve")
    assert (smtp.mails, len(team.dms("min"))) == ([], 1)


async def test_an_item_that_needs_others_waits_for_them_alone(team, model, smtp, govern):
    await govern(OUTSIDE)
    await team.restart(NODBOT_APPROVAL_MINUTES="30")
    mails = [
        call("send_email", to=[to], **MAIL) for to in ("a@x.test", "min@team.test", "b@x.test")
    ]
    model.will(calls(*mails), "One expired.")
    await team.dm("ana", "mail them")
    await team.click("ana", team.dms("ana")[0], "Approve")
    assert ([mail["To"] for mail in smtp.mails], len(team.dms("ben"))) == (["min@team.test"], 2)
    await team.click("ben", team.dms("ben")[1], "Approve")
    assert [mail["To"] for mail in smtp.mails] == ["min@team.test", "b@x.test"]
    await team.wait(minutes=31)
    assert "expired" in team.dms("ben")[0].text


async def test_who_may_use_it_where_and_for_what(team, model, govern):
    rule = '[[policy.rules]]\ntools = ["calculate"]\ncallers = ["ana"]\n'
    rule += 'when = {argument = "expression", matches = "7"}'
    await govern(
        f'[policy]\nusers = ["leads"]\ndirect_messages = false\n{rule}', leads=["ana", "ben"]
    )
    for who, sum_ in (("min", "1+1"), ("ben", "1+1"), ("ben", "7+1"), ("ana", "7+1")):
        await team.command(who, f"calc {sum_}")
    await team.dm("ana", "hello")
    assert "policy.users" in team.asides("min")[0].text
    assert [each.text[:22] for each in team.asides("ben")] == ["1+1 = 2", "The team's policy allo"]
    assert team.asides("ana")[0].text == "7+1 = 8"
    assert "policy.direct_messages" in team.dms("ana")[0].text
    await govern('[policy]\nchannels = ["C9"]')
    assert "policy.channels" in team.thread(await team.mention("ana", "hello"))[0].text


async def test_a_waived_card_is_in_the_audit(team, model, smtp, govern):
    await govern('[policy]\nwaive = ["send_email"]')
    model.will(uses("send_email", to=["kim@example.com"], **MAIL), "Sent.")
    await team.dm("ana", "mail it to kim@example.com")
    model.will(uses("send_email", to=["guess@example.com"], **MAIL))
    await team.dm("ana", "and to Lee")
    assert (len(smtp.mails), "Approve" in team.dms("ana")[-1].buttons) == (1, True)
    assert ("approved", "policy.waive") in [
        (r.new_state, r.actor) for r in await team.rows(tables.audit)
    ]


@pytest.mark.parametrize("chat", ["slack"], indirect=True)
@pytest.mark.parametrize(
    ("policy", "named"),
    [
        ('[policy]\nwaive = ["mail"]', "policy.waive"),
        ('[policy]\nusers = ["staf"]', "policy.users"),
        (OUTSIDE.replace('"mail"', '"email"'), "policy.rules.0.tools"),
        (
            OUTSIDE.replace("outside = true", 'argument = "sum", above = 1'),
            "policy.rules.0.when.argument",
        ),
        (OUTSIDE.replace("approvers", "aprovers"), "policy.rules.0.aprovers"),
    ],
)
async def test_a_mistake_stops_start_up_and_names_its_key(govern, policy, named):
    with pytest.raises(BadInput, match=named):
        await govern(policy)
