"""Requests for the notes' and files' tools."""

REMEMBER = (
    "Remember {that} [I take the early train](text)",
    "Make a note{:} [my desk is 4B](text)",
    "Keep in mind {that} [I prefer mornings](text)",
    "{Remember} [my badge number is 88](text)",
    "For the future, save or note down {that} [I don't drink coffee](text)",
    "Just so you know {that} [my manager is Nina](text), don't forget it",
    "{Note that} [I sit on the third floor](text)",
    "From now on bear in mind {that} [I leave early](text). Store that for reference",
    "[나 아침형인](text){ 거} 기억해 줘",
    "[내 자리는 4층이](text){라고} 메모해 둬",
    "{메모:} [사번 8812](text)",
    "[커피 안 마신](text){다고} 앞으로 기억해 주세요",
    "[제 팀장은 지우 님이에요](text). 잊지 말고 저장해 두세요",
    "{기억해 줘.} [나는 창가 자리가 좋아](text). 참고해",
    "[저는 채식을 해요](text). 알아 두고 기억해 놔",
)

LIST = (
    "What do you remember about me?",
    "Show my saved notes",
    "List what you know or have noted about me",
    "Which notes or memories have you kept?",
    "나에 대해 뭘 기억하고 있어?",
    "내 메모 목록 보여 줘",
    "저장된 메모 뭐 있는지 알려 주세요",
    "기억해 둔 메모 전부 뭐야?",
)

FORGET = (
    "Forget what I said about [the train](id)",
    "Delete the note about [my desk](id)",
    "You can forget that [I prefer mornings](id), erase it from memory",
    "Forget the thing about [my badge](id), remove that note",
    "[아침형](id)이라는 거 잊어 줘",
    "[자리](id) 메모 삭제해 줘",
    "[커피](id) 기억은 이제 지워 주세요. 잊어버려",
)

SEARCH_FILES = (
    "What does the handbook say about [sick days](query)?",
    "Search the documents {for} [parking rules](query)",
    "According to our company policy, how much is [the meal allowance](query)?",
    "Look in the team's files and docs {for} [the wifi password](query)",
    "What do the guidelines or rules say, is [working abroad](query) allowed under the policy?",
    "문서에서 [병가](query) 찾아 줘",
    "사내 규정에 [식대](query)가 얼마로 되어 있어?",
    "파일에서 [주차](query) 관련 내용 검색해 주세요",
    "회사 정책 매뉴얼 지침상 [재택](query) 기준이 뭐야?",
)

READ_FILE = (
    "Read [minutes.pdf](name)",
    "What's in the attached file [plan.docx](name)? Summarise it",
    "[회의록.pdf](name) 읽어 줘",
    "첨부한 [계획.docx](name) 파일 요약해 줘",
)

LIST_FILES = (
    "Which files have been shared here?",
    "공유된 파일 목록 보여 줘",
)
