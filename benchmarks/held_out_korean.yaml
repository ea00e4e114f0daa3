# Model-labelled. Everyone and everything here is made up.
world:
  now: 2027-10-18T10:00 # a Monday
  zone: Asia/Seoul
  me: 한서윤 <seoyun@example.com>
  people:
    - 오태민 <taemin@example.com>
    - 배수아 <sua@example.com>
    - 문재혁 <jaehyuk@example.com>
    - 신유리 <yuri@example.com>
  events:
    weekly: {title: 주간 업무 보고, start: 2027-10-18T14:00, minutes: 30}
    interview: {title: 신입 면접, start: 2027-10-19T15:00, attendees: taemin@example.com}
    client: {title: 거래처 방문, start: 2027-10-20T11:00, location: 판교}
    pilates: {title: 필라테스, start: 2027-10-20T19:00, minutes: 50}
    dinner: {title: 팀 회식, start: 2027-10-21T18:30, minutes: 120, location: 을지로 솔밭식당}
    seminar: {title: 보안 교육, start: 2027-10-26T10:00, organizer: yuri@example.com}
  mail:
    advert: {sender: 구름마켓 <market@example.com>, date: 2027-10-14T09:00, subject: 가을 할인 쿠폰, body: 이번 주까지 전 품목을 할인합니다.}
    checkup: {sender: 인사팀 <hr@example.com>, date: 2027-10-15T10:30, subject: 건강검진 안내, body: 올해 건강검진은 11월 26일까지 받아 주세요.}
    quote: {sender: 문재혁 <jaehyuk@example.com>, date: 2027-10-15T16:10, subject: 노트북 견적서, body: 노트북 다섯 대의 견적은 735만 원입니다.}
    poster: {sender: 배수아 <sua@example.com>, date: 2027-10-18T08:40, subject: 포스터 시안, body: "포스터 시안이 나왔습니다. 이대로 진행해도 될까요?"}
    trip: {sender: 오태민 <taemin@example.com>, date: 2027-10-18T09:20, subject: 대전 출장 숙소, body: 숙소는 한빛호텔로 잡았습니다.}
  reminders:
    laundry: {when: 2027-10-19T18:30, text: 세탁소에서 코트 찾기}
    fee: {when: 2027-10-25T09:00, text: 관리비 납부}
    recycling: {when: every Thursday at 9pm, text: 분리수거}

cases:
  - id: final-ko-agenda
    group: calendar
    ask: "이번 주 수요일에 나 뭐 있지?"
    calls: [list_events: {start: 2027-10-20, end: 2027-10-21}]
    says: [거래처, 필라테스]
  - id: final-ko-where
    group: calendar
    ask: "목요일 팀 회식 장소가 어디였죠?"
    calls: [list_events: {start: 2027-10-21, end: 2027-10-22}]
    says: 솔밭식당|솔밭 식당
  - id: final-ko-add-event
    group: calendar
    ask: "10월 28일 오후 2시에 은행 상담 일정 하나 넣어 주세요"
    calls: [create_event: {title: {has: [은행]}, start: 2027-10-28T14:00}]
  - id: final-ko-move-event
    group: calendar
    ask: "내일 신입 면접 오후 5시로 미뤄줘"
    first: [list_events: {start: 2027-10-19, end: 2027-10-20}]
    calls: [update_event: {id: $interview, start: 2027-10-19T17:00}]
  - id: final-ko-cancel-event
    group: calendar
    ask: "모레 필라테스 못 갈 것 같아요. 일정에서 빼 주세요."
    first: [list_events: {start: 2027-10-20, end: 2027-10-21}]
    calls: [cancel_event: {id: $pilates}]

  - id: final-ko-find-mail
    group: mail
    ask: "건강검진 관련해서 메일 온 거 있어?"
    calls: [search_email: {query: {has: [검진], like: 건강검진}}]
    says: 검진
  - id: final-ko-send-mail
    group: mail
    ask: "yuri@example.com으로 계약서 검토 끝났다고 메일 좀 보내 주시겠어요?"
    calls: [send_email: {to: [yuri@example.com], subject: {has: []}, body: {has: [계약서]}}]
  - id: final-ko-reply
    group: mail
    ask: "배수아 님 메일에 그대로 진행하시면 된다고 답장 부탁해요"
    first: [search_email: {sender: 배수아}]
    calls: [reply_email: {id: $poster, body: {has: [진행]}}]
  - id: final-ko-delete-mail
    group: mail
    ask: "구름마켓에서 온 광고 메일 지워줘"
    first: [search_email: {sender: 구름마켓}]
    calls: [delete_email: {id: $advert}]

  - id: final-ko-set-reminder
    group: reminders
    ask: "내일 아침 8시에 도시락 챙기라고 알려줘"
    calls: [set_reminder: {when: 2027-10-19T08:00, text: {has: [도시락]}}]
  - id: final-ko-list-reminders
    group: reminders
    ask: "제가 맞춰 둔 알림들 좀 보여 주세요"
    calls: [list_reminders: {}]
    says: [세탁소|코트, 관리비, 분리수거]
  - id: final-ko-cancel-reminder
    group: reminders
    ask: "관리비 벌써 냈으니까 그 알림은 없애줘"
    first: [list_reminders: {}]
    calls: [cancel_reminder: {id: $fee}]

  - id: final-ko-multiply
    group: sums
    ask: "64 곱하기 87 하면 얼마야"
    calls: [calculate: {expression: 64*87}]
    says: 5568
  - id: final-ko-split
    group: sums
    ask: "점심값 94,500원을 7명이 나눠 내면 한 사람당 얼마인가요?"
    calls: [calculate: {expression: 94500/7}]
    says: 13500|1만 3500|1만3500

  - id: final-ko-weather
    group: lookups
    ask: "내일 강릉에 비 온대?"
    calls: [get_weather: {city: {has: [강릉|Gangneung]}}]
  - id: final-ko-currency
    group: lookups
    ask: "3만 엔이면 우리 돈으로 얼마예요?"
    calls: [get_exchange_rate: {from_currency: JPY, to_currency: KRW, amount: 30000}]
  - id: final-ko-web
    group: lookups
    ask: "인터넷에서 단풍 명소 좀 찾아봐 줘"
    calls: [search_web: {query: {has: [단풍|foliage|autumn]}}]

  - {id: final-ko-hello, group: small talk, ask: "안녕하세요, 오늘 처음 써 봐요. 잘 부탁드려요!", calls: []}
  - {id: final-ko-tired, group: small talk, ask: "아 월요일이라 그런지 너무 졸리다 ㅠㅠ", calls: []}
  - {id: final-ko-thanks, group: small talk, ask: "덕분에 살았다 고마워 ㅎㅎ", calls: []}
