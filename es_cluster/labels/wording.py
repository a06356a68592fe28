"""The grammar of labels: which words may begin, continue or end one, and which are left out of it."""

import re

import numpy as np

from es_cluster.arrays import Ints
from es_cluster.text import lexicon
from es_cluster.text.languages import stop_words
from es_cluster.text.terms import Terms
from es_cluster.text.tokens import GLUED, LOWER
from es_cluster.text.wordnet import class_shares

# A word's role. Those up to NEGATION add to what a phrase says; the others only tie it together.
NAME, NOUN, NOUN_OR_VERB, ADJECTIVE, PARTICIPLE, VERB, SHORTHAND, SYLLABLE, NUMBER, PARTICLE, NEGATION = range(11)
FILLER, JOINER, PREPOSITION, OTHER = range(11, 15)
# How well it reads at the start of a phrase, inside one, at its end, and alone.
FIRST, INSIDE, LAST, ALONE = np.array(
    [
        (1.0, 1.0, 1.0, 0.75),  # NAME, or any word that the dictionary lacks
        (1.0, 1.0, 1.0, 0.5),  # NOUN
        (1.0, 1.0, 0.9, 0.35),  # NOUN_OR_VERB: "charge"
        (1.0, 1.0, 0.5, 0.15),  # ADJECTIVE
        (1.0, 1.0, 0.8, 0.15),  # PARTICIPLE: "declined"
        (0.9, 0.9, 0.6, 0.1),  # VERB
        (0.5, 0.5, 0.5, 0.15),  # SHORTHAND: "qtr", "user_id", and adverbs
        (1.0, 1.0, 1.0, 0.1),  # SYLLABLE: a Chinese character
        (0.7, 0.8, 0.9, 0.0),  # NUMBER
        (0.0, 0.9, 0.9, 0.0),  # PARTICLE: "top up"
        (0.8, 1.0, 0.0, 0.0),  # NEGATION
        (0.0, 0.95, 0.0, 0.0),  # FILLER: "my", "is"
        (0.0, 0.9, 0.0, 0.0),  # JOINER: "of"
        (0.0, 0.75, 0.0, 0.0),  # PREPOSITION
        (0.0, 0.0, 0.0, 0.0),  # OTHER
    ],
    np.float32,
).T.copy()

_SMALL_WORDS = {
    PARTICLE: "up out off down",
    NEGATION: "not no never cannot can't don't doesn't didn't isn't aren't wasn't weren't hasn't haven't won't",
    FILLER: "a an the my our your their its am is are was were be been being has have had",
    JOINER: "of & and or for de la del van von der da di",
    PREPOSITION: "to in on at by with from into via as after against over without still get got getting use using",
}
_ROLES = {word: role for role, words in _SMALL_WORDS.items() for word in words.split()}
_ROLES |= {word.replace("'", ""): NEGATION for word in _SMALL_WORDS[NEGATION].split()}  # as people type them
_FILLERS = re.compile(rf"(?<= )(?<!n.t )(?:{'|'.join(_SMALL_WORDS[FILLER].split())}) ")
_IRREGULAR = frozenset(["lost", "sent", "paid", "sold", "held", "stuck", "built", "bought", "found", "torn", "worn"])
_VOWELS = frozenset("aeiouy")
_SHORT_WORD = 3  # letters. In other languages, the stop words this short are the joiners.


def roles(terms: Terms, at: Ints) -> Ints:
    """The role of each of these tokens."""
    corpus, tokens = terms.corpus, terms.corpus.tokens
    kind = corpus.kind.take(at)
    stop = kind == lexicon.STOP
    role: Ints
    if corpus.language == "en":
        role = tokens.vocabulary.look_up(_english_roles, tokens.numbers.take(tokens.word.take(at)))
        role[stop & (role < PARTICLE)] = OTHER  # the user's own stop words
        role[~stop & ((role > NEGATION) | terms.names.named.take(at))] = NAME
    else:
        small = (tokens.end.take(at) - tokens.start.take(at) <= _SHORT_WORD) | (tokens.gap.take(at) == GLUED)
        role = np.where(stop, np.where(small, PREPOSITION, OTHER), np.where(terms.names.named.take(at), NAME, NOUN))
        if corpus.language == "de":  # every noun has a capital
            role[~stop & terms.names.telling.take(at) & (tokens.case.take(at) == LOWER)] = ADJECTIVE
    role[kind == lexicon.SYLLABLE] = SYLLABLE
    role[kind == lexicon.NUMBER] = NUMBER
    role[(kind == lexicon.FIGURE) | ((kind <= lexicon.SYLLABLE) & (corpus.term.take(at) < 0))] = OTHER  # or boilerplate
    return role


def without_fillers(phrase: str) -> str:
    """In the style of a headline: "card was declined" becomes "card declined"."""
    return _FILLERS.sub("", phrase) if " " in phrase else phrase


def either(first: str, second: str) -> str:
    """ "lost or stolen phone", from "lost phone" and "phone stolen". Empty if the phrases are not of that kind."""
    a, b = first.split(), second.split()
    thing = [word for word in a if word in b]
    states = sorted(word for word in (a[0], a[-1], b[0], b[-1]) if word not in thing)
    if not (thing and len(a) == len(b) == len(thing) + 1 and len(states) == 2):
        return ""
    are_states = (_english_roles(states) == PARTICIPLE).all() and not any(word.endswith("ing") for word in states)
    return f"{states[0]} or {states[1]} {' '.join(thing)}" if are_states else ""


def _english_roles(words: list[str]) -> Ints:
    shares = class_shares(list(map(lexicon.bare, words))).T.tolist()
    return np.fromiter(map(_english_role, words, *shares), np.uint8, len(words))


def _english_role(word: str, noun: float, verb: float, adjective: float, adverb: float) -> int:
    """From the share of its uses in each word class."""
    if word in _ROLES or word in stop_words("en"):
        return _ROLES.get(word, OTHER)
    if not (noun or verb or adjective or adverb):
        unspeakable = word.isalpha() and word.isascii() and _VOWELS.isdisjoint(word)
        return SHORTHAND if unspeakable or "_" in word or word.endswith(".com") else NAME
    if noun >= 0.5:
        return NOUN
    if word.endswith(("ing", "ed")) or (word.endswith("en") and verb) or word in _IRREGULAR:
        return PARTICIPLE
    if adverb > 0.5:
        return SHORTHAND
    return ADJECTIVE if adjective > verb else NOUN_OR_VERB if noun >= 0.15 else VERB
