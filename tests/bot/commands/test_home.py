"""The home page, which only Slack has."""

from integrations.failures import Failure


async def test_home_is_shown_while_the_calendar_is_down(team, slack, monkeypatch):
    async def down(*_):
        raise Failure("The calendar is down.")

    await team.command("ana", "remind in 1 hour stretch")
    monkeypatch.setattr("bot.people.accounts.LinkedAccounts.calendar", down)
    await team.visit("ana")
    assert "The calendar is down." in slack.home("ana").text
    assert "stretch" in slack.home("ana").text
