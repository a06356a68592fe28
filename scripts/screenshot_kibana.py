"""Retakes docs/images/kibana-panels.png on the bundled sample: `python -m scripts.screenshot_kibana`.

The panels are the exported ones, drawn by Vega in the tests' page, not in Kibana. Needs the dev extra, npm and
Chromium. The picture is set in Inter where that font is installed.
"""

from pathlib import Path

from es_cluster import embedded, files
from es_cluster.kibana.dashboard import Dashboard
from es_cluster.kibana.saved_objects import ndjson, saved_objects
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.kibana.host import Host
from tests.support.browser import chromium
from tests.support.process import proxy_process

PICTURE = Path(__file__).parents[1] / "docs/images/kibana-panels.png"


def main() -> None:
    with (
        embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as engine,
        proxy_process(engine, word_vectors=DEFAULT_WORD_VECTORS) as proxy,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1360, "height": 600}, device_scale_factor=1.5, timezone_id="UTC")
        host = Host(page, ndjson(saved_objects(Dashboard(index="news", time_field="date"))), proxy.url)
        host.kql = "fire flood measles election"
        host.refresh()
        page.screenshot(path=PICTURE, full_page=True)


if __name__ == "__main__":
    main()
