"""The time that `_expand` takes beyond its searches, and the time of its lookup on a small and a large index.

    python -m benchmarks.expansion_speed DOCS_DIR [--upstream URL]

DOCS_DIR holds `docs.jsonl`; its documents are repeated to fill the indices. The proxy's searches pass through a relay
that times them, so what the relay adds counts against the proxy.
"""

import itertools
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from statistics import median
from urllib.parse import quote

from benchmarks.expansion import arguments, records, servers
from benchmarks.expansion_growth import draw_queries
from tests.support.http import call, ok
from tests.support.process import proxy_process

SIZES = (20_000, 500_000)
BATCH = 5_000


def timing_relay(upstream, searches):
    """A server that passes requests on, and appends each search's seconds to `searches`."""

    class Relay(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        wbufsize = -1
        disable_nagle_algorithm = True

        def do_GET(self):
            started = time.perf_counter()
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            response = call(upstream, self.command, self.path, body or None)
            if "/_search" in self.path:
                searches.append(time.perf_counter() - started)
            self.send_response(response.status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(response.body)))
            self.end_headers()
            self.wfile.write(response.body)

        do_POST = do_GET

        def log_message(self, *_):
            pass

    relay = ThreadingHTTPServer(("127.0.0.1", 0), Relay)
    threading.Thread(target=relay.serve_forever, daemon=True).start()
    return f"http://127.0.0.1:{relay.server_port}"


def fill(upstream, index, documents, size):
    lines = itertools.cycle(json.dumps({"title": doc["title"], "text": doc["text"]}) for doc in documents)
    for _ in range(size // BATCH):
        body = "".join(f'{{"index":{{}}}}\n{line}\n' for line in itertools.islice(lines, BATCH))
        assert not ok(upstream, "POST", f"/{index}/_bulk?filter_path=errors", body.encode())["errors"]
    ok(upstream, "POST", f"/{index}/_refresh")


def main():
    given = arguments(__doc__)
    documents, searches = records(given.data), []
    queries = draw_queries(documents, 1)[:50] + draw_queries(documents, 2)[:50]
    text = {"type": "text", "analyzer": given.analyzer}
    with (
        servers(given) as (upstream, _, make_index),
        proxy_process(timing_relay(upstream, searches), word_vectors=given.word_vectors) as proxy,
    ):
        for size in SIZES:
            index = make_index([], {"properties": {"title": text, "text": text}}, {"requests.cache.enable": False})
            fill(upstream, index, documents, size)
            rows = []
            for words in queries * 3:  # the first two rounds warm both servers
                searches.clear()
                started = time.perf_counter()
                reply = ok(proxy.url, "GET", f"/{index}/_expand?q={quote(words)}")
                if reply["terms"]:
                    feedback, lookup = searches
                    rows.append((feedback, lookup, time.perf_counter() - started - feedback - lookup))
            feedback, lookup, own = (1000 * median(column) for column in zip(*rows[-len(rows) // 3 :], strict=True))
            print(f"{size:>7} documents, median ms: top hits {feedback:.1f}, lookup {lookup:.1f}, the rest {own:.1f}")


if __name__ == "__main__":
    main()
