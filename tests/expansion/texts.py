"""A small made-up collection: each subject has a name, which most of its documents say, and its own vocabulary."""

import random

SUBJECTS = {
    "car": ("jaguar", "car engine gearbox chassis saloon petrol steering brakes dashboard garage"),
    "cat": ("jaguar", "rainforest prey cubs predator habitat claws whiskers jungle caiman poachers"),
    "spill": ("spill", "tanker slick coastguard seabirds booms hull shoreline dispersant salvage reef"),
    "power": ("charger", "batteries voltage lithium socket cables adapter wattage overheating plugs amperes"),
    "bread": ("sourdough", "flour yeast crust oven dough kneading loaves bakery starter rye"),
    "chess": ("gambit", "bishop pawns checkmate rook castling endgame grandmaster knight stalemate tournament"),
}
_COMMON = "report week people town morning council figures letter visitors office plan meeting"
_JOINERS = ["and the", "with a", "of the", "for the", "in the", "by a"]
NAMED, UNNAMED = 14, 6  # documents on each subject that say its name, and that do not

MAPPINGS = {
    "properties": {
        "title": {"type": "text", "analyzer": "english", "copy_to": "all"},
        "text": {"type": "text", "analyzer": "english", "copy_to": "all"},
        "all": {"type": "text", "analyzer": "english"},
        "desk": {"type": "text"},
        "subject": {"type": "keyword"},
        "region": {"type": "keyword"},
        "day": {"type": "integer"},
    }
}


def vocabulary(subject):
    return set(SUBJECTS[subject][1].split())


def documents():
    draw = random.Random(1)
    made = []
    for subject, (name, words) in SUBJECTS.items():
        for number in range(NAMED + UNNAMED):
            said = draw.sample(words.split(), 7)
            body = [*said[1:], *draw.sample(_COMMON.split(), 4), *[name] * (number < NAMED)]
            draw.shuffle(body)
            made.append(
                {
                    "title": f"{name} and the {said[0]}" if number < NAMED // 2 else f"On the {said[0]}",
                    "text": "The " + " ".join(f"{word} {draw.choice(_JOINERS)}" for word in body) + " others.",
                    "desk": draw.choice(["home desk", "foreign desk"]),
                    "subject": subject,
                    "region": ["north", "south"][number % 2],
                    "day": draw.randrange(100),
                    "named": number < NAMED,
                }
            )
    draw.shuffle(made)
    return made
