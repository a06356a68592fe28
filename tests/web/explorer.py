"""The explorer as a test drives it."""

from urllib.parse import parse_qs, urlencode, urlsplit


class Explorer:
    def __init__(self, page, url):
        self.page, self.url = page, url
        self.rows = page.locator("#clusters li:has(input:enabled)")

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

    def clusters(self):
        """The label and size of each cluster in the list."""
        found = self.rows.evaluate_all(
            "rows => rows.map(li => [li.dataset.group, li.querySelector('.size').textContent])"
        )
        return [(label, int(size)) for label, size in found]

    def ids(self):
        """The id of each hit on the map."""
        keys = self.page.locator("#map [data-hit]").evaluate_all("dots => dots.map(dot => dot.dataset.hit)")
        return {key.partition("/")[2] for key in keys}

    def boxes(self, selector):
        return self.page.locator(selector).evaluate_all("all => all.map(one => one.getBoundingClientRect().toJSON())")


def listed(clustering):
    return [(cluster["label"], cluster["size"]) for cluster in clustering["clusters"]]


def ids_of(*clusters):
    return {hit["_id"] for cluster in clusters for hit in cluster["hits"]}


def overlapping(boxes):
    def shared(a, b, low, high):
        return min(a[high], b[high]) - max(a[low], b[low]) > 0.5

    pairs = ((a, b) for n, a in enumerate(boxes) for b in boxes[:n])
    return [pair for pair in pairs if shared(*pair, "left", "right") and shared(*pair, "top", "bottom")]
