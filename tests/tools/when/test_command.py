"""`nodbot when`, as a process."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

NODBOT = Path(sys.executable).with_name("nodbot")


@pytest.fixture(scope="module")
def when(tmp_path_factory):
    folder = tmp_path_factory.mktemp("when")
    inherited = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}

    def run(phrase, **environment):
        return subprocess.run(
            [NODBOT, "when", phrase, "--now", "2027-02-10T01:30Z", "--tz", "KST"],
            cwd=folder,
            env=inherited | {"NODBOT_HOME": str(folder), "TZ": "UTC"} | environment,
            capture_output=True,
            encoding="utf-8",
            timeout=60,
            check=False,
        )

    return run


@pytest.fixture(scope="module")
def a_date_alone(when):
    return when("3월 5일 표 2장 사기", PYTHONPROFILEIMPORTTIME="1")


def test_a_date_alone_means_nine(a_date_alone):
    assert a_date_alone.returncode == 0
    assert json.loads(a_date_alone.stdout) == {
        "next": ["2027-03-05T09:00:00+09:00"],
        "text": "표 2장 사기",
    }


@pytest.mark.parametrize("library", ["openai", "aiohttp", "sqlalchemy"])
def test_it_starts_without_a_heavy_library(a_date_alone, library):
    imported = {line.rpartition("|")[2].strip() for line in a_date_alone.stderr.splitlines()}
    assert "tools.when.phrases" in imported
    assert library not in imported


def test_a_rule_shows_five_firings(when):
    days = [each[:10] for each in json.loads(when("every weekday at 8am stretch").stdout)["next"]]
    assert days == ["2027-02-11", "2027-02-12", "2027-02-15", "2027-02-16", "2027-02-17"]


def test_an_ambiguous_time_exits_with_its_readings(when):
    ran = when("at 5 call Kim")
    assert (ran.returncode, ran.stdout) == (2, "")
    assert "1. Wednesday 2027-02-10 17:00" in ran.stderr
    assert "2. Thursday 2027-02-11 05:00" in ran.stderr
