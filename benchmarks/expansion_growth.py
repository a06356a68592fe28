"""How far widening grows the matches of short queries, and what it adds.

    python -m benchmarks.expansion_growth DOCS_DIR [--upstream URL] [--analyzer english]

DOCS_DIR holds `docs.jsonl`. The queries are single words and pairs of adjacent words drawn from its titles.
"""

import random
import re
from statistics import median

from benchmarks.expansion import Collection, arguments, records, servers
from es_cluster.text.languages import stop_words
from tests.support.http import ok

QUERIES = 200  # of each length
SHOWN = 15


def draw_queries(documents, length):
    titles = (re.findall(r"[^\W\d_]+", (document["title"] or "").lower()) for document in documents)
    runs = [tuple(title[at : at + length]) for title in titles for at in range(len(title) - length + 1)]
    usable = [run for run in runs if all(len(word) > 3 and word not in stop_words("en") for word in run)]
    return [" ".join(run) for run in list(dict.fromkeys(random.Random(0).sample(usable, 3 * QUERIES)))[:QUERIES]]


def main():
    given = arguments(__doc__)
    documents = records(given.data)
    with servers(given) as (upstream, proxy, make_index):
        path = f"/{Collection(upstream, proxy, make_index, documents, given.analyzer).index}/_search"
        for length in (1, 2):
            rows = []
            for words in draw_queries(documents, length):
                query = {"match": {"all": words}}
                body = {"query": query, "size": 0, "track_total_hits": True, "ext": {"expansion": {}}}
                reply = ok(proxy, "POST", path, body)
                expansion = reply["ext"]["expansion"]
                added = {"bool": {"must": expansion["query"], "must_not": query}}
                rows.append((reply["hits"]["total"]["value"] / max(expansion["original_total"], 1), words, added))
            rows.sort(key=lambda row: -row[0])
            growth = [row[0] for row in rows]
            grown = sum(factor > 1 for factor in growth)
            print(f"{length} word(s): {grown} of {len(rows)} grew; median x{median(growth):.2f}, most x{growth[0]:.2f}")
            for factor, words, added in rows[: min(SHOWN, grown)]:
                hits = ok(upstream, "POST", path, {"query": added, "size": 3})["hits"]["hits"]
                print(f"  x{factor:.2f} {words}: {[hit['_source']['title'] for hit in hits]}")


if __name__ == "__main__":
    main()
