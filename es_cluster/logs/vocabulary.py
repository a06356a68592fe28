"""Words that mean the same in any system's log."""

import re

# Each spelling of a level, and the name that results give it. The gravest come first.
LEVELS = {
    spelling: level
    for level, spellings in {
        "fatal": "fatal emerg emergency alert crit critical panic ftl f",
        "error": "error err severe failure eror e",
        "warn": "warn warning wrn w",
        "info": "info information notice log inf i",
        "debug": "debug trace verbose fine finer finest dbg trc d v",
    }.items()
    for spelling in spellings.split()
}
GRAVITY = tuple(dict.fromkeys(LEVELS.values()))


def is_error_level(spelling: str) -> bool:
    return LEVELS.get(spelling.lower()) in ("fatal", "error")


CALENDAR = (
    r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec|Mon|Tue|Wed|Thu|Fri|Sat|Sun|[AP]M|UTC|GMT|[A-Z]{1,2}[SD]T)"
)
UNIT = r"(?:[kKMGT]i?[Bb]|B|[nuµm]?s|secs?|mins?)"

FAULT = re.compile(
    r"(?i:\b(?:errors?|fail(?:s|ed|ures?)?|fatal|panic|exception|traceback|denied|refused|cannot|can't|could not"
    r"|couldn't|unable|timed out|crash(?:ed)?|corrupt(?:ed|ion)?|out of memory|segfault|deadlock)\b)"
    r"|[a-z](?:Error|Exception)\b|\b50[0-4]\b"
)
SERVER_ERROR = re.compile(r"[ =:]50[0-4]\b")  # the only numbers that a template keeps are HTTP statuses
NO_FAULT = re.compile(
    r"(?i)\b(?:no|without) (?:error|fail)|\b(?:errors?|failed|failures)\"?[=:] ?(?:<\*>|null|none|false)"
)

# Words that say what happened. Lines that differ in one are different statements: "disk full", "disk ok".
OUTCOME = re.compile(
    r"(?i:[a-z]{3,}(?:ed|ing)|true|false|yes|no|not|on|off|up|down|in|out|ok|done|start|stop|begin|end|open|close"
    r"|success(?:ful(?:ly)?)?|complete|ready|lost|sent|found|hit|miss|full|empty|(?:in)?valid|timeout|[45]\d\d"
    r"|error|failure|fatal|warn(?:ing)?|get|post|put|patch|delete|head|read|write|create|update|insert|select|log(?:in|out|on|off))"
    r"|.*[a-z](?:Error|Exception)|[A-Z_]{4,}"
)
# The keys whose value says what happened, as in event=login. Any other key's value is a variable.
TELLING_KEYS = re.compile(r"(?i)msg|message|event|action|op|operation|result|outcome|status|state|level|method")
# Words that a name often follows.
BEFORE_NAME = re.compile(r"for|from|to|by|as|of|at|user|host|node|named?|table|queue|topic|index|group|service")
