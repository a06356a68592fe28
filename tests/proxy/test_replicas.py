"""Two real nodes that hold copies of one shard."""

import contextlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import corpus
from tests.support import opensearch as nodes
from tests.support.fixtures import indices
from tests.support.http import ok


@pytest.fixture
def two_nodes():
    if not shutil.which("micromamba"):
        pytest.skip("needs micromamba on PATH, to start two nodes")
    nodes.install("opensearch", nodes.VERSION)
    ports = [nodes.free_port(), nodes.free_port()]
    cluster = {
        "cluster.name": f"es-cluster-test-{ports[0]}",
        "discovery.type": "zen",
        "discovery.seed_hosts": ",".join(f"127.0.0.1:{port}" for port in ports),
        "cluster.initial_cluster_manager_nodes": "node-0",
    }
    each = [
        nodes.node(cluster | {"node.name": f"node-{n}", "transport.port": port}, "384m") for n, port in enumerate(ports)
    ]
    with contextlib.ExitStack() as stack, ThreadPoolExecutor() as threads:
        yield list(threads.map(stack.enter_context, each))


def test_identical_requests_agree_although_the_copies_break_ties_differently(two_nodes, start_proxy):
    with indices(two_nodes[0]) as make:
        index = make(settings={"number_of_replicas": 1, "refresh_interval": -1}, mappings=corpus.MAPPINGS)
        ok(two_nodes[0], "GET", f"/_cluster/health/{index}?wait_for_status=green&timeout=100s")
        search = {"query": corpus.QUERY, "size": 100, "_source": False}

        def load(batch):
            lines = [line for n in batch for line in ({"index": {"_id": n}}, documents[n])]
            ok(two_nodes[0], "POST", f"/{index}/_bulk", lines)

        def copies():
            pages = [
                ok(two_nodes[0], "POST", f"/{index}/_search?preference=_only_nodes:node-{n}", search) for n in (0, 1)
            ]
            return {frozenset(corpus.ids(page["hits"]["hits"])) for page in pages}

        documents = corpus.documents(1200)
        for _ in range(20):  # writes that race land in another order on each copy
            with ThreadPoolExecutor(8) as threads:
                list(threads.map(load, (range(start, start + 20) for start in range(0, 1200, 20))))
            ok(two_nodes[0], "POST", f"/{index}/_refresh")
            if len(copies()) == 2:
                break
        assert len(copies()) == 2

        url = start_proxy(two_nodes)
        for options in ({"window": 100}, {"window": 100, "sample": "random"}):
            body = corpus.search_body(search, **options)
            replies = [corpus.timeless(ok(url, "POST", f"/{index}/_search", body)) for _ in range(20)]
            assert replies[0]["ext"]["clustering"]["clusters"] and all(reply == replies[0] for reply in replies)
