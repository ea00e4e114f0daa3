import pytest

from tools.when.quoting import unquoted


@pytest.mark.parametrize(
    ("said", "plain"),
    [
        ("보고서 내라고", "보고서 내기"),
        ("약 먹으라고", "약 먹기"),
        ("우산 챙기라고", "우산 챙기기"),
        ("강의 들으라고", "강의 듣기"),
        ("우유 사라고", "우유 사기"),
        ("늦지 말라고", "늦지 말기"),
        ("자료 보내 달라고", "자료 보내 달라고 하기"),
        ("건강 검사라고", "건강 검사"),
        ("엄마 생신이라고", "엄마 생신"),
        ("회의 있다고", "회의 있다"),
        ("주간 보고", "주간 보고"),
        ("라고", "라고"),
    ],
)
def test_reported_speech_becomes_a_plain_text(said, plain):
    assert unquoted(said) == plain
