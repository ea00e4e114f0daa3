from tests.fakes.model import uses

CONTRACT = ("계약서.txt", "제7조 위약금은 계약금의 두 배로 한다.".encode())


async def test_a_file_is_searched_only_where_it_was_shared(team, model):
    search = uses("search_documents", query="계약서에서 위약금 찾아줘")
    model.will(search, "Found.")
    await team.mention("ana", "find it", attachments=[CONTRACT])
    assert "Attached file: 계약서.txt" in model.prompt
    assert "두 배" in model.prompt
    model.will(search, "Found.", search, "Nothing.")
    await team.mention("ben", "in another thread")
    assert "두 배" in model.prompt
    await team.dm("ben", "and here?")
    assert "두 배" not in model.prompt


async def test_a_file_earlier_in_the_thread_can_be_read(team, model):
    thread = await team.say("ben", "here it is", attachments=[CONTRACT])
    model.will(uses("read_document", name="계약서.txt"), "A summary.")
    await team.mention("ana", "summarise this", thread)
    assert "두 배" in model.prompt


async def test_a_file_past_the_limit_is_refused_by_name(team, model):
    await team.restart(NODBOT_MAX_FILE_MB="0.001")
    model.will("I can't.")
    thread = await team.mention("ana", "read", attachments=[("big.txt", b"x" * 1001)])
    assert "NODBOT_MAX_FILE_MB" in team.thread(thread)[0].text
