import re
from pathlib import Path

import pytest

from bot.config.settings import Settings, read_settings
from integrations.failures import BadInput
from tests.paths import PROJECT


@pytest.mark.parametrize(
    ("setting", "value"),
    [
        ("NODBOT_TZ", "Mars/Olympus"),
        ("NODBOT_MAX_STEPS", "many"),
        ("NODBOT_TOOL_SECONDS", "nan"),
        ("OPENAI_BASE_URL", "localhost:8080"),
        ("OPENAI_API_KEY", "“sk-hunter2”"),
        ("NODBOT_MODEL", "gpt"),
        ("DATABASE_URL", "mysql://u:hunter2@db/x"),
        ("DATABASE_URL", "postgres:/u:hunter2@db/x"),
        ("DATABASE_URL", "sqlite:///:memory:"),
        ("SMTP_URL", "smtp://u:hunter2@mail"),
    ],
)
def test_a_wrong_setting_is_named_and_no_secret_is_quoted(setting, value):
    with pytest.raises(BadInput, match=setting) as raised:
        read_settings({setting: value})
    assert "hunter2" not in str(raised.value)


def test_options_in_a_sqlite_url_are_no_part_of_the_files_name():
    settings = read_settings({"DATABASE_URL": "sqlite:///data/a.db?check_same_thread=false"})
    assert settings.store_url == Path("data/a.db")


def test_the_example_file_names_every_setting():
    named = re.findall(r"^(?:# )?([A-Z_]+)=", (PROJECT / ".env.example").read_text("utf-8"), re.M)
    assert set(named) == {field.alias for field in Settings.model_fields.values()}
