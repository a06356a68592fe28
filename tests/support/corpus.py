"""Small documents on plainly different subjects, and ways to ask the proxy about them."""

import random
from datetime import UTC, datetime, timedelta

from tests.support.http import ok

SUBJECTS = {
    "tea": ["green tea", "tea leaves", "teapot", "oolong", "brewing", "kettle", "jasmine", "infusion"],
    "bicycle": ["bicycle chain", "bicycle frame", "pedals", "saddle", "gears", "handlebar", "spokes", "brakes"],
    "volcano": ["volcano eruption", "lava flow", "magma", "crater", "ash cloud", "basalt", "geologists", "tremors"],
}
MAPPINGS = {
    "properties": {
        "title": {"type": "text"},
        "text": {"type": "text"},
        "subject": {"type": "keyword"},
        "number": {"type": "integer"},
        "date": {"type": "date"},
    }
}
QUERY = {"match": {"text": "guide"}}


def sentence(subject, number):
    words = SUBJECTS[subject]
    return "A guide to {} with {} and {}, or {} for {}.".format(words[0], *random.Random(number).sample(words[1:], 4))


def documents(count=36):
    """Document n has the id n, is dated n days into 2020, and takes the subjects in turn."""
    subjects = list(SUBJECTS)
    return [
        {
            "title": f"On {SUBJECTS[subject][number % 8]}",
            "text": sentence(subject, number) + " Guide." * (number % 4),
            "subject": subject,
            "number": number,
            "date": (datetime(2020, 1, 1, tzinfo=UTC) + timedelta(days=number)).isoformat(),
        }
        for number in range(count)
        for subject in [subjects[number % 3]]
    ]


def search_body(search=None, **options):
    return {**({"query": QUERY} if search is None else search), "ext": {"clustering": options}}


def clustering(url, index, search=None, params="", **options):
    """`ext.clustering` of a search that must get one without an error."""
    found = ok(url, "POST", f"/{index}/_search{params}", search_body(search, **options))["ext"]["clustering"]
    assert "error" not in found, found["error"]
    return found


def ids(hits):
    return {hit["_id"] for hit in hits}


def window_ids(found):
    return ids(found["unclustered"]).union(*(ids(cluster["hits"]) for cluster in found["clusters"]))


def warnings(found):
    return {warning["type"] for warning in found["warnings"]}


def assert_grouped_by_subject(found):
    subjects = [{int(id) % 3 for id in ids(cluster["hits"])} for cluster in found["clusters"]]
    assert all(len(held) == 1 for held in subjects), [cluster["label"] for cluster in found["clusters"]]
    assert set().union(*subjects) == {0, 1, 2}


def timeless(value):
    """A reply without what differs between two runs of one request."""
    if isinstance(value, dict):
        return {key: timeless(item) for key, item in value.items() if key != "took"}
    return [timeless(item) for item in value] if isinstance(value, list) else value
