"""What a concept can be to an event."""

from typing import NamedTuple

from es_cluster.arrays import Ints

# Its role. Two events of one kind share their wording, and differ in their names and facts.
N_ROLES = 3
WORDING, NAME, FACT = range(N_ROLES)
# The sorts of family. An event has one member of a family, and its sibling another.
DATES, PLACES, PEOPLE, MEASURES, HYPERNYMS, LOOKED_UP = range(6)


class Concepts(NamedTuple):
    role: Ints
    family: Ints  # numbered from 0, or -1
    sort: Ints  # by family
