"""Model-written support messages, on subjects that share few words."""

import random

SUBJECTS = {
    "parcel": ["parcel", "courier", "delivery", "tracking number", "doorstep", "shipment", "depot"],
    "password": ["password", "login", "reset link", "locked account", "username", "verification code", "sign-in"],
    "invoice": ["invoice", "tax receipt", "billing address", "payment", "overcharge", "direct debit", "statement"],
    "battery": ["battery", "charger", "overheating", "cable", "power button", "voltage", "socket"],
}
OLD = ("parcel", "password", "invoice")


def messages(count, subjects=OLD, seed=0):
    """Message n is on `subjects[n % len(subjects)]`."""
    dice = random.Random(seed)
    return [
        "About my {}: the {} and the {}, and then a {}.".format(words[0], *dice.sample(words[1:], 3))
        for number in range(count)
        for words in [SUBJECTS[subjects[number % len(subjects)]]]
    ]
