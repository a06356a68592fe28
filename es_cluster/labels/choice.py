"""Makes a group's label from its best phrases."""

from collections.abc import Callable, Iterator, Sequence
from itertools import product

from es_cluster.labels import wording
from es_cluster.labels.scores import Phrase
from es_cluster.labels.tuning import TUNING

_LONGEST_ENDING = 4  # letters by which two forms of a name differ: Iran, Iranian


def choose_label(phrases: Sequence[Phrase], is_free: Callable[[str], bool]) -> Phrase | None:
    """The best phrase, joined by those that are nearly as good and say something else. `is_free` must accept it."""
    for first in phrases:
        if first.score < TUNING.least_score:
            break
        label = first
        for phrase in phrases:
            needed = TUNING.after_one_word if label.is_bare or phrase.is_bare else TUNING.second_part
            needed *= 1 + first.support**2  # a phrase that every member uses leaves little unsaid
            text = _joined(label, phrase) if phrase.score >= needed * first.score else ""
            if text and is_free(text):
                label = Phrase(text, first.score, label.stems | phrase.stems, label.n_words + phrase.n_words)
        if label is not first or is_free(first.text):
            return label
    return None


def other_phrases(phrases: Sequence[Phrase], said: frozenset[int]) -> Iterator[str]:
    """The good phrases that each bring a new word."""
    for phrase in phrases:
        if phrase.stems - said and phrase.score >= TUNING.after_one_word * phrases[0].score:
            said |= phrase.stems
            yield phrase.text


def says_too_little(label: Phrase, n_members: int, n_docs: int) -> bool:
    """Two documents of many may share one common word by chance, and a lone one shares nothing."""
    return n_members == 1 or (label.is_bare and n_members == 2 and n_docs > TUNING.short_list)


def _joined(label: Phrase, phrase: Phrase) -> str:
    """Empty if the phrase would make the label too long, or would add nothing."""
    if phrase is label or label.n_words + phrase.n_words > TUNING.longest_list:
        return ""
    if label.stems.isdisjoint(phrase.stems):
        return "" if says_the_same(label.text, phrase.text) else f"{label.text}, {phrase.text}"
    return wording.either(label.text, phrase.text)


def says_the_same(first: str, second: str) -> bool:
    """Does the second phrase repeat a word of the first, give its initials, or have another form of a name in it?"""
    words = first.replace(",", "").split()
    initials = "".join(word[0] for word in words if word[0].isupper())
    if len(initials) > 1 and second.replace(".", "").endswith(initials):
        return True
    for pair in product(words, second.split()):
        root, form = sorted(pair, key=len)
        are_names = root[0].isupper() and form[0].isupper() and 3 <= len(root) >= len(form) - _LONGEST_ENDING
        if root.lower() == form.lower() or (are_names and form.startswith(root[: max(len(root) - 1, 5)])):  # Canad-ian
            return True
    return False
