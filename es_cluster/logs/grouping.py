"""Which wordings are one statement. A variable that looks like a word, such as a user's name, shows only when lines
are compared: they agree everywhere else, and have many different words in that place."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, pairwise

from es_cluster.logs.messages import SLOT, Wording
from es_cluster.logs.tuning import TUNING
from es_cluster.logs.vocabulary import BEFORE_NAME, FAULT, OUTCOME

_MOST_COMPARED = 50  # words and values in a line; the cost grows with the square of this


def generalise(lines: Mapping[Wording, int]) -> dict[Wording, Wording]:
    """Given how many lines have each wording, return each wording with a slot in every place that varies."""
    general = _open_phrases(lines) | _open_endings(lines)
    values: set[str] = set()
    while True:
        counts: Counter[Wording] = Counter()
        for wording, so_far in general.items():
            counts[so_far] += lines[wording]
        if not (opened := _open_words(counts, values)):
            return general
        general = {wording: opened.get(so_far, so_far) for wording, so_far in general.items()}


def words_of(wording: Wording) -> Wording:
    """What identifies a statement. Its slots do not, as one variable may print as several values, or as none."""
    return tuple([word for word in wording if word != SLOT])


def _open_phrases(lines: Mapping[Wording, int]) -> dict[Wording, Wording]:
    """Find variables of several words, or in several places: "<Ada Byron> moved to <Lyon>".

    Their words are in far fewer wordings than the statement's own. Many wordings, each printed once or twice, are
    left alike when those words are taken out.
    """
    spread = Counter(chain.from_iterable(map(set, lines)))
    families: defaultdict[Wording, dict[Wording, Wording]] = defaultdict(dict)
    for wording in lines:
        counts = sorted({spread[word] for word in wording if word != SLOT})
        steps = [(high / low, high) for low, high in pairwise(counts) if high >= TUNING.phrases]
        if steps:
            least = max(steps)[1]
            opened = tuple([word if spread[word] >= least else SLOT for word in wording])
            families[_with_single_slots(opened)][wording] = opened
    general = {wording: wording for wording in lines}
    for frame, family in families.items():
        fixed = set(words_of(frame))
        if len(family) < TUNING.phrases or len(fixed) < 2:
            continue
        fillings = {wording: [word for word in words_of(wording) if word not in fixed] for wording in family}
        seldom = [wording for wording in family if lines[wording] <= 2 and not _tell_outcome(fillings[wording])]
        if len({tuple(fillings[wording]) for wording in seldom}) >= max(TUNING.phrases, 0.7 * len(family)):
            general |= {wording: family[wording] for wording in family if not FAULT.search(" ".join(fillings[wording]))}
    return general


def _open_endings(lines: Mapping[Wording, int]) -> dict[Wording, Wording]:
    """Find free text at the end of a statement: "search for: <what someone typed>". Very many wordings begin alike,
    and nearly all are printed once or twice."""
    families = defaultdict(list)
    for wording in lines:
        families[words_of(wording[:6])[:2]].append(wording)
    general: dict[Wording, Wording] = {}
    for opening, family in families.items():
        seldom = [wording for wording in family if lines[wording] <= 2]
        if len(opening) < 2 or len(seldom) < max(TUNING.endings, 0.9 * len(family)):
            continue
        start: Wording = ()
        while True:
            longer, count = min(Counter(w[: len(start) + 1] for w in seldom).items(), key=lambda c: (-c[1], c[0]))
            if longer == start or 2 * count <= len(seldom):
                break
            start = longer
        ended = [wording for wording in family if wording[: len(start)] == start and len(wording) > len(start)]
        if len(words_of(start)) > 1 and not _share_a_word(ended, start):
            general |= {wording: start + (SLOT,) * (len(wording) - len(start)) for wording in ended}
    return general


def _share_a_word(wordings: Sequence[Wording], start: Wording) -> bool:
    """If most do after their start, the statement goes on past its variable."""
    uses = Counter(word for wording in wordings for word in set(words_of(wording[len(start) :])))
    return 2 * max(uses.values(), default=0) > len(wordings)


def _with_single_slots(wording: Wording) -> Wording:
    return tuple([word for before, word in pairwise(("", *wording)) if word != SLOT or before != SLOT])


def _tell_outcome(words: Iterable[str]) -> bool:
    return any(map(OUTCOME.fullmatch, words))


def _open_words(lines: Mapping[Wording, int], values: set[str]) -> dict[Wording, Wording]:
    """One round of opening single places. `values` gathers the words that have turned out to be values."""
    families: defaultdict[tuple[Wording, Wording], dict[str, int]] = defaultdict(dict)
    # Two wordings that differ in one place agree in the other half, which spares looking at most places.
    halves = Counter(chain.from_iterable(map(_halves, lines)))
    for wording, count in sorted(lines.items()):
        if len(wording) > _MOST_COMPARED:
            continue
        first, second = _halves(wording)
        middle = len(wording) // 2
        for at in range(0 if halves[second] > 1 else middle, len(wording) if halves[first] > 1 else middle):
            families[wording[:at], wording[at + 1 :]][wording[at]] = count
    opened: dict[Wording, Wording] = {}
    alike = [(frame, words) for frame, words in families.items() if len(words) > 1]
    for (before, after), words in sorted(alike, key=lambda family: -len(family[1])):
        for word in _values_among(words, before, after, values):
            opened.setdefault((*before, word, *after), (*before, SLOT, *after))
            values.add(word)
    return opened


def _halves(wording: Wording) -> tuple[tuple[int, Wording], ...]:
    middle = len(wording) // 2
    return (len(wording), wording[:middle]), (-len(wording), wording[middle:])


def _values_among(words: Mapping[str, int], before: Wording, after: Wording, known: set[str]) -> list[str]:
    """Of the words that stand between `before` and `after` in different lines, those that are a variable's values.
    `words` has the number of lines of each."""
    others = [word for word in words if word != SLOT]
    plain = [word for word in others if not OUTCOME.fullmatch(word)]
    fixed = len(words_of(before + after))
    if not fixed:
        return []
    # Among many values, one such as "billing" or "fred" only looks like an outcome.
    if len(plain) >= TUNING.always or (words_of(after) and len(plain) >= max(TUNING.words, 0.8 * len(others))):
        return [word for word in others if not FAULT.search(word)]
    if 2 * len(plain) <= len(others):
        return []
    previous = before[-1].lower() if before else ""
    if previous in ("user", "username") and len(before) > 1:
        needed = TUNING.after_user
    elif BEFORE_NAME.fullmatch(previous) or (before and all("." in word or "-" in word for word in plain)):
        needed = TUNING.names
    else:
        needed = TUNING.words if before and fixed > 1 else TUNING.openings
    if len(plain) >= needed:
        return [word for word in others if word in plain or word in known]
    # Some lines have a number or an id here. A few of those do not make a value of one word that is far commoner.
    if fixed > 1 and SLOT in words and (len(plain) > 1 or words[plain[0]] <= TUNING.beside_ids * words[SLOT]):
        return plain
    return plain if fixed > 1 and len(plain) > 1 and known.issuperset(plain) else []
