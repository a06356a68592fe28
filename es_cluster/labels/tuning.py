"""The fitted numbers of labelling. How well each kind of word reads in a phrase is a table in `wording.py`."""

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Tuning:
    # Words are counted in all members, but phrases are taken only from the openings of the most typical ones.
    members_read: int = 40
    tokens_read: int = 800  # in each group, shared among those members
    shortlist: int = 8  # phrases, and as many single words, kept for each group

    table: float = 0.2  # the share of figures that makes a text a table
    heading: float = 0.8  # a table's word is a heading if this share of its uses come before a figure
    vague: float = 0.4  # what a word such as "problem", or one from a table, is worth next to any other
    key_word: float = 0.5  # a phrase needs a word with this merit; the group's best word has 1
    word_cost: float = 0.25  # a word with less merit makes a phrase worse
    name_word: float = 0.3  # how much the further words of a name add, next to other words
    negation: float = 0.3  # what a "not" adds
    few_members: int = 4  # in a group of more, two members may share a word by chance
    short_list: int = 8  # and so may the only two of a group, in a list of more documents than this
    by_chance: float = 0.4  # what is left of a phrase for each such word
    query_word: float = 0.1  # what a word of the query adds to a phrase, if all members have it

    support: float = 0.1  # a phrase that this share of the members use keeps half its score
    cut: float = 0.3  # what is left of a phrase that cuts a name, or parts a verb from its object or its "not"
    by_length: tuple[float, ...] = (0, 1, 1, 0.95, 0.8, 0.6, 0.3)  # by its number of words
    meaning: float = 4.0  # a score is multiplied by exp(this * the phrase's likeness to the group)
    centring: float = 0.3  # of the whole list's meaning is first taken out of the group's

    second_part: float = 0.3  # the score that a further phrase needs to join the label, next to the first
    after_one_word: float = 0.15  # the same, if either is just one common word
    longest_list: int = 4  # words in a label of several phrases
    least_score: float = 0.03  # below this no phrase names the group, and a title does
    only_tables: float = 0.85  # a group with this share of its text in tables is named by a title
    title_words: int = 8


TUNING = Tuning()
