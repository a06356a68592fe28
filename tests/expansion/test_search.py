"""`ext.expansion`, through the proxy on real OpenSearch."""

import pytest

from es_cluster.client import Client
from tests.expansion import texts
from tests.expansion.replies import expansion, ids, sources, terms, warned
from tests.support.http import call, ok, point_in_time

SPILL = {"match": {"text": "spill"}}
NORTH = {"term": {"region": "north"}}
ONE_SPILL = [str(n) for n, document in enumerate(texts.documents()) if "spill" in document["text"]][:1]
GRAMS = pytest.param("grams", marks=pytest.mark.only_on("opensearch", "needs the ngram tokenizer"))
ALL_SPILLS = texts.NAMED + texts.UNNAMED


@pytest.mark.parametrize(
    "query",
    [
        SPILL,
        {"match": {"all": "spill"}},
        {"multi_match": {"query": "spills"}},
        {"multi_match": {"query": "spill", "fields": ["title^3", "text"], "type": "cross_fields"}},
        {"match": {"text": {"query": "spil", "fuzziness": 1}}},
        {"bool": {"should": [{"match": {"title": "spill"}}, SPILL]}},
        {"bool": {"must": [SPILL, {"match": {"subject": "spill"}}], "should": {"match_phrase": {"title": "spill"}}}},
        {"function_score": {"query": SPILL, "weight": 3}},
    ],
)
def test_keywords_widen_to_the_rest_of_their_subject(search, query):
    reply = search(query)
    assert (expansion(reply)["mode"], expansion(reply)["original_total"], warned(reply)) == ("widen", texts.NAMED, [])
    assert sources(reply, "subject") == ["spill"] * ALL_SPILLS
    assert sources(reply, "named")[0]


def test_a_query_in_the_url_is_expanded(search):
    assert sources(search(None, url="?q=spill&df=text&lenient=true"), "subject") == ["spill"] * ALL_SPILLS


@pytest.mark.parametrize(
    ("query", "body", "mode"),
    [
        ({"match_phrase": {"text": "spill"}}, {}, "rerank"),
        ({"match": {"text": {"query": "spill reef", "operator": "AND"}}}, {}, "rerank"),
        ({"match": {"text": {"query": "spill reef hull", "minimum_should_match": 2}}}, {}, "rerank"),
        ({"bool": {"must": [SPILL, {"match": {"text": "reef"}}]}}, {}, "rerank"),
        ({"query_string": {"query": "spill -reef"}}, {}, "rerank"),
        ({"match": {"desk": "foreign"}}, {}, "rerank"),
        (SPILL, {"sort": [{"day": "desc"}, "_doc"]}, "suggest"),
        (SPILL, {"min_score": 0.9}, "suggest"),
        ({"match": {"text": "spill XK-4410"}}, {}, "suggest"),
        ({"bool": {"filter": {"bool": {"should": [SPILL]}}}}, {}, "suggest"),
    ],
)
def test_a_search_that_cannot_be_widened_keeps_its_matches_and_says_so(search, direct, query, body, mode):
    reply, plain = search(query, **body), direct(query, **body)
    assert (expansion(reply)["mode"], warned(reply)) == (mode, ["not_widened" if mode == "rerank" else "not_expanded"])
    assert terms(reply)
    assert sorted(ids(reply)) == sorted(ids(plain))
    assert (reply["hits"] == plain["hits"]) == (mode == "suggest")


def test_widen_may_be_asked_for_under_a_sort_or_for_words_that_must_all_occur(search):
    newest = search(SPILL, {"mode": "widen"}, sort=[{"day": "desc"}])
    assert sources(newest, "subject") == ["spill"] * ALL_SPILLS
    assert sources(newest, "day") == sorted(sources(newest, "day"), reverse=True)
    both = search({"match": {"text": {"query": "spill reef", "operator": "and"}}}, {"mode": "widen"})
    assert newest["hits"]["total"]["value"] >= len(ids(both)) > expansion(both)["original_total"]


def test_suggest_reads_a_dashboards_filters_and_its_context(search, direct):
    filters = [{"multi_match": {"query": "jaguar", "lenient": True}}, {"match_phrase": {"region": "north"}}]
    filters.append({"bool": {"_name": "es_cluster.context:rainforest"}})
    reply = search({"bool": {"filter": filters}}, {"mode": "suggest"}, size=0)
    assert set(terms(reply, 8)) <= texts.vocabulary("cat")
    assert (expansion(reply)["fields"], expansion(reply)["window"]) == (["title^2", "text"], texts.NAMED)
    assert set(sources(direct(expansion(reply)["terms"][0]["filter"]), "subject")) == {"cat"}


@pytest.mark.parametrize("window", [8, 30])
def test_a_context_picks_the_sense(search, window):
    reply = search({"match": {"text": "jaguar"}}, {"context": "car", "window": window}, size=10)
    assert set(terms(reply, 8)) <= texts.vocabulary("car")
    assert set(sources(reply, "subject")) == {"car"}


def test_a_long_context_stays_under_the_clause_limit(search):
    fillers = [" ".join(f"w{n}x{m}" for m in range(15)) for n in range(90)]
    reply = search({"match": {"text": "jaguar"}}, {"context": ["car", *fillers]})
    assert set(terms(reply, 8)) <= texts.vocabulary("car")


def test_an_alias_and_a_post_filter_keep_their_meaning(search, opensearch, news):
    ok(opensearch, "PUT", f"/{news}/_alias/{news}-north", {"filter": NORTH})
    for reply in (search(SPILL, index=f"{news}-north"), search(SPILL, post_filter=NORTH)):
        assert set(sources(reply, "region")) == {"north"}
        assert len(ids(reply)) > expansion(reply)["original_total"] == texts.NAMED // 2


def test_totals_and_aggregations_are_the_second_scans(search):
    reply = search(SPILL, size=0, aggs={"named": {"terms": {"field": "named"}}})
    assert reply["hits"]["total"]["value"] == ALL_SPILLS
    assert [bucket["doc_count"] for bucket in reply["aggregations"]["named"]["buckets"]] == [texts.NAMED, texts.UNNAMED]


def test_pages_continue_each_other_over_shards_and_indices(search, make_index):
    documents = [document | {"_id": str(number)} for number, document in enumerate(texts.documents())]
    halves = [make_index(documents[half::2], texts.MAPPINGS, {"number_of_shards": 3}) for half in (0, 1)]
    index = ",".join(halves)
    whole = search(SPILL, index=index)
    assert sources(whole, "subject") == ["spill"] * ALL_SPILLS
    pages = [search(SPILL, index=index, size=7, **{"from": start}) for start in (0, 7, 14)]
    assert [hit for page in pages for hit in ids(page)] == ids(whole)
    order = ["_score", "day"]
    first = search(SPILL, index=index, size=7, sort=order)
    rest = search(SPILL, index=index, sort=order, search_after=first["hits"]["hits"][-1]["sort"])
    assert ids(first) + ids(rest) == ids(search(SPILL, index=index, sort=order))


def test_a_point_in_time_is_expanded(proxy, opensearch, news):
    with point_in_time(opensearch, news) as pit:
        body = {"size": 50, "pit": {"id": pit}, "ext": {"expansion": {}}}
        assert len(ids(ok(proxy, "POST", "/_search", body | {"query": SPILL}))) == ALL_SPILLS
        exact = ok(proxy, "POST", "/_search", body | {"query": {"match": {"region": "north"}}})
        assert set(sources(exact, "region")) == {"north"}


@pytest.mark.parametrize(
    ("query", "warning"),
    [
        ({"match": {"text": "zeppelin"}}, "no_hits"),
        ({"bool": {"must": SPILL, "filter": {"ids": {"values": ONE_SPILL}}}}, "too_few_hits"),
        ({"match": {"text": "spell"}}, "no_hits"),
        ({"match_all": {}}, "no_query_words"),
        ({"match": {"subject": "spill"}}, "no_query_words"),
    ],
)
def test_with_nothing_to_learn_from_the_search_is_the_plain_one(search, direct, query, warning):
    reply = search(query)
    assert (terms(reply), expansion(reply)["query"]) == ([], query)
    assert warned(reply) == [warning]
    assert reply["hits"] == direct(query)["hits"]


@pytest.mark.parametrize("field", ["title", "text.raw", "whole"])
def test_a_field_that_matches_whole_values_is_not_widened_even_under_a_point_in_time(
    search, proxy, opensearch, make_index, field
):
    documents = [d | {"title": "the great spill" if d["named"] else d["title"]} for d in texts.documents()]
    documents = [d | {"whole": d["title"]} for d in documents if d["subject"] == "spill" or not d["named"]]
    documents += [{"text": "the great spill"}] * 3
    properties = {
        "title": {"type": "keyword"},
        "text": {"type": "text", "fields": {"raw": {"type": "keyword"}}},
        "whole": {"type": "text", "analyzer": "keyword"},
    }
    index = make_index(documents, {"properties": properties})
    query, options = {"match": {field: "the great spill"}}, {"fields": ["title", "text", "whole"]}
    with point_in_time(opensearch, index) as pit:
        pinned = ok(proxy, "POST", "/_search", {"query": query, "pit": {"id": pit}, "ext": {"expansion": options}})
    for reply in (pinned, search(query, options, index=index)):
        assert expansion(reply)["mode"] != "widen"
        assert reply["hits"]["total"]["value"] == (3 if field == "text.raw" else texts.NAMED)


def test_terminate_after_is_never_widened(search, direct):
    plain = direct(SPILL, terminate_after=10)
    for reply in (search(SPILL, {"mode": "widen"}, terminate_after=10), search(SPILL, url="?terminate_after=10")):
        assert (expansion(reply)["mode"], sorted(ids(reply))) == ("rerank", sorted(ids(plain)))


def test_nothing_is_learnt_from_a_search_that_failed_on_a_shard(proxy, direct, news, make_index):
    both = f"{news},{make_index([{'text': 7}], {'properties': {'text': {'type': 'integer'}}})}"
    query = {"bool": {"must": {"match": {"title": "spill"}}, "should": SPILL}}
    reply = ok(proxy, "POST", f"/{both}/_search", {"size": 200, "query": query, "ext": {"expansion": {}}})
    assert expansion(reply)["error"]["type"] == "partial_results"
    assert reply["hits"] == direct(query, index=both)["hits"]


def test_huge_documents_are_cut_by_the_upstream(start_proxy, opensearch, make_index):
    spills = [document for document in texts.documents() if document["subject"] == "spill"]
    index = make_index([{"text": f"{document['text']} " * 1_500} for document in spills] + [{"text": "other"}] * 50)
    small = start_proxy(opensearch, max_window_bytes=1_000_000)
    reply = ok(small, "POST", f"/{index}/_search", {"query": SPILL, "_source": False, "ext": {"expansion": {}}})
    assert (expansion(reply)["window"], warned(reply)) == (texts.NAMED, ["text_truncated"])
    assert "tanker" in terms(reply)


@pytest.mark.parametrize(
    ("typed", "word", "subject"),
    [("sourdogh", "sourdough", "bread"), ("bakary", "bakery", "bread"), ("tanker gambitt", "gambit", "chess")],
)
def test_a_misspelt_word_is_corrected_as_the_documents_spell_it(search, direct, typed, word, subject):
    reply = search({"match": {"text": typed}})
    assert (terms(reply, 1), warned(reply)) == ([word], ["corrected"])
    assert set(ids(reply)) == set(ids(direct({"match": {"text": f"{typed} {word}"}})))
    assert subject in sources(reply, "subject")


def test_a_correction_comes_only_from_documents_that_the_search_may_see(search, opensearch, news):
    misspelt, chess = {"match": {"text": "sourdogh"}}, {"term": {"subject": "chess"}}
    ok(opensearch, "PUT", f"/{news}/_alias/{news}-chess", {"filter": chess})
    for reply in (
        search(misspelt, index=f"{news}-chess"),
        search(misspelt, post_filter=chess),
        search({"bool": {"must": misspelt, "filter": chess}}),
    ):
        assert (terms(reply), warned(reply)) == ([], ["no_hits"])


def test_a_misspelt_category_is_not_widened(search):
    assert not ids(search({"match": {"desk": "foreing"}}))


def test_the_first_ten_hits_stay_in_the_first_thirty(search, direct, make_index):
    tools = [f"ocr tool {name}" for name in ["amber", "birch", "cedar"]]
    packs = [f"ocr language pack with trained files for tongue{n}" for n in range(150)]
    others = [f"driver for printer model{n}" for n in range(1_000)]
    index = make_index([{"text": text} for text in [*packs, *tools, *others]])
    query = {"match": {"text": "ocr"}}
    reply = search(query, {"weight": 1}, index=index, size=30)
    assert "language" in terms(reply)
    assert set(ids(direct(query, index=index, size=10))) <= set(ids(reply))


def test_a_flood_of_near_copies_does_not_bury_the_distinct_hits(search, make_index):
    tools = [f"ocr tool {name}" for name in ["amber", "birch", "cedar"]]
    packs = [f"ocr language pack for tongue{n}" for n in range(150)]
    index = make_index([{"text": text} for text in [*packs, *tools, *[f"printer {n}" for n in range(500)]]])
    assert sorted(sources(search({"match": {"text": "ocr"}}, index=index, size=3), "text")) == tools


def test_short_texts_find_another_name_for_the_query_within_three_trips(opensearch, make_index):
    uses = ["commit a branch", "checkout a revision", "merge the trunk", "tag a repository"]
    titles = [f"How to {use} in {name}, part {n}" for name in ("svn", "subversion") for use in uses for n in range(3)]
    titles += [f"How to merge a table in Drupal, part {n}" for n in range(6)] + [d["title"] for d in texts.documents()]
    index = make_index([{"text": title, "old": "subversion" in title} for title in titles])
    client, svn = Client(opensearch), {"match": {"text": "svn"}}

    def searches():
        return ok(opensearch, "GET", f"/{index}/_stats/search")["_all"]["total"]["search"]["query_total"]

    before, reply = searches(), client.search(index=index, query=svn, size=50, expansion={})
    assert searches() - before == 3
    assert (terms(reply, 1), expansion(reply)["reading"]) == (["subversion"], "meaning")
    assert sum(sources(reply, "old")) == 12
    assert "Drupal" not in terms(reply)
    filtered = client.search(
        index=index, query={"bool": {"must": svn, "filter": {"term": {"old": False}}}}, expansion={}
    )
    assert "subversion" not in terms(filtered)


def test_a_weight_of_zero_changes_nothing(search, direct):
    assert search(SPILL, {"weight": 0})["hits"] == direct(SPILL)["hits"]


@pytest.mark.parametrize("analyzer", ["english", "standard", "whitespace", GRAMS])
def test_each_term_is_a_whole_word_that_matches_under_any_analyzer(search, direct, make_index, analyzer):
    grams = {"type": "ngram", "min_gram": 3, "max_gram": 3, "token_chars": ["letter"]}
    analysis = {"tokenizer": {"grams": grams}, "analyzer": {"grams": {"tokenizer": "grams", "filter": ["lowercase"]}}}
    mappings = {"properties": {"text": {"type": "text", "analyzer": analyzer}}}
    index = make_index(texts.documents(), mappings, {"analysis": analysis} if analyzer == "grams" else {})
    reply = search({"match": {"text": "charger"}}, index=index)
    assert "batteries" in terms(reply, 10)
    assert all(ids(direct({"match_phrase": {"text": term}}, index=index)) for term in terms(reply))


@pytest.mark.parametrize(("analyzer", "added"), [("standard", True), ("english", False)])
def test_other_forms_of_a_query_word_score_where_the_index_does_not_stem(search, make_index, analyzer, added):
    plural = [{"text": f"The spill and other spills near the {word}"} for word in ("reef", "hull", "tanker")]
    index = make_index(texts.documents() + plural, {"properties": {"text": {"type": "text", "analyzer": analyzer}}})
    reply = search(SPILL, index=index)
    assert ("'spills'" in str(expansion(reply)["query"])) == added
    assert "spills" not in terms(reply)


def test_terms_are_data_not_syntax(search, make_index):
    documents = [{"text": f"build with C++ or AT&T and secret:yes on node.js, run {n}"} for n in range(5)]
    index = make_index([*documents, {"text": "nothing here", "secret": "yes"}, *texts.documents()])
    reply = search({"query_string": {"query": "build"}}, index=index)
    assert {"C++", "AT&T", "node.js"} <= set(terms(reply))
    assert sorted(ids(reply)) == list("01234")


@pytest.mark.parametrize(("padding", "any_terms"), [(460, True), (505, False)])
def test_the_query_stays_under_the_clause_limit(search, padding, any_terms):
    words = " ".join(["spill", *(f"x{chr(97 + n // 26)}{chr(97 + n % 26)}" for n in range(padding))])
    unwanted = [{"term": {"region": f"r{n}"}} for n in range(5 + 45 * any_terms)]
    query = {"bool": {"must": {"multi_match": {"query": words, "fields": ["title", "text"]}}, "must_not": unwanted}}
    reply = search(query)
    assert "clause_limit" in warned(reply)
    assert bool(terms(reply)) == any_terms


def test_with_both_keys_the_expanded_hits_are_clustered(search):
    reply = search({"match": {"text": "jaguar"}}, ext={"expansion": {}, "clustering": {}})
    assert reply["ext"]["clustering"]["total"] == len(ids(reply)) > expansion(reply)["original_total"]
    assert reply["ext"]["clustering"]["query_hint"] == "jaguar"


def test_a_click_on_a_cluster_of_an_expanded_search_finds_what_was_counted(search):
    query = {"match": {"text": "jaguar"}}
    whole = search(query, ext={"expansion": {}, "clustering": {"counts": True}})
    clusters = whole["ext"]["clustering"]["clusters"]
    assert len(clusters) > 1
    for cluster in clusters[:2]:
        click, count = cluster["broad_filter"], cluster["estimated_total"]
        for reply, expected in (
            (search({"bool": {"must": query, "filter": click}}), count),
            (search(query, post_filter={"bool": {"should": [cluster["filter"]]}}), cluster["size"]),
            (search({"bool": {"must": query, "must_not": click}}), len(ids(whole)) - count),
        ):
            assert (len(ids(reply)), terms(reply)) == (expected, terms(whole))


def test_a_wrong_option_or_query_is_a_400(proxy, opensearch, news):
    wrong = call(proxy, "POST", f"/{news}/_search", {"query": SPILL, "ext": {"expansion": {"mode": "wider"}}})
    assert wrong.status == 400
    assert "[mode]" in wrong.json["error"]["reason"]
    broken = {"query": {"match": {"text": {"query": "spill", "boots": 2}}}}
    refused = call(proxy, "POST", f"/{news}/_search", broken | {"ext": {"expansion": {}}})
    assert refused.status == 400
    assert (
        refused.json["error"]["reason"] == call(opensearch, "POST", f"/{news}/_search", broken).json["error"]["reason"]
    )
