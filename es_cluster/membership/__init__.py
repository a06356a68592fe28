"""Rules on words, by which an index can find a group's documents among those that were not read.

A rule is fitted from the documents and the group's members alone, so it does not matter how the groups were found.
This file is light to import: the fitting is in `fitting`.
"""

from typing import TypeAlias

from msgspec import Struct


class Word(Struct, frozen=True, gc=False):
    """A word of a rule. A document holds it if it holds any of the forms, so it counts once whatever the analyzer."""

    forms: tuple[str, ...]  # as written, in lower case
    weight: float  # negative for a word that speaks for another group


# A document belongs to the group if the weights of the words that it holds sum to 1 or more.
Rule: TypeAlias = tuple[Word, ...]
