# Model-labelled. Everyone and everything here is made up.
world:
  now: 2027-06-08T09:30 # a Tuesday
  zone: Europe/London
  me: Nora Whitfield <nora@example.com>
  people:
    - Marcus Oyelaran <marcus@example.com>
    - Helen Sandoval <helen@example.com>
    - Felix Brandt <felix@example.com>
    - Imogen Clarke <imogen@example.com>
  events:
    sync: {title: Marketing sync, start: 2027-06-08T14:00, minutes: 30, attendees: helen@example.com}
    physio: {title: Physio, start: 2027-06-09T08:30, minutes: 45}
    hiring: {title: Hiring debrief, start: 2027-06-09T15:00, attendees: marcus@example.com}
    haircut: {title: Haircut, start: 2027-06-10T17:00, minutes: 30}
    coffee: {title: Coffee with Felix, start: 2027-06-11T10:30, minutes: 30, attendees: felix@example.com}
    workshop: {title: Branding workshop, start: 2027-06-14T13:00, minutes: 120, location: Juniper Room, organizer: imogen@example.com}
  mail:
    newsletter: {sender: Trail Weekly <trail@example.com>, date: 2027-06-05T07:00, subject: Trail Weekly newsletter, body: Ten coastal walks to try this summer.}
    hotel: {sender: Harbour View Hotel <bookings@example.com>, date: 2027-06-06T16:40, subject: Hotel booking confirmation, body: Your room is booked for 2 to 4 July. Your reference is HV7726.}
    printing: {sender: Marcus Oyelaran <marcus@example.com>, date: 2027-06-07T11:15, subject: Brochure printing, body: The printer quoted 640 pounds for the brochures.}
    slides: {sender: Helen Sandoval <helen@example.com>, date: 2027-06-07T17:25, subject: Launch slides, body: "I have finished the launch slides. Are you happy with them?"}
    parking: {sender: Facilities <facilities@example.com>, date: 2027-06-08T08:05, subject: Car park closure, body: The north car park is closed on 17 June.}
  reminders:
    library: {when: 2027-06-10T12:00, text: Return the library books}
    insurance: {when: 2027-06-15T10:00, text: Renew the car insurance}
    bins: {when: every Sunday at 7pm, text: Put the bins out}

cases:
  - id: final-en-agenda
    group: calendar
    ask: "what have I got on tomorrow?"
    calls: [list_events: {start: 2027-06-09, end: 2027-06-10}]
    says: [physio, hiring]
  - id: final-en-add-event
    group: calendar
    ask: "Can you add an eye test to my calendar for Friday at 2pm?"
    calls: [create_event: {title: {has: [eye]}, start: 2027-06-11T14:00}]
  - id: final-en-meeting
    group: calendar
    ask: "I need a pricing meeting with marcus@example.com on June 16, 11am to noon"
    calls: [create_event: {title: {has: [pricing]}, start: 2027-06-16T11:00, end: 2027-06-16T12:00, attendees: [marcus@example.com]}]
  - id: final-en-move-event
    group: calendar
    ask: "Push Thursday's haircut back to 6pm please"
    first: [list_events: {start: 2027-06-10, end: 2027-06-11}]
    calls: [update_event: {id: $haircut, start: 2027-06-10T18:00}]
  - id: final-en-cancel-event
    group: calendar
    ask: "Coffee with Felix on Friday is off, please cancel it."
    first: [list_events: {start: 2027-06-11, end: 2027-06-12}]
    calls: [cancel_event: {id: $coffee}]

  - id: final-en-find-mail
    group: mail
    ask: "Have I had any emails from Marcus?"
    calls: [search_email: {sender: {has: [marcus]}}]
    says: brochure|printing
  - id: final-en-send-mail
    group: mail
    ask: "Drop imogen@example.com an email to say the samples have arrived"
    calls: [send_email: {to: [imogen@example.com], subject: {has: []}, body: {has: [samples]}}]
  - id: final-en-reply
    group: mail
    ask: "reply to Helen's email and tell her the slides look great"
    first: [search_email: {sender: helen}]
    calls: [reply_email: {id: $slides, body: {has: [great]}}]
  - id: final-en-forward
    group: mail
    ask: "Could you forward my hotel confirmation to felix@example.com?"
    first: [search_email: {query: hotel}]
    calls: [forward_email: {id: $hotel, to: [felix@example.com]}]

  - id: final-en-set-reminder
    group: reminders
    ask: "Remind me to ring the plumber at 4:30 this afternoon"
    calls: [set_reminder: {when: 2027-06-08T16:30, text: {has: [plumber]}}]
  - id: final-en-list-reminders
    group: reminders
    ask: "Which reminders do I have set at the moment?"
    calls: [list_reminders: {}]
    says: [library, insurance, bins]
  - id: final-en-cancel-reminder
    group: reminders
    ask: "I already took the library books back, so get rid of that reminder"
    first: [list_reminders: {}]
    calls: [cancel_reminder: {id: $library}]

  - id: final-en-divide
    group: sums
    ask: "whats 2,856 divided by 12"
    calls: [calculate: {expression: 2856/12}]
    says: 238
  - id: final-en-discount
    group: sums
    ask: "A jacket is £140 with 35% off. How much would I pay?"
    calls: [calculate: {expression: 140*0.65}]
    says: 91

  - id: final-en-weather
    group: lookups
    ask: "Is it cold in Edinburgh right now?"
    calls: [get_weather: {city: {has: [Edinburgh]}}]
  - id: final-en-currency
    group: lookups
    ask: "What would 400 US dollars get me in Swiss francs?"
    calls: [get_exchange_rate: {from_currency: USD, to_currency: CHF, amount: 400}]
  - id: final-en-web
    group: lookups
    ask: "Look online for reviews of standing desks"
    calls: [search_web: {query: {has: [standing, desk]}}]

  - {id: final-en-hello, group: small talk, ask: "Morning! How's it going?", calls: []}
  - {id: final-en-joke, group: small talk, ask: "know any good jokes?", calls: []}
  - {id: final-en-goodbye, group: small talk, ask: "That's all for now, cheers. Talk later", calls: []}
