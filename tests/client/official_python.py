"""Run as a script, under one version of the official Python client: `official_python.py PROXY_URL INDEX`."""

import json
import sys
from urllib.parse import urlsplit

import elasticsearch
from elasticsearch import Elasticsearch, helpers

url, index = sys.argv[1:]
seen = {"version": elasticsearch.__version__[0]}
search = {"query": {"match": {"text": "guide"}}, "ext": {"clustering": {}}}

client = Elasticsearch(url, http_compress=True)
seen["window"] = client.search(index=index, **search)["ext"]["clustering"]["window"]  # its very first call
seen["bulk"] = helpers.bulk(
    client, ({"_index": index, "_id": f"new/{n}", "text": "more"} for n in range(30)), refresh=True
)[0]
seen["scan"] = sum(1 for _ in helpers.scan(client, index=index, size=7))
seen["msearch"] = client.msearch(index=index, searches=[{}, search])["responses"][0]["ext"]["clustering"]["window"]
seen["async"] = client.async_search.submit(index=index, **search)["response"]["ext"]["clustering"]["window"]
try:
    client.search(index=index, ext={"clustering": {"windw": 1}})
except elasticsearch.BadRequestError as error:
    seen["error"] = error.error

sniffing = Elasticsearch(url, sniff_on_start=True, sniff_timeout=60)
seen["sniffed"] = {node.port for node in sniffing.transport.node_pool.all()} == {urlsplit(url).port}
print(json.dumps(seen))
