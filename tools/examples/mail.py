"""Requests for the mail tools."""

SEND = (
    "Email [kai@example.org](to) {that} [the build is green](body)",
    "{Tell} [Nina](to) by email {that} [I'll be late](body)",
    "{Send} [Omar](to) a message {saying} [the room is booked](body)",
    "Write {to} [pat@example.org](to), {cc} [lou@example.org](cc), {subject} "
    "[Rent](subject), {body} [It is paid](body)",
    "{Mail} [Lena](to){:} [lunch is here](body)",
    "{Let} [kai@example.org](to) {know} [we ship on time](body)",
    "{Drop} [hr@example.org](to) a quick note or line {asking} [who signs my form](body)",
    "Shoot an email {to} [Omar](to) {about} [the late delivery](body) and {copy} "
    "[lou@example.org](cc)",
    "Compose a new mail for [Nina](to) with the {subject line} [Keys](subject) and "
    "the {text} [They are here](body)",
    "{Email} [Lena](to) and {ask} [if she has the slides](body)",
    "{Message} [Omar](to) {to say} [thanks](body), {tell him} [it works](body), "
    "{tell her} [the same](body)",
    "I want to draft an email, {tell them} [we agree](body) and {say} [hello](body)",
    "{Send} [pat@example.org](to) an email {to let them know} [it shipped](body)",
    "{Ping} [Nina](to) an email {telling her} [it's fixed](body), {telling him} [so](body)",
    "[kai@example.org](to)에 [빌드 끝났](body){다고} 메일 보내 줘",
    "[지우](to){ 님에게} [자료 보내 달](body){라고} 이메일 써 줘",
    "[하준](to){한테} [내일 보](body){자고} 메일 하나 보내 주세요",
    "[hr@example.org](to)로 {제목은} [연차](subject), {내용은} [하루 쉽니다](body)로 "
    "메일 발송해 줘",
    "[서아](to){ 님께} [감사 인사](body) 메일 작성해 주세요. {참조는} [lou@example.org](cc)",
    "[민재](to){ 씨에게} [언제 오](body){냐고} 메일로 물어봐 줘",
    "[pat@example.org](to)한테 {제목} [정산](subject) {본문} [입금했습니다](body) 메일 전송",
    "[도윤](to){에게} [회의실 바뀌었](body){다고} 메일로 알려 줘",
    "새 메일 하나 쓰고 싶어요",
    "[ops@example.org](to)으로 [점검 요청](body)하는 메일을 보내 주실래요?",
)

SEARCH = (
    "Any mail {from} [Nina](sender)?",
    "Find the email {about} [the lease](query)",
    "Show my [unread](unread=true) messages",
    "Check my inbox",
    "Which emails [do I owe](awaiting=me) an answer, or [need my reply](awaiting=me)?",
    "Who [hasn't replied](awaiting=them) or [hasn't answered](awaiting=them) my emails?",
    "내가 [답장 안 한](awaiting=me) 메일 뭐 있어?",
    "아직 [답장 못 받은](awaiting=them) 메일 보여 줘",
    "Did I get anything {from} [the bank](sender) [today](since)?",
    "Search my mail {for} [receipts](query)",
    "Has [Omar](query) written or emailed me?",
    "Do I have any [new](unread=true) emails?",
    "Look up what came in {regarding} [the audit](query), I received a message somewhere",
    "List recent emails {mentioning} [budget](query)",
    "Did [Lena](query) send me anything? Did somebody email me?",
    "Dig out or locate the message {about} [the menu](query)",
    "Anything [new](unread=true) in my mailbox? Have I heard back {from} [Omar](sender)?",
    "[지우](sender){ 님한테서} 메일 왔어?",
    "[임대](query) 관련 메일 찾아 줘",
    "[안 읽은](unread=true) 메일 보여 줘",
    "받은 편지함 확인해 줘",
    "[오늘](since) 온 메일 뭐 있어?",
    "[은행](sender){에서} 온 이메일 있나요?",
    "메일함에서 [영수증](query) 검색해 주세요",
    "[하준](sender){ 님이} 보낸 메일 있는지 봐 줄래?",
    "[새](unread=true) 메일이나 [읽지 않은](unread=true) 메일 목록 알려 줘",
    "최근에 [감사](query)에 대한 메일 받은 거 있어?",
    "[계약](query) 관련해서 온 메일이 있었던 것 같은데 찾아봐 줘",
)

READ = (
    "Read [Nina's](id) email",
    "What does the mail about [the lease](id) say?",
    "Open the latest message from [the bank](id)",
    "What did [Omar](id) write in his email?",
    "How much was [the quote](id) in that mail?",
    "Show me the full text of the [audit](id) email and tell me the date",
    "Summarise the email [Lena](id) sent",
    "What amount or deadline did [Omar](id) mention in the message he emailed?",
    "Pull up [Lena's](id) message, I want to read what it says",
    "How much is [Omar](id) asking for in his email?",
    "[지우](id) 님 메일 읽어 줘",
    "[임대](id) 메일 내용이 뭐야?",
    "[은행](id)에서 온 메일 열어 봐",
    "[정산](id) 메일에 금액이 얼마라고 적혀 있어?",
    "[하준](id) 님이 메일에서 뭐라고 했어?",
    "[공지](id) 메일 본문 보여 주고 언제 어디인지 요약해 줘",
    "[안내](id) 메일 열어서 장소가 어딘지 확인해 줘",
    "메일로 받은 [청구서](id) 금액 얼마야?",
)

REPLY = (
    "Reply to [Nina](id) {saying} [that works for me](body)",
    "Answer the email about [the lease](id){:} [I'll sign today](body)",
    "Respond to [Omar's](id) message and {say} [thanks](body)",
    "Write back to [the bank](id) {that} [I agree](body)",
    "[Reply to all](reply_all=true) on [the audit](id) mail {with} [Noted](body)",
    "Get back to [Lena](id) and {tell her} [yes](body), {tell him} [no](body), {tell "
    "them} [soon](body)",
    "[Reply all](reply_all=true) to that email and let them {know} [I'm in](body)",
    "[지우 님](id){ 메일에} [좋](body){다고} 답장해 줘",
    "[임대](id){ 이메일에} [서명하겠](body){다고} 회신해 주세요",
    "[하준](id){ 님한테} [고맙](body){다고} 답장 보내 줘",
    "[공지](id){ 메일에} [확인했습니다](body){라고} [전체 답장](reply_all=true)",
    "[서아](id){ 님에게} [내일 보](body){자고} 답신 써 줘",
    "[정산](id){ 건에} [맞](body){다고} 답 메일 부탁해요",
    "[도윤 님이](id){ 메일} 주셨는데 [곧 드리겠](body){다고} 회신 답변해 주세요",
)

FORWARD = (
    "Forward [the lease](id) email {to} [kai@example.org](to)",
    "Pass [Nina's](id) message on {to} [Omar](to)",
    "Fwd the mail from [the bank](id) {to} [pat@example.org](to) {with the note} "
    "[please pay](body)",
    "Send [the receipt](id) email along {to} [Lena](to) {saying} [fyi](body)",
    "[Lena](to) should see [the lease](id) mail, pass it on or share it with her",
    "[임대](id) 메일 [kai@example.org](to)로 전달해 줘",
    "[정산](id){ 메일을} [하준](to){ 님에게} 포워딩해 주세요",
    "[지우 님](id){ 메일} [서아](to){ 님께} 전달 부탁해",
    "[은행](id)에서 온 메일 [민재](to){한테} 넘겨 줘",
    "[견적](id) 메일을 [지우](to) 님도 보게 전달해 주시겠어요?",
)

DELETE = (
    "Delete the [newsletter](id) email",
    "Trash that message from [the shop](id)",
    "Bin [the promo](id) mail",
    "Get rid of the email about [the survey](id)",
    "Remove [Nina's](id) email from my inbox, throw it away",
    "Delete the message about [the raffle](id), it's spam or junk",
    "[뉴스레터](id) 메일 삭제해 줘",
    "[쇼핑몰](id)에서 온 메일 지워 주세요",
    "[설문](id) 메일 휴지통으로 보내 줘",
    "[홍보](id) 이메일 버려 줘",
    "[스팸](id) 메일 없애 줄래?",
    "[이벤트](id) 광고 메일은 삭제 부탁해요",
)

ORGANIZE = (
    "[Archive](action=archive) the [newsletter](ids) email",
    "[Archive](action=archive) that message from [the shop](ids)",
    "Mark [Nina's](ids) email [as read](action=mark_read)",
    "Mark the mail about [the lease](ids) [as unread](action=mark_unread)",
    "[Star](action=star) or [flag](action=star) the message from [the bank](ids)",
    "[Label](action=label) the [audit](ids) email {as} [Finance](label)",
    "[뉴스레터](ids) 메일 [보관](action=archive)해 줘",
    "[지우](ids) 님 메일 [읽음](action=mark_read)으로 표시해 줘",
    "[임대](ids) 메일 [안 읽음](action=mark_unread) 처리해 주세요",
    "[은행](ids) 메일에 [별표](action=star) 달아 줘",
)

PERSON = (
    "What is [Nina's](name) email address?",
    "Look up the contact address for [Omar](name)",
    "[지우](name) 님 이메일 주소가 뭐야?",
    "[하준](name) 씨 메일 주소 연락처 찾아 줘",
)
