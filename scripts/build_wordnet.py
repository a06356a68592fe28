"""Build the tables behind `es_cluster.text.wordnet` from WordNet 3.0's database files.

apt-get install wordnet-base
python scripts/build_wordnet.py /usr/share/wordnet
"""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

TARGET = Path(__file__).parents[1] / "es_cluster" / "text" / "data"
CLASSES = ("noun", "verb", "adj", "adv")
CLASS_OF_SENSE_TYPE = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
LONGEST_WORD = 20
SENSE_PRIOR = 0.3  # uses credited to each sense, since most senses were never tagged


def records(path: Path) -> Iterator[list[str]]:
    """A database file's lines as fields, without the notice at its head and the glosses."""
    with path.open(encoding="ascii") as lines:
        yield from (line.partition("|")[0].split() for line in lines if not line.startswith(" "))


def with_s(lemma: str) -> str:
    if re.search(r"(s|x|z|ch|sh)$", lemma):
        return lemma + "es"
    return lemma[:-1] + "ies" if re.search(r"[^aeiou]y$", lemma) else lemma + "s"


def with_suffix(lemma: str, suffix: str) -> str:
    """Doubled consonants need no rule, as WordNet lists them among its irregular forms."""
    if suffix != "ing" and re.search(r"[^aeiou]y$", lemma):
        return lemma[:-1] + "i" + suffix
    drops_e = lemma.endswith("e") and not (suffix == "ing" and lemma.endswith(("ee", "ye", "oe")))
    return (lemma[:-1] if drops_e else lemma) + suffix


def forms(lemma: str, word_class: str, irregular: list[str]) -> Iterator[tuple[str, float]]:
    """A lemma's written forms, each with its rough share of the lemma's uses. WordNet counts only lemmas."""
    if word_class == "noun":
        yield lemma, 0.7
        yield from ((form, 0.3) for form in [with_s(lemma), *irregular])
        if lemma.endswith("man"):
            yield lemma[:-3] + "men", 0.3
    elif word_class == "verb":
        yield lemma, 0.3
        yield with_s(lemma), 0.1
        if lemma.endswith("o"):
            yield lemma + "es", 0.1
        progressive = [form for form in irregular if form.endswith("ing")]
        past = [form for form in irregular if form not in progressive]
        yield from ((form, 0.2) for form in progressive or [with_suffix(lemma, "ing")])
        yield from ((form, 0.4) for form in past)
        # "hit" has no "hited", but "burn" has both "burnt" and "burned".
        if not progressive or progressive[0] != lemma + lemma[-1] + "ing":
            yield with_suffix(lemma, "ed"), 0.02 if past else 0.4
    else:
        yield lemma, 0.9
        short = word_class == "adj" and len(lemma) <= 6
        regular = [with_suffix(lemma, "er"), with_suffix(lemma, "est")] if short else []
        yield from ((form, 0.05) for form in irregular or regular)


def form_uses(source: Path) -> dict[str, dict[tuple[str, str], float]]:
    """For each written form, its estimated uses as each (class, lemma)."""
    tagged: Counter[tuple[str, str]] = Counter()
    for key, _, count in records(source / "cntlist.rev"):
        lemma, _, sense = key.partition("%")
        tagged[CLASS_OF_SENSE_TYPE[sense[0]], lemma] += int(count)

    uses: dict[str, dict[tuple[str, str], float]] = defaultdict(dict)
    for word_class in CLASSES:
        irregular = defaultdict(list)
        for form, *lemmas in records(source / f"{word_class}.exc"):
            for lemma in lemmas:
                irregular[lemma] += [form] * (form != lemma)
        for lemma, _, senses, *_ in records(source / f"index.{word_class}"):
            if re.fullmatch(r"[a-z]+", lemma):
                count = tagged[word_class, lemma] + SENSE_PRIOR * int(senses)
                for form, share in forms(lemma, word_class, irregular[lemma]):
                    if len(form) <= LONGEST_WORD:
                        uses[form][word_class, lemma] = count * share
    return uses


def write_classes(uses: dict[str, dict[tuple[str, str], float]]) -> None:
    words = sorted(uses)
    counts = np.zeros((len(words), len(CLASSES)))
    for row, word in enumerate(words):
        for (word_class, _), count in uses[word].items():
            counts[row, CLASSES.index(word_class)] += count
    shares = np.ceil(250 * counts / counts.sum(1, keepdims=True)).astype(np.uint8)
    np.savez_compressed(TARGET / "wordnet-classes.npz", words=np.array(words, "S"), shares=shares)


def write_notice(source: Path) -> None:
    with (source / "data.verb").open(encoding="ascii") as lines:
        notice = [re.sub(r"^ +\d+ ", "", line).rstrip() for line in lines if line.startswith(" ")]
    (TARGET / "WORDNET-LICENSE").write_text("\n".join(notice) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="the folder that holds data.noun")
    source = parser.parse_args().source
    write_classes(form_uses(source))
    write_notice(source)


if __name__ == "__main__":
    main()
