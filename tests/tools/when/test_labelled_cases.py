import pytest

from benchmarks.labelled_phrases import judge, rows
from tests.paths import SHARED

TABLE = SHARED / "cases" / "phrases.tsv"


@pytest.mark.skipif(not TABLE.is_file(), reason=f"the labelled cases aren't in {TABLE}")
def test_every_labelled_case_is_right():
    assert [row for row in rows(TABLE) if judge(*row)[0] != "right"] == []
