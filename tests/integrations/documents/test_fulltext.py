import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sqlalchemy import create_engine, insert, literal, select

from integrations.store.fulltext import FullText, create_index
from integrations.store.fulltext.terms import terms

INDEX = FullText("notes_fts")


@pytest.fixture(scope="module")
def finds():
    engine = create_engine("sqlite://")
    with engine.connect() as connection:
        create_index(connection, "notes_fts")
        connection.commit()

        def check(words, text):
            connection.execute(insert(INDEX.key.table).values([(1, terms(text))]))
            found = connection.scalar(select(INDEX.has_all(literal(1), words)))
            connection.rollback()
            return bool(found)

        yield check
    engine.dispose()


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("회의", "내일 주간회의가 있습니다"),
        ("계약서에서 위약금을", "본 계약서의 위약금은 10%로 한다"),
        ("회의는", "회의를 엽니다"),
        ("돈을", "돈이 필요하다"),
        ("직원들에게는", "직원 명단"),
        ("해지하려면", "계약의 해지"),
        ("API를", "The API is down"),
        ("위약금", "이때 위약\n금은 없다"),
        ("위약금", unicodedata.normalize("NFD", "위약금")),
        ("제7조", "제7조 (해지)"),
        ("会議", "明日の会議です"),
        ("penalties terminating", "A penalty applies on termination."),
        ("meetings invoice", "Invoices for the meeting"),
        ("cancel renew pay", "Cancellation, renewal and payments"),
        ("CAFE office", "Café oﬃce"),
        ("1200000", "₩1,200,000원"),
        ("INV-2026-001", "see inv 2026/001"),
        ("ana's", "From Ana"),
        ('NOT "near" (x*', "not near x"),
        ("", "anything"),
    ],
)
def test_words_are_found_in_any_form(finds, words, text):
    assert finds(words, text)


@pytest.mark.parametrize(
    ("words", "text"),
    [
        ("회의", "회사 의견"),
        ("휴가", "휴일 근무"),
        ("마을", "마감"),
        ("budget lunch", "the budget"),
        ("budget OR lunch", "the budget"),
        ("INV-2026-001", "INV-2026-002 and PO-001"),
        ("???", "anything"),
    ],
)
def test_every_word_must_be_there(finds, words, text):
    assert not finds(words, text)


@settings(max_examples=150)
@given(st.text(st.sampled_from("abeings AND\"'*^:-().,_1을를에서의가회돈é"), max_size=20))
def test_any_text_with_a_word_finds_itself(finds, text):
    assert finds(text, text) == bool(terms(text) or not text.strip())
