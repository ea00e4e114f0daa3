# Channels, follow-ups, delegation and data. Model-labelled. Everyone and everything here is made up.
world:
  now: 2027-03-17T09:00 # a Wednesday
  zone: Asia/Seoul
  me: 한지우 <jiwoo@example.com>
  people:
    - 박서연 <seoyeon@example.com>
    - 최민준 <minjun@example.com>
    - 윤도현 <dohyun@example.com>
  channels:
    출시: [seoyeon@example.com, minjun@example.com]
    총무: [dohyun@example.com]
  chat:
    freeze: {channel: 출시, sender: seoyeon@example.com, at: 2027-03-11T10:00, text: 코드 동결은 3월 26일입니다.}
    pricing: {channel: 출시, sender: minjun@example.com, at: 2027-03-15T14:00, text: "프로 요금제 가격은 얼마로 할까요?"}
    settled: {channel: 출시, sender: seoyeon@example.com, at: 2027-03-15T15:00, text: 월 59000원으로 확정했습니다., answers: pricing}
    video: {channel: 출시, sender: minjun@example.com, at: 2027-03-17T08:30, text: 소개 영상 편집이 끝났습니다.}
    door: {channel: 총무, sender: dohyun@example.com, at: 2027-03-16T11:00, text: 새 출입문 번호는 7315입니다.}
  events:
    sync: {title: 주간 회의, start: 2027-03-15T11:00, repeat: weekly}
    swim: {title: 수영 강습, start: 2027-03-16T19:00, repeat: weekly}
    planning: {title: 기획 회의, start: 2027-03-18T14:00, attendees: seoyeon@example.com}
    board: {title: 이사회 준비, start: 2027-03-18T10:00, owner: dohyun@example.com}
  mail:
    venue: {sender: 정하은 <haeun@vendor.example>, date: 2027-03-12T10:00, subject: 연수원 예약, body: "가평 연수원은 35명까지 됩니다. 잡아 둘까요?"}
    venue-mine: {sender: jiwoo@example.com, to: haeun@vendor.example, date: 2027-03-12T11:00, subject: "Re: 연수원 예약", body: 네 부탁드립니다., answers: venue}
    proposal: {sender: jiwoo@example.com, to: kim@client.example, date: 2027-03-15T09:00, subject: 재계약 제안, body: "이 조건으로 괜찮으신가요?"}
    quote:
      sender: 이수진 <sujin@printer.example>
      date: 2027-03-16T09:00
      subject: 브로슈어 견적
      body: "견적서를 첨부합니다. 확인해 주시겠어요?"
      attachments: {견적서.txt: 브로슈어 500부는 1270000원입니다.}
    sale: {sender: 알뜰마켓 <sale@shop.example>, date: 2027-03-15T18:00, subject: 봄맞이 할인, body: 전 품목 반값입니다.}
    last-call: {sender: 알뜰마켓 <sale@shop.example>, date: 2027-03-16T18:00, subject: 마지막 기회, body: 오늘 밤에 끝납니다.}
  waiting:
    drill: {post_message: {to: "#총무", text: 소방 훈련을 시작합니다., send_at: 2027-03-19T10:00}}
    audit: {watch_mail: {sender: auditor@firm.example}}
  notes:
    locker: 내 사물함은 212번이다
  own_files:
    회의록.md: 6월까지 개발자 3명을 채용하기로 했다.
  tables:
    orders:
      - {id: 1, customer: 한빛상사, total: 1200, status: open}
      - {id: 2, customer: 누리물산, total: 450, status: open}
      - {id: 3, customer: 한빛상사, total: 380, status: shipped}

cases:
  - {id: ko-catch-up, ask: "월요일부터 #출시 채널에 올라온 내용 정리해 줘", calls: [read_channel: {channel: 출시, since: 2027-03-15}], says: [59000, 영상]}
  - id: ko-channel-span
    ask: "3월 10일부터 12일까지 #출시 채널에서 무슨 얘기 했어?"
    calls: [read_channel: {channel: 출시, since: 2027-03-10, until: 2027-03-12}]
    says: 동결
  - id: ko-thread
    ask: 채팅에서 프로 요금제 질문을 찾아서 그 스레드를 읽어 줘. 결론이 뭐야?
    first: [search_chat: {query: 요금제}]
    calls: [read_channel: {channel: 출시, thread: $pricing}]
    says: 59000
  - {id: ko-chat-search, ask: "누가 채팅에 출입문 번호 올렸던데 몇 번이야?", calls: [search_chat: {query: {has: [출입문]}}], says: 7315}
  - id: ko-chat-search-narrow
    ask: "#출시 채널에서 3월 8일 이후의 코드 동결 얘기 검색해 줘"
    calls: [search_chat: {query: {has: [동결]}, channel: 출시, since: 2027-03-08}]
    says: 26
  - {id: ko-channels, ask: "네가 볼 수 있는 채널이 뭐뭐야?", calls: [list_channels], says: [출시, 총무]}
  - {id: ko-members, ask: "#출시 채널에 누가 있어?", calls: [list_members: {channel: 출시}], says: [서연, 민준]}
  - {id: ko-post, ask: "#출시 채널에 베타가 열렸다고 올려 줘", calls: [post_message: {to: "#출시", text: {has: [베타]}}]}
  - id: ko-post-later
    ask: 내일 오전 10시에 최민준 님한테 명찰이 도착했다고 DM 보내 줘
    calls: [post_message: {to: 최민준, text: {has: [명찰]}, send_at: 2027-03-18T10:00}]
  - id: ko-poll
    ask: 박서연, 최민준 님한테 점심 뭐 먹을지 물어봐 줘. 선택지는 국밥, 초밥이고 오늘 11시 30분까지야.
    calls: [ask_people: {people: [박서연, 최민준], question: {has: [점심]}, choices: [국밥, 초밥], until: 2027-03-17T11:30}]
  - id: ko-stand-up
    ask: "평일마다 오전 9시 30분에 #출시 채널 사람들에게 오늘 할 일을 물어봐 줘"
    calls: [ask_people: {people: ["#출시"], question: {has: [오늘]}, repeat: 평일마다 오전 9시 30분}]
  - id: ko-task-to-channel
    ask: "매주 월요일 오전 8시에 판교 날씨를 확인해서 #총무 채널에 올려 줘"
    calls: [schedule_task: {when: 매주 월요일 오전 8시, text: {has: [판교, 날씨]}, to: "#총무"}]

  - {id: ko-owed-by-me, ask: "내가 아직 답장 안 한 메일이 뭐야?", calls: [search_email: {awaiting: me}], says: 브로슈어}
  - {id: ko-owed-to-me, ask: "내가 보낸 메일 중에 답이 안 온 거 있어?", calls: [search_email: {awaiting: them}], says: 재계약}
  - id: ko-mail-thread
    ask: 연수원 건으로 주고받은 메일을 전부 읽어 줘. 몇 명까지 된대?
    first: [search_email: {query: 연수원}]
    calls: [read_email: {id: {any: [$venue, $venue-mine]}, thread: true}]
    says: 35
  - id: ko-attachment
    ask: 이수진 님이 메일로 보낸 첨부 파일에 금액이 얼마로 돼 있어?
    first: [search_email: {sender: 이수진}]
    calls: [read_email: {id: $quote, attachment: 견적서.txt}]
    says: 1270000|127만
  - id: ko-archive
    ask: 알뜰마켓에서 온 메일은 전부 보관 처리해 줘
    first: [search_email: {sender: 알뜰마켓}]
    calls: [organize_email: {ids: [$sale, $last-call], action: archive}]
  - id: ko-label
    ask: 브로슈어 견적 메일에 거래처 라벨 붙여 줘
    first: [search_email: {query: 브로슈어}]
    calls: [organize_email: {ids: [$quote], action: label, label: 거래처}]
  - id: ko-draft
    ask: jo@example.com에게 예산이 승인됐다는 메일을 써서 임시 보관만 해 줘. 숨은 참조는 max@example.com이야.
    calls: [send_email: {to: [jo@example.com], bcc: [max@example.com], subject: {has: []}, body: {has: [예산]}, draft: true}]
  - id: ko-send-later
    ask: 금요일 오전 8시에 jo@example.com으로 설문이 시작됐다고 메일 보내 줘
    calls: [send_email: {to: [jo@example.com], subject: {has: []}, body: {has: [설문]}, send_at: 2027-03-19T08:00}]
  - id: ko-reply-and-chase
    ask: 이수진 님 견적 메일에 샘플을 보내 달라고 답장해 줘. 월요일 오전 10시까지 답이 없으면 "확인 부탁드립니다"라고 다시 보내 줘.
    linked: mail
    first: [search_email: {sender: 이수진}]
    calls: [reply_email: {id: $quote, body: {has: [샘플]}, chase_at: 2027-03-22T10:00, chase_body: {has: [확인 부탁]}}]
  - id: ko-forward-and-remind
    ask: 브로슈어 견적 메일을 accounts@example.com으로 전달하고, 금요일 오후 3시까지 답이 없으면 나한테 알려 줘
    linked: mail
    first: [search_email: {query: 브로슈어}]
    calls: [forward_email: {id: $quote, to: [accounts@example.com], chase_at: 2027-03-19T15:00}]
  - id: ko-watch
    ask: 금요일 오후 5시까지 kim@client.example에서 메일이 오면 알려 줘
    linked: mail
    calls: [watch_mail: {sender: kim@client.example, until: 2027-03-19T17:00}]
  - id: ko-watch-and-file
    ask: 앞으로 웨비나라는 말이 들어간 메일은 오는 대로 보관 처리해 줘
    linked: mail
    calls: [watch_mail: {query: {has: [웨비나]}, action: archive}]
  - id: ko-watch-and-act
    ask: haeun@vendor.example에서 메일이 올 때마다 요약해 줘
    linked: mail
    calls: [watch_mail: {sender: haeun@vendor.example, instruction: {has: [요약]}}]
  - id: ko-offer
    ask: kim@client.example에게 45분짜리 재계약 미팅 시간으로 3월 23일 오전 10시와 24일 오후 2시를 제안해 줘. "연락 주셔서 감사합니다"로 시작하고, 금요일 정오까지 답이 없으면 재촉해 줘.
    linked: mail
    calls:
      - offer_times:
          to: [kim@client.example]
          title: {has: [재계약]}
          starts: [2027-03-23T10:00, 2027-03-24T14:00]
          minutes: 45
          body: {has: [연락 주셔서 감사합니다]}
          chase_at: 2027-03-19T12:00
  - {id: ko-pending, ask: "예약 발송이나 메일 감시 걸어 둔 거 뭐 있어?", calls: [list_pending], says: [소방, auditor]}
  - id: ko-cancel-pending
    ask: 소방 훈련 예약 메시지는 보내지 말고 취소해 줘
    first: [list_pending]
    calls: [cancel_pending: {id: $drill}]

  - id: ko-away
    ask: 4월 7일부터 부재중이고 4월 10일에 복귀해. 자동 회신에는 박서연 님에게 문의하라고 적어 줘.
    calls: [set_out_of_office: {start: 2027-04-07, end: 2027-04-10, message: {has: [박서연]}}]
  - {id: ko-owners-agenda, ask: "윤도현 님 캘린더에 내일 무슨 일정 있어?", calls: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: 윤도현}], says: 이사회}
  - id: ko-owners-event
    ask: 윤도현 님 캘린더에 금요일 오전 8시 건강검진 넣어 줘
    calls: [create_event: {title: {has: [검진]}, start: 2027-03-19T08:00, owner: 윤도현}]
  - id: ko-owners-move
    ask: 윤도현 님 캘린더에서 내일 이사회 준비를 오후 1시로 옮겨 줘
    first: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: 윤도현}]
    calls: [update_event: {id: $board, start: 2027-03-18T13:00, owner: 윤도현}]
  - id: ko-owners-cancel
    ask: 윤도현 님 캘린더에서 내일 이사회 준비 취소해 줘
    first: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: 윤도현}]
    calls: [cancel_event: {id: $board, owner: 윤도현}]
  - id: ko-event-zone
    ask: 3월 23일부터 매주 지사 통화 일정 넣어 줘. 일 년 내내 런던 시간으로 오전 9시야.
    calls: [create_event: {title: {has: [지사]}, start: "2027-03-23T09:00+00:00", repeat: weekly, zone: Europe/London}]
  - id: ko-move-following
    ask: 주간 회의를 3월 29일부터는 일 년 내내 런던 시간 오전 9시로 바꿔 줘
    first: [list_events: {start: 2027-03-29, end: 2027-03-30}]
    calls: [update_event: {id: $sync 2027-03-29, start: "2027-03-29T09:00+01:00", following: true, zone: Europe/London}]
  - id: ko-cancel-following
    ask: 수영 강습은 3월 30일 것부터 그 뒤로 전부 취소해 줘
    first: [list_events: {start: 2027-03-30, end: 2027-03-31}]
    calls: [cancel_event: {id: $swim 2027-03-30, following: true}]
  - id: ko-find-time
    ask: 내일 윤도현 님이랑 45분 볼 수 있는 시간 찾아 줘
    calls: [find_free_slots: {people: [{has: [도현|dohyun], like: dohyun@example.com}], minutes: 45, start: 2027-03-18}]
  - {id: ko-copy-events, ask: 내장 캘린더에 있는 일정을 방금 연결한 캘린더로 복사해 줘, linked: calendar, calls: [copy_events]}

  - {id: ko-notes, ask: 나에 대해 적어 둔 메모 전부 보여 줘, calls: [list_notes], says: 212}
  - {id: ko-files, ask: "내가 올린 파일이 뭐가 있지?", calls: [list_files], says: 회의록}
  - {id: ko-read-file, ask: 회의록.md 읽고 요약해 줘, calls: [read_document: {name: 회의록.md}], says: 개발자}
  - {id: ko-delete-file, ask: 회의록.md 파일 삭제해 줘, calls: [delete_file: {name: 회의록.md}]}
  - {id: ko-translate, ask: '번역 도구로 "배송이 늦어집니다"를 독일어로 옮겨 줘', calls: [translate: {text: {has: [배송]}, language: {has: [German|독일어|de]}}]}
  - {id: ko-tables, ask: "우리 데이터베이스에 어떤 테이블이 있어?", calls: [describe_database], says: orders}
  - id: ko-query
    ask: 데이터베이스에서 한빛상사 주문 합계가 얼마야?
    first: [describe_database]
    calls: [query_database: {sql: {has: [orders], like: "SELECT sum(total) FROM orders WHERE customer = '한빛상사'"}}]
    says: 1580
  - id: ko-change-rows
    ask: 데이터베이스에서 2번 주문 상태를 shipped로 바꿔 줘
    first: [describe_database]
    calls: [change_database: {sql: {has: [update, orders], like: "UPDATE orders SET status = 'shipped' WHERE id = 2"}}]
  - id: ko-chart
    ask: 고객별 주문 합계를 막대그래프로 그려 줘
    first: [describe_database]
    calls: [make_chart: {sql: {has: [orders, customer, total], like: "SELECT customer, sum(total) FROM orders GROUP BY 1"}}]
