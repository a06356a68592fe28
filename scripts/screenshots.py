"""Retakes the docs' pictures on the bundled sample: python -m scripts.screenshots [explorer] [panels]

The panels are the exported ones, drawn by Vega in the tests' page, not in Kibana. Needs the dev extra, npm and
Chromium. The pictures are set in Inter where that font is installed.
"""

import sys
from pathlib import Path

from es_cluster import embedded, files
from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import ndjson, saved_objects
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.kibana.host import Host
from tests.support.browser import chromium
from tests.support.process import proxy_process
from tests.web.explorer import Explorer

IMAGES = Path(__file__).parents[1] / "docs/images"


def explorer(browser, url):
    page = browser.new_page(viewport={"width": 1360, "height": 740}, device_scale_factor=1.5)
    Explorer(page, url).open(q="jaguar").click(".tile .label")
    page.mouse.move(0, 0)
    page.screenshot(path=IMAGES / "explorer.png", animations="disabled")


def panels(browser, url):
    page = browser.new_page(viewport={"width": 1360, "height": 600}, device_scale_factor=1.5, timezone_id="UTC")
    host = Host(page, ndjson(saved_objects(Dashboard(index="news", time_field="date"))), url)
    host.kql = "fire flood measles election"
    host.time = ("2026-03-10T00:00:00.000Z", "2026-04-30T23:59:59.999Z")
    host.refresh()
    page.screenshot(path=IMAGES / "kibana-panels.png", full_page=True)


PICTURES = {"explorer": explorer, "panels": panels}


def main():
    with (
        embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as engine,
        proxy_process(engine, word_vectors=DEFAULT_WORD_VECTORS) as proxy,
        chromium() as browser,
    ):
        for name in sys.argv[1:] or PICTURES:
            PICTURES[name](browser, proxy.url)


if __name__ == "__main__":
    main()
