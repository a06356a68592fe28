"""Elasticsearch 8 with its real security, on a node of its own, whose settings a test may change."""

import base64
import hashlib
import json
import os
import shutil

import pytest

from tests.support import corpus, elasticsearch
from tests.support.fixtures import indices
from tests.support.http import call, ok
from tests.support.standin import stand_in

pytestmark = pytest.mark.only_on("elasticsearch", "it starts an Elasticsearch of its own")

PASSWORD = "only-for-tests"
INDEX = "es-cluster-test-guides"
READERS = {  # each has the privilege `read`, within these limits, and no other privilege
    "ann": {"names": [INDEX]},
    "bob": {
        "names": [INDEX],
        "query": {"bool": {"must_not": {"match": {"text": "volcano"}}}},
        "field_security": {"grant": ["text"]},
    },
    "eve": {"names": ["another-index"]},
}


@pytest.fixture(scope="module")
def secured():
    if not (shutil.which("micromamba") and shutil.which("mvn")):
        pytest.skip("needs micromamba and mvn on PATH, to start Elasticsearch")
    settings = {
        "xpack.security.enabled": "true",
        "xpack.security.autoconfiguration.enabled": "false",
        "xpack.license.self_generated.type": "trial",  # for security by document and by field
    }
    # Users and roles are in files, as the security index needs analyzers that the minimal server lacks.
    salt = os.urandom(32)
    key = hashlib.pbkdf2_hmac("sha512", PASSWORD.encode(), salt, 1000, 32)
    hashed = f"{{PBKDF2}}1000${base64.b64encode(salt).decode()}${base64.b64encode(key).decode()}"
    roles = {name: {"indices": [{"privileges": ["read"], **limits}]} for name, limits in READERS.items()}
    files = {
        "users": "".join(f"{name}:{hashed}\n" for name in [*READERS, "admin"]),
        "users_roles": "".join(f"{name}:{name}\n" for name in READERS) + "superuser:admin\n",
        "roles.yml": "".join(f"{name}: {json.dumps(role)}\n" for name, role in roles.items()),
    }
    with elasticsearch.node(8, settings, heap="512m", config_files=files) as url:
        yield url


@pytest.fixture(scope="module")
def admin(secured):
    """A URL that adds the administrator's login to each request."""
    with stand_in(lambda request: request.relay(secured, authorization=login("admin")["Authorization"])) as relay:
        yield relay.url


@pytest.fixture(scope="module")
def make_index(admin):
    with indices(admin) as make:
        yield make


@pytest.fixture(scope="module")
def front(module_start_proxy, secured):
    return module_start_proxy(secured)


def login(name):
    return {"Authorization": "Basic " + base64.b64encode(f"{name}:{PASSWORD}".encode()).decode()}


EVERYTHING = {
    "query": corpus.QUERY,
    "aggs": {"topics": {"terms": {"field": "_topic"}}},
    "ext": {"clustering": {"counts": True, "window": 30}, "expansion": {"mode": "suggest"}},
}


def test_read_is_privilege_enough_and_a_user_sees_only_their_own_documents_and_fields(front, make_index):
    index = make_index(corpus.documents(72), corpus.MAPPINGS, name=INDEX)
    whole = ok(front, "POST", f"/{index}/_search", EVERYTHING, headers=login("ann"))
    assert whole["aggregations"]["topics"]["buckets"] and whole["ext"]["clustering"]["exact_counts"]
    assert "error" not in whole["ext"]["expansion"]
    assert "lookup_failed" not in corpus.warnings(whole["ext"]["expansion"])
    assert "volcano" in str(whole) and "title^2" in whole["ext"]["clustering"]["fields"]

    part = ok(front, "POST", f"/{index}/_search", EVERYTHING, headers=login("bob"))
    assert part["hits"]["total"]["value"] == 48 and part["ext"]["clustering"]["clusters"]
    assert part["ext"]["clustering"]["fields"] == ["text"]
    assert not any(word in str(part) for word in ("volcano", "magma", "basalt", "lava"))

    assert call(front, "POST", f"/{index}/_search", EVERYTHING, headers=login("eve")).status == 403


def test_nested_text_is_clustered_where_expensive_queries_are_forbidden(admin, front, make_index):
    documents = [{"posts": [{"text": document["text"]}]} for document in corpus.documents()]
    index = make_index(documents, {"properties": {"posts": {"type": "nested"}}})
    ok(admin, "PUT", "/_cluster/settings", {"persistent": {"search.allow_expensive_queries": False}})
    try:
        reply = ok(front, "POST", f"/{index}/_search", corpus.search_body({}, window=30), headers=login("admin"))
    finally:
        ok(admin, "PUT", "/_cluster/settings", {"persistent": {"search.allow_expensive_queries": None}})
    found = reply["ext"]["clustering"]
    corpus.assert_grouped_by_subject(found)
    assert any("allow_expensive_queries" in warning["reason"] for warning in found["warnings"])
