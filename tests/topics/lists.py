"""Made-up hit lists, written by a model for these tests. Each function returns documents and their true groups."""

import random

from sklearn.metrics import adjusted_rand_score

TEA = [
    "Green tea leaves are steamed before they are dried",
    "Brewing black tea takes boiling water and four minutes",
    "Oolong tea leaves unfurl slowly in a warm teapot",
    "A tea ceremony with whisked matcha and a clay bowl",
    "Loose leaf tea keeps its flavour in an airtight tin",
    "Herbal tea with mint is brewed without any caffeine",
]
BICYCLES = [
    "Oil the bicycle chain after every wet ride",
    "A folding bicycle with small wheels fits on the train",
    "Hydraulic brakes stop a mountain bicycle on steep trails",
    "Raise the bicycle saddle until the knee is nearly straight",
    "Wide tyres make a touring bicycle comfortable on gravel",
    "The bicycle frame is welded from steel tubes",
]
VOLCANOES = [
    "Lava from the volcano reached the coast road overnight",
    "Ash from the volcano grounded flights for a week",
    "Geologists measure gas at the crater of the volcano",
    "The volcano erupted twice and villages were evacuated",
    "Magma is rising under the dormant volcano",
    "A new vent opened on the flank of the volcano",
]

PROBLEMS = [
    (
        ["The printer jams on every page", "Paper is stuck in the printer again", "Our printer prints blank pages"],
        [
            "The toner was replaced last week",
            "I opened the paper tray and cleaned the rollers",
            "Nothing prints at all",
        ],
    ),
    (
        ["My password expired and I am locked out", "The password reset mail never arrives", "It rejects my password"],
        ["The account is locked after three attempts", "I need to sign in before noon", "The reset link is broken"],
    ),
    (
        ["The VPN drops every ten minutes", "I cannot connect to the VPN from home", "The VPN client times out"],
        ["The tunnel works on another network", "Restarting the router changed nothing", "The connection is very slow"],
    ),
    (
        ["The invoice shows the wrong amount", "We were charged twice on one invoice", "An invoice lacks the tax"],
        ["Kindly refund the difference", "Our billing address has changed too", "The payment left our bank already"],
    ),
    (
        ["My laptop battery drains in an hour", "The battery does not charge", "The battery is swollen and hot"],
        ["The charger light stays off", "It shuts down at forty percent", "I tried another power adapter"],
    ),
]
SIGNATURES = [
    "\n\nBest regards,\nPurchasing Office\nHalvorsen Maritime Logistics\nThink of the forests.",
    "\n\nSent from my pocket telephone. Excuse the brevity and any typing mistakes.",
    "\n\nThis message is confidential and meant only for its addressee. Delete it if it reached you in error.",
    "\n\nOn Monday the service desk wrote:\n> Your request has been logged and a technician will reply shortly.",
]


def tickets(signed, seed=0):
    draw = random.Random(seed)
    documents, truth = [], []
    for number in range(120):
        openings, details = PROBLEMS[number % 5]
        text = f"Hi team,\n{draw.choice(openings)}. {draw.choice(details)}. It began on floor {draw.randrange(30)}."
        signature = draw.choice(SIGNATURES)
        documents.append(text + signature * signed)
        truth.append(number % 5)
    return documents, truth


LOG_TEMPLATES = [
    "INFO user {user} logged in from {ip}",
    "WARN user {user} failed to log in from {ip}",
    "GET /api/orders/{n} returned 200 in {n}ms",
    "GET /api/orders/{n} returned 500 in {n}ms",
    "ERROR connection to database {host} timed out after {n} ms",
    "INFO cache miss for key {hex}",
    "WARN disk usage on {host} is at {small}%",
    "INFO job {hex} finished in {n} ms",
    "ERROR payment {hex} declined by the card issuer",
    "INFO sent email to {user}@example.org with id {hex}",
]


def log_lines(seed=0, weights=(30, 12, 60, 6, 8, 30, 4, 20, 5, 10)):
    draw = random.Random(seed)
    truth = [number for number, weight in enumerate(weights) for _ in range(weight)]
    draw.shuffle(truth)
    lines = [
        LOG_TEMPLATES[number].format(
            user=draw.choice(["ada", "bruno", "chidi", "dagny", "emeka", "farah"]),
            ip=f"192.0.2.{draw.randrange(6)}",
            host=f"db-{draw.randrange(3)}",
            hex=f"{draw.getrandbits(48):012x}",
            n=draw.randrange(1, 2000),
            small=draw.randrange(80, 100),
        )
        for number in truth
    ]
    return lines, truth


def random_words(seed=0, vocabulary=2000, length=30, zipf=0.0):
    draw = random.Random(seed)
    words = ["".join(draw.choices("bcdfghklmnprtvz", k=3) + draw.choices("aiou", k=1)) + "k" for _ in range(vocabulary)]
    weights = [(rank + 1) ** -zipf for rank in range(vocabulary)]
    return [" ".join(draw.choices(words, weights, k=length)) for _ in range(200)]


def dividend_notices(seed=0):
    draw = random.Random(seed)
    first = [
        "Alder",
        "Birch",
        "Cobalt",
        "Dunmore",
        "Elkhorn",
        "Fenwick",
        "Garnet",
        "Harlow",
        "Ironside",
        "Juniper",
        "Kestrel",
        "Larkspur",
    ]
    second = [
        "Bancorp",
        "Foods",
        "Industries",
        "Utilities",
        "Holdings",
        "Mills",
        "Realty",
        "Stores",
        "Instruments",
        "Energy",
    ]
    return [
        {
            "title": f"{draw.choice(first)} {draw.choice(second)} sets quarterly dividend",
            "text": f"Quarterly dividend {draw.randrange(5, 90)} cents vs {draw.randrange(5, 90)} cents prior\n"
            f"Pay April {draw.randrange(1, 30)}\nRecord March {draw.randrange(1, 30)}",
        }
        for _ in range(200)
    ]


def groups_of(result, n):
    """Each document's first cluster; an unclustered one is alone."""
    group = [-1 - doc for doc in range(n)]
    for number, cluster in reversed(list(enumerate(result.clusters))):
        for member in cluster.members:
            group[member] = number
    return group


def agreement(result, truth):
    return adjusted_rand_score(truth, groups_of(result, len(truth)))


def labels_of(result):
    return [cluster.label for cluster in result.clusters]


def member_sets(result):
    return {frozenset(cluster.members) for cluster in result.clusters}
