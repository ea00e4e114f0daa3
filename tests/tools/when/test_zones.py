import pytest

from integrations.failures import BadInput
from tools.when.zones import read_zone, zones_like


@pytest.mark.parametrize(
    ("name", "zone"),
    [
        ("asia/seoul", "Asia/Seoul"),
        (" Seoul. ", "Asia/Seoul"),
        ("KST", "Asia/Seoul"),
        ("한국 시간", "Asia/Seoul"),
        ("Korean time", "Asia/Seoul"),
        ("new york", "America/New_York"),
        ("EST", "America/New_York"),
        ("Eastern Standard Time", "America/New_York"),
        ("pst", "America/Los_Angeles"),
        ("EAT", "Africa/Nairobi"),
        ("UTC", "UTC"),
        ("UTC+9", "Etc/GMT-9"),
        ("GMT+5:30", "Asia/Kolkata"),
        ("Etc/GMT+5", "Etc/GMT+5"),
    ],
)
def test_a_zone_is_read_by_any_of_its_names(name, zone):
    assert read_zone(name).key == zone


@pytest.mark.parametrize(
    "message",
    ["", "ok", "time", "wat", "eat", "west", "korean", "Christmas", "UTC+15", "weather in Seoul"],
)
def test_an_ordinary_message_is_no_zone(message):
    with pytest.raises(BadInput, match="no time zone"):
        read_zone(message)


def test_a_shared_name_lists_its_zones():
    with pytest.raises(BadInput, match="America/Chicago, Asia/Shanghai"):
        read_zone("CST")


def test_suggestions_begin_with_the_zones_of_that_name():
    assert zones_like("ist", 3) == ["Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"]
    assert zones_like("seo") == ["Asia/Seoul"]
