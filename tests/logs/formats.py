"""Model-written log lines: the statements of a few invented services, each in many common formats."""

import json
import random
import uuid
from datetime import datetime, timedelta

# For each service: level, statement, and how often it is printed.
SERVICES = {
    "shop": [
        ("INFO", "user {user} logged in from {ip}", 30),
        ("WARN", "user {user} failed to log in from {ip}", 12),
        ("INFO", "GET /api/orders/{n} returned 200 in {n}ms", 60),
        ("INFO", "GET /api/orders/{n} returned 500 in {n}ms", 6),
        ("ERROR", "connection to database {host} timed out after {n} ms", 8),
        ("INFO", "cache miss for key {hex}", 30),
        ("INFO", "cache hit for key {hex}", 50),
        ("WARN", "disk usage on {host} is at {n}%", 4),
        ("ERROR", "payment {uuid} declined by the card issuer", 5),
        ("INFO", "sent email to {user}@example.org with id {token}", 10),
        ("INFO", "order {n} for {person} shipped to {city}", 25),
        ("INFO", "search for '{word}' gave {n} results", 20),
        ("FATAL", "ledger checksum mismatch, halting", 1),
    ],
    "containers": [
        ("INFO", "Container Started", 8),
        ("INFO", "Container Paused", 8),
        ("INFO", "Container Stopped", 8),
        ("INFO", "Pulling image registry.example.org/{word}/{word}:v{n}", 20),
        ("INFO", "Successfully assigned {word}/{word}-{hex} to {host}", 20),
        ("WARN", "Back-off restarting failed container {word} in pod {word}-{hex}", 14),
        ("INFO", "Scaled up replica set {word}-{hex} to {n}", 9),
        ("INFO", "Scaled down replica set {word}-{hex} to {n}", 9),
        ("ERROR", "Liveness probe failed: dial tcp {ip}:{n}: connect: connection refused", 7),
        ("INFO", "sync finished namespace={word} pods={n} took={n}ms", 30),
        ("DEBUG", "lease renewed", 40),
    ],
    "gateway": [
        ("INFO", "Rejected key for {user} from {ip} port {n}", 40),
        ("INFO", "Rejected key for unknown account {user} from {ip} port {n}", 25),
        ("INFO", "Accepted key for {user} from {ip} port {n}", 1),
        ("INFO", "Unknown account {user} from {ip}", 25),
        ("INFO", "tunnel to {domain}:{n} opened", 40),
        ("INFO", "tunnel to {domain}:{n} closed, {size} sent, {size} received, lasted {clock}", 40),
        ("WARN", "reverse lookup of {domain} [{ip}] does not match", 8),
        ("ERROR", "cannot read {path}: Permission denied", 6),
        ("ERROR", "cannot read {path}: No such file or directory", 6),
        ("INFO", "lease of {ip} to {mac} via eth0 expires on {date}", 15),
        ("INFO", "members of the quorum: [{list}]", 10),
        ("INFO", "link on port {n} is up", 5),
        ("WARN", "link on port {n} is down", 5),
    ],
}
_USERS = "ada bruno chidi dagny emeka farah root admin guest test9 fred"
_WORDS = "billing basket search media auth ledger mail reports sync"
_SURNAMES = "Okafor Lindqvist Moreau Tanaka Silva Novak Haddad Byrne Costa Weber Ivanov Reyes"
_CITIES = "Lyon,Porto,Graz,Turku,New Haven,Leeds,Cork,San Remo,Ghent,Split,Bergen,Basel"

FORMATS = {
    "message": "{message}",
    "level": "{level} {message}",
    "log4j": "{t:%Y-%m-%d %H:%M:%S},{ms} {level:<5} [{thread}] {logger}: {message}",
    "logback": "{t:%H:%M:%S}.{ms} [{thread}] {level:<5} {logger} - {message}",
    "spring": "{t:%Y-%m-%dT%H:%M:%S}.{ms}Z {level:>5} {pid} --- [{thread:>15}] {logger:<40} : {message}",
    "python": "{t:%Y-%m-%d %H:%M:%S},{ms} - {module} - {level} - {message}",
    "python-default": "{level}:{module}:{message}",
    "syslog": "{t:%b %d %H:%M:%S} {machine} {module}[{pid}]: {message}",
    "syslog-5424": "<34>1 {t:%Y-%m-%dT%H:%M:%S}Z {machine} {module} {pid} - - {message}",
    "nginx": "{t:%Y/%m/%d %H:%M:%S} [{lower}] {pid}#{pid}: *{ms} {message}",
    "postgres": "{t:%Y-%m-%d %H:%M:%S}.{ms} UTC [{pid}] {level}:  {message}",
    "klog": "{level:.1}{t:%m%d %H:%M:%S}.{ms}123 {pid:>7} {module}.go:{ms}] {message}",
    "elasticsearch": "[{t:%Y-%m-%dT%H:%M:%S},{ms}][{level:<5}][{logger:<25}] [{machine}] {message}",
    "rails": "{level:.1}, [{t:%Y-%m-%dT%H:%M:%S}.{ms} #{pid}] {level:>5} -- : {message}",
    "serilog": "[{t:%H:%M:%S} {level}] {message}",
    "columns": "{t:%Y-%m-%d %H:%M:%S}, {level:<8} {module:<8}   {message}",
    "tabs": "{t:%Y-%m-%dT%H:%M:%S}.{ms}Z\t{lower}\t{module}/main.go:{ms}\t{message}",
    "pipes": "{t:%Y-%m-%d %H:%M:%S}.{ms} | {level:<8} | {module}:run:{ms} - {message}",
    "epoch": "{pid}{ms} {machine} {module} {lower} 1772{ms}{ms} 1 {message}",
    "relayed": "- 1772{ms}{ms} {t:%Y.%m.%d} {machine} {t:%b %d %H:%M:%S} local@{machine} {module}: {message}",
    "program": "[{t:%m.%d %H:%M:%S}] {module}.exe - {message}",
    "nested": "{t:%Y-%m-%d %H:%M:%S},{ms} - {level:<5} [{thread}[id=1]/0:0:0:0:{pid}:{module}@{ms}] - {message}",
    "logfmt": 'ts={t:%Y-%m-%dT%H:%M:%S}Z level={lower} caller={module}.go:{ms} msg="{message}" node={machine}',
    "json": '{{"time":"{t:%Y-%m-%dT%H:%M:%S}Z","level":"{lower}","logger":"{logger}","msg":{quoted},"pid":{pid}}}',
}


def _value(kind, draw):
    def one(words):
        return draw.choice(words.split())

    return {
        "n": lambda: draw.randrange(1, 2000),
        "user": lambda: one(_USERS),
        "word": lambda: one(_WORDS),
        "person": lambda: f"{one(_USERS).title()} {one(_SURNAMES)}",
        "city": lambda: draw.choice(_CITIES.split(",")),
        "ip": lambda: f"192.0.2.{draw.randrange(255)}",
        "host": lambda: f"db-{draw.randrange(3)}",
        "domain": lambda: f"{one('www. cdn2. mail. eu.api.')}example.org".removeprefix("www."),
        "hex": lambda: f"{draw.getrandbits(40):010x}",
        "uuid": lambda: uuid.UUID(int=draw.getrandbits(128)),
        "token": lambda: "".join(draw.choices("abcdefghkmnpqrstABCDEFGHKMNPQRST0123456789", k=12)),
        "mac": lambda: ":".join(f"{draw.randrange(256):02x}" for _ in range(6)),
        "path": lambda: f"/srv/{one(_WORDS)}/{one(_USERS)}.conf",
        "size": lambda: f"{draw.randrange(999)} {one('B KB MB')}",
        "clock": lambda: f"00:{draw.randrange(60):02}",
        "date": lambda: f"{datetime(2026, 1, 1) + timedelta(hours=draw.randrange(9000)):%a %b %d %H:%M:%S %Y}",
        "list": lambda: ", ".join(str(draw.randrange(9)) for _ in range(draw.randrange(1, 5))),
    }[kind]()


class _Values(dict):
    def __init__(self, draw):
        self.draw = draw

    def __missing__(self, kind):
        return _value(kind, self.draw)


def write_line(form, level, statement, draw):
    message = statement.format_map(_Values(draw))
    module = draw.choice(["orders", "web", "worker"])
    return FORMATS[form].format(
        message=message,
        quoted=json.dumps(message),
        level=level,
        lower=level.lower(),
        t=datetime(2026, 2, 27) + timedelta(seconds=draw.randrange(400_000)),
        ms=draw.randrange(100, 1000),
        pid=draw.randrange(100, 9999),
        thread=draw.choice(["main", "pool-1-thread-3", "Event Loop"]),
        module=module,
        logger=f"org.example.{module}.{module.title()}Service",
        machine=draw.choice(["alder", "birch", "edge-7"]),
    )


def log_lines(service, forms, seed=0, times=1):
    """Shuffled lines, each in one of `forms`, and for each the number of its statement."""
    draw, statements = random.Random(seed), SERVICES[service]
    truth = [number for number, (_, _, count) in enumerate(statements) for _ in range(count * times)]
    draw.shuffle(truth)
    return [write_line(draw.choice(forms), *statements[number][:2], draw) for number in truth], truth
