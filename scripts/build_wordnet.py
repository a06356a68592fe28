"""Build the tables behind `es_cluster.text.wordnet` from WordNet 3.0's database files.

apt-get install wordnet-base
python -m scripts.build_wordnet /usr/share/wordnet
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from es_cluster.text.wordnet import ENTRY, OTHER, PERSON, PLACE, TIME

TARGET = Path(__file__).parents[1] / "es_cluster" / "text" / "data"
CLASSES = ("noun", "verb", "adj", "adv")
CLASS_OF_SENSE_TYPE = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
LONGEST_WORD = 20
SENSE_PRIOR = 0.3  # uses credited to each sense, since most senses were never tagged
# By the numbers of WordNet's lexicographer files, listed in lexnames(5WN):
KINDS = {15: PLACE, 18: PERSON, 28: TIME}
NATURAL_OBJECT = 17
HAPPENINGS = (4, 11, 19)  # acts, events and phenomena

Uses = dict[str, dict[tuple[str, str], float]]


class Synset(NamedTuple):
    file: int
    words: list[str]
    pointers: list[tuple[str, str]]  # the relation's symbol, and the offset of the synset that it leads to

    def follow(self, *symbols: str) -> str | None:
        return next((target for symbol, target in self.pointers if symbol in symbols), None)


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


def form_uses(source: Path) -> Uses:
    """For each written form, its estimated uses as each (class, lemma)."""
    tagged: Counter[tuple[str, str]] = Counter()
    for key, _, count in records(source / "cntlist.rev"):
        lemma, _, sense = key.partition("%")
        tagged[CLASS_OF_SENSE_TYPE[sense[0]], lemma] += int(count)

    uses: Uses = defaultdict(dict)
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


def class_shares(uses: dict[tuple[str, str], float]) -> list[int]:
    """In 250ths, rounded up so that a rare use is still a use."""
    counts = [sum(count for (used_as, _), count in uses.items() if used_as == name) for name in CLASSES]
    return [math.ceil(250 * count / sum(counts)) for count in counts]


class Database:
    """Synsets by their offset, and each lemma's synsets, commonest first."""

    def __init__(self, source: Path) -> None:
        self.synsets: dict[str, dict[str, Synset]] = {name: {} for name in CLASSES}
        self.senses: dict[tuple[str, str], list[str]] = {}
        for name in CLASSES:
            for offset, file, _, n_words, *rest in records(source / f"data.{name}"):
                end = 2 * int(n_words, 16)
                links = rest[end + 1 : end + 1 + 4 * int(rest[end])]
                words = [word.partition("(")[0] for word in rest[:end:2]]
                self.synsets[name][offset] = Synset(int(file), words, list(zip(links[::4], links[1::4], strict=True)))
            for lemma, _, n_senses, *rest in records(source / f"index.{name}"):
                self.senses[name, lemma] = rest[-int(n_senses) :]
        self.nouns = self.synsets["noun"]

    def senses_of(self, word_class: str, lemma: str, *, proper: bool) -> list[str]:
        offsets = self.senses.get((word_class, lemma), [])
        return [offset for offset in offsets if (lemma not in self.synsets[word_class][offset].words) == proper]

    def kind(self, offset: str) -> int:
        synset = self.nouns[offset]
        landmark = synset.file == NATURAL_OBJECT and synset.follow("@i")
        return PLACE if landmark else KINDS.get(synset.file, OTHER)

    def place_names(self) -> list[str]:
        """Those of several words; the others are among the forms."""
        names = (word for offset, synset in self.nouns.items() if self.kind(offset) == PLACE for word in synset.words)
        several = (name for name in names if re.fullmatch(r"[A-Z][a-z]+(_[A-Z][a-z]+)+", name))
        return [name.lower().replace("_", " ") for name in several if len(name) <= LONGEST_WORD]

    def homeland(self, word: str) -> str | None:
        """The synset of Japan, for "japanese"."""
        for offset in self.senses_of("adj", word, proper=True):
            target = self.synsets["adj"][offset].follow("\\")
            if target in self.nouns and self.kind(target) == PLACE:  # as the place's own name has it: Japan's islands
                return next(iter(self.senses_of("noun", self.nouns[target].words[0].lower(), proper=True)), None)
        return None

    def describe(self, word: str, uses: dict[tuple[str, str], float]) -> dict[str, object]:
        """The fields of the word's entry."""
        entry: dict[str, object] = {}
        lemmas = dict(sorted(uses, key=uses.__getitem__))  # the commonest of each class
        if uses:
            entry["shares"] = class_shares(uses)
            small = [use for use in uses if self.senses[use][0] in self.senses_of(*use, proper=False)]
            entry["common"] = sum(uses[use] for use in small) > sum(uses.values()) / 2
        if nouns := self.senses_of("noun", lemmas.get("noun", ""), proper=False):
            first = self.nouns[nouns[0]]
            happens = [self.nouns[offset].file in HAPPENINGS for offset in nouns]
            entry["happening"] = round(250 * np.average(happens, weights=1 / np.arange(1, len(nouns) + 1)))
            entry |= {"noun": int(nouns[0]), "hypernym": int(first.follow("@") or 0), "kind": self.kind(nouns[0])}
        if "verb" in lemmas:
            entry["verbs"] = [int(offset) for offset in (self.senses["verb", lemmas["verb"]] * 2)[:2]]
        homeland = self.homeland(word)
        if name := homeland or next(iter(self.senses_of("noun", word.replace(" ", "_"), proper=True)), None):
            entry |= {"name": int(name), "name_kind": self.kind(name), "demonym": homeland is not None}
        return entry


def write_classes(uses: Uses) -> None:
    words = sorted(uses)
    shares = np.array([class_shares(uses[word]) for word in words], np.uint8)
    np.savez_compressed(TARGET / "wordnet-classes.npz", words=np.array(words, "S"), shares=shares)


def write_senses(uses: Uses, database: Database) -> None:
    words = sorted({*uses, *database.place_names()})
    entries = np.zeros(len(words), ENTRY)
    for row, word in enumerate(words):
        for field, value in database.describe(word, uses.get(word, {})).items():
            entries[field][row] = value
    columns = {field: entries[field] for field in ENTRY.names or ()}  # which pack smaller than rows
    np.savez_compressed(TARGET / "wordnet-senses.npz", words=np.array(words, "S"), **columns)


def write_nouns(uses: Uses, database: Database) -> None:
    """Ragged lists, each cut by its `_ends`. A sense that is a name is negative; a demonym has its place's first."""
    senses = {}
    for word in sorted({*uses, *database.place_names()}):
        used = uses.get(word, {("noun", word.replace(" ", "_")): 1})
        lemmas = [lemma for word_class, lemma in sorted(used, key=used.__getitem__)[::-1] if word_class == "noun"]
        homeland = database.homeland(word)
        places = database.senses_of("noun", database.nouns[homeland].words[0].lower(), proper=True) if homeland else []
        found = [-int(offset) for offset in places] + [
            int(offset) if lemma in database.nouns[offset].words else -int(offset)
            for lemma in lemmas
            for offset in database.senses["noun", lemma]
        ]
        if found:
            senses[word] = found
    parents = {
        int(offset): [int(target) for symbol, target in synset.pointers if symbol in ("@", "@i")]
        for offset, synset in database.nouns.items()
    }
    arrays = {"words": np.array(list(senses), "S"), "synsets": np.array(list(parents), np.int32)}
    for name, lists in (("senses", senses.values()), ("parents", parents.values())):
        arrays[name] = np.array([value for values in lists for value in values], np.int32)
        arrays[f"{name}_ends"] = np.cumsum([0, *map(len, lists)], dtype=np.int32)
    np.savez_compressed(TARGET / "wordnet-nouns.npz", **arrays)


def write_notice(source: Path) -> None:
    with (source / "data.verb").open(encoding="ascii") as lines:
        notice = [re.sub(r"^ +\d+ ", "", line).rstrip() for line in lines if line.startswith(" ")]
    (TARGET / "WORDNET-LICENSE").write_text("\n".join(notice) + "\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("source", type=Path, help="the folder that holds data.noun")
    source = parser.parse_args().source
    uses = form_uses(source)
    write_classes(uses)
    database = Database(source)
    write_senses(uses, database)
    write_nouns(uses, database)
    write_notice(source)


if __name__ == "__main__":
    main()
