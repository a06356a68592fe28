"""The embedded engine answers as a real cluster does."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from es_cluster.embedded import words

PROSE = ["title^2", "text"]


def holds(words):
    return {"multi_match": {"query": words, "type": "phrase", "fields": ["title", "text"], "lenient": True}}


def typed(text, **more):
    return {"query_string": {"query": text, **more}}


def simple(text, **more):
    return {"simple_query_string": {"query": text, "fields": PROSE, **more}}


WEIGHTED = {
    "function_score": {
        "functions": [
            {"weight": 1},
            {"filter": holds("fire"), "weight": 0.6},
            {"filter": holds("ferry"), "weight": 0.5},
            {"filter": {"bool": {"must_not": holds("moor")}}, "weight": 0.3},
        ],
        "score_mode": "sum",
        "boost_mode": "replace",
        "min_score": 1.85,
    }
}
RANKED = [
    {"match": {"text": "mercury planet"}},
    {"match": {"text": {"query": "Gold STRIKE", "operator": "and", "boost": 0.5}}},
    {"match": {"text": {"query": "fire flood crews water homes", "minimum_should_match": "40%"}}},
    {"match": {"text": {"query": "fire flood crews water homes", "minimum_should_match": -3}}},
    {"match": {"text": "Mercury's 31,000 4.5"}},
    {"match_phrase": {"text": "Pellam Motors"}},
    {"match_phrase": {"title": "strike"}},
    {"multi_match": {"query": "jaguar cubs", "fields": PROSE}},
    {"multi_match": {"query": "jaguar cubs", "fields": PROSE, "tie_breaker": 0.3}},
    {"multi_match": {"query": "jaguar cubs", "fields": PROSE, "type": "most_fields"}},
    {"dis_max": {"queries": [{"match": {"title": "fire"}}, {"match": {"text": "blaze"}}]}},
    {"bool": {"must": {"match": {"text": "strike"}}, "should": [{"match": {"text": {"query": "pay", "boost": 3}}}]}},
    {"bool": {"should": [{"match": {"text": word}} for word in ("gold", "ore", "mine")], "minimum_should_match": 2}},
    {"bool": {"must": [{"match": {"text": "fire"}}], "filter": [{"range": {"views": {"gt": 20}}}], "boost": 2}},
    typed("title:(lightning OR gold)^2 strike", fields=PROSE),
    simple("mercury toxic"),
]
MATCHED = [
    {"match_all": {}},
    {"bool": {"_name": "es_cluster.context:Japan"}},
    {"bool": {"must_not": {"match": {"text": "and"}}}},
    {"bool": {"filter": {"term": {"free": True}}, "should": {"match": {"text": "nowhere"}}}},
    {"bool": {"must": {"match": {"text": {"query": "fire", "boost": 0}}}}},
    {"constant_score": {"filter": {"term": {"section.keyword": "sport"}}}},
    {"term": {"place.keyword": {"value": "Port Avel"}}},
    {"term": {"views": "37"}},
    {"term": {"_id": "7"}},
    {"term": {"_index": "es-cluster-test-*"}},
    {"terms": {"tags.keyword": ["c", "z"], "boost": 2}},
    {"ids": {"values": ["1", "5", "absent"]}},
    {"exists": {"field": "rating"}},
    {"exists": {"field": "parts"}},
    {"exists": {"field": "tags"}},
    {"prefix": {"text": "thunder"}},
    {"wildcard": {"place.keyword": {"value": "l?ke s*", "case_insensitive": True}}},
    {"match": {"parts.text": "京"}},
    {"match": {"parts.text": "CAFÉ"}},
    {"match": {"text": {"query": "mercuri", "fuzziness": "AUTO"}}},
    {"match_phrase": {"text": {"query": "Pellam said", "slop": 1}}},
    {"match_phrase_prefix": {"text": "interest ra"}},
    {"multi_match": {"query": "Harnby"}},
    {"multi_match": {"query": "37"}},
    {"multi_match": {"query": "orphaned masks learns", "fields": PROSE, "type": "cross_fields", "operator": "and"}},
    {"range": {"rating": {"gte": 1.5, "lt": 3}}},
    {"range": {"views": {"gt": 9.5, "lte": "20.5"}}},
    {"range": {"date": {"gt": "2026-03-10", "lte": "2026-03-12"}}},
    {"range": {"date": {"gte": "2026-03-10", "lt": "2026-03-12", "time_zone": "+09:00"}}},
    {"range": {"date": {"gte": "2026-04-15||-1M/w", "lte": "2026-03-20T10:00:00Z||/M"}}},
    {"range": {"date": {"lte": 1772900000000, "format": "epoch_millis"}}},
    {"range": {"date": {"gte": "now-500y/d", "lte": "2026-03-09T23:59:59.999Z"}}},
    WEIGHTED,
    {"bool": {"filter": [WEIGHTED, {"match": {"text": "the"}}]}},
    *map(typed, ["*", "jaguar -car", "+gold +strike mine", "fire AND ferry OR moor", "NOT jaguar", "mercury && !fish"]),
    *map(typed, ['"interest rates"', "section:sport AND NOT bowling", "thunder*", "JAG?AR", "gold - strike"]),
    *map(typed, ["date:[2026-03-01 TO 2026-03-04}", "views:>=95", "_exists_:rating", "rating:*", "AC\\/DC fire"]),
    *map(typed, ["two-seat coupe", "mercuri~1", '"Pellam said"~1', "place.keyword:Lowen\\ Bay", "(a OR an) AND ferry"]),
    typed("gold strike OR lightning", default_operator="and"),
    typed("gold strike", default_field="title", default_operator="AND"),
    typed("gold strike ore", default_field="text", minimum_should_match=2),
    *map(simple, ["*", "jaguar -car", "gold + strike | ferry", "fire + (ferry | moor)", '"big cats" thunder*']),
    *map(simple, ["mercuri~1", '"fire', "(fire", "fire AND", "fire \\", "--fire", "two-seat"]),
    simple("gold strike ore", minimum_should_match=2),
    simple('jaguar -car "big cats" | (supercomp*', default_operator="and", flags="PHRASE|NOT|PREFIX|OR|WHITESPACE"),
]
NOTHING = [
    {"match_none": {}},
    {"match": {"text": "..."}},
    {"match": {"absent": "fire"}},
    {"match_phrase": {"parts.text": "note 東京"}},
    {"term": {"text": "Fire"}},
    {"term": {"_index": "other"}},
    {"bool": {"must": [{"match": {"text": "fire"}}, {"match": {"text": "!"}}]}},
    {"bool": {"should": {"match": {"text": "fire"}}, "minimum_should_match": 2}},
    simple("?!"),
    simple("title:fire"),
    typed(""),
]


@pytest.mark.parametrize("query", RANKED, ids=json.dumps)
def test_scores_are_in_proportion(ours, real, query):
    got, wanted = ours.scores(query), real.scores(query)
    assert wanted and got.keys() == wanted.keys()
    scale = max(got.values()) / max(wanted.values())  # OpenSearch 3 leaves out BM25's constant factor
    assert got == pytest.approx({name: score * scale for name, score in wanted.items()}, rel=0.02)


@pytest.mark.parametrize("query", MATCHED, ids=json.dumps)
def test_the_same_documents_match(ours, real, query):
    assert ours.scores(query).keys() == real.scores(query).keys() != set()


@pytest.mark.parametrize("query", NOTHING, ids=json.dumps)
def test_nothing_matches(engine, query):
    assert engine.scores(query) == {}


WORDS = st.sampled_from(["fire", "strike", "gold", "the", "jaguar", "mercury", "flood", "said"])
LEAVES = WORDS.map(lambda word: {"match": {"text": word}}) | st.integers(0, 100).map(
    lambda least: {"range": {"views": {"gte": least}}}
)


def bools(inner):
    lists = {key: st.lists(inner, min_size=1, max_size=3) for key in ("must", "filter", "should", "must_not")}
    return st.fixed_dictionaries({}, optional=lists).map(lambda body: {"bool": body})


@given(st.recursive(LEAVES, bools, max_leaves=10))
def test_any_bool_query(ours, real, query):
    assert ours.scores(query).keys() == real.scores(query).keys()


@given(st.lists(WORDS | st.sampled_from(list('  +|-"()*')), max_size=10).map(" ".join), st.sampled_from(["and", "or"]))
def test_any_simple_query_string(ours, real, text, operator):
    query = simple(text.replace("- ", "-"), default_operator=operator)
    assert ours.scores(query).keys() == real.scores(query).keys()


CLAUSE = st.tuples(st.sampled_from(["", "AND ", "OR "]), st.sampled_from(["", "-", "+", "NOT ", "title:"]), WORDS)


@given(WORDS, st.lists(CLAUSE.map("".join), max_size=4), st.sampled_from(["and", "or"]))
def test_any_query_string(ours, real, first, rest, operator):
    query = typed(" ".join([first, *rest]), default_field="text", default_operator=operator)
    assert ours.scores(query).keys() == real.scores(query).keys()


FIRE = {"constant_score": {"filter": {"match": {"text": "fire"}}}}
BODIES = [
    {},
    {"size": 0, "stats": ["a-tag"]},
    {"query": FIRE, "from": 3, "size": 4},
    {"track_total_hits": 20, "size": 1},
    {"track_total_hits": False, "size": 1},
    {"sort": [{"date": {"order": "desc", "unmapped_type": "date"}}, "_doc"], "size": 20, "_source": False},
    {"sort": [{"section.keyword": "desc"}, "views", "id.keyword"], "size": 40, "_source": ["title"]},
    {"sort": ["views", "id.keyword"], "search_after": [10, "5"], "_source": False},
    {"sort": [{"absent": {"unmapped_type": "date"}}], "size": 2, "_source": False},
    {"sort": [{"tags.keyword": "desc"}, "_doc"], "size": 200, "_source": False},
    {"query": WEIGHTED, "sort": "views", "_source": "views"},
    {"_source": {"includes": ["parts.n", "t*"], "excludes": ["text"]}, "size": 5},
    {"_source": {"excludes": ["parts.text", "t*"]}, "size": 5},
    {"_source": False, "fields": [{"field": "date", "format": "epoch_millis"}, "parts.*", "free", "rating"]},
    {"_source": False, "fields": ["date", {"field": "place.keyword"}]},
    {"query": FIRE, "min_score": 2},
    {"query": FIRE, "post_filter": {"term": {"free": True}}, "aggs": {"n": {"value_count": {"field": "views"}}}},
    {"size": 0, "aggs": {kind: {kind: {"field": "views"}} for kind in ("min", "max", "sum", "cardinality")}},
    {"size": 0, "aggs": {"first": {"min": {"field": "date"}}, "none": {"max": {"field": "absent"}}}},
    {"size": 0, "aggs": {"n": {"terms": {"field": "place.keyword", "size": 4}, "aggs": {"f": {"filter": FIRE}}}}},
    {"size": 0, "aggs": {"n": {"filter": FIRE, "aggs": {"free": {"terms": {"field": "free"}}}}}},
    {"size": 0, "aggs": {"n": {"filters": {"filters": {"a": holds("big cats"), "b": holds("...")}}}}},
]


@pytest.mark.parametrize("body", BODIES, ids=json.dumps)
def test_the_same_reply(ours, real, body):
    got, wanted = ours.search(body), real.search(body)
    for hit in wanted["hits"]["hits"]:
        hit.pop("_ignored", None)  # Elasticsearch lists the keyword fields whose values were too long
    assert (got["hits"], got.get("aggregations")) == (wanted["hits"], wanted.get("aggregations"))


def test_the_url_wins_over_the_body(engine):
    reply = engine.search({"size": 9, "query": FIRE}, "q=title:ferry&size=2&sort=date:desc&_source=title")
    assert [hit["_source"] for hit in reply["hits"]["hits"]] == [
        {"title": "Cracked fuel pipe led to the ferry fire"},
        {"title": "Burnt ferry Marigold towed into harbour"},
    ]


def test_filter_path(engine):
    assert engine.search({"size": 1}, "filter_path=hits.hits._id,-took") == {"hits": {"hits": [{"_id": "1"}]}}


def test_a_lookup_stops_after_so_many_documents(engine):
    counts = {"filters": {"filters": [{"match_all": {}}, holds("jaguar")]}}
    reply = engine.search({"size": 0, "track_total_hits": False, "terminate_after": 30, "aggs": {"counts": counts}})
    looked_at, holding = (bucket["doc_count"] for bucket in reply["aggregations"]["counts"]["buckets"])
    assert reply["terminated_early"] and 0 < holding < looked_at == 30


def test_a_random_sample_repeats_and_covers_the_span(engine):
    def sample(seed):
        dice = {"seed": seed, "field": "_seq_no"}
        query = {"function_score": {"query": {"bool": {}}, "random_score": dice, "boost_mode": "replace"}}
        return [int(hit["_id"]) for hit in engine.search({"query": query, "size": 40})["hits"]["hits"]]

    assert sample(1) == sample(1) != sample(2)
    assert min(sample(1)) < 40 and max(sample(1)) > 120


def test_field_caps(ours, real):
    def types(engine):
        fields = engine.send("GET", f"/{engine.name}/_field_caps?fields=*")[1]["fields"]
        return {
            (name, kind, caps["aggregatable"])
            for name, kinds in fields.items()
            for kind, caps in kinds.items()
            if not name.startswith("_") and kind != "object"
        }

    assert types(ours) == types(real)


def test_msearch_answers_each_search(engine):
    lines = [{}, {"query": FIRE}, {"index": "es-cluster-test-absent"}, {}]
    found, missing = engine.send("POST", f"/{engine.name}/_msearch", lines)[1]["responses"]
    assert found["hits"]["total"]["value"] == engine.send("POST", f"/{engine.name}/_count", lines[1])[1]["count"] > 0
    assert (missing["status"], missing["error"]["type"]) == (404, "index_not_found_exception")


def test_indices_and_documents_are_found_by_name(engine):
    assert engine.send("GET", f"/_resolve/index/{engine.name}*")[1]["indices"][0]["name"] == engine.name
    assert engine.send("GET", f"/{engine.name}/_doc/3")[1]["_source"]["id"] == "3"
    assert engine.send("GET", f"/{engine.name}/_doc/0")[0] == 404


@pytest.mark.parametrize(
    "body",
    [
        "{",
        {"size": 10_001},
        {"sort": "title"},
        {"sort": "absent"},
        {"query": {"match": {"text": {}}}},
        {"query": {"term": {"views": "many"}}},
        {"query": {"range": {"date": {"gte": "yesterday"}}}},
        *({"query": typed(text)} for text in ["(fire", "fire)", '"fire', "fire AND", "title:"]),
        {"ext": {"unknown": {}}},
    ],
    ids=json.dumps,
)
def test_a_wrong_search_is_a_400(engine, body):
    status, reply = engine.send("POST", f"/{engine.name}/_search", body)
    assert status == reply["status"] == 400 and reply["error"]["root_cause"][0]["reason"]


@pytest.mark.parametrize(
    "text",
    [
        "At five o'clock, the U.S. team's co-pilot paid $1,000.50 (or 3.5%)... to a_b; 10:30 x,y 'quoted' end.Next 7.a",
        "Müller’s café—naïve\u00a0Straße, Ελλάδα; हिन्दी भाषा",
        "東京はTokyoタワーです。中文，分词",
    ],
)
def test_words_are_those_of_the_standard_analyzer(real, text):
    _, reply = real.send("POST", f"/{real.name}/_analyze", {"analyzer": "standard", "text": text})
    assert words.analyzer("standard").analyze(words.spaced(text)) == [token["token"] for token in reply["tokens"]]


RULE = {
    "function_score": {
        "query": {
            "bool": {
                "should": [
                    {"constant_score": {"filter": {"match": {"text": word}}, "boost": boost}}
                    for word, boost in (("fire", 0.6), ("crews", 0.5), ("flood", 1.0))
                ]
            }
        },
        "min_score": 1,
    }
}
ANY_OF = {
    "function_score": {
        "functions": [{"filter": clause, "weight": 2} for clause in (RULE, {"term": {"free": True}})],
        "score_mode": "first",
        "boost_mode": "replace",
        "min_score": 2,
    }
}
WEEKS = {"field": "date", "calendar_interval": "week"}
BOUNDS = {"min": 1769904000000, "max": 1780272000000}
SPANS = [{"from": "2026-04-01||-1w/d", "to": "2026-04-01"}, {"to": "2026-03-05", "key": "early"}]


@pytest.mark.parametrize(
    "agg",
    [
        {"filters": {"filters": [RULE, ANY_OF], "other_bucket": True}},
        {"filters": {"filters": {"rule": RULE}, "other_bucket_key": "rest"}, "aggs": {"n": {"date_histogram": WEEKS}}},
        {"filter": {"bool": {"must_not": ANY_OF}}},
        {"date_range": {"field": "date", "ranges": SPANS}},
        {"date_histogram": {"field": "date", "fixed_interval": "5d", "offset": "7h", "extended_bounds": BOUNDS}},
        {"date_histogram": {"field": "date", "fixed_interval": "12h", "min_doc_count": 2}},
        {"date_histogram": {"field": "date", "calendar_interval": "1M"}, "aggs": {"n": {"filter": RULE}}},
    ],
    ids=range(7),
)
def test_counts_by_filter_and_by_date(ours, real, agg):
    body = {"size": 0, "aggs": {"it": agg}}
    assert ours.search(body)["aggregations"] == real.search(body)["aggregations"]


def test_hits_name_the_clauses_that_they_match(ours, real):
    def named(engine):
        should = [{"bool": {"filter": clause, "_name": str(n)}} for n, clause in enumerate((RULE, ANY_OF))]
        query = {"bool": {"filter": {"range": {"views": {"lt": 80}}}, "should": should}}
        hits = engine.search({"query": query, "size": 200, "_source": False})["hits"]["hits"]
        return {hit["_id"]: "".join(sorted(hit.get("matched_queries", ()))) for hit in hits}

    assert named(ours) == named(real) and set(named(ours).values()) == {"", "1", "01"}
