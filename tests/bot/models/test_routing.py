import pytest

from bot.config.settings import read_settings
from integrations.failures import BadInput
from tests.fakes.model import Refusal, Stream, uses
from tools import Context, Effect, tool

PRICE = "price = {input = 1000, output = 10000}"  # twenty cents a call


def asked(model):
    return [request["model"] for request in model.requests]


async def test_rules_route_and_people_and_channels_override(team, model, configure):
    routing = '[routing]\ntools = ["main"]\nquick = ["tiny"]\nlong = ["vast"]'
    await configure(toml=routing, tiny="", main="context = 12000", vast="context = 900000")
    model.will(*"abcdef")
    for text in ("고마워!", "mail kim the report", "read this: " + "word " * 7000):
        await team.dm("ana", text)
    await team.command("ben", "model VAST channel")
    await team.mention("ana", "thanks")
    await team.command("ana", "model main")
    await team.mention("ana", "thanks")
    await team.command("ben", "model vast channel", channel="DBEN")
    assert "in that channel" in team.asides("ben")[-1].text
    await team.dm("ben", "thanks")
    assert asked(model) == ["tiny", "main", "vast", "vast", "main", "tiny"]


@pytest.mark.parametrize(
    "trouble", [Refusal(503), Refusal(429), Refusal(400, "context length exceeded")]
)
@pytest.mark.parametrize(
    "second", ['model = "gemini-3"', 'model = "deepseek"', 'api = "responses"']
)
async def test_a_fallback_in_mid_turn_repeats_no_tool(team, model, configure, trouble, second):
    await configure(first="", second=second)
    set_it = uses("set_reminder", when="in 1 hour", text="tea")
    set_it.deltas.insert(0, {"reasoning_content": "mine alone"})
    model.will(set_it, trouble, "Set.")
    await team.dm("ana", "remind me")
    assert [each.text for each in team.dms("ana")][1:] == ["Set."]
    assert (model.results[0]["id"], "mine alone" in model.prompt) == (1, False)


async def test_deepseek_gets_its_field_on_a_plain_answer_too(team, model, configure):
    await configure(first='model = "deepseek"')
    model.will("Hello.", "Again.")
    await team.dm("ana", "hello")
    await team.dm("ana", "again")
    assert [each.text for each in team.dms("ana")] == ["Hello.", "Again."]


async def test_a_read_that_began_under_a_broken_stream_runs_once(team, model, configure):
    runs = []

    @tool(category="test", effect=Effect.READ)
    async def count(ctx: Context, what: str):
        """Count."""
        runs.append(what)

    await configure(count, first="", second="")
    broken = Stream([{"content": "Half a "}, *uses("count", what="x").deltas], finish=None)
    model.will(broken, uses("count", what="x"), "Counted.")
    await team.dm("ana", "count")
    assert (runs, [each.text for each in team.dms("ana")]) == (["x"], ["Counted."])


async def test_a_failing_model_rests_and_comes_back(team, model, configure):
    await configure(first="", second="")
    model.will(Refusal(500), "a", "b", "c")
    for pause in (0, 10, 25):
        await team.wait(seconds=pause)
        await team.dm("ana", "hello")
    assert asked(model) == ["first", "second", "second", "first"]


async def test_caps_warn_then_economise_then_stop_the_model_alone(team, model, configure):
    toml = '[caps]\nperson_day = 0.7\n[routing]\ntools = ["main"]\nbudget = ["cheap"]'
    await configure(toml=toml, main=PRICE, cheap=PRICE)
    model.will(*"abcde")
    for _ in range(5):
        await team.dm("ana", "hello")
    texts = [each.text for each in team.dms("ana")]
    assert asked(model) == ["main", "main", "main", "cheap"]
    assert sum("86% of your daily cap" in text for text in texts) == 1
    assert "Commands and reminders still work" in texts[-1]
    await team.command("ana", "calc 2+2")
    assert team.asides("ana")[-1].text == "2+2 = 4"
    await team.dm("ben", "hello")
    model.will("f")
    await team.wait(days=1)
    await team.dm("ana", "hello")
    assert team.dms("ana")[-1].text == "f"


async def test_trace_and_usage(team, model, configure):
    team.chat.users["ben"]["profile"]["display_name"] = "Ana"  # a namesake has a line of her own
    await configure(main=PRICE, toml='[roles.a]\npeople = ["UANA"]\n[policy]\nadmins = ["a"]')
    model.will(uses("calculate", expression="6*7"), "42!", "Hi.")
    await team.mention("ana", "6 times 7")
    await team.dm("ben", "hello")
    await team.command("ana", "trace")
    trace = team.asides("ana")[-1].text
    assert all(
        each in trace for each in ('calculate {"expression": "6*7"} · done', '"42"', "$0.4000")
    )
    await team.command("ana", "usage")
    usage = team.asides("ana")[-1].text
    assert all(each in usage for each in ("2027-02-10: 300 tokens in", "Ana: 200", "main: 300"))
    assert team.chat.files[0][1].startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("toml", "named"),
    [
        ('[routing]\nquick = ["x"]', "routing.quick"),
        ('[models.a]\nvendor = "openai"', "models.a"),
        ('[models.a]\nvendor = "openai"\nmodel = "m"\nkey = "sk-secret"', "models.a.key"),
        ('[models.a]\nvendor = "openai"\nmodel = "m"\n[caps]\nteam_day = 5', "models.a.price"),
        ('[databases.a]\nurl = "x"\nplugins = []', "before the first"),
        ('[policy]\nroles = ["a"]', "policy.roles .* no such key"),
        ('[[policy.rules]]\ntool = ["mail"]', "rules.0.tool .* no such key"),
        ('[models.gpt-5.4]\nvendor = "openai"', "needs quotes"),
        ('[models]\nvendor = "openai"', r"\[models.NAME]"),
        ('[channels.general]\ntools = ["math"]', "channels.general in .* id of one channel"),
        ('[policy]\nchannels = [123, "#general"]', "channels.1 .* id of one channel"),
        ('[roles.a]\npeople = ["U1", 123, "slack:W1", "@ana"]', "people.3 .* id of one user"),
        ('[roles.a]\ngroups = ["S1", "leads"]', "groups.1 .* id of one user group"),
        ('[[policy.rules]]\ntools = ["a"]\nwhen = {argument = "a", matches = "\\ba"}', "backspace"),
        ('[[policy.rules]]\ntools = ["a"]\nwhen = {outside = false}', "can only be true"),
        ('[models.auto]\nvendor = "embedded"', "another name"),
        ('[databases.a]\nurl = "${URL:-x}"', "URL:-x"),
    ],
)
def test_a_mistake_names_its_key(tmp_path, toml, named):
    (tmp_path / "n.toml").write_text(toml)
    with pytest.raises(BadInput, match=named) as refusal:
        read_settings({"NODBOT_CONFIG": str(tmp_path / "n.toml")})
    assert "sk-secret" not in str(refusal.value)
