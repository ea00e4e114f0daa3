"""Requests that want no tool: examples of them, and what an answer may not claim."""

import re

from integrations.wording import Text

CHAT, CANNOT = "chat", "cannot"
REPLIES = {
    "Hi there": "Hello! What can I do for you?",
    "Great, thank you": "You're welcome!",
    "Who wrote Hamlet?": "William Shakespeare wrote Hamlet.",
    "That meeting was exhausting": "That sounds tiring. I hope the rest of the day is easier.",
    "Who are you, and what can you do?": "I'm Nodbot. I help with mail, calendars and reminders.",
    "Never mind, don't send it": "All right, I won't.",
    "안녕": "안녕하세요! 무엇을 도와드릴까요?",
    "고맙습니다": "천만에요!",
    "오늘 회의 힘들었어": "그러셨군요.",
    "넌 뭐야?": "저는 일정과 메일을 돕는 Nodbot입니다.",
    "아니야, 하지 마": "알겠습니다.",
}
"""The model reads these, and learns how briefly to answer."""
EXAMPLES = {
    CHAT: (
        *REPLIES,
        "Good afternoon! How are you doing today?",
        "hello hey yo",
        "Thanks a lot, cheers, much appreciated",
        "Bye, talk tomorrow, have a good night",
        "Nice work, that's perfect",
        "What is the tallest mountain in the world?",
        "What does this abbreviation mean or stand for?",
        "Explain why the sky is blue",
        "What's the difference between a meeting and an email?",
        "Tell me something funny",
        "I hate it when the weather is this grey",
        "I get too many emails these days",
        "I'm so tired, it's been a long day",
        "Are you a bot or a human?",
        "Don't book anything yet, I'm not sure",
        "Any tips on how to run a good interview?",
        "Which country is Lima in?",
        "See you later, I'm off home",
        "The call yesterday went well, it was really good",
        "I love this sunshine",
        "좋은 오후예요. 반가워요",
        "안녕하세요, 잘 지냈어요?",
        "정말 감사해요. 도움이 됐어요",
        "고마워 최고야",
        "수고했어. 내일 보자",
        "먼저 퇴근할게요. 잘 있어",
        "세계에서 제일 높은 산이 어디야?",
        "이 약자는 무슨 뜻이야?",
        "둘의 차이를 설명해 줄래?",
        "재미있는 농담 하나 해 줘",
        "날씨가 좋아서 기분이 좋네요",
        "요즘 메일이 너무 많이 와서 피곤하다",
        "배고프고 졸리다 ㅋㅋ",
        "너 사람이야 로봇이야? 뭘 할 수 있어?",
        "아직 예약하지 마. 생각 중이야",
        "햄릿은 누가 썼어?",
        "비 오는 날은 싫더라",
        "어제 미팅은 너무 지루했어",
        "프랑스 수도가 어디더라?",
    ),
    CANNOT: (
        "Order me a taxi",
        "Switch on the heating",
        "Buy some coffee and have it delivered to the office",
        "Play some music",
        "Phone my mother",
        "Book me a flight and a hotel",
        "Print this page and unlock the door",
        "Transfer money to my account",
        "Turn the volume down",
        "치킨 주문해 줘",
        "난방 좀 켜 줘",
        "음악 틀어 줘",
        "엄마한테 전화 걸어 줘",
        "비행기 표 예매하고 결제해 줘",
        "문 열어 주고 조명 꺼 줘",
        "커피 배달 시켜 주세요",
        "대리 기사 호출해 불러 줘",
    ),
}
WHAT_I_CAN_DO = Text(
    "I can't do that. I can help with your calendar, mail, reminders, sums and lookups.",
    "그 일은 할 수 없습니다. 일정, 메일, 알림, 계산, 정보 조회를 도와드릴 수 있습니다.",
)
_UNSURE = Text(
    "I can't say that reliably. Ask me to look it up, or put it another way.",
    "정확히 답하기 어렵습니다. 검색을 요청하시거나 다르게 말씀해 주세요.",
)
_CLAIM = re.compile(
    r"\b(?:I(?:['’]ve|['’]ll|['’]m| have| will| am)?|has been|have been|is now|are now) (?:\w+ )?"
    r"(?:sen[dt]|set|book|add|schedul|cancel|delet|remov|mov|creat|order|turn|remind|forward|sav"
    r"|email|updat|chang|check|call|not(?:e|ing)|put)"
    r"|보냈|보낼|설정|예약|추가|취소|삭제|변경|등록|주문|저장|완료",
    re.I,
)
GIVES_UP = re.compile(
    r"\W*(?:never ?mind|forget it|no thanks|stop|cancel|no|됐어요?|아니[야요]?|취소|그만)\W*$", re.I
)
HOLDS_OFF = re.compile(
    r"^\W*(?:please )?(?:don'?t|don’t|do not) (?!forget|let me)|(?<!잊)(?<!까먹)지 ?(?:마|말아)",
    re.I,
)
_FIGURE = re.compile(r"\d+")


def checked(reply: str, request: str) -> Text:
    """The reply, unless it states a figure or an action, which no tool has given."""
    reply = re.sub(r"(?<=[.!?]) [^.!?]*$|^[^.!?]{45,}$", "", reply)  # what the length limit cut
    made_up = set(_FIGURE.findall(reply)) - set(_FIGURE.findall(request))
    return _UNSURE if made_up or _CLAIM.search(reply) or not reply.strip() else Text(reply, reply)
