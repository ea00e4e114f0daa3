"""Reading and spelling times. Callers read through `phrases` and write through `spelling`.

A phrase passes through, in order:

    request     drops "remind me to", and later cuts the time out of the text
    pieces      finds "next Friday" and "at 3pm" with the forms in `grammar`, each as `parts`
    runs        joins neighbouring pieces
    corrections joins "3pm, no, 4pm" into one run
    offsets     joins "10 minutes before" to the time that it counts from
    choosing    picks the runs that are the time
    leftovers   asks if the other words could still be part of it
    calendars   turns holidays, lunar dates, quarters and business days into plain dates
    resolving   gives every `schedule` that they may mean, through `once` or `repeating`
    periods     gives a span instead, for a caller that wants one

Any step may raise one of the `questions` instead.

To teach it a new wording, add a form in `grammar`: a pattern, and the slots that it fills. A
holiday is a row in `grammar.named_days`. A new kind of day is a slot that `calendars` resolves.
"""
