"""Tells when a second phrase would only repeat the first in other words."""

from es_cluster.compiled import Ints, compiled, inlined
from es_cluster.text import lexicon
from es_cluster.text.corpus import Text
from es_cluster.text.tokens import LOWER, SPACE, UPPER

Letters = tuple[Ints, Ints, Ints]  # the `chars`, `start` and `end` of `Tokens`
_LONGEST_ENDING = 4


@compiled
def says_the_same(text: Text, letters: Letters, a: int, a_length: int, b: int, b_length: int) -> bool:
    """The phrases begin at the tokens `a` and `b`. The second may be the initials of the first. Either may be a form
    of the other's name (Iran and Iranian, Fed and Federal Reserve), or its next word."""
    if b_length == 1 < a_length and _are_initials(text, letters, b, a, a_length):
        return True
    for _ in range(2):
        for token in range(b, b + b_length if a_length == 1 else b):
            if _is_name_form(text, letters, a, token) or _is_name_form(text, letters, token, a):
                return True
        after = b + b_length
        if (
            a_length == 1 < b_length
            and after < len(text.gap)
            and text.gap[after] <= SPACE
            and text.stem[after] == text.stem[a]
        ):
            return True
        a, a_length, b, b_length = b, b_length, a, a_length
    return False


@inlined
def _same_letter(a: int, b: int) -> bool:
    return a | 32 == b | 32


@compiled
def _are_initials(text: Text, letters: Letters, short: int, first: int, length: int) -> bool:
    """Do the words begin with the last letters of the acronym? NYSE has more than "Stock Exchange" shows."""
    chars, start, end = letters
    i = end[short] - 1
    for token in range(first + length - 1, first - 1, -1):
        if text.kind[token] != lexicon.STOP:
            i -= chars[i] == 46  # a full stop
            if i < start[short] or not _same_letter(chars[i], chars[start[token]]):
                return False
            i -= 1
    return bool(text.case[short] == UPPER)


@compiled
def _is_name_form(text: Text, letters: Letters, root: int, form: int) -> bool:
    chars, start, end = letters
    length = end[root] - start[root]
    if (
        text.case[root] == LOWER
        or text.case[form] == LOWER
        or not 3 <= length <= end[form] - start[form] <= length + _LONGEST_ENDING
    ):
        return False
    same = True
    for i in range(length - (length > 5)):  # Canada, Canadian
        same &= _same_letter(chars[start[root] + i], chars[start[form] + i])
    return same
