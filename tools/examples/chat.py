"""Requests for the chat tools."""

READ = (
    "What did I miss in [#launch](channel) [since Monday](since)?",
    "Catch me up on [#design](channel)",
    "Read or recap the latest messages in the [#ops](channel) channel",
    "[#출시](channel)에서 [어제부터](since) 놓친 내용 알려 줘",
    "[#디자인](channel) 채널 최근 대화 읽어 줘. 무슨 얘기 있었어?",
)
SEARCH = (
    "Search the chat {for} [the price](query)",
    "Where in Slack or Discord did we decide or discuss [the logo](query)?",
    "Find messages {about} [hiring](query) in [#people](channel)",
    "채팅에서 [가격](query) 얘기 찾아 줘",
    "슬랙 디스코드 대화에서 [로고](query) 어디서 결정했는지 검색해 줘",
)
CHANNELS = ("Which channels can you read?", "읽을 수 있는 채널 목록 보여 줘")
MEMBERS = (
    "Who is in [#design](channel)?",
    "List the members of [#ops](channel)",
    "[#디자인](channel) 채널에 누가 있어? 멤버 알려 줘",
)
POST = (
    "Post {in} [#general](to) {that} [the office is closed](text)",
    "Announce {to} [#launch](to){:} [we are live](text)",
    "{DM} [Nina](to) on Slack {saying} [the call moved](text)",
    "[#일반](to){에} [오늘 쉰](text){다고} 공지 올려 줘",
    "[지우](to){ 님한테} [회의 시작했](text){다고} DM 보내 게시해 줘",
)
