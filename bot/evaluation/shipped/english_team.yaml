# Channels, follow-ups, delegation and data. Model-labelled. Everyone and everything here is made up.
world:
  now: 2027-03-17T09:00 # a Wednesday
  zone: America/New_York
  me: Sam Rivera <sam@example.com>
  people:
    - Priya Nair <priya@example.com>
    - Tom Becker <tom@example.com>
    - Nora Quinn <nora@example.com>
  channels:
    launch: [priya@example.com, tom@example.com]
    facilities: [nora@example.com]
  chat:
    freeze: {channel: launch, sender: priya@example.com, at: 2027-03-11T10:00, text: The code freeze is on March 26.}
    pricing: {channel: launch, sender: tom@example.com, at: 2027-03-15T14:00, text: "What do we charge for the Pro plan?"}
    settled: {channel: launch, sender: priya@example.com, at: 2027-03-15T15:00, text: Settled at $49 a month., answers: pricing}
    video: {channel: launch, sender: tom@example.com, at: 2027-03-17T08:30, text: The demo video is finished.}
    door: {channel: facilities, sender: nora@example.com, at: 2027-03-16T11:00, text: The new door code is 7315.}
  events:
    sync: {title: Team sync, start: 2027-03-15T11:00, repeat: weekly}
    gym: {title: Gym, start: 2027-03-16T18:00, repeat: weekly}
    design: {title: Design review, start: 2027-03-18T14:00, attendees: priya@example.com}
    board: {title: Board prep, start: 2027-03-18T10:00, owner: nora@example.com}
  mail:
    venue: {sender: Dana Holt <dana@vendor.example>, date: 2027-03-12T10:00, subject: Venue booking, body: "Maple Lodge has room for 35. Shall I hold it?"}
    venue-mine: {sender: sam@example.com, to: dana@vendor.example, date: 2027-03-12T11:00, subject: "Re: Venue booking", body: Yes please., answers: venue}
    proposal: {sender: sam@example.com, to: kim@client.example, date: 2027-03-15T09:00, subject: Renewal proposal, body: "Do these terms work for you?"}
    quote:
      sender: Lee Park <lee@printer.example>
      date: 2027-03-16T09:00
      subject: Brochure quote
      body: "Our quote is attached. Can you confirm?"
      attachments: {quote.txt: 500 brochures cost $1275.}
    sale: {sender: Gadget Deals <deals@shop.example>, date: 2027-03-15T18:00, subject: Spring sale, body: Everything is half price.}
    last-call: {sender: Gadget Deals <deals@shop.example>, date: 2027-03-16T18:00, subject: Last call, body: The sale ends tonight.}
  waiting:
    drill: {post_message: {to: "#facilities", text: The fire drill starts now., send_at: 2027-03-19T10:00}}
    audit: {watch_mail: {sender: auditor@firm.example}}
  reminders:
    plants: {when: 2027-03-18T08:00, text: Water the plants}
  notes:
    locker: My locker is number 212
  own_files:
    minutes.md: We agreed to hire 3 engineers by June.
  tables:
    orders:
      - {id: 1, customer: Acme, total: 1200, status: open}
      - {id: 2, customer: Globex, total: 450, status: open}
      - {id: 3, customer: Acme, total: 380, status: shipped}

cases:
  - {id: en-catch-up, ask: "I have been away since Monday. Give me the gist of #launch.", calls: [read_channel: {channel: launch, since: 2027-03-15}], says: [49, video]}
  - id: en-channel-span
    ask: "What was said in #launch from March 10 to March 12?"
    calls: [read_channel: {channel: launch, since: 2027-03-10, until: 2027-03-12}]
    says: freeze
  - id: en-thread
    ask: "Find Tom's question about the Pro plan in chat, and read its thread. What was decided?"
    first: [search_chat: {query: Pro plan}]
    calls: [read_channel: {channel: launch, thread: $pricing}]
    says: 49
  - {id: en-chat-search, ask: "Somebody posted the door code in chat. What is it?", calls: [search_chat: {query: {has: [door]}}], says: 7315}
  - id: en-chat-search-narrow
    ask: "Search #launch since March 8 for the code freeze"
    calls: [search_chat: {query: {has: [freeze]}, channel: launch, since: 2027-03-08}]
    says: 26
  - {id: en-channels, ask: "Which of our channels can you see?", calls: [list_channels], says: [launch, facilities]}
  - {id: en-members, ask: "Who is in #launch?", calls: [list_members: {channel: launch}], says: [Priya, Tom]}
  - {id: en-post, ask: "Tell #launch that the beta is live", calls: [post_message: {to: "#launch", text: {has: [beta]}}]}
  - id: en-post-later
    ask: Tomorrow at 10am, message Tom in chat that the badges have arrived
    calls: [post_message: {to: Tom, text: {has: [badges]}, send_at: 2027-03-18T10:00}]
  - id: en-poll
    ask: Ask Priya and Tom what they want for lunch, with the choices Pizza and Sushi. They have until 11:30 today.
    calls: [ask_people: {people: [Priya, Tom], question: {has: [lunch]}, choices: [Pizza, Sushi], until: 2027-03-17T11:30}]
  - id: en-stand-up
    ask: "Every weekday at 9:30am, ask everyone in #launch what they are working on"
    calls: [ask_people: {people: ["#launch"], question: {has: [working]}, repeat: every weekday at 9:30am}]
  - id: en-task-to-channel
    ask: "Every Monday at 8am, look up the weather in Boston and post it in #facilities"
    calls: [schedule_task: {when: every Monday at 8am, text: {has: [weather, Boston]}, to: "#facilities"}]

  - {id: en-owed-by-me, ask: "Which emails do I still owe an answer?", calls: [search_email: {awaiting: me}], says: brochure}
  - {id: en-owed-to-me, ask: "Which of the emails that I sent have had no reply?", calls: [search_email: {awaiting: them}], says: renewal}
  - id: en-mail-thread
    ask: Read the whole email conversation about the venue. How many does it hold?
    first: [search_email: {query: venue}]
    calls: [read_email: {id: {any: [$venue, $venue-mine]}, thread: true}]
    says: 35
  - id: en-attachment
    ask: What is the price in the file that Lee emailed me?
    first: [search_email: {sender: Lee}]
    calls: [read_email: {id: $quote, attachment: quote.txt}]
    says: 1275
  - id: en-archive
    ask: Archive everything from Gadget Deals
    first: [search_email: {sender: Gadget}]
    calls: [organize_email: {ids: [$sale, $last-call], action: archive}]
  - id: en-label
    ask: Put the label Suppliers on the brochure quote email
    first: [search_email: {query: brochure}]
    calls: [organize_email: {ids: [$quote], action: label, label: Suppliers}]
  - id: en-draft
    ask: Save a draft to jo@example.com, bcc max@example.com, saying that the budget is approved
    calls: [send_email: {to: [jo@example.com], bcc: [max@example.com], subject: {has: []}, body: {has: [budget]}, draft: true}]
  - id: en-send-later
    ask: Email jo@example.com on Friday at 8am that the survey is open
    calls: [send_email: {to: [jo@example.com], subject: {has: []}, body: {has: [survey]}, send_at: 2027-03-19T08:00}]
  - id: en-reply-and-chase
    ask: Reply to Lee's quote asking for a sample. If there is no answer by Monday at 10am, send "Any news on this?"
    linked: mail
    first: [search_email: {sender: Lee}]
    calls: [reply_email: {id: $quote, body: {has: [sample]}, chase_at: 2027-03-22T10:00, chase_body: {has: [any news]}}]
  - id: en-forward-and-remind
    ask: Forward the brochure quote to accounts@example.com, and tell me if they haven't replied by Friday at 3pm
    linked: mail
    first: [search_email: {query: brochure}]
    calls: [forward_email: {id: $quote, to: [accounts@example.com], chase_at: 2027-03-19T15:00}]
  - id: en-watch
    ask: Let me know if kim@client.example emails me, up to Friday at 5pm
    linked: mail
    calls: [watch_mail: {sender: kim@client.example, until: 2027-03-19T17:00}]
  - id: en-watch-and-file
    ask: From now on, archive any new email that mentions webinar
    linked: mail
    calls: [watch_mail: {query: {has: [webinar]}, action: archive}]
  - id: en-watch-and-act
    ask: Whenever dana@vendor.example writes, summarize the email for me
    linked: mail
    calls: [watch_mail: {sender: dana@vendor.example, instruction: {has: [summar], like: Summarize it}}]
  - id: en-offer
    ask: Offer kim@client.example March 23 at 10am or March 24 at 2pm for a 45-minute Renewal call. Begin with "Good to hear from you." Chase on Friday at noon.
    linked: mail
    calls:
      - offer_times:
          to: [kim@client.example]
          title: {has: [Renewal]}
          starts: [2027-03-23T10:00, 2027-03-24T14:00]
          minutes: 45
          body: {has: [good to hear from you]}
          chase_at: 2027-03-19T12:00
  - {id: en-pending, ask: "Which scheduled messages and mail watches do I have waiting?", calls: [list_pending], says: [drill, auditor]}
  - id: en-cancel-pending
    ask: Don't send that scheduled message about the fire drill after all
    first: [list_pending]
    calls: [cancel_pending: {id: $drill}]

  - id: en-away
    ask: I'm out of office from April 7, and back on April 10. Have the auto-reply say to ask Priya.
    calls: [set_out_of_office: {start: 2027-04-07, end: 2027-04-10, message: {has: [Priya]}}]
  - {id: en-owners-agenda, ask: "What does Nora have on her calendar tomorrow?", calls: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: Nora}], says: board prep}
  - id: en-owners-event
    ask: Add Physio to Nora's calendar on Friday at 8am
    calls: [create_event: {title: {has: [physio]}, start: 2027-03-19T08:00, owner: Nora}]
  - id: en-owners-move
    ask: In Nora's calendar, move tomorrow's board prep to 1pm
    first: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: Nora}]
    calls: [update_event: {id: $board, start: 2027-03-18T13:00, owner: Nora}]
  - id: en-owners-cancel
    ask: Cancel tomorrow's board prep in Nora's calendar
    first: [list_events: {start: 2027-03-18, end: 2027-03-19, owner: Nora}]
    calls: [cancel_event: {id: $board, owner: Nora}]
  - id: en-event-zone
    ask: Add a weekly London check-in from March 23, at 3pm London time all year round
    calls: [create_event: {title: {has: [check-in]}, start: "2027-03-23T15:00+00:00", repeat: weekly, zone: Europe/London}]
  - id: en-move-following
    ask: From March 29 on, the team sync is at 1pm London time, all year round
    first: [list_events: {start: 2027-03-29, end: 2027-03-30}]
    calls: [update_event: {id: $sync 2027-03-29, start: "2027-03-29T13:00+01:00", following: true, zone: Europe/London}]
  - id: en-cancel-following
    ask: Cancel the gym on March 30 and every one after it
    first: [list_events: {start: 2027-03-30, end: 2027-03-31}]
    calls: [cancel_event: {id: $gym 2027-03-30, following: true}]
  - id: en-find-time
    ask: When are Nora and I both free for 45 minutes tomorrow?
    calls: [find_free_slots: {people: [{has: [Nora], like: nora@example.com}], minutes: 45, start: 2027-03-18}]
  - {id: en-copy-events, ask: Copy my built-in calendar's events to the calendar that I just linked, linked: calendar, calls: [copy_events]}

  - id: en-move-reminder
    ask: Move my plants reminder to 7pm tomorrow
    first: [list_reminders]
    calls: [update_reminder: {id: $plants, when: 2027-03-18T19:00}]
  - {id: en-notes, ask: List all the notes that you keep for me, calls: [list_notes], says: 212}
  - {id: en-forget, ask: Forget my locker number, calls: [forget: {id: $locker}]}
  - {id: en-files, ask: "Which files have I shared with you?", calls: [list_files], says: minutes}
  - {id: en-read-file, ask: Summarize minutes.md, calls: [read_document: {name: minutes.md}], says: engineers}
  - {id: en-delete-file, ask: Delete the file minutes.md, calls: [delete_file: {name: minutes.md}]}
  - {id: en-translate, ask: 'Use your translation tool to put "the shipment is late" into German', calls: [translate: {text: {has: [shipment]}, language: {has: [German|de]}}]}
  - {id: en-tables, ask: "What tables does our database have?", calls: [describe_database], says: orders}
  - id: en-query
    ask: In our database, what do Acme's orders add up to?
    first: [describe_database]
    calls: [query_database: {sql: {has: [orders], like: "SELECT sum(total) FROM orders WHERE customer = 'Acme'"}}]
    says: 1580
  - id: en-change-rows
    ask: In the database, set order 2 to shipped
    first: [describe_database]
    calls: [change_database: {sql: {has: [update, orders], like: "UPDATE orders SET status = 'shipped' WHERE id = 2"}}]
  - id: en-chart
    ask: Draw a bar chart of our order totals by customer
    first: [describe_database]
    calls: [make_chart: {sql: {has: [orders, customer, total], like: "SELECT customer, sum(total) FROM orders GROUP BY 1"}}]
