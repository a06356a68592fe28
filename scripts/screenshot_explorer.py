"""Retakes docs/images/explorer.png on the bundled sample: `python -m scripts.screenshot_explorer`.

Needs the dev extra and Chromium. The picture is set in Inter where that font is installed.
"""

from pathlib import Path

from es_cluster import embedded, files
from es_cluster.options import DEFAULT_WORD_VECTORS
from tests.support.browser import chromium
from tests.support.process import proxy_process
from tests.web.explorer import Explorer

PICTURE = Path(__file__).parents[1] / "docs/images/explorer.png"


def main() -> None:
    with (
        embedded.running(embedded.Index("news", files.read(files.SAMPLE), "english")) as engine,
        proxy_process(engine, word_vectors=DEFAULT_WORD_VECTORS) as proxy,
        chromium() as browser,
    ):
        page = browser.new_page(viewport={"width": 1360, "height": 740}, device_scale_factor=1.5)
        Explorer(page, proxy.url).open(q="jaguar")
        page.locator(".tile .label").first.click()
        page.mouse.move(0, 0)
        page.screenshot(path=PICTURE, animations="disabled")


if __name__ == "__main__":
    main()
