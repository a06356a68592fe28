"""Times every feature, small and large, with the upstream's time beside ours, and prints Markdown tables.

    python -m benchmarks.wide DATA_DIR --upstream URL [--only PART ...]

DATA_DIR holds `reuters21578`, `10kgnad-spans` and `thucnews-spans`. Two indices, `es-cluster-test-stories-*`, are made
from the first, and left in place for the next run. Memory is read as Linux shows it.
"""

import argparse
import json
import resource
import subprocess
import time
from datetime import date, timedelta
from functools import cached_property, partial
from pathlib import Path
from statistics import median

import psutil
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.memory import peak_mb
from benchmarks.proxy_load import WORDS, search
from benchmarks.wide_data import COMMAND, distinct, kept_index, load_command, multiplied, saved, scratch_index, stories
from es_cluster import files
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support.browser import chromium
from tests.support.http import call, ok
from tests.support.process import proxy_process, serving
from tests.web.explorer import Explorer

LARGE_INDEX, LARGE_FILE = 500_000, 200_000
FIRST_DAY = date(1987, 3, 2)
AGGS = {"first": {"min": {"field": "date"}}, "titles": {"terms": {"field": "title.keyword", "size": 3}}}


def clustered(turn, size, **options):
    return "_search", search(WORDS[turn], clustering={"window": size, **options})


def sampled(turn, size):
    return "_search", {"ext": {"clustering": {"window": size - turn}}}  # a turn's sample is no other's


def span(turn, size):
    """A week for the usual sample; for a larger, all the years from that week on."""
    start = FIRST_DAY + timedelta(days=2 * turn)
    bounds = {"gte": str(start), "lt": str(start + timedelta(days=7)) if size <= 1_000 else None}
    return "_search", {"query": {"range": {"date": bounds}}, "ext": {"clustering": {"window": size}}}


def several(turn, size):
    bodies = [clustered((turn + item) % len(WORDS), size)[1] for item in range(4)]
    return "_msearch", [line for body in bodies for line in ({}, body)]


def carrot2(turn, size):
    mapping = {"title": ["_source.title"], "content": ["_source.text"]}
    page = search(WORDS[turn]) | {"size": size}
    return "_search_with_clusters", {"search_request": page, "query_hint": WORDS[turn], "field_mapping": mapping}


# A name, the request for a turn and a number of hits, the usual number, and a large one.
TOPICS, SPAN = ("Topics", clustered, 200, 10_000), ("A time span, no words", span, 1_000, 10_000)
SEARCHES = [
    TOPICS,
    ("`context`", partial(clustered, context="Japan Canada Brazil"), 200, 2_000),
    ("`levels: 2`", partial(clustered, levels=2), 200, 2_000),
    ("`aggs`", partial(clustered, aggs=AGGS), 200, 2_000),
    ("Events", partial(clustered, method="events"), 200, 2_000),
    SPAN,
    ("`_msearch` of 4", several, 200, 2_000),
    ("The Carrot2 route", carrot2, 200, 2_000),
    ("`_expand`", lambda turn, size: ("_expand", {"q": WORDS[turn], "window": size}), 30, 200),
    ("`ext.expansion`", lambda turn, size: ("_search", search(WORDS[turn], expansion={"window": size})), 30, 200),
]


def row(*cells):
    def shown(cell):
        if isinstance(cell, str) or cell is None:
            return cell or "-"
        return f"{cell:,.0f}" if cell >= 10 or isinstance(cell, int) else f"{cell:.2g}"

    print("|", " | ".join(map(shown, cells)), "|", flush=True)


def table(*names):
    print()
    row(*names)
    print("|---" * len(names) + "|")


def spent(proxy):
    """The seconds so far of the proxy's own requests, and of its workers."""
    families = text_string_to_metric_families(call(proxy.url, "GET", "/_es_cluster/metrics").body.decode())
    values = {sample.name: sample.value for family in families for sample in family.samples}
    return values["es_cluster_extra_request_seconds_sum"], values["es_cluster_compute_seconds_sum"]


def ask(proxy, index, route, body):
    """The seconds that a request takes, and those that the upstream says its page took."""
    uncached = "" if route == "_msearch" else "?request_cache=false"
    started = time.perf_counter()
    response = call(proxy.url, "POST", f"/{index}/{route}{uncached}", body)
    seconds = time.perf_counter() - started
    worked = b'"label":' in response.body or b'"term":' in response.body
    assert worked and b'"error":' not in response.body and b'_failed"' not in response.body, response.body[-1000:]
    return seconds, None if route == "_expand" else json.loads(response.body)["took"] / 1000


def run(command):
    """The seconds that a command takes, its CPU seconds, and its peak in MB."""
    before, started, peak = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, peak_mb(process.pid))
            time.sleep(0.005)
    assert process.returncode == 0, command
    seconds, after = time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN)
    return seconds, sum(after[:2]) - sum(before[:2]), peak


class Benchmark:
    def __init__(self, given):
        self._given, self._upstream = given, given.upstream
        self._stories = stories(given.data)

    @cached_property
    def _indices(self):
        return {count: kept_index(self._upstream, self._stories, count) for count in (len(self._stories), LARGE_INDEX)}

    def _proxy(self):
        return proxy_process(self._upstream, word_vectors=self._given.word_vectors)

    def _measure(self, proxy, name, documents, size, work):
        """Prints the medians of `work(turn)`. The first turns warm up; large work gets fewer turns."""
        [worker] = psutil.Process(proxy.process.pid).children()
        warming, turns = (3, len(WORDS)) if size <= 1_000 else (1, 4)
        times = []
        for turn in range(turns):
            before = spent(proxy)
            times.append((*work(turn), *(now - then for now, then in zip(spent(proxy), before, strict=True))))
        medians = (None if None in column else 1000 * median(column) for column in zip(*times[warming:], strict=True))
        row(name, documents, size, *medians, peak_mb(worker.pid))

    def _search(self, proxy, name, index, documents, size, request):
        self._measure(proxy, name, documents, size, lambda turn: ask(proxy, index, *request(turn, size)))

    def searches(self):
        with self._proxy() as proxy:
            for _ in range(5):  # the JVM compiles what searches use, and the worker meets the common words
                for turn in range(len(WORDS)):
                    ask(proxy, self._indices[LARGE_INDEX], *clustered(turn, 200))
            for name, request, usual, _ in SEARCHES:
                for documents, index in self._indices.items():
                    self._search(proxy, name, index, documents, usual, request)
        for name, request, _, large in SEARCHES:
            with self._proxy() as proxy:  # a new worker, whose peak is this work's alone
                self._search(proxy, name, self._indices[LARGE_INDEX], LARGE_INDEX, large, request)

    def languages(self):
        with self._proxy() as proxy:
            for name, folder in (("German articles", "10kgnad-spans"), ("Chinese headlines", "thucnews-spans")):
                records = distinct(self._given.data / folder)
                with scratch_index(self._upstream, records) as index:
                    for size in (200, min(len(records), 2_000)):
                        self._search(proxy, name, index, len(records), size, sampled)

    def explorer(self):
        def first_result(index, size, turn):
            with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
                page = Explorer(context.new_page(), proxy.url)
                started = time.perf_counter()
                page.open(index=index, q=WORDS[turn], window=size)
                seconds = time.perf_counter() - started
                assert page.clusters()
            return seconds, None

        with self._proxy() as proxy, chromium() as browser:
            for documents, size in (*((count, 200) for count in self._indices), (LARGE_INDEX, 2_000)):
                work = partial(first_result, self._indices[documents], size)
                self._measure(proxy, "The explorer's first result", documents, size, work)

    def embedded(self):
        """Returns the rows for the table of commands."""
        starts = []
        for documents in (len(self._stories), LARGE_FILE):
            with saved(multiplied(self._stories, documents)) as path:
                flags = ["--port", "0", "--workers", "1", "--word-vectors", self._given.word_vectors]
                started = time.perf_counter()
                with serving([*COMMAND, "serve", "--file", path, *flags]) as proxy:
                    pid, seconds = proxy.process.pid, time.perf_counter() - started
                    used = sum(psutil.Process(pid).cpu_times()[:2])
                    starts.append(("`serve --file`, until it listens", documents, seconds, used, None, peak_mb(pid)))
                    for name, request, usual, _ in (TOPICS, SPAN):
                        self._search(proxy, f"Embedded engine: {name.lower()}", "news", documents, usual, request)
        return starts

    def commands(self):
        def typical(repeats, *arguments):
            return map(median, zip(*(run([*COMMAND, *arguments]) for _ in range(repeats)), strict=True))

        seconds, used, peak = typical(9, "--help")
        row("`--help`", None, seconds, used, None, peak)
        seconds, used, peak = typical(3, "search", "jaguar", "--file", files.SAMPLE)
        row("`search --file`, on the sample", len(files.read(files.SAMPLE)), seconds, used, None, peak)
        for documents in (len(self._stories), LARGE_FILE):
            with saved(multiplied(self._stories, documents)) as path, scratch_index(self._upstream) as index:
                seconds, used, peak = run(load_command(self._upstream, index, path))
                indexing = ok(self._upstream, "GET", f"/{index}/_stats/indexing")["_all"]["primaries"]["indexing"]
                row("`load`", documents, seconds, used, indexing["index_time_in_millis"] / 1000, peak)


def main():
    parts = ("searches", "languages", "explorer", "embedded", "commands")
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, metavar="DATA_DIR")
    parser.add_argument("--upstream", required=True)
    parser.add_argument("--word-vectors", default=DEFAULT_WORD_VECTORS)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts, metavar="PART", help=", ".join(parts))
    given = parser.parse_args()
    benchmark = Benchmark(given)
    upstream = ("Upstream: the page, ms", "Upstream: extra searches, ms")
    table("Work", "Documents", "Hits read", "Whole, ms", *upstream, "Our worker, ms", "Its peak so far, MB")
    for part in parts[:3]:
        if part in given.only:
            getattr(benchmark, part)()
    starts = benchmark.embedded() if "embedded" in given.only else []
    table("Command", "Documents", "Whole, s", "Our CPU time, s", "Upstream: indexing, s", "Our peak, MB")
    for cells in starts:
        row(*cells)
    if "commands" in given.only:
        benchmark.commands()


if __name__ == "__main__":
    main()
