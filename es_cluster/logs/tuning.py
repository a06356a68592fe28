"""The method's fitted numbers."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # Whether documents are logs. Each is a share of the lines looked at.
    stamped: float = 0.6  # begin with a time or a level. That is enough by itself; the rest are for bare messages.
    repeated: float = 0.6  # begin or end as another line does
    machine_made: float = 0.5  # hold an id, a name from source code, or a word such as "started"
    few_wordings: float = 0.5  # if no more than this share differ in anything but their numbers...
    coded: float = 0.2  # ...it is enough that this share hold an id or such a name
    personal: float = 0.15  # at most: say "I" or "my", or ask a question; twice as many, if they have times

    # Headers
    usual: float = 0.9  # a field is in the header if this share of the format's lines have it
    varied: int = 6  # with this many different layouts, what all lines share cannot be one statement's wording

    # How many different words in one place make that place a variable
    after_user: int = 2  # "user ada"
    names: int = 3  # "db.example.org", or a word after "for" or "from"
    words: int = 5
    openings: int = 8  # the first word, or the only word beside one other
    phrases: int = 10  # several words at once
    endings: int = 50  # any words, from one place to the end of the line
    always: int = 30  # this many are a variable even if they read like a statement's own words
    beside_ids: int = 5  # a lone word is a value if it has at most this many times the lines of the ids in its place

    rare: float = 1 / 500  # of all lines


TUNING = Tuning()
