import json

from hypothesis import given
from hypothesis import strategies as st

from integrations.llm.events import events_in


@given(st.lists(st.text()), st.sampled_from(["\n", "\r\n", "\r"]), st.integers(1, 40), st.data())
async def test_events_survive_any_line_end_and_any_cut(texts, end, size, data):
    sent = [{"text": text + "\u2028한"} for text in texts]
    lines = []
    for event in sent:
        spread = json.dumps(event, ensure_ascii=False, indent=data.draw(st.sampled_from([None, 1])))
        lines += [": alive", "", "event: x", *(f"data: {each}" for each in spread.split("\n")), ""]
    stream = end.join(lines + [""] * data.draw(st.integers(0, 1))).encode()

    async def chunks():
        for at in range(0, len(stream), size):
            yield stream[at : at + size]

    assert [json.loads(each) async for some in events_in(chunks()) for each in some] == sent
