import re
from urllib.parse import urlencode

from benchmarks.report import READY

BANNED = "Osric the Unburied"
HOSTILE = {
    "Crimson Covenant": """</script><img src=x id=injected> "$x^$" 'a' & {{7*7}} #?%20""",
    "Leech King's Chalice": "__proto__",
    "Morwen, Queen of Feasts": "<b id=injected>Morwen</b> \\ Ætherqueen",
    "Whenever you gain life": "<!--<script><u id=injected>Whenever</u> you gain life",
    "a source": "<i id=injected>source</i>",
    "no card": "<s id=injected>nameless</s>",
}


_PICTURE = '<svg xmlns="http://www.w3.org/2000/svg" width="488" height="680"/>'


class Visitor:
    """Requests to the web never leave the browser: they are noted, and answered with a picture."""

    def __init__(self, page):
        self.page, self.problems, self.requests = page, [], []
        page.on("console", lambda message: self.problems.append(message.text))
        page.on("pageerror", lambda error: self.problems.append(error.stack))
        page.route(re.compile("^https?:"), self._intercept)

    def _intercept(self, route):
        self.requests.append(route.request.url)
        route.fulfill(content_type="image/svg+xml", body=_PICTURE)

    def open(self, folder, path, **query):
        address = (folder.report / path).as_uri()
        self.page.goto(f"{address}?{urlencode(query)}" if query else address)
        self.page.wait_for_function(READY)
        return self.page

    def search(self, text):
        self.page.fill("#search input", text)
        with self.page.expect_navigation():
            self.page.press("#search input", "Enter")
        self.page.wait_for_function(READY)

    def box(self, title):
        return self.page.locator(f".box:has(> h3:text-is('{title}'))")

    def column(self, title, header):
        """The cells of a column under a heading, folded ones too. Of a name, only its link."""
        return self.box(title).evaluate(
            """(box, header) => {
                const headers = [...box.querySelectorAll("th")].map(th => th.textContent);
                const at = headers.indexOf(header);
                const cells = [...box.querySelector("tbody").rows].map(row => row.cells[at]);
                return cells.map(cell => (cell.querySelector("a") ?? cell).textContent);
            }""",
            header,
        )
