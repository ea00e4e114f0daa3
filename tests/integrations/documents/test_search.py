from dataclasses import replace
from datetime import UTC, datetime

import pytest

from integrations.documents.library import TEAM
from integrations.store.fulltext import ranking
from tests.integrations.documents.files import pdf, workbook

NOW = datetime(2027, 3, 1, tzinfo=UTC)
FILES = {
    "용역계약서.pdf": pdf(
        "용역 계약서\n이 계약서는 갑과 을의 권리와 의무를 정한다. 계약서는 2부를 작성한다.",
        "제5조 대금은 매월 말일에 지급한다.\n제6조 계약의 해지는 30일 전에 서면으로 통보한다.",
        "제7조 을이 기한을 어기면 대금의 10%를 위약\n금으로 낸다.\n제8조 손해 배상은 별도다.",
    ),
    "여행 메모.txt": "호텔을 취소하면 위약금이 있다. 회의는 둘째 날이다. 돈은 각자 낸다.".encode(),
    "handbook.md": b"# Leave\nEmployees get 15 vacation days a year.\n"
    b"# Expenses\nKeep receipts. Meals are reimbursed within 30 days.\n"
    b"# Office\nWhat is there to say? The office is where the plants are, and it is open.",
    "lease.pdf": pdf("The tenant pays rent monthly.", "Early termination carries a penalty."),
    "budget.xlsx": workbook(Q1=[["item", "won"], ["chairs", 9]], Q2=[["노트북", 1200000]]),
}
ANSWERS = {
    "계약서에서 위약금 찾아줘": ("용역계약서.pdf", 3),
    "대금은 언제 지급하나요?": ("용역계약서.pdf", 2),
    "계약을 해지하려면 어떻게 해야 돼?": ("용역계약서.pdf", 2),
    "손해배상": ("용역계약서.pdf", 3),
    "제8조": ("용역계약서.pdf", 3),
    "회의": ("여행 메모.txt", None),
    "돈": ("여행 메모.txt", None),
    "노트북이 얼마야": ("budget.xlsx", "Q2"),
    "1,200,000": ("budget.xlsx", "Q2"),
    "How many vacation days do I get?": ("handbook.md", "Leave"),
    "What is the reimbursement for a meal?": ("handbook.md", "Expenses"),
    "are there penalties if we terminate the lease": ("lease.pdf", 2),
    'rent" OR (NEAR* -': ("lease.pdf", 1),
}


async def test_questions_find_their_passage_first(library):
    for name, content in FILES.items():
        await library.add(name, content, NOW)
    firsts = {question: (await library.search(question, 6))[0] for question in ANSWERS}
    assert {
        question: (hit.name, hit.passage.page or hit.passage.sheet or hit.passage.heading)
        for question, hit in firsts.items()
    } == ANSWERS
    for question in ("what is the zeppelin", "우주선에 대해 알려줘", "?!", "\ud800"):
        assert await library.search(question, 6) == []
    assert [hit.name for hit in await library.search("위약금", 6, "여행 메모")] == ["여행 메모.txt"]


@pytest.mark.parametrize(
    ("question", "oldest"),
    [
        ("budget", "budget, budget and budget"),
        ("budget", "the budget"),
        ("budget travel 회의", "travel budget 회의"),
        ("annual leave", "a note on the rules for annual leave, and on who may have some of it"),
        ("위약금", "위약금"),
    ],
)
async def test_the_best_of_many_matches_is_found_though_it_is_the_oldest(
    library, monkeypatch, question, oldest
):
    monkeypatch.setattr(ranking, "_MAX_REORDERED", 4)
    await replace(library, scopes=[TEAM]).add("oldest.txt", oldest.encode(), NOW)
    topics = ["budget", "travel", "회의", "leave for the annual fair", "위약금은"] * 150
    notes = "".join(f"# Note\nA note on {topic}, among other things.\n" for topic in topics)
    await library.add("newer.md", notes.encode(), NOW)
    assert (await library.search(question, 6))[0].name == "oldest.txt"


async def test_one_long_file_doesnt_crowd_out_the_rest(library):
    await library.add("short.txt", b"A refund or two.", NOW)
    await library.add("long.md", b"# Refunds\nA refund is a refund.\n" * 10, NOW)
    names = [hit.name for hit in await library.search("refund", 6)]
    assert names == [*["long.md"] * 3, "short.txt", *["long.md"] * 2]
