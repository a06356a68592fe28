"""The explorer as a test drives it."""

import csv
from urllib.parse import parse_qs, urlencode, urlsplit


class Explorer:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.rows = page.locator("[data-row]:not([data-group='(rest)'])")

    def open(self, **state):
        self.page.goto("about:blank")
        self.page.goto(f"{self.url}/_es_cluster/ui#{urlencode(state, doseq=True)}")
        return self.settle()

    def settle(self):
        """Wait for the searches that the last action began. The page marks itself busy within that action."""
        self.page.wait_for_selector("body[aria-busy=false]")
        return self

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()
        return self.settle()

    def choose(self, name):
        self.page.get_by_role("radio", name=name).check()
        return self.settle()

    def menu(self, name):
        self.page.locator("summary", has_text=name).click()
        return self

    def search(self, text):
        self.page.fill("#q", text)
        self.page.keyboard.press("Enter")
        return self.settle()

    def back(self):
        self.page.go_back()
        return self.settle()

    def state(self):
        return parse_qs(urlsplit(self.page.evaluate("location.href")).fragment)

    def texts(self, selector):
        return self.page.locator(selector).all_text_contents()

    def click(self, target):
        """`target` is a selector or a locator."""
        (self.page.locator(target) if isinstance(target, str) else target).first.click()
        return self.settle()

    def clusters(self):
        """The label and count of each cluster in the list or the table."""
        found = self.rows.evaluate_all(
            "rows => rows.map(row => [row.dataset.group, row.querySelector('.size, .count').textContent])"
        )
        return [(label, int(count.replace(",", ""))) for label, count in found]

    def all_hits(self):
        """The id of each hit in the hits pane, once every page is shown."""
        while self.page.is_visible(".more"):
            self.press("Show more")
        keys = self.page.locator("article").evaluate_all("all => all.map(one => one.dataset.key)")
        return [key.partition("/")[2] for key in keys]

    def download(self, button):
        """The rows of a CSV file from the export menu."""
        with self.page.expect_download() as download:
            self.menu("Export").press(button)
        with download.value.path().open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    def ids(self):
        """The id of each hit on the map."""
        keys = self.page.locator("#map [data-hit]").evaluate_all("dots => dots.map(dot => dot.dataset.hit)")
        return {key.partition("/")[2] for key in keys}

    def boxes(self, selector):
        return self.page.locator(selector).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")


def listed(clustering):
    return [(cluster["label"], cluster.get("estimated_total", cluster["size"])) for cluster in clustering["clusters"]]


def ids_of(*clusters):
    return {hit["_id"] for cluster in clusters for hit in cluster["hits"]}


def overlapping(boxes):
    def shared(a, b, low, high):
        return min(a[high], b[high]) - max(a[low], b[low]) > 0.5

    pairs = ((a, b) for n, a in enumerate(boxes) for b in boxes[:n])
    return [pair for pair in pairs if shared(*pair, "left", "right") and shared(*pair, "top", "bottom")]
