"""Retrieval quality of expansion through the proxy, beside BM25, RM3 and `significant_text`.

    python -m benchmarks.expansion DATA_DIR [--upstream URL] [--analyzer english] [--word-vectors off]

Each folder in DATA_DIR that has `qrels.txt` is a test. Without `--upstream`, an OpenSearch node is started.
"""

import argparse
import contextlib
from collections import Counter
from pathlib import Path
from statistics import fmean

import msgspec

from es_cluster.evaluation.datasets import Doc, data_sets, read_lines
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support import opensearch
from tests.support.fixtures import indices
from tests.support.http import ok
from tests.support.process import proxy_process

DEPTH = 1_000
PEER_HITS, PEER_TERMS, PEER_WEIGHT = 10, 20, 0.3  # RM3 does better so than with the customary 10, 10, 0.5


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


def arguments(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--upstream")
    parser.add_argument("--analyzer", default="english")
    parser.add_argument("--word-vectors", default=DEFAULT_WORD_VECTORS)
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
    gains, harmed = {name: [] for name in METHODS}, {name: [] for name in METHODS}
    print(f"{'set':<12}{'method':<18}{'MAP':>7}{'gain':>8}{'P@10':>7}{'worse':>8}  relevant with no query word")
    with servers(given) as (upstream, proxy, make_index):
        for folder in (folder for folder in data_sets(given.data) if (folder / "qrels.txt").is_file()):
            collection = Collection(upstream, proxy, make_index, records(folder), given.analyzer)
            judged = read_judgments(folder)
            queries = [(q.text, judged[str(q.id)]) for q in read_lines(folder, "queries", Query) if str(q.id) in judged]
            unmatched = [collection.unmatched(*query) for query in queries]
            baseline = None
            for name, method in METHODS.items():
                runs = [(method(collection, words), relevant) for words, relevant in queries]
                precisions = [average_precision(*run) for run in runs]
                baseline = baseline or precisions
                worse = [ours < 0.9 * plain for ours, plain in zip(precisions, baseline, strict=True)]
                gains[name].append(fmean(precisions) / fmean(baseline) - 1)
                harmed[name] += worse
                top = fmean(len(relevant.intersection(ranking[:10])) / 10 for ranking, relevant in runs)
                found = sum(len(hidden.intersection(run[0])) for hidden, run in zip(unmatched, runs, strict=True))
                figures = f"{fmean(precisions):>7.3f}{gains[name][-1]:>+8.1%}{top:>7.3f}{fmean(worse):>8.1%}"
                print(f"{folder.name:<12}{name:<18}{figures}  {found} of {sum(map(len, unmatched))}", flush=True)
    for name in METHODS:
        print(f"{'all':<12}{name:<18}{fmean(gains[name]):>+15.1%}{fmean(harmed[name]):>15.1%}")


if __name__ == "__main__":
    main()
