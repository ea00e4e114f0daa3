from collections import Counter

import pytest

from benchmarks.time_phrases import DATA, LANGUAGES, cases, judge

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason=f"the public cases aren't in {DATA}")


@pytest.mark.parametrize("language", LANGUAGES)
def test_nearly_all_are_right_and_none_is_silently_wrong(language):
    counts = Counter(judge(case) for case in cases(DATA, language))
    assert counts["silently wrong"] == 0
    assert counts["right"] + counts["rightly asked"] >= 0.95 * counts.total()


@pytest.mark.parametrize("language", LANGUAGES)
def test_none_is_silently_wrong_inside_its_sentence(language):
    assert [c for c in cases(DATA, language) if judge(c, "sentence") == "silently wrong"] == []
