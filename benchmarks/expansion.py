"""Retrieval quality of expansion through the proxy, beside BM25, RM3 and `significant_text`.

    python -m benchmarks.expansion DATA_DIR [--upstream URL] [--analyzer english] [--word-vectors off] [--no-peers]

Each folder in DATA_DIR that has `qrels.txt` is a test. So is `reuters21578`: its labelled stories are the collection,
and the name of each subject with 30 stories or more is a query.
Without `--upstream`, an OpenSearch node is started.
"""

import argparse
import contextlib
from collections import Counter
from pathlib import Path
from statistics import fmean

import msgspec

from es_cluster.evaluation.datasets import Doc, read_lines
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support import opensearch
from tests.support.fixtures import indices
from tests.support.http import ok
from tests.support.process import proxy_process

DEPTH = 1_000
PEER_HITS, PEER_TERMS, PEER_WEIGHT = 10, 20, 0.3  # RM3 does better so than with the customary 10, 10, 0.5
FEWEST_STORIES = 30
SUBJECT_NAMES = {  # of Reuters' codes that are no plain words
    "acq": "acquisitions", "alum": "aluminium", "bop": "balance of payments", "cpi": "consumer price index",
    "crude": "crude oil", "dlr": "dollar", "earn": "earnings", "gas": "gasoline", "gnp": "gross national product",
    "interest": "interest rates", "ipi": "industrial production index", "money-fx": "foreign exchange",
    "nat-gas": "natural gas", "pet-chem": "petrochemicals", "ship": "shipping", "veg-oil": "vegetable oil",
    "wpi": "wholesale price index",
}  # fmt: skip


class Query(msgspec.Struct):
    id: str | int
    text: str


def read_judgments(folder):
    """Each query's relevant documents, from TREC's `query 0 document grade` lines."""
    relevant = {}
    for query, _, doc, grade in filter(None, map(str.split, (folder / "qrels.txt").read_text().splitlines())):
        if int(grade) > 0:
            relevant.setdefault(query, set()).add(doc)
    return relevant


def read_test(folder):
    """The documents, and each query's words with its relevant documents."""
    if (folder / "qrels.txt").is_file():
        judged = read_judgments(folder)
        queries = read_lines(folder, "queries", Query)
        return records(folder), [(query.text, judged[str(query.id)]) for query in queries if str(query.id) in judged]
    stories = {}
    for doc in read_lines(folder, "docs", Doc):
        for label in doc.labels:
            stories.setdefault(label, set()).add(str(doc.id))
    labelled = set().union(*stories.values())
    subjects = sorted(label for label in stories if len(stories[label]) >= FEWEST_STORIES)
    queries = [(SUBJECT_NAMES.get(label, label.replace("-", " ")), stories[label]) for label in subjects]
    return [record for record in records(folder) if record["_id"] in labelled], queries


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--upstream")
    parser.add_argument("--analyzer", default="english")
    parser.add_argument("--word-vectors", default=DEFAULT_WORD_VECTORS)
    parser.add_argument("--no-peers", action="store_true", help="measure only BM25 and ext.expansion")
    return parser.parse_args()


@contextlib.contextmanager
def servers(given):
    """Yields the upstream's URL, a proxy's, and a function that makes a temporary index."""
    with contextlib.ExitStack() as stack:
        upstream = given.upstream or stack.enter_context(opensearch.node(heap="2g"))
        proxy = stack.enter_context(proxy_process(upstream, word_vectors=given.word_vectors))
        yield upstream, proxy.url, stack.enter_context(indices(upstream))


def records(folder):
    return [{"_id": str(doc.id), "title": doc.title, "text": doc.text} for doc in read_lines(folder, "docs", Doc)]


class Collection:
    """An index whose title and text are copied into `all`. Each public method ranks it for a query."""

    def __init__(self, upstream, proxy, make_index, documents, analyzer):
        text = {"type": "text", "analyzer": analyzer}
        fields = {"title": text | {"copy_to": "all"}, "text": text | {"copy_to": "all"}}
        self.index = make_index(documents, {"properties": fields | {"all": text | {"term_vector": "yes"}}})
        self.upstream, self.proxy, self.size = upstream, proxy, len(documents)

    def bm25(self, words):
        return self._ranking({"match": {"all": words}})

    def rm3(self, words):
        hits = self._call("_search", {"query": {"match": {"all": words}}, "size": PEER_HITS})["hits"]["hits"]
        if not hits:
            return []
        wanted = {"ids": [hit["_id"] for hit in hits], "parameters": {"fields": ["all"], "term_statistics": True}}
        model = Counter()
        for hit, document in zip(hits, self._call("_mtermvectors", wanted)["docs"], strict=True):
            terms = document["term_vectors"]["all"]["terms"]
            kept = {term: seen["term_freq"] for term, seen in terms.items() if seen["doc_freq"] <= self.size / 10}
            model.update({term: hit["_score"] * count / sum(kept.values()) for term, count in kept.items()})
        return self._mixed(words, model.most_common(PEER_TERMS))

    def significant_text(self, words):
        terms = {"significant_text": {"field": "all", "source_fields": ["title", "text"], "size": PEER_TERMS}}
        top = {"sampler": {"shard_size": PEER_HITS}, "aggs": {"terms": terms}}
        found = self._call("_search", {"query": {"match": {"all": words}}, "size": 0, "aggs": {"top": top}})
        buckets = found["aggregations"]["top"]["terms"]["buckets"]
        return self._mixed(words, [(bucket["key"], bucket["score"]) for bucket in buckets])

    def ext_expansion(self, words):
        return self._ranking({"match": {"all": words}}, self.proxy, ext={"expansion": {}})

    def expand_route(self, words):
        return self._ranking(ok(self.proxy, "POST", f"/{self.index}/_expand", {"q": words})["query"])

    def _call(self, endpoint, body, url=None):
        return ok(url or self.upstream, "POST", f"/{self.index}/{endpoint}", body)

    def _ranking(self, query, url=None, **more):
        reply = self._call("_search", {"query": query, "size": DEPTH, "_source": False, **more}, url)
        assert "error" not in reply.get("ext", {}).get("expansion", {}), reply["ext"]
        return [hit["_id"] for hit in reply["hits"]["hits"]]

    def _mixed(self, words, terms):
        length = len(self._call("_analyze", {"field": "all", "text": words})["tokens"])
        scale = PEER_WEIGHT * length / (sum(weight for _, weight in terms) or 1)
        added = [{"term": {"all": {"value": term, "boost": weight * scale}}} for term, weight in terms]
        own = {"match": {"all": {"query": words, "boost": 1 - PEER_WEIGHT}}}
        return self._ranking({"bool": {"should": [own, *added]}})

    def unmatched(self, words, among):
        """Those of some documents that hold none of the query's words."""
        return set(
            self._ranking(
                {"bool": {"filter": {"ids": {"values": sorted(among)}}, "must_not": {"match": {"all": words}}}}
            )
        )


METHODS = {
    "BM25": Collection.bm25,
    "RM3": Collection.rm3,
    "significant_text": Collection.significant_text,
    "ext.expansion": Collection.ext_expansion,
    "_expand": Collection.expand_route,
}


def average_precision(ranking, relevant):
    ranks = [rank for rank, id in enumerate(ranking, 1) if id in relevant]
    return sum(found / rank for found, rank in enumerate(ranks, 1)) / len(relevant)


def main():
    given = arguments(__doc__)
    methods = {name: METHODS[name] for name in (("BM25", "ext.expansion") if given.no_peers else METHODS)}
    print("worse: by over a tenth. buried: a hit of the first ten is past rank 30. halves: every other query.")
    print(
        f"{'set':<14}{'method':<18}{'MAP':>6}{'gain':>8}{'halves':>16}{'P@10':>7}{'worse':>7}{'buried':>7}  unmatched"
    )
    with servers(given) as (upstream, proxy, make_index):
        for folder in (given.data, *sorted(given.data.iterdir())):
            if not (folder / "qrels.txt").is_file() and folder.name != "reuters21578":
                continue
            documents, queries = read_test(folder)
            collection = Collection(upstream, proxy, make_index, documents, given.analyzer)
            unmatched = [collection.unmatched(*query) for query in queries]
            plain = None
            for name, method in methods.items():
                rankings = [method(collection, words) for words, _ in queries]
                plain = plain or rankings
                figures = report(rankings, plain, [relevant for _, relevant in queries], unmatched)
                print(f"{folder.name:<14}{name:<18}{figures}", flush=True)


def report(rankings, plain, relevant, unmatched):
    """One row. `unmatched` are each query's relevant documents that hold none of its words."""
    ours, theirs = (list(map(average_precision, each, relevant)) for each in (rankings, plain))
    parts = (slice(None), slice(0, None, 2), slice(1, None, 2))
    gains = "".join(f"{fmean(ours[part]) / fmean(theirs[part]) - 1:>+8.1%}" for part in parts)
    top = fmean(len(wanted.intersection(ranking[:10])) / 10 for ranking, wanted in zip(rankings, relevant, strict=True))
    worse = fmean(a < 0.9 * b for a, b in zip(ours, theirs, strict=True))
    buried = fmean(not set(b[:10]) <= set(a[:30]) for a, b in zip(rankings, plain, strict=True))
    found = sum(len(hidden.intersection(ranking)) for hidden, ranking in zip(unmatched, rankings, strict=True))
    return f"{fmean(ours):>6.3f}{gains}{top:>7.3f}{worse:>7.1%}{buried:>7.1%}  {found} of {sum(map(len, unmatched))}"


if __name__ == "__main__":
    main()
