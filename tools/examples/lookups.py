"""Requests for the sum and lookup tools."""

CALCULATE = (
    "Five people share a bill of [90 dollars, so 5](expression=90/5) ways. How much each?",
    "I bought [3 chairs at 45 each and had 200](expression=200-3*45). What's left?",
    "A coat is [80, with 25% off](expression=80-25%). What do I pay?",
    "We work [6 hours a day for 4 days at 30](expression=6*4*30) an hour. What's the total?",
    "The price is [150 plus 10% tax](expression=150+10%) on top",
    "What's [12 times 7](expression)?",
    "Calculate [15% of 80](expression)",
    "[(4 + 5) / 3](expression)",
    "Add up or sum [3, 14 and 15](expression)",
    "Work out [144 divided by 6 minus 2](expression) for me",
    "What's the average of [2, 4 and 9](expression)? And the square root?",
    "[9000원을 5명이](expression=9000/5) 나누면 한 명당 얼마?",
    "[8000원에서 450원짜리 3개](expression=8000-450*3) 사면 얼마 남아?",
    "[600원짜리 4개](expression=600*4)면 총 얼마야?",
    "[800원에서 25% 할인](expression=800-25%)하면?",
    "[12 곱하기 7](expression)은?",
    "[80의 15%](expression) 계산해 줘",
    "[3, 14, 15](expression) 더하면 합계가 몇이야?",
    "[144 나누기 6 빼기 2](expression) 얼마예요?",
    "[2, 4, 9](expression) 평균이나 루트 값 몇이야?",
)

WEATHER = (
    "What's the weather in [Rome](city)?",
    "Is it going to rain in [Leeds](city) tomorrow?",
    "[5](days){-day} forecast for [Austin](city)",
    "How cold or hot is it outside in [Quebec](city) right now?",
    "[paris](city) temperature in [fahrenheit](unit=fahrenheit)",
    "Do I need a jacket or an umbrella in [Dublin](city) today?",
    "Will it snow or be sunny in [Bern](city) over the next [4](days){ days}?",
    "How's the weather looking this weekend? Is it warm, windy or raining?",
    "weather [lyon](city)",
    "Should I bring or pack a coat or sunscreen for [Porto](city)? Is it wet, chilly "
    "or freezing, how many degrees?",
    "[수원](city) 날씨 알려 줘",
    "내일 [강릉](city)에 비 올까?",
    "[전주](city) [4](days){일} 일기 예보 보여 주세요",
    "[도쿄](city) 지금 기온 몇 도야?",
    "오늘 [울산](city) 추워? 더워?",
    "[포항](city) 가는데 우산 필요해요?",
    "주말에 [평창](city) 눈 와? 날씨 어떤가요?",
    "[런던](city)은 요즘 많이 덥나요, 춥나요? 온도 궁금해",
    "[춘천](city) 날씨 어때?",
    "[여수](city) 출장인데 외투나 우산 챙겨야 해? 쌀쌀하거나 바람 불어?",
)

RATE = (
    "Convert [40](amount) [dollars](from_currency) to [won](to_currency)",
    "What's the [euro](from_currency) to [pound](to_currency) exchange rate?",
    "How many [yen](to_currency) is [$](from_currency)[75](amount) worth?",
    "[900](amount) [CHF](from_currency) in [USD](to_currency)",
    "[40](amount)[달러](from_currency)를 [원](to_currency)으로 환산해 줘",
    "오늘 [엔화](from_currency) [환율](to_currency=KRW) 어때?",
    "[75](amount)[유로](from_currency)면 [한국 돈](to_currency)으로 [얼마](to_currency=KRW)야?",
    "[9만](amount) [원](from_currency) [위안](to_currency)으로 바꾸면? 환전하려고요",
)

STOCK = (
    "What's [Amazon's](company) stock price?",
    "How are [Intel](company) shares trading today?",
    "[AAPL](company) quote",
    "Is [Netflix](company) stock up or down on the market?",
    "[IBM](company) share price, where did that ticker close?",
    "How is [Shell](company) doing? What are its shares at?",
    "[아마존](company=Amazon) 주가 얼마야?",
    "오늘 [인텔](company=Intel) 주식 어때?",
    "[AAPL](company) 현재 시세 알려 주세요",
    "[넷플릭스](company=Netflix) 주식 올랐어, 떨어졌어?",
    "[엔비디아](company=Nvidia) 주가 확인해 줘",
)

SEARCH = (
    "Search the web {for} [heat pump grants](query)",
    "Look up [the latest news on tariffs](query) online",
    "{Google} [best budget monitors](query)",
    "Find articles {about} [remote work](query) on the internet",
    "Can you find out [who won the election](query)? Any recent news?",
    "Do a quick online search on [solar panels](query), research the reviews and headlines",
    "What's the latest news {on} [the budget](query)?",
    "[히트펌프 보조금](query) 검색해 줘",
    "[관세](query) 관련 최신 뉴스 찾아 줘",
    "인터넷에서 [모니터 추천](query) 찾아봐 주세요",
    "웹에서 [원격 근무](query) 기사 알아봐 줘",
    "구글에 [근처 맛집](query) 좀 검색",
    "[전기차](query) 최근 소식 후기 네이버에서 서치해 줘",
)

READ = (
    "Read [https://example.org/post](url)",
    "What does this page or link say? Summarise [https://example.org/a](url)",
    "[https://example.org/post](url) 읽어 줘",
    "이 링크 페이지 내용 요약 [https://example.org/a](url)",
)

TRANSLATE = (
    "Translate [good luck](text) into [French](language)",
    "How do you {say} [see you soon](text) in [Korean](language)?",
    "Put this in [Spanish](language){:} [the office is closed](text)",
    "What does [bonne nuit](text) mean in [English](language)?",
    "[잘 부탁드립니다](text) [영어](language)로 번역해 줘",
    "[see you soon](text) [한국어](language)로 뭐야?",
    "이거 [중국어](language)로 옮겨 바꿔 줘{:} [감사합니다](text)",
)
