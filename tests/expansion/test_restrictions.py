"""Over generated queries on real OpenSearch: expansion loses no match, and adds none that the caller ruled out."""

from collections import Counter

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.expansion.replies import expansion, ids

# A query is built as a pair: as it is sent, and with every clause that may be widened replaced by `match_all`. The
# second is written from the DSL's rules alone, and is the most that a widened search may match.
EVERYTHING = {"match_all": {}}


def fixed(clause):
    return clause, clause


WORD = st.sampled_from(["spill", "jaguar", "charger", "spill reef", "gambit rook"])
KEYWORDS = st.one_of(
    WORD.map(lambda words: {"match": {"text": words}}),
    WORD.map(lambda words: {"match": {"all": {"query": words, "boost": 2, "_name": "words"}}}),
    WORD.map(lambda words: {"multi_match": {"query": words, "fields": ["title^2", "text", "region"]}}),
    WORD.map(lambda words: {"query_string": {"query": words}}),
    WORD.map(lambda words: {"simple_query_string": {"query": words, "fields": ["t*"]}}),
).map(lambda clause: (clause, EVERYTHING))
RESTRICTIONS = st.sampled_from(
    [
        {"term": {"region": "north"}},
        {"term": {"text": "reef"}},
        {"terms": {"subject": ["spill", "cat", "power"]}},
        {"match": {"region": "south"}},
        {"match": {"desk": "foreign"}},
        {"range": {"day": {"gte": 30}}},
        {"ids": {"values": [str(number) for number in range(80)]}},
        {"query_string": {"query": "spill -tanker"}},
        {"query_string": {"query": "spill AND region:north"}},
        {"query_string": {"query": "title:spill"}},
        {"query_string": {"query": "jaguar NOT engine"}},
        {"simple_query_string": {"query": "spill +-reef"}},
        {"constant_score": {"filter": {"match": {"text": "spill"}}}},
    ]
).map(fixed)


def as_bool(must, should, filters, must_not, needed):
    def build(side):
        content = {
            "must": [clause[side] for clause in must],
            "should": [clause[side] for clause in should],
            "filter": [clause[0] for clause in filters],
            "must_not": [clause[0] for clause in must_not],
        }
        content = {key: found[0] if len(found) == 1 and needed else found for key, found in content.items() if found}
        return {"bool": content | ({"minimum_should_match": needed} if should and needed is not None else {})}

    return build(0), build(1)


def compound(inner):
    def few(most):
        return st.lists(inner, max_size=most)

    def around(wrap):
        return inner.map(lambda pair: (wrap(pair[0]), wrap(pair[1])))

    return st.one_of(
        st.builds(as_bool, few(2), few(2), few(1), few(1), st.sampled_from([None, None, 0, 1, 2, "50%"])),
        st.builds(as_bool, st.tuples(inner), st.just([]), st.lists(RESTRICTIONS, max_size=2), few(1), st.none()),
        st.tuples(inner, inner).map(
            lambda pairs: tuple({"dis_max": {"queries": side}} for side in zip(*pairs, strict=True))
        ),
        around(lambda query: {"function_score": {"query": query, "weight": 2}}),
        around(
            lambda query: {"boosting": {"positive": query, "negative": {"term": {"day": 3}}, "negative_boost": 0.5}}
        ),
        inner.map(lambda pair: fixed({"function_score": {"query": pair[0], "min_score": 1.2}})),
    )


QUERIES = compound(st.recursive(KEYWORDS | KEYWORDS | RESTRICTIONS, compound, max_leaves=4))


def test_no_mode_loses_a_match_or_widens_a_restriction(search, direct):
    seen = Counter()

    @settings(max_examples=250, suppress_health_check=list(HealthCheck))
    @given(QUERIES, st.sampled_from([None, None, "widen", "widen", "rerank", "suggest"]))
    def check(pair, mode):
        query, loosest = pair
        reply = search(query, {"mode": mode}, _source=False)
        original, found = ids(direct(query, _source=False)), ids(reply)
        chosen = expansion(reply)["mode"]
        assert expansion(reply)["original_total"] == len(original)
        if chosen == "widen":
            assert set(original) <= set(found) <= set(ids(direct(loosest, _source=False)))
        else:
            assert found == original if chosen == "suggest" else set(found) == set(original)
        seen[chosen, found != original, len(found) > len(original)] += 1

    check()
    assert seen["widen", True, True] >= 10
    assert seen["rerank", True, False] >= 10
