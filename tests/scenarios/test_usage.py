async def test_usage_shows_ones_own_and_the_teams_total(team, model, monkeypatch):
    monkeypatch.setattr("bot.commands.costs.find_spec", lambda _: None)  # a chart is slow
    model.will("Hi.", "Hi.", "Hi.")
    for who in ("ana", "ben", "ben"):
        await team.dm(who, "hello")
    for who in ("ana", "min"):
        await team.command(who, "usage")
    own, total, *details = team.asides("ana")[-1].text.splitlines()
    assert own.startswith("You, in the last 30 days: 100 tokens in")
    assert total.startswith("The team, in the last 30 days: 300 tokens in")
    assert not any(word in str(details) for word in ("Ben", "200", "300"))
    own, total = team.asides("min")[-1].text.splitlines()
    assert ("입력 0토큰" in own, "입력 300토큰" in total) == (True, True)
