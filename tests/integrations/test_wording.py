import pytest

from integrations.wording import Text

AFTER = {
    "를 로": "회의 2 1,005 3.14 10:00 15% 1000000000000 Microsoft UTC OPENAI_API_KEY SERVER pdf "
    "Asia/Tokyo kim@example.org calendar meet 東京 🎉 ㅠㅠ",
    "을 로": "서울 1 27 2027-02-10 Google Asia/Seoul URL HR send_email kim@example.kr ㄹ",
    "을 으로": "부산 3 10 20,000 0 10:30 Slack Kim Zoom America/New_York kim@example.com "
    "example.net TOKEN Outlook timezone meeting CRM 점심! 점심🎉 ㅋㅋ \u1107\u1161\u11b8",
}


@pytest.mark.parametrize("particles", AFTER)
def test_a_particle_fits_the_sound_before_it(particles):
    first, second = particles.split()
    for word in AFTER[particles].split():
        text = Text("", "“{word}”을(를) {word}(으)로").format(word=word)
        assert text.ko == f"“{word}”{first} {word}{second}"


@pytest.mark.parametrize(
    ("word", "expected"), [("밥", "은 이 과 이라는 이에요"), ("차", "는 가 와 라는 예요")]
)
def test_every_kind_of_particle(word, expected):
    template = "{w}은(는) {w}이(가) {w}와(과) {w}(이)라는 {w}이에요(예요)"
    assert Text("", template).format(w=word).ko.replace(word, "") == expected


def test_a_remark_in_brackets_is_passed_over():
    time = Text("", "수요일 10:30 (Asia/Seoul, UTC+09:00)")
    assert Text("", "{time}은(는)").format(time=time).ko.endswith(")은")


def test_inserted_text_stays_as_it_was_typed():
    typed = "{x}을(를) 사과(으)로"
    assert Text("", "{a} {a}이(가)").format(a=typed).ko == f"{typed} {typed}가"


def test_a_particle_waits_for_a_placeholder_that_is_filled_later():
    text = Text("", "{most:,}이(가) “{{text}}”은(는)").format(most=1000).format(text="매일")
    assert text.ko == "1,000이 “매일”은"
