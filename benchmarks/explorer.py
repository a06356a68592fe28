"""Times the explorer's first result: python -m benchmarks.explorer 'http://localhost:9280/_es_cluster/ui#index=news&q=oil'

Each run opens the link in a new Chromium profile, with nothing cached, and stops once the clusters have been painted.
Give several links to compare them; their runs take turns. The first run of each warms the proxy, and is not counted.
"""

import statistics
import sys

from tests.support.browser import chromium

RUNS = 5
WATCH = """new MutationObserver((_, observer) => {
  if (!document.querySelector("#clusters li, #table td")) return;
  observer.disconnect();
  requestAnimationFrame(() => setTimeout(() => (window.painted = performance.now())));
}).observe(document, {childList: true, subtree: true})"""


def milliseconds(browser, link):
    with browser.new_context(viewport={"width": 1360, "height": 860}) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        page.wait_for_timeout(500)  # for the new tab's process to start, as it has when a person opens a link
        page.goto(link)
        return page.wait_for_function("() => window.painted", polling=200).json_value()


def main(links):
    with chromium() as browser:
        runs = [[milliseconds(browser, link) for link in links] for _ in range(RUNS + 1)][1:]
    for link, times in zip(links, zip(*runs, strict=True), strict=True):
        print(f"{statistics.median(times):5.0f} ms (from {min(times):.0f} to {max(times):.0f})  {link}")


if __name__ == "__main__":
    main(sys.argv[1:])
