"""The languages that are known, their stop words, and which one a document is in."""

from functools import cache
from importlib import resources

import numpy as np
import regex

from es_cluster.arrays import Floats, Ints
from es_cluster.text.numbering import tally
from es_cluster.text.tokens import Tokens

# The names are Snowball's, where it has a stemmer.
NAMES = {
    "en": "english", "de": "german", "fr": "french", "es": "spanish", "it": "italian", "pt": "portuguese",
    "nl": "dutch", "ru": "russian", "sv": "swedish", "da": "danish", "no": "norwegian", "fi": "finnish",
    "pl": "polish", "cs": "czech", "tr": "turkish", "ar": "arabic", "hi": "hindi", "hu": "hungarian",
    "ro": "romanian", "el": "greek", "id": "indonesian", "ca": "catalan", "fa": "persian", "sr": "serbian",
    "lt": "lithuanian", "et": "estonian", "eu": "basque", "ga": "irish", "hy": "armenian", "ne": "nepali",
    "ta": "tamil", "yi": "yiddish", "eo": "esperanto", "st": "sesotho",
    "zh": "chinese", "ja": "japanese", "ko": "korean", "th": "thai",
    "uk": "ukrainian", "bg": "bulgarian", "hr": "croatian", "sk": "slovak", "sl": "slovenian", "lv": "latvian",
    "he": "hebrew", "vi": "vietnamese", "bn": "bengali", "ur": "urdu",
}  # fmt: skip
CODES = list(NAMES)  # earlier ones win ties
_ALIASES = {name: code for code, name in NAMES.items()} | {"nb": "no", "nn": "no"}
_SCRIPTS = regex.compile(
    r"(?P<ja>[\p{Hiragana}\p{Katakana}])|(?P<zh>\p{Han})|(?P<ko>\p{Hangul})|(?P<th>\p{Thai})|(?P<el>\p{Greek}{3})"
    r"|(?P<hy>\p{Armenian})|(?P<ta>\p{Tamil})|(?P<bn>\p{Bengali})|(?P<ru>\p{Cyrillic})|(?P<ar>\p{Arabic})"
    r"|(?P<hi>\p{Devanagari})|(?P<he>\p{Hebrew})"
)
# What a word in a script says for that script's commonest language; a stop word says up to 1.
_SCRIPT_VOTE = {"ja": 2.0, "zh": 0.3, "ko": 1.0, "th": 1.0, "el": 1.0, "hy": 1.0, "ta": 1.0, "bn": 1.0}
_SHARED_SCRIPT_VOTE = 0.02
_SILENT_VOTE = 0.3  # for English, of a document that says nothing
_FOR_ENGLISH = 1.2  # another language must have this many times its votes: "for" and "in" are Danish and German too
_REPEATED_VOTE = 0.3  # a stop word says less when it recurs, so that one name cannot carry a document
_FULL_VOICE = 0.05  # with this many votes, a document counts in full towards the list's language
# A document is in another language than its list if that has this many votes, and this many times the list's.
_FEWEST_VOTES, _MAJORITY = 1.5, 3
_ONE_WORD = 0.9  # votes; they are enough if the list is not English and the document has none for its language


def code_of(language: str) -> str | None:
    """The code for "de", "German" or "de-AT"; None for a language that is not known."""
    name = regex.split(r"[-_]", language.strip().lower())[0]
    return name if name in NAMES else _ALIASES.get(name)


@cache
def stop_words(code: str) -> frozenset[str]:
    """Our own list where there is one: the usual English lists drop "interest", "fire" and "computer"."""
    own = resources.files(__package__) / "stop_words" / f"{code}.txt"
    if own.is_file():
        return frozenset(own.read_text("utf-8").split())
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(code))


def detect(tokens: Tokens, doc: Ints, n_docs: int) -> tuple[int, Ints]:
    """The list's language and each document's, as positions in `CODES`, by the votes of stop words and scripts.

    A character n-gram classifier is surer on a lone sentence, but takes longer than the whole clustering.
    """
    ballot, votes = tokens.facts(_ballot), _ballots()[1]
    (voters,) = (ballot > 0).take(tokens.word).nonzero()
    rows = ballot.take(tokens.word.take(voters))
    cast = tally(doc.take(voters), rows, np.ones(len(rows), np.float32), (n_docs, len(votes)))
    cast.data -= np.float32(1 - _REPEATED_VOTE) * (cast.data - 1) * (cast.indices > len(CODES))
    score = cast @ votes  # documents by languages
    choice = score.argmax(1)
    best = score[np.arange(n_docs), choice]
    total = (1 / np.maximum(best, _FULL_VOICE)) @ score
    total[0] += _SILENT_VOTE * np.count_nonzero(best == 0)
    total[0] *= _FOR_ENGLISH
    main = int(total.argmax())
    # Titles and logs have hardly any stop words, and a few that look like some: "car" is French, and "fire" Danish.
    needed = 4 if tokens.text.isascii() else 2  # different ones
    if main and CODES[main] not in _SCRIPT_VOTE and np.count_nonzero(votes[ballot, main]) < needed:
        main = 0
    apart = best >= np.maximum(_FEWEST_VOTES, _MAJORITY * score[:, main])
    if main:
        apart |= (best >= _ONE_WORD) & (score[:, main] == 0)
    return main, np.where(apart, choice, main)


def _ballot(words: list[str]) -> Ints:
    def of_script(word: str) -> int:
        script = _SCRIPTS.match(word)
        return 1 + CODES.index(str(script.lastgroup)) if script else 0

    row = _ballots()[0].get
    return np.array([row(word, 0) if word.isascii() else row(word) or of_script(word) for word in words], np.int32)


@cache
def _ballots() -> tuple[dict[str, int], Floats]:
    """Each stop word's row in a table of votes by language. Row 0 is blank; the scripts' rows come next."""
    speakers: dict[str, tuple[int, ...]] = {}
    for language, code in enumerate(CODES):
        for word in stop_words(code):
            # Some lists hold English words or stray letters, and scripts speak for themselves.
            if len(word) > 1 and word.isalpha() and code not in _SCRIPT_VOTE:
                speakers[word] = (*speakers.get(word, ()), language)
    rows = {group: row for row, group in enumerate(dict.fromkeys(speakers.values()), 1 + len(CODES))}
    votes = np.zeros((1 + len(CODES) + len(rows), len(CODES)), np.float32)
    votes[1 : 1 + len(CODES)] = np.diag([_SCRIPT_VOTE.get(code, _SHARED_SCRIPT_VOTE) for code in CODES])
    for group, row in rows.items():
        votes[row, list(group)] = len(group) ** -0.3
    return {word: rows[group] for word, group in speakers.items()}, votes
