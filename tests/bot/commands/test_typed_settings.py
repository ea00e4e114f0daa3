import pytest

from bot.commands.hours import read_hours
from bot.people.server_logins import caldav_login, imap_login
from integrations.failures import BadInput
from tools.context import Hours


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("9-5", "09:00 17:00 01234"),
        ("9-5pm", "09:00 17:00 01234"),
        ("10:00-24:00", "10:00 00:00 01234"),
        ("9:30am to 6pm mon-thu", "09:30 18:00 0123"),
        ("월~수, 토 10시부터 19시까지", "10:00 19:00 0125"),
        ("22:00-06:00 sun-thursday", "22:00 06:00 01236"),
    ],
)
def test_working_hours(typed, meant):
    hours = read_hours(typed, Hours())
    assert f"{hours.start:%H:%M} {hours.end:%H:%M} {''.join(map(str, hours.weekdays))}" == meant


@pytest.mark.parametrize(
    "typed", ["mornings", "9-25", "9-17 except fri", "9am-8am", "2-6pm", "0-24", "11:00-02:00"]
)
def test_unclear_working_hours_are_refused(typed):
    with pytest.raises(BadInput, match="24-hour"):
        read_hours(typed, Hours())


@pytest.mark.parametrize(
    ("typed", "urls"),
    [
        (
            {"address": "a@naver.com"},
            ("imaps://imap.naver.com", "smtp+starttls://smtp.naver.com:587"),
        ),
        (
            {"server": " m.test:143", "smtp": "m.test:465"},
            ("imap+starttls://m.test:143", "smtps://m.test:465"),
        ),
    ],
)
def test_mail_servers_are_encrypted_unless_a_scheme_says_otherwise(typed, urls):
    login = imap_login({"address": "a@m.test", "password": "pw"} | typed)
    assert (login.url, login.smtp_url) == urls


@pytest.mark.parametrize("server", ["", "ftp://x.test", "https://me:pw@x.test", "x.test:port"])
def test_a_wrong_server_is_named_without_its_password(server):
    with pytest.raises(BadInput, match=r"CalDAV server's address alone"):
        caldav_login({"username": "me", "password": "pw", "server": server})
